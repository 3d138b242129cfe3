"""Measures of many tiny classes at once, by arithmetic on their codes."""

from collections.abc import Callable

import numpy as np

from teachopt.core.cube import cells, point_sets
from teachopt.core.matrices import Indices
from teachopt.extremal.orbits import Codes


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
