"""Listing every class on a few points, and measuring many of them at once."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from teachopt.core.cube import Symmetry, cells, point_sets, symmetries
from teachopt.core.matrices import Indices
from teachopt.core.pacing import Check

# --------------------------------------------------------------------------------------------------
# One class out of each set that the cube's symmetries map to each other.
#
# A class is its *code*, whose bit c says whether it has concept c. The least code stands for a set.

Codes: TypeAlias = NDArray[np.uint32]

MOST_POINTS = 5
MOST_POINTS_WITHOUT_FLIPS = 4
"""Up to here, every image of every class fits in a table."""


def least_codes(points: int, check: Check, *, flips: bool) -> Codes:
    """Of the non-empty classes, in increasing order."""
    if points > MOST_POINTS_WITHOUT_FLIPS:
        return by_halves(points, check)
    least = _image_table(points, symmetries(points, flips=flips)).min(axis=0)
    return np.unique(least)[1:].astype(np.uint32)


def _image_table(points: int, moves: Iterable[Symmetry]) -> NDArray[np.uint16]:
    """`table[move, code]` is the code of the class's image."""
    images = np.array([move.of_concepts(np.arange(2**points)) for move in moves])
    table = np.zeros((len(images), 1), np.uint16)
    for bits in (1 << images.T).astype(np.uint16):
        table = np.hstack([table, table | bits[:, None]])
    return table


def by_halves(points: int, check: Check) -> Codes:
    """Orderly generation. A point splits a class into two halves, classes on the other points.

    The code's upper bits are one half and its lower bits the other. A symmetry chooses the point
    and the half that goes up, and then moves both halves alike. So in a least code the upper half
    is itself least, no other half has a lesser image, and ties go to the least lower half.
    """
    table = _image_table(points - 1, symmetries(points - 1, flips=True))
    least, to_least = table.min(axis=0), table.argmin(axis=0)
    width = 2 ** (points - 1)
    found = []
    for upper in np.unique(least).tolist():
        check()
        # The least image of each lower half, among the moves that leave the upper one as it is.
        best_lower = table[table[:, upper] == upper].min(axis=0)
        lowers = np.flatnonzero(best_lower == np.arange(2**width)).astype(np.uint32)
        codes = np.uint32(upper << width) | lowers
        for point in reversed(range(points)):
            for label in (0, 1):
                up, down = (
                    _half(codes, points, point, label),
                    _half(codes, points, point, 1 - label),
                )
                is_lesser_tie = best_lower[table[to_least[up], down]] < codes % 2**width
                codes = codes[(least[up] > upper) | ((least[up] == upper) & ~is_lesser_tie)]
        found.append(codes)
    return np.concatenate(found)[1:]


def _half(codes: Codes, points: int, point: int, label: int) -> Codes:
    """The concepts that have this label at the point, as a class on the other points."""
    half = np.zeros_like(codes)
    concepts = [concept for concept in range(2**points) if (concept >> point) & 1 == label]
    # Neighbors in the cube's order move together, in runs as long as the point's bit.
    run = 2**point
    for place in range(0, len(concepts), run):
        half |= ((codes >> concepts[place]) & (2**run - 1)) << place
    return half


# --------------------------------------------------------------------------------------------------
# Measures of many tiny classes at once, by arithmetic on their codes.


def _cell_codes(points: int, seen: int) -> list[int]:
    """For each sample on these points, the code of all the concepts that fit it."""
    return [sum(1 << concept for concept in cell) for cell in cells(points, seen).values()]


def _singled_out(codes: Codes, points: int, size: int) -> Codes:
    """The concepts of each class that have a teaching set of this size."""
    taught = np.zeros_like(codes)
    for seen in point_sets(points, size):
        for cell in _cell_codes(points, seen):
            fitting = codes & cell
            taught |= fitting * (np.bitwise_count(fitting) == 1)
    return taught


def _vc_dimension(codes: Codes, points: int) -> Indices:
    values = np.zeros(len(codes), np.intp)
    for size in range(1, points + 1):
        for seen in point_sets(points, size):
            occurring = [(codes & cell) != 0 for cell in _cell_codes(points, seen)]
            values[np.logical_and.reduce(occurring)] = size
    return values


def _hardest(codes: Codes, points: int) -> Indices:
    too_small = [_singled_out(codes, points, size) != codes for size in range(points)]
    return np.asarray(np.sum(too_small, axis=0, dtype=np.intp))


def _easiest(codes: Codes, points: int) -> Indices:
    too_small = [_singled_out(codes, points, size) == 0 for size in range(points)]
    return np.asarray(np.sum(too_small, axis=0, dtype=np.intp))


def _recursive(codes: Codes, points: int) -> Indices:
    """At each size in turn, set aside whatever it singles out, for as long as there is any."""
    values = np.zeros(len(codes), np.intp)
    left = codes.copy()
    for size in range(points + 1):
        shrinking = np.flatnonzero(left)
        values[shrinking] = size
        while len(shrinking):
            taught = _singled_out(left[shrinking], points, size)
            left[shrinking] ^= taught
            shrinking = shrinking[taught != 0]
    return values


BITWISE: dict[str, Callable[[Codes, int], Indices]] = {
    "vcd": _vc_dimension,
    "td": _hardest,
    "td-min": _easiest,
    "rtd": _recursive,
    "pbtd": _recursive,
}
