"""A user's own learner: any object whose `errors(shown)` lists the rows that it then gets wrong."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from teachopt.core.arguments import state_indices
from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.learners.learner import NO_ROWS, Cut, Learner, Task
from teachopt.solvers.run import Run

# Tuning values. A call counts as a fit of scikit-learn's does. Where every target must be right, a
# few cuts of a failed lesson are enough to go on with.
_EFFORT_OF_A_CALL = 10
_CUTS_A_LESSON = 10


class OwnLearner(Learner):
    """With `monotone = True`, the user promises that more rows never add an error."""

    unseen_classes = None
    knows_rows_by_index = True

    def __init__(self, given: Any, task: Task, run: Run) -> None:
        self._given, self._task, self._run = given, task, run
        self.text = f"{type(given).__module__}.{type(given).__qualname__}"
        self.is_promised_monotone = getattr(given, "monotone", False) in (True,)
        self.formulation = "monotone-learner" if self.is_promised_monotone else None

    def margins(self, seen: Indices) -> Floats:
        return np.where(self._is_wrong(seen.tolist()), -1.0, 1.0)

    def effort(self, size: int) -> float:
        return _EFFORT_OF_A_CALL

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """Grow the lesson for as long as a target stays wrong. To mend it takes a row outside."""
        most = _CUTS_A_LESSON if self._task.must_be_all_right else len(erring)
        for _ in range(most):
            if len(erring) == 0:
                return
            helpers, is_wrong = self._outside_a_largest_failure(seen.tolist(), int(erring[0]))
            for target in erring[is_wrong[erring]].tolist():
                yield Cut(helpers, NO_ROWS, np.array([target]))
            erring = erring[~is_wrong[erring]]

    def _outside_a_largest_failure(self, rows: list[int], target: int) -> tuple[Indices, Mask]:
        """Also gives the rows that are wrong after that failure. Blocks of rows are tried whole."""
        is_wrong, helpers = self._is_wrong(rows), []
        waiting = [self._run.random.permutation(np.setdiff1d(self._task.allowed, rows)).tolist()]
        while waiting:
            self._run.check()
            block = waiting.pop()
            after = self._is_wrong(sorted([*rows, *block]))
            if len(added := np.flatnonzero(after & ~is_wrong)):
                raise InputError(
                    f"the learner says that it is monotone, yet it errs on row {added[0]} only "
                    f"once the rows {listed(block)} join [{listed(rows)}]; remove monotone = True"
                )
            if after[target]:
                rows, is_wrong = [*rows, *block], after
            elif len(block) > 1:
                waiting += [block[len(block) // 2 :], block[: len(block) // 2]]
            else:
                helpers += block
        return np.array(sorted(helpers), np.intp), is_wrong

    def _is_wrong(self, rows: list[int]) -> Mask:
        is_wrong = np.zeros(len(self._task.class_of), bool)
        errors = self._given.errors(list(rows))
        is_wrong[list(state_indices(errors, len(is_wrong), "what errors(shown) returns"))] = True
        return is_wrong
