"""Whether two 0/1 matrices differ only in the order of their rows and columns, and by flips.

Each column is two *sides*: its ones and its zeros. Colors that every isomorphism keeps are refined,
and where they leave a choice, one side is matched with each candidate in turn. NetworkX's VF2++
does not refine after a choice, and had not matched two power sets of 6 elements after 4 s.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from teachopt.core.matrices import Mask

Colors: TypeAlias = NDArray[np.uint64]
"""`colors[label, column]`. They are hashes: a collision costs time, and never a wrong answer."""

# The multiplier and shift of MurmurHash3's last step.
_MULTIPLIER = np.uint64(0xFF51AFD7ED558CCD)
_SHIFT = np.uint64(33)


def are_isomorphic(one: Mask, other: Mask, *, flips: bool) -> bool:
    if one.shape != other.shape:
        return False
    first = np.ones((2, one.shape[1]), np.uint64)
    if not flips:
        first[1] = 2
    own, theirs = _refined(one, first), _refined(other, first)
    # A stack of the choices still open at each depth, which may exceed Python's limit on calls.
    choices = [iter([(own, theirs)])]
    steps = 0
    while choices:
        steps += 1
        if steps == 2 * first.size:
            # The search has now cost as much as stronger colors do, so start again with those.
            choices = [iter([(_by_marking(one, own), _by_marking(other, theirs))])]
        pair = next(choices[-1], None)
        if pair is None:
            choices.pop()
        elif np.array_equal(np.sort(pair[0], axis=None), np.sort(pair[1], axis=None)):
            if _sorted_rows(one, pair[0], flips) == _sorted_rows(other, pair[1], flips):
                return True
            choices.append(_matchings(one, other, *pair))
    return False


def _mixed(values: Colors) -> Colors:
    for _ in range(2):
        values = (values ^ (values >> _SHIFT)) * _MULTIPLIER
    return values ^ (values >> _SHIFT)


def _refined(matrix: Mask, colors: Colors) -> Colors:
    """Color each row by its sides and each side by its rows, until no more are told apart."""
    while True:
        lacking, holding = _mixed(colors)
        rows = _mixed(matrix @ (holding - lacking) + lacking.sum())
        holders = rows @ matrix
        sides = _mixed(np.array([rows.sum(keepdims=True) - holders, holders]) + colors)
        finer = _mixed(sides + _mixed(sides[::-1]))
        if len(np.unique(finer)) <= len(np.unique(colors)):
            return finer
        colors = finer


def _by_marking(matrix: Mask, colors: Colors) -> Colors:
    """Color each side by the colors that follow from marking it, which tell cycles' lengths."""
    sums = [_refined(matrix, _marked(colors, *side)).sum() for side in np.ndindex(colors.shape)]
    return _refined(matrix, colors + np.reshape(sums, colors.shape))


def _sorted_rows(matrix: Mask, colors: Colors, flips: bool) -> list[bytes]:
    """The rows, once the columns are turned and ordered by color. Ties fall as they may."""
    turned = matrix ^ (colors[0] > colors[1]) if flips else matrix
    return sorted(map(bytes, np.packbits(turned[:, np.argsort(colors.min(axis=0))], axis=1)))


def _matchings(
    one: Mask, other: Mask, own: Colors, theirs: Colors
) -> Iterator[tuple[Colors, Colors]]:
    """Each way to match one side that shares its color."""
    values, counts = np.unique(own, return_counts=True)
    if counts.max() == 1:
        return
    color = values[np.where(counts > 1, counts, own.size + 1).argmin()]
    marked = _refined(one, _marked(own, *np.argwhere(own == color)[0]))
    tried = set()
    for label, column in np.argwhere(theirs == color):
        # Equal columns can be exchanged, so one of them stands for all.
        if (side := bytes(other[:, column] == label)) not in tried:
            tried.add(side)
            yield marked, _refined(other, _marked(theirs, label, column))


def _marked(colors: Colors, label: int, column: int) -> Colors:
    marked = colors.copy()
    marked[label, column] ^= _MULTIPLIER
    return marked
