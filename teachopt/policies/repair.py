"""Making a policy realizable: setting states aside, or breaking ties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from teachopt.core.errors import NotRealizableError, SolverError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.core.status import Status
from teachopt.geometry.cone import Cone, product_error
from teachopt.geometry.cover import (
    CoverProblem,
    cheapest_cover,
    incidence_matrix,
    incidence_of_lists,
)
from teachopt.geometry.differences import differences, pair_differences
from teachopt.geometry.proofs import Inside
from teachopt.geometry.rays import interior_or_conflict, merge_directions
from teachopt.geometry.ties import refuse_ties
from teachopt.lessons.lesson import Dropped
from teachopt.lessons.linear_instance import LinearInstance, best_actions, sub_instance
from teachopt.lessons.pool import Pool, linear_view
from teachopt.policies.assessments import RealizablePart
from teachopt.solvers.outcome import Ending
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# Setting aside as few states as possible, so that the rest are realizable.

# A proof can take exponential time. The fixed effort at one ends at this many conflicts, or if the
# best answer drops more than this many groups. Only a time limit buys more. Tuning values.
_MOST_CONFLICTS = 400
_MOST_PROVABLE_GROUPS = 12

# A lesson starts as this search does, with the differences and their directions. So it is left
# this many times as long as those took, and a little for its LPs; but no more than its share of
# the time, which it also keeps from the search beyond the fixed effort. Tuning values.
_LESSON_SETUPS = 5
_LESSON_SECONDS = 0.1
_LESSON_SHARE = 0.5


def realizable_part(
    instance: LinearInstance | Pool,
    *,
    tolerance: float | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> RealizablePart:
    """Set aside as few states as can be found, so that some weight fits all the others.

    An LP proposes a weight. Then a set cover of the conflicts found so far bounds the number
    from below, until the two meet. With no `time_limit`, that stops after a fixed effort. With
    one, it takes the same steps and then goes on.

    Raises
    ------
    NotRealizableError
        If no state is realizable, even on its own.
    InputError
        If states would go only for the rounding of coarse floats, and no `tolerance` was given.
    TimeLimitError
        If the limit comes before any weight is found.

    Examples
    --------
    >>> odd_one = LinearInstance([[[1], [0]]] * 3, [0, 1, 0], states="abc")
    >>> print(realizable_part(odd_one))
    States set aside: 1 (proved fewest): 'b' (index 1)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    instance = linear_view(instance, "realizable_part")
    dropped = states_to_drop(instance, tolerance, run, before_lesson=False)
    if dropped is None:
        raise run.unfinished("any realizable part was found")
    kept = np.delete(np.arange(len(instance.states)), dropped.states)
    return RealizablePart(
        instance=sub_instance(instance, kept) if dropped.states else instance,
        kept=tuple(kept.tolist()),
        dropped=dropped.states,
        labels=dropped.labels,
        lower_bound=dropped.lower_bound,
        status=Status.OPTIMAL if dropped.lower_bound == len(dropped.states) else Status.FEASIBLE,
        stats=frozen_mapping(run.stats()),
    )


def states_to_drop(
    instance: LinearInstance, tolerance: float | None, run: Run, *, before_lesson: bool
) -> Dropped | None:
    """The fewest found, and a lower bound on their number. None if stopped before any weight."""
    search = _search(instance, tolerance, run, before_lesson)
    if search is None:
        return None
    dropped, bound = search.dropped, search.least_dropped
    if 0 < bound == len(dropped) and search.has_coarse_rows:
        # The proof must hold for the numbers as given too.
        as_given = _search(instance, 0, run, before_lesson)
        if as_given is not None and len(as_given.dropped) < bound:
            state = instance.states[np.setdiff1d(dropped, as_given.dropped)[0]]
            raise search.precision.refusal(f"whether state {state!r} must be set aside")
        bound = 0 if as_given is None else min(bound, as_given.least_dropped)
    if len(dropped) == len(instance.states):
        raise NotRealizableError("no state is realizable, even on its own", dropped[:1])
    states = tuple(dropped.tolist())
    return Dropped(states, tuple(instance.states[state] for state in states), bound)


def _search(
    instance: LinearInstance, tolerance: float | None, run: Run, before_lesson: bool
) -> "_ConflictSearch | None":
    search = None
    with run.stoppable(), run.stage("conflicts"):
        run.check()
        started = run.elapsed
        search = _ConflictSearch(instance, tolerance, run)
        lesson_seconds = _LESSON_SECONDS + _LESSON_SETUPS * (run.elapsed - started)
        search.find_first_weight()
        lesson_share = _LESSON_SHARE if before_lesson else 0
        held_back = min(lesson_seconds, lesson_share * run.remaining) if before_lesson else 0
        with run.stoppable(keep=held_back):
            search.spend_fixed_effort()
            if run.has_time_limit:
                with run.stoppable(1 - lesson_share):
                    search.prove()
    return search if search and (search.has_weight or search.is_proved) else None


class _ConflictSearch:
    """States with the same directions are one group, and stay or go together.

    A conflict is a set of groups that no weight fits at once, so one of them must go.

    Attributes
    ----------
    unfittable
        The states with a zero difference. They always go, and are left out of the search.
    group_of
        Each state's group.
    best
        The groups to drop, in the best answer so far.
    bound
        At least this many states must go, besides the unfittable ones.
    """

    def __init__(self, instance: LinearInstance, tolerance: float | None, run: Run) -> None:
        self._run = run
        refuse_ties(instance, "dropping conflicts", tolerance)
        found = differences(instance, tolerance)
        self.precision, self.has_coarse_rows = found.precision, found.coarse.any()
        count = len(instance.states)
        self.unfittable = np.bincount(found.state[found.cone.row_scale == 0], minlength=count) > 0
        rows = np.flatnonzero(~self.unfittable[found.state])
        leaders, direction = merge_directions(found.cone.rows(rows))
        shows = incidence_matrix(found.state[rows], direction, (count, len(leaders)))
        firsts, self.group_of = distinct_rows(shows)
        self._sizes = np.bincount(self.group_of).astype(float)
        # The cone has a row for each direction of each group, and that group is its owner.
        self._owner, directions = shows[firsts].nonzero()
        self._cone = found.cone.rows(rows[leaders][directions])
        self._conflicts: list[Indices] = []
        self._proposals: Iterator[Floats] = iter(())
        # A round collects conflicts that avoid a hitting set and each other. These are the groups
        # that its next conflict must avoid, and the states that its conflicts so far must lose.
        self._avoided = np.zeros(len(self._sizes), bool)
        self._lost_in_round = 0.0
        self.best = self._mask(self._owner)
        self.bound = 0.0

    @property
    def dropped(self) -> Indices:
        """The states that go, in the best answer so far."""
        return np.flatnonzero(self.best[self.group_of] | self.unfittable)

    @property
    def least_dropped(self) -> int:
        return int(self.unfittable.sum() + self.bound)

    @property
    def has_weight(self) -> bool:
        """Whether `best` keeps a state that has a difference. Until then it says nothing."""
        return not self.best[self._owner].all()

    @property
    def is_proved(self) -> bool:
        return bool(self.bound >= self._sizes @ self.best)

    def find_first_weight(self) -> None:
        """Settle realizability. Then fit some state, or prove that none can be fitted."""
        conflict = self._conflict_without(self._avoided)
        if conflict is None:
            return
        self.bound = float(self._sizes[conflict].min())
        if self._run.presolve:
            self._proposals = promising_weights(self._cone, self._owner, self._sizes, self._run)
        for weight in self._proposals:
            self._offer_weight(weight)
            if self.has_weight:
                return
        self._try_each_group_alone()

    def spend_fixed_effort(self) -> None:
        """Lower `best` and raise `bound`, by steps that do not depend on the time limit."""
        for weight in self._proposals:
            self._offer_weight(weight)
        if not self._run.presolve:
            self.prove()
        while not self.is_proved:
            self._advance(_MOST_CONFLICTS)
            too_many_conflicts = len(self._conflicts) >= _MOST_CONFLICTS
            too_many_groups = self.best.sum() > _MOST_PROVABLE_GROUPS
            if too_many_conflicts or too_many_groups:
                return

    def prove(self) -> None:
        """Go on until `best` and `bound` meet."""
        while not self.is_proved:
            self._advance(len(self._conflicts) + _MOST_CONFLICTS)

    def _try_each_group_alone(self) -> None:
        """Until one is realizable. Those before it must all go."""
        lost = 0.0
        groups = np.unique(self._owner)
        for group in groups:
            if self._conflict_without(self._mask(groups[groups != group])) is None:
                return
            lost += self._sizes[group]
            self.bound = max(self.bound, lost)

    def _advance(self, most_conflicts: int) -> None:
        """Collect conflicts, bound by all that are known, and start a new round if one is due."""
        self._run.check()
        is_round_over = self._add_disjoint_conflicts(most_conflicts)
        problem = CoverProblem(incidence_of_lists(self._conflicts, len(self._sizes)), self._sizes)
        hitting_set = cheapest_cover(problem, self._run)
        self.bound = max(self.bound, hitting_set.lower_bound)
        if is_round_over:
            self._avoided, self._lost_in_round = self._mask(hitting_set.columns), 0.0

    def _add_disjoint_conflicts(self, most: int) -> bool:
        """Each loses a state of its own, which raises the bound at once. True if none is left."""
        while (conflict := self._conflict_without(self._avoided)) is not None:
            self._avoided = self._avoided | self._mask(conflict)
            self._lost_in_round += self._sizes[conflict].min()
            self.bound = max(self.bound, self._lost_in_round)
            if len(self._conflicts) >= most:
                return False
        return True

    def _conflict_without(self, dropping: Mask) -> Indices | None:
        """Find and keep a conflict among the other groups. With none, `dropping` is an answer."""
        rows = np.flatnonzero(~dropping[self._owner])
        answer = interior_or_conflict(self._cone.rows(rows), self._run) if len(rows) else None
        if isinstance(answer, Inside):
            conflict: Indices = np.unique(self._owner[rows[answer.support]])
            self._conflicts.append(conflict)
            return conflict
        self._offer(dropping)
        if answer is not None:
            self._offer_weight(answer)
        return None

    def _offer_weight(self, weight: Floats) -> None:
        self._offer(~fitted_states(self._cone, self._owner, len(self._sizes), weight))

    def _offer(self, dropping: Mask) -> None:
        if self._sizes @ dropping < self._sizes @ self.best:
            self.best = dropping

    def _mask(self, groups: Indices) -> Mask:
        return np.isin(np.arange(len(self._sizes)), groups)


# Weights that fit many states, when none fits them all.
#
# Row i of the cone belongs to state `owner[i]`, and state s counts as `sizes[s]` states.

# A product is surely positive once it exceeds its error bound. To call a state fitted we ask for
# this many such bounds: the second is a safety factor, and is not derived.
_FITS_BY = 2

# The rest are tuning values. They shape the proposals only, and `fitted_states` judges each one.
_REWEIGHTINGS = 5
_MOST_LP_STATES = 3_000
_FEWEST_LINE_SEARCHES = 10
_MOST_LINE_SEARCHES = 600
_LINE_SEARCH_ROWS = 6_000_000  # summed over all the searches
_LONGEST_MOVE = 1e3
_NARROWEST_INTERVAL = 1e-9
_TINY_SLOPE = 1e-200  # stands for zero in a division


def fitted_states(cone: Cone, owner: Indices, count: int, weight: Floats) -> Mask:
    """The states whose differences are all positive, beyond noise and rounding."""
    wrong = cone.unit @ weight <= _FITS_BY * product_error(cone, weight)
    return np.asarray(np.bincount(owner[wrong], minlength=count) == 0)


def promising_weights(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """A reweighted LP, then exact searches along random lines. `owner` is sorted."""

    def score(weight: Floats) -> float:
        if not weight.any():
            return -1  # a line search cannot start from zero
        return float(sizes @ fitted_states(cone, owner, len(sizes), weight))

    starts = []
    for weight in _by_least_violation(cone, owner, sizes, run):
        starts.append(weight)
        yield weight
    starts.append(run.random.standard_normal(cone.width))
    weight = max(starts, key=score)
    affordable = min(_MOST_LINE_SEARCHES, _LINE_SEARCH_ROWS // len(cone))
    for _ in range(max(_FEWEST_LINE_SEARCHES, affordable)):
        run.check()
        weight = _best_on_line(cone, owner, sizes, weight, run.random.standard_normal(cone.width))
        yield weight


def _by_least_violation(cone: Cone, owner: Indices, sizes: Floats, run: Run) -> Iterator[Floats]:
    """Each round cares less about the states that were far off, and so comes nearer a count."""
    from teachopt.models.cones import read_weight
    from teachopt.models.policies import least_violation, read_slacks
    from teachopt.solvers.session import LoadedModel

    states = np.sort(run.random.permutation(len(sizes))[:_MOST_LP_STATES])
    rows = np.flatnonzero(np.isin(owner, states))
    places = np.searchsorted(states, owner[rows])
    model = LoadedModel(lambda: least_violation(cone.unit[rows], places, sizes[states]), run)
    for _ in range(_REWEIGHTINGS):
        point = model.solve().point
        if point is None:
            return
        yield read_weight(point)
        costs = sizes[states] / (1 + read_slacks(point)) ** 2
        model.set_costs({"slack": costs})


def _best_on_line(
    cone: Cone, owner: Indices, sizes: Floats, weight: Floats, step: Floats
) -> Floats:
    """Each state fits on an interval of the line; move to where the most overlap."""
    weight = weight / abs(weight).max()
    first_rows = np.flatnonzero(np.append(True, np.diff(owner) > 0))
    opens, closes = _fitting_intervals(cone, first_rows, weight, step)
    nonempty = opens < closes
    if not nonempty.any():
        return np.asarray(weight)

    # Sweep along the line: a state is gained where its interval opens, and lost where it closes.
    gains = sizes[owner[first_rows]][nonempty]
    events = np.concatenate([opens[nonempty], closes[nonempty]])
    order = np.argsort(events)
    events = events[order]
    fitted_after = np.cumsum(np.concatenate([gains, -gains])[order])[:-1]
    is_wide = np.diff(events) > _NARROWEST_INTERVAL
    best = int(np.argmax(np.where(is_wide, fitted_after, 0)))
    moved = weight + events[best : best + 2].mean() * step
    return np.asarray(moved if moved.any() else weight)


def _fitting_intervals(
    cone: Cone, first_rows: Indices, weight: Floats, step: Floats
) -> tuple[Floats, Floats]:
    """For each state, the least and the greatest t at which `weight + t·step` fits it."""
    products = cone.unit @ weight
    slopes = cone.unit @ step
    crossings = -products / np.where(slopes == 0, _TINY_SLOPE, slopes)
    crossings = np.clip(crossings, -_LONGEST_MOVE, _LONGEST_MOVE)
    opens = np.maximum.reduceat(np.where(slopes >= 0, crossings, -_LONGEST_MOVE), first_rows)
    closes = np.minimum.reduceat(np.where(slopes < 0, crossings, _LONGEST_MOVE), first_rows)
    return opens, closes


# Breaking ties so that the features can express the policy.

_NO_POLICY = "no optimal deterministic policy is realizable"


@dataclass(frozen=True)
class Options:
    """Each best action that could be a state's only target, with its differences from all others.

    Attributes
    ----------
    state, action
        For each option. They are sorted by state.
    cone
        The distinct directions of the differences.
    option, direction
        For each difference: its option, and its row of `cone`.
    """

    state: Indices
    action: Indices
    cone: Cone
    option: Indices
    direction: Indices


def options_of(instance: LinearInstance, tolerance: float | None) -> Options:
    state, action = np.nonzero(best_actions(instance))
    is_other = np.arange(len(instance.actions)) != action[:, None]
    option, other = np.nonzero(instance.available[state] & is_other)
    cone = pair_differences(instance, state[option], action[option], other, tolerance).cone
    # An action with the same features as another can never be ranked above it.
    usable = np.bincount(option[cone.row_scale == 0], minlength=len(state)) == 0
    stuck = np.setdiff1d(state, state[usable])
    if len(stuck):
        raise NotRealizableError(
            f"{_NO_POLICY}: in state {instance.states[stuck[0]]!r}, every best action has the same "
            "features as another action",
            stuck[:1],
        )
    rows = np.flatnonzero(usable[option])
    leaders, direction = merge_directions(cone.rows(rows))
    place_among_usable = np.cumsum(usable) - 1
    return Options(
        state=state[usable],
        action=action[usable],
        cone=cone.rows(rows[leaders]),
        option=place_among_usable[option[rows]],
        direction=direction,
    )


def realizable_policy(instance: LinearInstance, run: Run) -> Indices:
    """One best action for each state, such that some weight ranks them all first."""
    options = options_of(instance, None)
    # Try each state's first option before any model.
    _, taken = np.unique(options.state, return_index=True)
    if not run.presolve or not _is_realizable(options, taken, run):
        taken = _by_model(options, run)
    return options.action[taken]


def _is_realizable(options: Options, taken: Indices, run: Run) -> bool:
    rows = np.unique(options.direction[np.isin(options.option, taken)])
    if len(rows) == 0:
        return True
    return not isinstance(interior_or_conflict(options.cone.rows(rows), run), Inside)


def _by_model(options: Options, run: Run) -> Indices:
    """An option for each state, chosen by the solver and then checked."""
    from teachopt.models.policies import read_options, realizable_choice
    from teachopt.solvers.session import LoadedModel

    # Options with the same directions are of one kind. States that offer the same kinds need only
    # one place in the model.
    state_count = options.state.max() + 1
    shape = len(options.state), len(options.cone)
    _, kind = distinct_rows(incidence_matrix(options.option, options.direction, shape))
    kinds_by_state = incidence_matrix(options.state, kind, (state_count, kind.max() + 1))
    kept_states, _ = distinct_rows(kinds_by_state)
    kept = np.flatnonzero(np.isin(options.state, kept_states))

    rows = np.flatnonzero(np.isin(options.option, kept))
    vectors = options.cone.unit[options.direction[rows]]
    option = np.searchsorted(kept, options.option[rows])
    outcome = LoadedModel(
        lambda: realizable_choice(vectors, option, options.state[kept]), run
    ).solve()
    if outcome.point is not None:
        # Each state takes its first option of a kind that the solver chose.
        chosen_kinds = kind[kept[read_options(outcome.point)]]
        eligible = np.flatnonzero(np.isin(kind, chosen_kinds))
        _, firsts = np.unique(options.state[eligible], return_index=True)
        taken = eligible[firsts]
        if len(taken) == state_count and _is_realizable(options, taken, run):
            return taken
    run.check()
    if outcome.ending is not Ending.OPTIMAL:
        raise SolverError(
            f"solver {run.solver.name!r} could not decide which tied actions to take; try another"
        )
    raise NotRealizableError(
        f"{_NO_POLICY}, as far as the solver can tell; add features, or use ties='all' and "
        "teachopt.realizable_part to see which states conflict"
    )
