"""Small samples that tell one concept from a set of rivals.

An example of a concept *rules out* each rival that it does not fit, and a sample must rule out
them all: a set cover. Rivals that share no such example bound it below, a greedy choice bounds it
above, and enumeration or the model closes the gap.

Sets of concepts, and of elements, are the bits of integers.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from teachopt.concepts.answer import Sample
from teachopt.core.bits import indices, lowest, members, row_bits
from teachopt.core.matrices import Mask
from teachopt.covering.problem import CoverProblem
from teachopt.covering.solve import cheapest_cover
from teachopt.solvers.run import Run

# Both budgets are tuning values. An enumeration that runs out of steps claims nothing.
QUICK_STEPS = 100
"""Steps of enumeration for a concept that does not decide the answer."""
THOROUGH_STEPS = 20_000
"""Steps of enumeration that cost about as much as one call of the solver."""

# Enumeration recurses once for each example, and must stay well within Python's limit of 1,000.
_MAX_ENUMERATED_SIZE = 200
# A view grows with the class, so the cache bounds views × concepts. A tuning value.
_VIEW_CACHE_SIZE = 2**23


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
    """Finds samples for the concepts of one class.

    Attributes
    ----------
    rows
        For each concept, its elements.
    holders, lackers
        For each element, the concepts that hold it, and those that do not.
    view
        Gives a concept's `View`, from a cache.
    """

    def __init__(self, matrix: Mask, positive: bool) -> None:
        self._matrix = matrix
        self._packed = np.packbits(matrix, axis=1)
        self.positive = positive
        self.everyone = (1 << len(matrix)) - 1
        self.rows = row_bits(matrix)
        self.holders = row_bits(matrix.T)
        self.lackers = [self.everyone ^ holders for holders in self.holders]
        self.view = lru_cache(maxsize=max(1, _VIEW_CACHE_SIZE // len(matrix)))(self._view)

    def __reduce__(self) -> tuple[type["Samples"], tuple[Mask, bool]]:
        # The cache cannot be pickled, so a worker builds its own.
        return Samples, (self._matrix, self.positive)

    def others(self, concept: int) -> int:
        return self.everyone ^ (1 << concept)

    def _view(self, concept: int) -> "View":
        own = self._packed[concept]
        differing = own & ~self._packed if self.positive else own ^ self._packed
        distances = np.bitwise_count(differing).sum(axis=1, dtype=np.intp)
        occurring = np.flatnonzero(np.bincount(distances))
        return View(self, concept, by_distance=row_bits(distances == occurring[:, None]))

    def by_model(self, concept: int, rivals: int, run: Run) -> Finding:
        """The smallest sample, from the teaching-set model. No rival may be inseparable."""
        own = self._matrix[concept]
        others = self._matrix[indices(rivals)]
        ruled_out = own & ~others if self.positive else own != others
        incidence = sparse.csr_array(ruled_out, dtype=np.int32)
        run.check()
        cover = cheapest_cover(CoverProblem(incidence, np.ones(len(own))), run)
        sample = tuple(cover.columns.tolist())
        return Finding(sample, int(cover.lower_bound), core=rivals, by_solver=True)


class View:
    """The class as one concept sees it: whom each example rules out, and who is nearest.

    A rival's distance is the number of examples that rule it out. At distance 0 it is inseparable.

    Parameters
    ----------
    by_distance
        The sets of concepts at equal distance, nearest first.

    Attributes
    ----------
    fitting
        For each element, the concepts that fit this concept's example of it.
    """

    def __init__(self, samples: Samples, concept: int, by_distance: list[int]) -> None:
        self._rows = samples.rows
        self._own = samples.rows[concept]
        self._positive = samples.positive
        self._by_distance = by_distance
        sides = zip(samples.holders, samples.lackers, strict=True)
        self.fitting = [
            holders if (self._own >> element) & 1 else lackers
            for element, (holders, lackers) in enumerate(sides)
        ]

    def nearest(self, rivals: int) -> tuple[int, int]:
        """The rival that the fewest examples rule out, and those examples."""
        for equidistant in self._by_distance:
            if found := equidistant & rivals:
                rival = lowest(found)
                other = self._rows[rival]
                examples = self._own & ~other if self._positive else self._own ^ other
                return rival, examples
        raise ValueError("there is no rival")

    def inseparable(self, rivals: int) -> int | None:
        """A rival that no example rules out, if there is one."""
        if not rivals:
            return None
        rival, examples = self.nearest(rivals)
        return None if examples else rival

    def packing(self, rivals: int) -> Finding:
        """Rivals that no example rules out two of, so that each needs its own."""
        core = 0
        while rivals:
            rival, examples = self.nearest(rivals)
            if not examples:
                return Finding(None, math.inf, core=1 << rival)
            core |= 1 << rival
            for element in members(examples):
                rivals &= self.fitting[element]
        return Finding(None, core.bit_count(), core)

    def greedy(self, rivals: int) -> Sample:
        """Rule out the nearest rival, by the example that rules out the most others."""
        fitting = self.fitting
        sample = []
        left = rivals
        while left:
            _, examples = self.nearest(left)
            _, element = min([((left & fitting[e]).bit_count(), e) for e in members(examples)])
            sample.append(element)
            left &= fitting[element]
        return self._without_spare_examples(sample, rivals)

    def _without_spare_examples(self, sample: list[int], rivals: int) -> Sample:
        """Drop each example whose rivals the kept ones and the later ones rule out anyway."""
        fitting = self.fitting
        # fit_last[n]: the rivals that fit the last n examples.
        fit_last = [rivals]
        for element in reversed(sample):
            fit_last.append(fit_last[-1] & fitting[element])
        kept = []
        fit_kept = rivals
        for element, fit_later in zip(sample, reversed(fit_last[:-1]), strict=True):
            if fit_kept & fit_later:
                kept.append(element)
                fit_kept &= fitting[element]
        return tuple(kept)

    def enumerate(self, rivals: int, size: int, steps: int) -> Finding | None:
        """Try every sample of at most `size` that could work. None if `steps` do not suffice."""
        if size > _MAX_ENUMERATED_SIZE:
            return None
        enumeration = _Enumeration(self, steps)
        sample = enumeration.extend(rivals, size, tried=0)
        if sample is not None:
            return Finding(sample, 0)
        if enumeration.steps_left <= 0:
            return None
        return Finding(None, size + 1, enumeration.core)

    def at_most(self, rivals: int, size: int, steps: int) -> Finding | None:
        """A sample within `size`, or a proof that there is none; None if neither came cheaply."""
        packing = self.packing(rivals)
        if packing.lower > size:
            return packing
        # One or two examples are quick to enumerate.
        if size > 2:
            sample = self.greedy(rivals)
            if len(sample) <= size:
                return Finding(sample, packing.lower)
        return self.enumerate(rivals, size, steps)


class _Enumeration:
    """One depth-first search. Its counts live here because threads may share a view.

    Attributes
    ----------
    core
        The rivals that the search branched or failed on. Against them alone it would fail too.
    """

    def __init__(self, view: View, steps: int) -> None:
        self._view = view
        self._fitting = view.fitting
        self.steps_left = steps
        self.core = 0

    def extend(self, rivals: int, size: int, tried: int) -> Sample | None:
        """At most `size` more examples that rule out `rivals`, and none of those `tried` before.

        Any sample must rule out the nearest rival, so only those examples start one.
        """
        if not rivals:
            return ()
        rival, examples = self._view.nearest(rivals)
        self.core |= 1 << rival
        if size == 0:
            return None
        for element in members(examples & ~tried):
            self.steps_left -= 1
            if self.steps_left <= 0:
                return None
            left = rivals & self._fitting[element]
            if size == 1 and left:
                # Any one rival that is left refutes this sample. Take the lowest bit.
                self.core |= left & -left
            else:
                rest = self.extend(left, size - 1, tried)
                if rest is not None:
                    return (element, *rest)
            tried |= 1 << element
        return None
