"""An instance reduced to its directions, and the items that a teacher can choose from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from teachopt.core.bits import bits_of, indices
from teachopt.core.errors import NotRealizableError
from teachopt.core.labels import listed
from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.core.precision import MAY_BE_ROUNDING
from teachopt.geometry.cover import CoverProblem, incidence_matrix, incidence_of_lists
from teachopt.geometry.differences import Differences, differences
from teachopt.geometry.rays import Coarse, Directions, conflicting_owners, find_rays
from teachopt.geometry.ties import Ties, ties_of
from teachopt.lessons.linear_instance import LinearInstance, shows_equal_ties
from teachopt.lessons.question import Question
from teachopt.policies.implication import Implication
from teachopt.solvers.run import Run

REMEDY = ". To set such states aside and teach the rest, use realizable_part or --on-conflict drop"


@dataclass(frozen=True)
class TeachingProblem:
    """An instance, the differences of all but its dropped states, and their directions.

    With `ties`, the differences are modulo those equalities, which a lesson must also span.
    """

    instance: LinearInstance
    differences: Differences
    directions: Directions
    ties: Ties | None = None

    def incidence(self, wanted: Mask) -> Matrix:
        """Which states (columns) show each wanted direction (rows)."""
        of_row = self.directions.of_row
        rows = np.flatnonzero(wanted[of_row])
        place_among_wanted = np.cumsum(wanted) - 1
        shape = int(wanted.sum()), len(self.instance.states)
        return incidence_matrix(
            place_among_wanted[of_row[rows]], self.differences.state[rows], shape
        )


def teaching_problem(
    instance: LinearInstance,
    tolerance: float | None,
    run: Run,
    dropped: Sequence[int] = (),
    seen: Mask | None = None,
) -> TeachingProblem | None:
    """Find the extreme rays. None if the run stopped before realizability was settled.

    Equal ties are taken as known: all of them, or only those of the states `seen`.
    """
    with run.stoppable():
        run.check()
        with run.stage("differences"):
            found = differences(instance, tolerance, dropped, run.check)
        require_distinguishable(instance, found)
        if ties := ties_of(instance, found, tolerance):
            found = (ties.all_given if seen is None else ties.given(seen)).found
        coarse = Coarse(
            found.coarse,
            lambda: differences(instance, 0, dropped, run.check).cone,
            partial(found.refusal, instance),
        )
        conflict = partial(_conflict_error, instance, found, run)
        if not found.cone.row_scale.all():
            raise conflict(np.flatnonzero(found.cone.row_scale == 0)[:1])
        directions = find_rays(found.cone, coarse, conflict, run, found.state)
        if directions is not None:
            return TeachingProblem(instance, found, directions, ties)
    return None


def require_distinguishable(instance: LinearInstance, found: Differences) -> None:
    """Refuse a zero difference: no weight is positive on it."""
    zero_rows = np.flatnonzero(found.cone.row_scale == 0)
    if len(zero_rows) == 0:
        return
    row = zero_rows[0]
    state = found.state[row]
    best = instance.actions[found.best[row]]
    other = instance.actions[found.other[row]]
    cause = (
        f"in state {instance.states[state]!r}, the target {best!r} has the same features as "
        f"{other!r}; mark both as best, or add a feature that tells them apart"
    )
    raise _not_realizable(cause, [state], is_coarse=found.coarse[row])


def _conflict_error(
    instance: LinearInstance, found: Differences, run: Run, rows: Indices
) -> NotRealizableError:
    """Name the states behind these differences, which no weight fits together."""
    states = conflicting_owners(found.cone, found.state, rows, run)
    names = listed(instance.states[state] for state in states)
    where = f"states {names} at once" if len(states) > 1 else f"state {names}"
    cause = f"no weight picks the target in {where}"
    if shows_equal_ties(instance):
        cause = f"the policy is not realizable: {cause}, and scores all tied best actions equally"
        return NotRealizableError(cause, states)
    return _not_realizable(cause, states, is_coarse=found.coarse[rows].any())


def _not_realizable(
    cause: str, states: Iterable[int], *, is_coarse: bool | np.bool_
) -> NotRealizableError:
    if is_coarse:
        cause += f". {MAY_BE_ROUNDING}"
    return NotRealizableError(f"the policy is not realizable: {cause}{REMEDY}", states)


@dataclass(frozen=True)
class Menu:
    """The items that may be shown. An item's place here is its column in every cover.

    A set of directions is a mask, or the bits of an integer where `Implication` needs it.
    """

    problem: TeachingProblem
    question: Question
    run: Run

    @cached_property
    def ids(self) -> Indices:
        """Each item's index as a state, or as an episode."""
        return self.question.allowed_items

    @cached_property
    def costs(self) -> Floats:
        """Each item's cost: 1, or with `costs` the sum over its states."""
        return self.question.item_costs(self.ids)

    def all_items(self) -> Indices:
        return np.arange(len(self.ids))

    def ids_of(self, items: Indices | list[int]) -> tuple[int, ...]:
        """These items as the user counts them: by state, or by episode."""
        return tuple(self.ids[items].tolist())

    def without(self, item: int) -> "Menu":
        """The same menu, and the same memory of implications, with one item fewer."""
        smaller = Menu(self.problem, self.question, self.run)
        # Fill in two cached properties. The others follow from them.
        vars(smaller).update(ids=np.delete(self.ids, item), implication=self.implication)
        return smaller

    def incidence(self, directions: Mask) -> Matrix:
        """Which items (columns) show each of these directions (rows)."""
        by_state = self.problem.incidence(directions)
        if self.question.episodes is not None:
            times_shown = by_state @ self._episodes[self.ids].T
            return (times_shown > 0).astype(np.int32).tocsr()
        offers_every_state = len(self.ids) == by_state.shape[1]
        return by_state if offers_every_state else by_state[:, self.ids]

    def cover_of(self, directions: Mask) -> CoverProblem:
        """The problem of showing each of these directions that is not shown yet."""
        return CoverProblem(self.incidence(directions & ~self.given), self.costs)

    def directions_of(self, states: Indices | tuple[int, ...]) -> Mask:
        """The directions that these states show."""
        directions = self.problem.directions
        mask = np.zeros(len(directions.cone), bool)
        if len(states):
            own_rows = self._mask(states)[self.problem.differences.state]
            mask[directions.of_row[own_rows]] = True
        return mask

    @cached_property
    def given(self) -> Mask:
        """The directions that the learner has already seen."""
        return self.directions_of(self.question.shown)

    @cached_property
    def targets(self) -> Mask:
        """The states where the learner should be right."""
        return self.question.is_target(np.arange(self.question.count))

    @cached_property
    def implication(self) -> Implication:
        return Implication(self.problem.directions, self.run)

    @cached_property
    def by_direction(self) -> Matrix:
        """Which items (columns) show each direction (rows), extreme or not."""
        return self.incidence(np.ones(len(self.given), bool))

    @cached_property
    def states_by_direction(self) -> Matrix:
        """Which states (columns) show each direction (rows), whether or not they are allowed."""
        return self.problem.incidence(np.ones(len(self.given), bool))

    def shown_by(self, items: Indices | list[int], *, given: bool = True) -> int:
        """The directions seen after these items, as bits: with those `given`, or without."""
        mask = self.given.copy() if given else np.zeros(len(self.given), bool)
        mask[self._by_item[np.asarray(items, np.intp)].indices] = True
        return bits_of(mask)

    def showing(self, directions: int) -> Indices:
        """The items that show any of these directions."""
        return np.unique(self.by_direction[indices(directions)].indices).astype(np.intp)

    def determined(self, shown: int) -> Mask:
        """The states where every learner that fits these directions is right."""
        if shown not in self.missing_after:
            wanted = self.implication.everything
            missing = self.implication.outside(shown, wanted, self._of_states_without)
            self.missing_after[shown] = missing
        return self.states_without(self.missing_after[shown])

    def score(self, items: list[int]) -> int:
        """How many targets these items determine."""
        return int((self.determined(self.shown_by(items)) & self.targets).sum())

    def states_seen(self, items: Indices) -> Mask:
        """The states of these items, and those that were shown before."""
        return self._mask((*self.question.shown, *self.question.states_of(self.ids_of(items))))

    def spans(self, items: Indices) -> bool:
        """Whether these items convey every equality between tied actions."""
        ties = self.problem.ties
        return ties is None or not ties.given(self.states_seen(items)).open_states.any()

    def teaches_by(self, rays: CoverProblem, items: Indices) -> bool:
        """Whether these items show all of these rays, and span the ties."""
        return bool(rays.times_covered(items).all()) and self.spans(items)

    def without_spares(self, items: Indices, suffice: Callable[[Indices], bool]) -> Indices:
        """Drop each item, the dearest first, if the rest `suffice`."""
        for item in items[np.argsort(-self.costs[items], kind="stable")]:
            if suffice(rest := items[items != item]):
                items = rest
        return items

    @cached_property
    def missing_after(self) -> dict[int, int]:
        """Shown directions → some that they do not imply: at least one of each undetermined state.

        `determined` answers from these even after a stop.
        """
        return {}

    def states_without(self, directions: int) -> Mask:
        """The states that have none of these directions."""
        mask = ~self._mask(self.question.dropped)
        mask[self.states_by_direction[indices(directions)].indices] = False
        return mask

    def _of_states_without(self, directions: int) -> int:
        """The directions of the states that have none of these."""
        has_one = np.zeros(len(self.given), np.int32)
        has_one[indices(directions)] = 1
        is_without = self.directions_by_state @ has_one == 0
        return bits_of(self.states_by_direction @ is_without > 0)

    @cached_property
    def directions_by_state(self) -> Matrix:
        return self.states_by_direction.T.tocsr()

    @cached_property
    def _by_item(self) -> Matrix:
        return self.by_direction.T.tocsr()

    @cached_property
    def _episodes(self) -> Matrix:
        """Which states (columns) each episode (rows) holds."""
        return incidence_of_lists(self.question.episodes or (), self.question.count)

    def _mask(self, states: Indices | tuple[int, ...]) -> Mask:
        mask = np.zeros(self.question.count, bool)
        mask[np.asarray(states, np.intp)] = True
        return mask
