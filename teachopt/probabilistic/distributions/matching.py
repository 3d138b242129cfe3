"""The joint distribution that Proposition 3 builds from any distinct witnesses."""

import math
from collections.abc import Sequence
from fractions import Fraction

from teachopt.probabilistic.distributions.numbered import NumberedDistribution, key_of
from teachopt.probabilistic.distributions.numbers import Probability
from teachopt.problems.examples import Examples
from teachopt.results.teacher import NumberedWitness, Teacher


class MatchingDistribution(NumberedDistribution):
    """p(w | c) = 2/3 · [w is c's own witness] + 1/3 · spread(w | c), under a uniform prior."""

    def __init__(self, teacher: Teacher) -> None:
        super().__init__(teacher.concepts, teacher.examples)
        self.own_witness = {row: key_of(shown) for row, shown in teacher.items()}
        self._holder_of = {key: row for row, key in self.own_witness.items()}

    def prior(self, row: int) -> Probability:
        return Fraction(1, len(self.rows))

    def joint(self, row: int, shown: NumberedWitness) -> Probability:
        holds = self.support.matrix[row]
        if not all(holds[column] for column, _ in shown):
            return Fraction(0)
        thirds = self._spread(int(holds.sum()), shown.total())
        if key_of(shown) == self.own_witness[row]:
            thirds += 2
        return thirds / (3 * len(self.rows))

    def weights(self, shown: NumberedWitness) -> list[Probability]:
        return [self.joint(row, shown) for row in self.rows]

    def guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        # A holder has over two thirds, and anyone else at most one third.
        holders = [self._holder_of.get(key_of(shown)) for shown in witnesses]
        unheld = [shown for shown, row in zip(witnesses, holders, strict=True) if row is None]
        computed = iter(super().guesses(unheld))
        return [next(computed) if row is None else row for row in holders]

    def _spread(self, elements: int, size: int) -> Fraction:
        """The chance of one fitting witness of this size, for a concept with so many elements."""
        if self.examples is Examples.MULTISETS and elements > 0:
            of_this_size = math.comb(elements + size - 1, size)
            return Fraction(1, 2 ** (size + 1) * of_this_size)
        return Fraction(1, 2**elements)
