"""The states that a lesson set aside, and its bound on how many must go."""

import numpy as np

from teachopt.checks.lessons.bounds import Standing
from teachopt.checks.lessons.contents import require_labels
from teachopt.checks.lessons.part import Part
from teachopt.core.labels import listed
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.results.lesson import Dropped

# Tuning values, which bound the effort: how many dropped states are put back one at a time, and
# the linear programs and branches that a proof of the bound may take.
_MOST_PUT_BACK = 8
_MOST_PROGRAMS = 40
_MOST_BRANCHES = 5_000


def check_dropped(whole: Part, dropped: Dropped) -> Standing:
    """`whole` has the differences of every state, the dropped ones too."""
    states, bound = dropped.states, dropped.lower_bound
    require(len(set(states)) == len(states), "it drops a state twice")
    require_labels(whole, states, dropped.labels, "labels of dropped states")
    require(
        0 <= bound <= len(states),
        f"it drops {count_of(len(states), 'state')}, and says that {bound} must go",
    )
    kept = ~whole.mask(states)
    if (conflict := whole.conflict_in(kept)) is not None:
        names = listed(whole.labels(conflict.tolist()))
        raise FalseClaimError(f"the states that it keeps still conflict in {names}")

    reached = _Conflicts(whole).bound(bound)
    if reached == bound:
        return Standing(proved=True)
    if bound == len(states):
        for state in states[:_MOST_PUT_BACK]:
            require(
                whole.conflict_in(kept | whole.mask([state])) is not None,
                f"it need not drop state {whole.instance.states[state]!r}",
            )
    return Standing(
        False,
        f"arithmetic proves that {count_of(reached, 'state')} must go, "
        f"and {bound} is a search's word",
    )


class _OutOfEffortError(Exception):
    pass


class _Conflicts:
    """One state of each conflict must go, so branching on conflicts tries every way to drop few."""

    def __init__(self, whole: Part) -> None:
        self._whole = whole
        self._known: list[frozenset[int]] = []
        self._branches = 0

    def bound(self, claimed: int) -> int:
        """How many states surely must go, up to the number claimed."""
        found = self._whole.found
        unfittable = frozenset(found.state[found.cone.row_scale == 0].tolist())
        for size in range(len(unfittable), claimed):
            try:
                suffices = self._can_finish(unfittable, size)
            except _OutOfEffortError:
                return size
            require(
                not suffices,
                f"it says that {count_of(claimed, 'state')} must go, and {size} would do",
            )
        return claimed

    def _can_finish(self, gone: frozenset[int], size: int) -> bool:
        """Whether dropping these and others, `size` in all, leaves no conflict."""
        self._branches += 1
        if self._branches > _MOST_BRANCHES:
            raise _OutOfEffortError
        conflict = self._conflict_without(gone)
        if conflict is None:
            return True
        return len(gone) < size and any(self._can_finish(gone | {one}, size) for one in conflict)

    def _conflict_without(self, gone: frozenset[int]) -> frozenset[int] | None:
        if known := min(filter(gone.isdisjoint, self._known), key=len, default=None):
            return known
        if len(self._known) >= _MOST_PROGRAMS:
            raise _OutOfEffortError
        self._whole.run.check()
        conflict = self._whole.conflict_in(~self._whole.mask(np.array(list(gone), np.intp)))
        if conflict is None:
            return None
        self._known.append(frozenset(conflict.tolist()))
        return self._known[-1]
