"""Listing samples outright. Each function returns None where that would take too long."""

import math
from collections.abc import Callable, Iterable
from itertools import combinations, combinations_with_replacement

import numpy as np

from teachopt.core.matrices import Mask
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Number

MOST_WORK = 3_000_000
"""Operations in a recount: about a second. A longer one is skipped, and the verdict says so."""

Allows = Callable[[tuple[int, ...]], bool]
"""Whether a witness, given by its columns, may be used."""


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
    distinct = {tuple(np.flatnonzero(row).tolist()) for row in rows}
    if sum(witnesses_over(len(elements)) for elements in distinct) > MOST_WORK:
        return None
    choose = combinations_with_replacement if multisets else combinations
    found = {
        witness for elements in distinct for size in sizes for witness in choose(elements, size)
    }
    return sum(allows is None or allows(witness) for witness in found) < len(rows)


def none_singled_out(rows: Mask, own: Iterable[int], bound: Number, positive: bool) -> bool | None:
    """Whether each of `own` shares every sample of `bound` − 1 examples with another row."""
    work = 0
    for row in own:
        usable = rows[row] if positive else np.ones_like(rows[row])
        agrees = np.delete(rows == rows[row], row, axis=0)[:, usable]
        # A rival that differs in one place forces that example.
        forced = (~agrees[(~agrees).sum(axis=1) == 1]).any(axis=0)
        agrees = agrees[agrees[:, forced].all(axis=1)][:, ~forced]
        if forced.sum() > bound - 1:
            continue
        size = int(min(bound - 1 - forced.sum(), agrees.shape[1]))
        work += math.comb(agrees.shape[1], size) * (1 + size)
        if work > MOST_WORK:
            return None
        if _some_sample_fits_none(agrees, size):
            return False
    return True


def _some_sample_fits_none(agrees: Mask, size: int) -> bool:
    """`agrees[rival, example]` says whether the rival fits the example."""
    fitting_each = [int.from_bytes(np.packbits(column).tobytes()) for column in agrees.T]
    every_rival = -1 if len(agrees) else 0  # −1 has every bit set
    for sample in combinations(fitting_each, size):
        fitting = every_rival
        for rivals in sample:
            fitting &= rivals
        if not fitting:
            return True
    return False
