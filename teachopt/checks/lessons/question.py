"""The question that a lesson answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from teachopt.core.costs import are_whole
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.problems.constraints import Constraints, States


def among(ids: Indices, states: Sequence[int] | Indices) -> Mask:
    return np.isin(ids, np.asarray(states, np.intp))


@dataclass(frozen=True)
class Question:
    """All that decides which lessons are valid, for an instance of `count` states.

    An item is what a teacher picks: a state, or with `episodes` an episode. The methods take state
    indices, and not masks of the whole, which may not fit in memory.
    """

    count: int
    constraints: Constraints
    tolerance: float | None
    dropped: States = ()

    def is_target(self, ids: Indices) -> Mask:
        kept, targets = ~among(ids, self.dropped), self.constraints.targets
        return kept if targets is None else kept & among(ids, targets)

    def can_be_added(self, ids: Indices) -> Mask:
        """Which states some allowed item holds, of those that are not shown already."""
        constraints = self.constraints
        is_open = ~among(ids, [*constraints.shown, *constraints.forbidden, *self.dropped])
        if constraints.episodes is None:
            return is_open
        return is_open & among(ids, self.states_of(self.allowed_episodes))

    @cached_property
    def allowed_episodes(self) -> list[int]:
        banned = {*self.constraints.forbidden, *self.dropped}
        episodes = enumerate(self.constraints.episodes or ())
        return [number for number, states in episodes if banned.isdisjoint(states)]

    def states_of(self, items: Sequence[int]) -> list[int]:
        """The states of these items. One that two episodes share is listed, and paid for, twice."""
        episodes = self.constraints.episodes
        if episodes is None:
            return list(items)
        return [state for item in items for state in episodes[item]]

    def charges(self, items: Sequence[int]) -> Floats:
        """The numbers whose sum is the cost of these items."""
        if self._costs is None:
            return np.ones(len(items))
        return self._costs[self.states_of(items)]

    def item_costs(self, items: Indices) -> Floats:
        if self._costs is None:
            return np.ones(len(items))
        if self.constraints.episodes is None:
            return self._costs[items]
        return np.array([math.fsum(self.charges([item])) for item in items.tolist()])

    @cached_property
    def has_whole_costs(self) -> bool:
        """Whether each allowed item costs a whole number, so that a bound may be rounded up."""
        if self._costs is None:
            return True
        if self.constraints.episodes is None:
            return are_whole(self._costs[self.can_be_added(np.arange(self.count))])
        return are_whole(self.item_costs(np.array(self.allowed_episodes, np.intp)))

    @cached_property
    def _costs(self) -> Floats | None:
        return None if self.constraints.costs is None else np.array(self.constraints.costs)
