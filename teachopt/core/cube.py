"""The cube of all concepts on a few points, and its symmetries.

A concept, or a set of points, is the integer whose bit i says whether it has point i. So
`concept & points` is the concept's pattern on those points.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from teachopt.core.matrices import Indices, Mask


def point_sets(points: int, size: int) -> list[int]:
    """The sets of so many points, or the set of all if there are fewer."""
    chosen = combinations(range(points), min(size, points))
    return [sum(1 << point for point in each) for each in chosen]


def cells(points: int, seen: int) -> dict[int, list[int]]:
    """Each pattern on the `seen` points → the concepts that have it."""
    found: dict[int, list[int]] = {}
    for concept in range(2**points):
        found.setdefault(concept & seen, []).append(concept)
    return found


def as_matrix(concepts: Indices, points: int) -> Mask:
    return ((concepts[:, None] >> np.arange(points)) & 1).astype(bool)


def whole_cube(points: int) -> Mask:
    return as_matrix(np.arange(2**points), points)


@dataclass(frozen=True)
class Symmetry:
    """Move each point i to `order[i]`, and then swap the two labels of the `flipped` points."""

    order: tuple[int, ...]
    flipped: int = 0

    def of_points(self, sets: Indices) -> Indices:
        moved = np.zeros_like(sets)
        for point, target in enumerate(self.order):
            moved |= ((sets >> point) & 1) << target
        return moved

    def of_concepts(self, concepts: Indices) -> Indices:
        return self.of_points(concepts) ^ self.flipped


def symmetries(points: int, *, flips: bool) -> Iterator[Symmetry]:
    """All of them, beginning with the identity."""
    for order in permutations(range(points)):
        for flipped in range(2**points if flips else 1):
            yield Symmetry(order, flipped)


def random_symmetry(points: int, random: np.random.Generator, *, flips: bool) -> Symmetry:
    order = tuple(random.permutation(points).tolist())
    return Symmetry(order, int(random.integers(2**points)) if flips else 0)
