"""Listing samples outright. Each function returns None where that would take too long."""

import math
from collections.abc import Callable, Iterable
from itertools import combinations, combinations_with_replacement

import numpy as np

from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, paced
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Number

MOST_WORK = 3_000_000
"""Operations in a recount: about a second. A longer one is skipped, and the verdict says so."""

# NumPy, and arithmetic on long integers, get through about this many cells in one operation.
CELLS_AT_ONCE = 1_000
_OPERATIONS_A_CHECK = 10_000

Allows = Callable[[tuple[int, ...]], bool]
"""Whether a witness, given by its columns, may be used."""


class Work:
    """What is left of one recount's allowance. It calls `check` now and then as that is spent."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self._left = MOST_WORK
        self._since_check = 0

    def spend(self, operations: int) -> bool:
        """Take so many, if so many are left."""
        if operations > self._left:
            return False
        self._left -= operations
        self._since_check += operations
        if self._since_check >= _OPERATIONS_A_CHECK:
            self._since_check = 0
            self.check()
        return True


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def too_few_witnesses(
    rows: Mask, least: int, bound: Number, examples: Examples, allows: Allows | None = None
) -> bool | None:
    """Whether these concepts outnumber their witnesses of `least` to `bound` − 1 examples."""
    multisets = examples is Examples.MULTISETS
    if examples is Examples.LABELED:
        rows = np.hstack([rows, ~rows])
    widest = int(rows.sum(axis=1).max(initial=0))
    # A single element has endless multisets, unless only lowest terms count.
    endless_from = 1 if allows is None else 2
    if bound == math.inf and multisets and widest >= endless_from:
        return False
    longest = len(rows) if multisets else widest
    sizes = range(least, int(min(bound, longest + 1)))

    def witnesses_over(elements: int) -> int:
        if multisets:
            return sum(math.comb(max(elements + size - 1, 0), size) for size in sizes)
        return sum(math.comb(elements, size) for size in sizes)

    if witnesses_over(int(rows.any(axis=0).sum())) < len(rows):
        return True
    if allows is None and witnesses_over(widest) >= len(rows):
        return False
    distinct = {tuple(np.flatnonzero(row).tolist()) for row in rows}
    if sum(witnesses_over(len(elements)) for elements in distinct) > MOST_WORK:
        return None
    choose = combinations_with_replacement if multisets else combinations
    found = {
        witness for elements in distinct for size in sizes for witness in choose(elements, size)
    }
    return sum(allows is None or allows(witness) for witness in found) < len(rows)


class Rivals:
    """The other rows, which a teaching set of one row must rule out."""

    def __init__(self, rows: Mask, row: int, *, positive: bool) -> None:
        usable = rows[row] if positive else np.ones_like(rows[row])
        agrees = np.delete(rows == rows[row], row, axis=0)[:, usable]
        differences = (~agrees).sum(axis=1)
        self._inseparable = not differences.all()
        # A rival that differs in one place forces that example.
        forced = (~agrees[differences == 1]).any(axis=0)
        self._forced = int(forced.sum())
        self._agrees = agrees[agrees[:, forced].all(axis=1)][:, ~forced]

    def ruled_out_by(self, most: Number, work: Work) -> bool | None:
        """Whether some sample of at most so many examples fits none of them."""
        if self._inseparable or self._forced > most:
            return False
        rivals, unforced = self._agrees.shape
        size = int(min(most - self._forced, unforced))
        if size >= min(rivals, unforced):
            return True
        if not work.spend(math.comb(unforced, size) * (1 + size)):
            return None
        return _some_sample_fits_none(self._agrees, size, work.check)


def singled_out(rows: Mask, row: int, most: Number, positive: bool, work: Work) -> bool | None:
    """Whether this row has a teaching set of at most so many examples."""
    if not work.spend(rows.size // CELLS_AT_ONCE):
        return None
    return Rivals(rows, row, positive=positive).ruled_out_by(most, work)


def none_singled_out(
    rows: Mask, own: Iterable[int], bound: Number, positive: bool, check: Check
) -> bool | None:
    """Whether each of `own` shares every sample of `bound` − 1 examples with another row."""
    work, complete = Work(check), True
    for row in own:
        found = singled_out(rows, row, bound - 1, positive, work)
        if found:
            return False
        complete = complete and found is not None
    return True if complete else None


def _some_sample_fits_none(agrees: Mask, size: int, check: Check) -> bool:
    """`agrees[rival, example]` says whether the rival fits the example."""
    fitting_each = [as_bits(column) for column in agrees.T]
    every_rival = -1 if len(agrees) else 0  # −1 has every bit set
    for sample in paced(combinations(fitting_each, size), check):
        fitting = every_rival
        for rivals in sample:
            fitting &= rivals
        if not fitting:
            return True
    return False
