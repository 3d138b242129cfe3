"""Generate and test, for the limits that the model lacks.

Their measures never grow when a concept is removed. So a class above an upper limit rules out all
that contain it, and a class below a lower limit rules out all that it contains.
"""

import math
from collections.abc import Callable

import numpy as np

from teachopt.core.cube import Symmetry, random_symmetry, symmetries
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.problems.class_search import ClassSearch
from teachopt.results.dimension import Number
from teachopt.solvers.rows import Rows
from teachopt.solvers.run import Run

ValueOf = Callable[[Indices, str], Number]
"""A measure of these concepts of the cube. It stops the run if it cannot tell."""

# A cut is repeated for so many of its images: all of them, on up to 5 points.
_MOST_IMAGES = 3840


class Tester:
    def __init__(self, search: ClassSearch, flips: bool, value_of: ValueOf, run: Run) -> None:
        self._search, self._value_of, self._run, self._flips = search, value_of, run, flips
        self._count = 2**search.points

    def cuts_against(self, concepts: Indices) -> Rows | None:
        """None if the class is within the limits."""
        kept = np.isin(np.arange(self._count), concepts)
        for measure, most in self._search.at_most.items():
            if self._value(kept, measure) > most:
                self._shrink(kept, measure, most)
                return Rows({"keep": -self._images(kept)}, 1 - int(kept.sum()))
        for measure, least in self._search.at_least.items():
            if self._value(kept, measure) < least:
                self._grow(kept, measure, least)
                return Rows({"keep": self._images(~kept)}, 1)
        return None

    def _value(self, kept: Mask, measure: str) -> Number:
        return self._value_of(np.flatnonzero(kept), measure) if kept.any() else 0

    def _shrink(self, kept: Mask, measure: str, most: int) -> None:
        """Remove every concept without which the class is still above the limit."""
        for concept in self._run.random.permutation(np.flatnonzero(kept)):
            kept[concept] = False
            kept[concept] = self._value(kept, measure) <= most

    def _grow(self, kept: Mask, measure: str, least: int) -> None:
        """Add every concept with which the class is still below the limit."""
        for concept in self._run.random.permutation(np.flatnonzero(~kept)):
            kept[concept] = True
            kept[concept] = self._value(kept, measure) < least

    def _images(self, chosen: Mask) -> Floats:
        concepts = np.arange(self._count)
        images = [chosen[move.of_concepts(concepts)] for move in self._moves()]
        return np.unique([chosen, *images], axis=0).astype(float)

    def _moves(self) -> list[Symmetry]:
        points, flips = self._search.points, self._flips
        if math.factorial(points) * (self._count if flips else 1) <= _MOST_IMAGES:
            return list(symmetries(points, flips=flips))
        return [random_symmetry(points, self._run.random, flips=flips) for _ in range(_MOST_IMAGES)]
