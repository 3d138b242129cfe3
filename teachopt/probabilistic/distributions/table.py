"""A joint distribution that is listed in full."""

import math
from collections.abc import Iterator
from fractions import Fraction

from teachopt.probabilistic.distributions.numbered import Key, NumberedDistribution, key_of
from teachopt.probabilistic.distributions.numbers import Probability
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.teacher import NumberedWitness


class TableDistribution(NumberedDistribution):
    """`table[row][key]` is p(c, w). It sums to 1, and leaves out the zeros."""

    def __init__(
        self, support: ConceptClass, examples: Examples, table: list[dict[Key, Probability]]
    ) -> None:
        super().__init__(support, examples)
        self.table = table

    def prior(self, row: int) -> Probability:
        values = list(self.table[row].values())
        return math.fsum(values) if isinstance(values[0], float) else sum(values, Fraction(0))

    def joint(self, row: int, shown: NumberedWitness) -> Probability:
        return self.table[row].get(key_of(shown), Fraction(0))

    def weights(self, shown: NumberedWitness) -> list[Probability]:
        return [self.joint(row, shown) for row in self.rows]

    def witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        listed = {key for cells in self.table for key in cells}
        keys = sorted(listed, key=lambda key: (len(key), key))
        return (NumberedWitness(key) for key in keys if max_size is None or len(key) <= max_size)
