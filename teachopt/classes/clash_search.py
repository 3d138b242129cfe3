"""Local search for a non-clashing teacher: weighted min-conflicts."""

import math
import random
from typing import TypeAlias

from teachopt.classes.question import Question, Sample
from teachopt.core.bits import members, row_bits, transposed
from teachopt.core.pacing import paced

# A step adds at most 1 to one weight, so no sum of weights comes near this.
_ABOVE_ANY_WEIGHT = 1 << 62

_Swap: TypeAlias = tuple[float, float, int, int, int]
"""(change in weight, tie-break, concept, slot, element), so that the least swap is the best."""


class ClashSearch:
    """Witnesses of at most `size` examples, changed one example at a time.

    A step takes a clashing pair and makes the best swap in either witness that separates them.
    A pair that clashes while no swap helps gains weight, which moves the search on.
    Sets of concepts, and of elements, are the bits of integers.
    """

    def __init__(self, question: Question, start: dict[int, Sample], size: int) -> None:
        matrix = question.matrix
        self._run = question.run
        self._random = random.Random(int(question.run.random.integers(2**32)))
        self._rows = row_bits(matrix)
        self._usable = row_bits(question.usable)
        self._everyone = (1 << len(matrix)) - 1
        # _sides[element][label]: the concepts that give the element this label, 0 or 1.
        self._sides = list(zip(row_bits(~matrix.T), row_bits(matrix.T), strict=True))
        padded = (
            question.padded(c, start[c], size) for c in paced(range(len(matrix)), self._run.check)
        )
        self._witness = [self._random.sample(sample, min(size, len(sample))) for sample in padded]
        # _fitting[c]: the other concepts that fit c's witness.
        self._fitting = [
            self._fit(c, witness) for c, witness in paced(enumerate(self._witness), self._run.check)
        ]
        # _threats[c]: the concepts whose witness c fits, which c's own witness must rule out.
        self._threats = transposed(self._fitting, self._run.check)
        # Every clashing pair, and some that have stopped clashing since they were listed.
        self._clashes = [
            (concept, other)
            for concept in paced(range(len(matrix)), self._run.check)
            for other in members(self._fitting[concept] & self._threats[concept])
            if concept < other
        ]
        # _weights[c][d]: the weight of a pair, where it is more than 1.
        self._weights: list[dict[int, int]] = [{} for _ in matrix]

    def teacher(self) -> dict[int, Sample]:
        return {concept: tuple(witness) for concept, witness in enumerate(self._witness)}

    def search(self, steps: int) -> bool:
        """Go on for some steps, and say whether the teacher is now non-clashing."""
        clashes = self._clashes
        fitting = self._fitting
        uniform = self._random.random
        while clashes:
            place = int(uniform() * len(clashes))
            one, other = clashes[place]
            still_clash = (fitting[one] >> other) & 1 and (fitting[other] >> one) & 1
            if not still_clash:
                clashes[place] = clashes[-1]
                clashes.pop()
                continue
            steps -= 1
            if steps < 0:
                return False
            self._run.check()
            best = min(self._best_swap(one, other), self._best_swap(other, one))
            change, _, concept, slot, element = best
            if change >= 0:
                weight = self._weights[one].get(other, 1) + 1
                self._weights[one][other] = self._weights[other][one] = weight
            if change <= 0:
                self._swap(concept, slot, element)
        return True

    def _best_swap(self, concept: int, rival: int) -> _Swap:
        """The swap in the concept's witness that rules out the rival, and leaves the least weight.

        This is the search's inner loop, so it calls no helpers of its own.
        """
        own = self._rows[concept]
        sides = self._sides
        weights = self._weights[concept]
        threats = self._threats[concept]
        uniform = self._random.random
        # The concepts that fit each example: those that could come in, and those now shown.
        separating = (own ^ self._rows[rival]) & self._usable[concept]
        options = [(e, sides[e][(own >> e) & 1]) for e in members(separating)]
        shown = [sides[e][(own >> e) & 1] for e in self._witness[concept]]
        weight_now = sum(weights.get(d, 1) for d in members(threats & self._fitting[concept]))
        best: _Swap = (math.inf, 0.0, concept, 0, 0)
        least = _ABOVE_ANY_WEIGHT
        for slot in range(len(shown)):
            # The threats that the rest of the witness does not rule out.
            exposed = threats
            for other_slot, side in enumerate(shown):
                if other_slot != slot:
                    exposed &= side
            for element, side in options:
                clashing = exposed & side
                weight = 0
                while clashing and weight <= least:
                    highest = clashing.bit_length() - 1
                    weight += weights.get(highest, 1)
                    clashing ^= 1 << highest
                if weight <= least:
                    least = weight
                    best = min(best, (weight - weight_now, uniform(), concept, slot, element))
        return best

    def _swap(self, concept: int, slot: int, element: int) -> None:
        self._witness[concept][slot] = element
        before = self._fitting[concept]
        after = self._fit(concept, self._witness[concept])
        self._fitting[concept] = after
        threats = self._threats
        bit = 1 << concept
        for other in members(before ^ after):
            threats[other] ^= bit
        newly_clashing = after & ~before & threats[concept]
        self._clashes += [(concept, other) for other in members(newly_clashing)]

    def _fit(self, concept: int, witness: list[int]) -> int:
        """The other concepts that fit the witness."""
        own = self._rows[concept]
        fitting = self._everyone ^ (1 << concept)
        for element in witness:
            fitting &= self._sides[element][(own >> element) & 1]
        return fitting

    def lean_teacher(self, least: int) -> dict[int, Sample]:
        """The non-clashing teacher without the examples that it does not need."""
        for concept, witness in paced(enumerate(self._witness), self._run.check):
            for element in list(witness):
                fitting = self._fit(concept, [e for e in witness if e != element])
                would_clash = fitting & self._threats[concept]
                if len(witness) > least and not would_clash:
                    witness.remove(element)
                    for other in members(fitting ^ self._fitting[concept]):
                        self._threats[other] ^= 1 << concept
                    self._fitting[concept] = fitting
        return self.teacher()
