"""Local search for a non-clashing teacher: weighted min-conflicts."""

import random

import numpy as np

from teachopt.concepts.answer import Question, Sample
from teachopt.core.bits import indices, members, row_bits


class ClashSearch:
    """Witnesses of at most `size` examples, changed one example at a time.

    A step takes a clashing pair and makes the best swap in either witness that separates them.
    A pair that clashes while no swap helps gains weight, which moves the search on.
    Sets of concepts, and of elements, are the bits of integers.
    """

    def __init__(self, question: Question, start: dict[int, Sample], size: int) -> None:
        matrix, self._run = question.matrix, question.run
        self._random = random.Random(int(question.run.random.integers(2**32)))
        self._rows, self._usable = row_bits(matrix), row_bits(question.usable)
        self._everyone = (1 << len(matrix)) - 1
        self._sides = list(zip(row_bits(~matrix.T), row_bits(matrix.T), strict=True))
        self._witness = [
            self._random.sample(sample, min(size, len(sample)))
            for sample in (question.padded(c, start[c], size) for c in range(len(matrix)))
        ]
        self._fitting = [self._fit(c, witness) for c, witness in enumerate(self._witness)]
        fits = np.zeros((len(matrix), len(matrix)), bool)
        for concept in range(len(matrix)):
            self._run.check()
            fits[concept, indices(self._fitting[concept])] = True
        # threats[c]: the concepts whose witness c fits, which c's own witness must rule out.
        self._threats = row_bits(fits.T)
        self._clashes = list(map(tuple, np.argwhere(np.triu(fits & fits.T)).tolist()))
        self._weights: list[dict[int, int]] = [{} for _ in matrix]

    def teacher(self) -> dict[int, Sample]:
        return dict(enumerate(map(tuple, self._witness)))

    def search(self, steps: int) -> bool:
        """Go on for some steps, and say whether the teacher is now non-clashing."""
        clashes, fitting, rand = self._clashes, self._fitting, self._random.random
        while clashes:
            place = int(rand() * len(clashes))
            one, other = clashes[place]
            if not (fitting[one] >> other & 1 and fitting[other] >> one & 1):
                clashes[place] = clashes[-1]
                clashes.pop()
                continue
            if (steps := steps - 1) < 0:
                return False
            if steps % 64 == 0:
                self._run.check()
            change, _, concept, slot, element = min(self._best(one, other), self._best(other, one))
            if change >= 0:
                weight = self._weights[one].get(other, 1) + 1
                self._weights[one][other] = self._weights[other][one] = weight
            if change <= 0:
                self._swap(concept, slot, element)
        return True

    def _best(self, concept: int, rival: int) -> tuple[float, float, int, int, int]:
        """(change in weight, tie-break, concept, slot, element) of the best separating swap."""
        own, witness, sides = self._rows[concept], self._witness[concept], self._sides
        weights, threats, rand = self._weights[concept], self._threats[concept], self._random.random
        options = [
            (element, sides[element][own >> element & 1])
            for element in members((own ^ self._rows[rival]) & self._usable[concept])
        ]
        now = sum(weights.get(d, 1) for d in members(threats & self._fitting[concept]))
        best, least = (np.inf, 0.0, concept, 0, 0), 1 << 62
        kept = [sides[element][own >> element & 1] for element in witness]
        for slot in range(len(witness)):
            exposed = threats
            for index, side in enumerate(kept):
                if index != slot:
                    exposed &= side
            for element, side in options:
                left, cost = exposed & side, 0
                while left and cost <= least:
                    top = left.bit_length() - 1
                    cost += weights.get(top, 1)
                    left ^= 1 << top
                if cost <= least:
                    least = cost
                    best = min(best, (cost - now, rand(), concept, slot, element))
        return best

    def _swap(self, concept: int, slot: int, element: int) -> None:
        self._witness[concept][slot] = element
        before, after = self._fitting[concept], self._fit(concept, self._witness[concept])
        self._fitting[concept], bit, threats = after, 1 << concept, self._threats
        for other in members(before ^ after):
            threats[other] ^= bit
        self._clashes += [(concept, other) for other in members(after & ~before & threats[concept])]

    def _fit(self, concept: int, witness: list[int]) -> int:
        """The other concepts that fit the witness."""
        own, fitting = self._rows[concept], self._everyone ^ 1 << concept
        for element in witness:
            fitting &= self._sides[element][own >> element & 1]
        return fitting

    def lean_teacher(self, least: int) -> dict[int, Sample]:
        """The non-clashing teacher without the examples that it does not need."""
        for concept, witness in enumerate(self._witness):
            for element in list(witness):
                fitting = self._fit(concept, [e for e in witness if e != element])
                if len(witness) > least and not fitting & self._threats[concept]:
                    witness.remove(element)
                    for other in members(fitting ^ self._fitting[concept]):
                        self._threats[other] ^= 1 << concept
                    self._fitting[concept] = fitting
        return self.teacher()
