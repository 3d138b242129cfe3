"""Setting aside as few states as possible, so that the rest are realizable."""

import math

import numpy as np

from teachopt.cones.differences import differences
from teachopt.cones.directions import merge_directions
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.errors import NotRealizableError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem, incidence_matrix, incidence_of_lists
from teachopt.covering.solve import cheapest_cover
from teachopt.linear.repair.fitting import fitted_states, promising_weights
from teachopt.problems.linear_instance import LinearInstance, require_linear, sub_instance
from teachopt.results.realizable_part import RealizablePart
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# A proof can take exponential time. With no time limit, the search for one ends at this many
# conflicts, or if its best answer drops more than this many groups. Tuning values.
_MOST_CONFLICTS = 400
_MOST_PROVABLE_GROUPS = 12


def realizable_part(
    instance: LinearInstance,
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
    from below, until the two meet. With no `time_limit`, that stops after a fixed effort.

    Examples
    --------
    >>> odd_one = LinearInstance([[[1], [0]]] * 3, [0, 1, 0], states="abc")
    >>> print(realizable_part(odd_one))
    States set aside: 1 (proved fewest): 'b'
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    require_linear(instance, "realizable_part")
    dropped, bound = states_to_drop(instance, tolerance, run)
    kept = np.setdiff1d(np.arange(len(instance.states)), dropped)
    if len(kept) == 0 and run.stopped:
        raise run.unfinished("any realizable part was found")
    if len(kept) == 0:
        raise NotRealizableError("no state is realizable, even on its own", dropped[:1])
    return RealizablePart(
        instance=sub_instance(instance, kept) if len(dropped) else instance,
        kept=tuple(kept.tolist()),
        dropped=tuple(dropped.tolist()),
        labels=tuple(instance.states[state] for state in dropped.tolist()),
        lower_bound=bound,
        status=Status.OPTIMAL if bound == len(dropped) else Status.FEASIBLE,
        stats=frozen_mapping(run.stats()),
    )


def states_to_drop(
    instance: LinearInstance, tolerance: float | None, run: Run
) -> tuple[Indices, int]:
    """The fewest found, and a lower bound on their number."""
    search = _ConflictSearch(instance, tolerance, run)
    with run.stoppable(), run.stage("conflicts"):
        search.improve()
    dropped = np.flatnonzero(search.best[search.group_of] | search.unfittable)
    return dropped, int(search.unfittable.sum() + search.bound)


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
        found = differences(instance, tolerance)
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
        self.best = self._mask(self._owner)
        self.bound = 0.0

    def improve(self) -> None:
        """Lower `best` and raise `bound`, until they meet or the effort is spent."""
        dropping = np.zeros(len(self._sizes), bool)
        conflict = self._conflict_without(dropping)
        if conflict is None:
            return
        self.bound = float(self._sizes[conflict].min())
        if self._run.presolve:
            for weight in promising_weights(self._cone, self._owner, self._sizes, self._run):
                self._offer_weight(weight)
        has_time_limit = math.isfinite(self._run.remaining)
        limits_effort = self._run.presolve and not has_time_limit
        while self.bound < self._sizes @ self.best:
            self._add_disjoint_conflicts(dropping, _MOST_CONFLICTS if limits_effort else math.inf)
            dropping = self._cheapest_hitting_set()
            too_many_conflicts = len(self._conflicts) >= _MOST_CONFLICTS
            too_many_groups = self.best.sum() > _MOST_PROVABLE_GROUPS
            if limits_effort and (too_many_conflicts or too_many_groups):
                return

    def _add_disjoint_conflicts(self, dropping: Mask, most: float) -> None:
        """Conflicts that share no state raise the bound fastest."""
        while (conflict := self._conflict_without(dropping)) is not None:
            dropping = dropping | self._mask(conflict)
            if len(self._conflicts) >= most:
                return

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

    def _cheapest_hitting_set(self) -> Mask:
        """The fewest states that break every known conflict. Their number raises the bound."""
        problem = CoverProblem(incidence_of_lists(self._conflicts, len(self._sizes)), self._sizes)
        cover = cheapest_cover(problem, self._run)
        self.bound = max(self.bound, cover.lower_bound)
        return self._mask(cover.columns)

    def _mask(self, groups: Indices) -> Mask:
        return np.isin(np.arange(len(self._sizes)), groups)
