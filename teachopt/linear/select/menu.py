"""What the teacher can choose from: single states, or whole episodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from teachopt.core.bits import bits_of, indices
from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.covering.problem import CoverProblem, incidence_of_lists
from teachopt.linear.problem import TeachingProblem
from teachopt.linear.select.implication import Implication
from teachopt.problems.constraints import Constraints
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class Menu:
    """The items that may be shown. An item's place here is its column in every cover."""

    problem: TeachingProblem
    constraints: Constraints
    run: Run

    @cached_property
    def ids(self) -> Indices:
        """Each item's index as a state, or as an episode."""
        banned = self._mask(self.constraints.forbidden) | self._mask(self.problem.dropped)
        if self.constraints.episodes is None:
            return np.flatnonzero(~banned & ~self._mask(self.constraints.shown))
        return np.flatnonzero(self._episodes @ banned.astype(np.int32) == 0)

    @cached_property
    def costs(self) -> Floats:
        """An episode costs 1, or with `costs` the sum over its states."""
        if self.constraints.costs is None:
            return np.ones(len(self.ids))
        costs = np.array(self.constraints.costs)
        return np.asarray(
            (costs if self.constraints.episodes is None else self._episodes @ costs)[self.ids]
        )

    def without(self, item: int) -> "Menu":
        """The same menu, and the same memory of implications, with one item fewer."""
        smaller = Menu(self.problem, self.constraints, self.run)
        vars(smaller).update(ids=np.delete(self.ids, item), implication=self.implication)
        return smaller

    def states(self, items: Indices) -> Indices:
        """The states that these items add to what is already shown."""
        if self.constraints.episodes is None:
            return np.sort(self.ids[items])
        return np.setdiff1d(self._episodes[self.ids[items]].indices, self.constraints.shown).astype(
            np.intp
        )

    def incidence(self, directions: Mask) -> Matrix:
        """Which items (columns) show each of these directions (rows)."""
        by_state = self.problem.incidence(directions)
        if self.constraints.episodes is not None:
            return (by_state @ self._episodes[self.ids].T > 0).astype(np.int32).tocsr()
        return by_state if len(self.ids) == by_state.shape[1] else by_state[:, self.ids]

    def cover_of(self, directions: Mask) -> CoverProblem:
        """The problem of showing each of these directions that is not shown yet."""
        return CoverProblem(self.incidence(directions & ~self.given), self.costs)

    def directions_of(self, states: Indices | tuple[int, ...]) -> Mask:
        problem, mask = self.problem, np.zeros(len(self.problem.directions.cone), bool)
        if len(states):
            mask[problem.directions.of_row[self._mask(states)[problem.differences.state]]] = True
        return mask

    @cached_property
    def given(self) -> Mask:
        """The directions that the learner has already seen."""
        return self.directions_of(self.constraints.shown)

    @cached_property
    def targets(self) -> Mask:
        """The states where the learner should be right."""
        targets = self.constraints.targets
        return (True if targets is None else self._mask(targets)) & ~self._mask(
            self.problem.dropped
        )

    @cached_property
    def implication(self) -> Implication:
        return Implication(self.problem.directions, self.run)

    @cached_property
    def by_direction(self) -> Matrix:
        return self.incidence(np.ones(len(self.given), bool))

    def shown_by(self, items: Indices | list[int], *, given: bool = True) -> int:
        """The directions seen after these items, as bits."""
        mask = self.given & given
        mask[self._by_item[np.asarray(items, np.intp)].indices] = True
        return bits_of(mask)

    def showing(self, directions: int) -> Indices:
        """The items that show any of these directions."""
        return np.unique(self.by_direction[indices(directions)].indices).astype(np.intp)

    def determined(self, shown: int) -> Mask:
        """The states where every learner that fits these directions is right."""
        everything = (1 << len(self.given)) - 1
        return self.states_without(everything & ~self.implication.implied(shown, everything))

    def states_without(self, directions: int) -> Mask:
        """The states that have none of these directions."""
        mask = ~self._mask(self.problem.dropped)
        mask[self._states_by_direction[indices(directions)].indices] = False
        return mask

    @cached_property
    def _by_item(self) -> Matrix:
        return self.by_direction.T.tocsr()

    @cached_property
    def _states_by_direction(self) -> Matrix:
        return self.problem.incidence(np.ones(len(self.given), bool))

    @cached_property
    def _episodes(self) -> Matrix:
        return incidence_of_lists(
            self.constraints.episodes or (), len(self.problem.instance.states)
        )

    def _mask(self, states: Indices | tuple[int, ...]) -> Mask:
        mask = np.zeros(len(self.problem.instance.states), bool)
        mask[np.asarray(states, np.intp)] = True
        return mask
