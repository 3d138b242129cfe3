"""Recounting the evidence of kind "elimination"."""

import math
from itertools import combinations

import numpy as np

from teachopt.checks.counting import Work, as_bits
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check

# A product of matrices gets through about this many cells in one operation of `Work`.
_PRODUCT_CELLS_AT_ONCE = 500
_MOST_WITNESSES = 2_000


def all_struck_out(matrix: Mask, size: int, check: Check, *, positive: bool) -> bool | None:
    """Whether no two witnesses of this size can share a teacher. None if that takes too long.

    The witnesses of a non-clashing teacher are never struck out: any two of them do not clash,
    and each third concept has one that goes with both.
    """
    work = Work(check)
    owners: list[int] = []
    fitters: list[int] = []
    for row in range(len(matrix)):
        found = _least_fitted(matrix, row, size, work, positive=positive)
        if found is None or len(owners) + len(found) > _MOST_WITNESSES:
            return None
        owners += [row] * len(found)
        fitters += found
    table = np.array([[(bits >> row) & 1 for row in range(len(matrix))] for bits in fitters], bool)
    fits = table[:, owners]
    allowed = ~(fits & fits.T) | np.eye(len(owners), dtype=bool)
    owner = np.array(owners)
    while allowed.any():
        if not work.spend(len(matrix) * allowed.size // _PRODUCT_CELLS_AT_ONCE):
            return None
        before = allowed.copy()
        for third in range(len(matrix)):
            options = allowed[:, owner == third].astype(np.float32)
            allowed &= options @ options.T.copy() > 0
        if np.array_equal(allowed, before):
            return False
        left = allowed.any(axis=1)
        allowed, owner = allowed[np.ix_(left, left)], owner[left]
    return True


def _least_fitted(
    matrix: Mask, row: int, size: int, work: Work, *, positive: bool
) -> list[int] | None:
    """Who fits each witness of a row, as bits. One that more concepts fit can be swapped away."""
    usable = np.flatnonzero(matrix[row] | (not positive))
    size = min(size, len(usable))
    if not work.spend(len(usable) + math.comb(len(usable), size) * (1 + size)):
        return None
    agreeing = [as_bits(matrix[:, column] == matrix[row, column]) for column in usable]
    fitters = set()
    for sample in combinations(agreeing, size):
        bits = (1 << len(matrix)) - 1
        for example in sample:
            bits &= example
        fitters.add(bits)
    least: list[int] = []
    for bits in sorted(fitters, key=int.bit_count):
        if not work.spend(len(least)):
            return None
        if all(fewer & ~bits for fewer in least):
            least.append(bits)
    return least
