"""Small samples that tell one concept from a set of rivals. Sets are the bits of integers."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.concepts.answer import Sample
from teachopt.core.bits import indices, lowest, members, row_bits
from teachopt.core.matrices import Mask
from teachopt.covering.problem import CoverProblem
from teachopt.covering.solve import cheapest_cover
from teachopt.solvers.run import Run

GLANCE = 100
"""Steps of enumeration for a concept that does not decide the answer."""
EFFORT = 20_000
"""Steps of enumeration that cost about as much as one call of the solver."""


@dataclass(frozen=True)
class Finding:
    """A sample that was found, if any, and a size below which there is none.

    Attributes
    ----------
    core
        Rivals that alone imply `lower`. It stands for as long as they all remain.
    """

    sample: Sample | None
    lower: float
    core: int = 0
    by_solver: bool = False


class Samples:
    """Finds samples for the concepts of one class."""

    def __init__(self, matrix: Mask, positive: bool) -> None:
        self._matrix, self._positive = matrix, positive
        self.everyone = (1 << len(matrix)) - 1
        self.rows, self.holders = row_bits(matrix), row_bits(matrix.T)
        self.lackers = [self.everyone ^ holders for holders in self.holders]
        self._packed = np.packbits(matrix, axis=1)
        self.view = lru_cache(maxsize=max(1, 2**23 // len(matrix)))(self._view)

    def __reduce__(self) -> tuple[Any, ...]:
        return Samples, (self._matrix, self._positive)

    def others(self, concept: int) -> int:
        return self.everyone ^ 1 << concept

    def _view(self, concept: int) -> "View":
        own, positive = self._packed[concept], self._positive
        differing = own & ~self._packed if positive else own ^ self._packed
        distances = np.bitwise_count(differing).sum(axis=1, dtype=np.intp)
        rings = row_bits(distances == np.flatnonzero(np.bincount(distances))[:, None])
        return View(self, concept, positive, rings)

    def by_model(self, concept: int, rivals: int, run: Run) -> Finding:
        """The smallest sample, from the teaching-set model. No rival may be inseparable."""
        own, others = self._matrix[concept], self._matrix[indices(rivals)]
        incidence = sparse.csr_array(
            own > others if self._positive else own != others, dtype=np.int32
        )
        run.check()
        cover = cheapest_cover(CoverProblem(incidence, np.ones(len(own))), run)
        return Finding(tuple(cover.columns.tolist()), int(cover.lower_bound), rivals, True)


class View:
    """The class as one concept sees it: whom each example rules out, and who is nearest."""

    def __init__(self, samples: Samples, concept: int, positive: bool, rings: list[int]) -> None:
        self._rows, self._own, self._positive = samples.rows, samples.rows[concept], positive
        self._holders, self._lackers, self._rings = samples.holders, samples.lackers, rings
        # The concepts that still fit after each example.
        self._fitting = [
            holders if self._own >> element & 1 else lackers
            for element, (holders, lackers) in enumerate(
                zip(self._holders, self._lackers, strict=True)
            )
        ]
        self._steps = self._core = 0

    def nearest(self, rivals: int) -> tuple[int, int]:
        """The rival that the fewest examples rule out, and those examples."""
        for ring in self._rings:
            if found := ring & rivals:
                rival = lowest(found)
                other = self._rows[rival]
                return rival, self._own & ~other if self._positive else self._own ^ other
        raise ValueError("there is no rival")

    def packing(self, rivals: int) -> Finding:
        """Rivals that no example rules out two of, so that each needs its own."""
        count = core = 0
        while rivals:
            rival, examples = self.nearest(rivals)
            if not examples:
                return Finding(None, np.inf, 1 << rival)
            count, core = count + 1, core | 1 << rival
            for element in members(examples):
                rivals &= self._fitting[element]
        return Finding(None, count, core)

    def greedy(self, rivals: int) -> Sample:
        """Rule out the nearest rival, by the example that rules out the most others."""
        fitting, left, sample = self._fitting, rivals, []
        while left:
            choices = [((left & fitting[e]).bit_count(), e) for e in members(self.nearest(left)[1])]
            sample.append(min(choices)[1])
            left &= fitting[sample[-1]]
        # Later examples can make an earlier one spare.
        after = [rivals]
        for element in reversed(sample):
            after.append(after[-1] & fitting[element])
        kept, left = [], rivals
        for element, later in zip(sample, reversed(after[:-1]), strict=True):
            if left & later:
                kept.append(element)
                left &= fitting[element]
        return tuple(kept)

    def enumerate(self, rivals: int, size: int, steps: int) -> Finding | None:
        """Try every sample of at most `size` that could work. None if `steps` do not suffice."""
        if size > 200:
            return None
        # Threads may share a view, so each enumeration counts on a copy.
        walk = copy(self)
        walk._steps = steps
        if (sample := walk._extend(rivals, size, 0)) is not None:
            return Finding(sample, 0)
        return Finding(None, size + 1, walk._core) if walk._steps > 0 else None

    def _extend(self, rivals: int, size: int, tried: int) -> Sample | None:
        """Any sample must rule out the nearest rival, so only those examples start one."""
        if not rivals:
            return ()
        rival, examples = self.nearest(rivals)
        self._core |= 1 << rival
        if size == 0:
            return None
        for element in members(examples & ~tried):
            self._steps -= 1
            if self._steps <= 0:
                return None
            left = rivals & self._fitting[element]
            if size == 1 and left:
                self._core |= left & -left
            elif (rest := self._extend(left, size - 1, tried)) is not None:
                return (element, *rest)
            tried |= 1 << element
        return None

    def at_most(self, rivals: int, size: int, steps: int) -> Finding | None:
        """A sample within `size`, or a proof that there is none; None if neither came cheaply."""
        packing = self.packing(rivals)
        if packing.lower > size:
            return packing
        if size > 2 and len(sample := self.greedy(rivals)) <= size:
            return Finding(sample, packing.lower)
        return self.enumerate(rivals, size, steps)
