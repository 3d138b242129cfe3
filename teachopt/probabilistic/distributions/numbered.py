"""A learner's arithmetic: concepts are rows, elements are columns, and nothing is validated.

The public learners read labels and hand the numbers to one of these. The searches work on them
directly, through `base.numbered`.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, groupby

import numpy as np

from teachopt.concepts.matching.witnesses import count_up_to
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.probabilistic.distributions.numbers import Probability, sole_largest
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.teacher import NumberedWitness

Key = tuple[tuple[int, bool], ...]
"""A witness that can be hashed: its (column, label) pairs, sorted, with their repeats."""


def key_of(shown: NumberedWitness) -> Key:
    return tuple(sorted(shown.elements()))


def as_shown(columns: Iterable[int]) -> NumberedWitness:
    """The witness of these positive examples."""
    return NumberedWitness((int(column), True) for column in columns)


class NumberedDistribution(ABC):
    """What follows from p(c, w): priors, posteriors and guesses."""

    def __init__(self, support: ConceptClass, examples: Examples) -> None:
        self.support = support
        self.examples = examples
        self.rows = range(len(support))

    @abstractmethod
    def prior(self, row: int) -> Probability:
        """p(c)."""

    @abstractmethod
    def weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        """Proportional to p(·, w)."""

    def posterior(self, shown: NumberedWitness) -> list[Probability] | None:
        """p(· | w), or None if no concept can produce the witness."""
        weights = self.weights(shown)
        total = sum(weights)
        return [weight / total for weight in weights] if total else None

    def guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        """For each witness the most probable row, or None on a tie or if none fits."""
        return [sole_largest(self.weights(shown)) for shown in witnesses]

    def witnesses(self, max_size: int | None) -> Iterator[NumberedWitness]:
        """Every witness that some concept can produce, smallest first."""
        return fitting_witnesses(self.support, self.examples, max_size)


def fitting_witnesses(
    concepts: ConceptClass, examples: Examples, max_size: int | None
) -> Iterator[NumberedWitness]:
    """Every witness that fits some concept, smallest first."""
    multisets = examples is Examples.MULTISETS
    usable = np.ones_like(concepts.matrix) if examples is Examples.LABELED else concepts.matrix
    # For each distinct concept, the examples that it may show.
    pools = {
        tuple(zip(np.flatnonzero(may_show).tolist(), row[may_show].tolist(), strict=True))
        for row, may_show in zip(concepts.matrix, usable, strict=True)
    }
    if multisets:
        if max_size is None:
            raise InputError("there are infinitely many multisets; give a max_size")
        largest = max_size
    else:
        largest_pool = max(map(len, pools))
        largest = largest_pool if max_size is None else min(largest_pool, max_size)
    require_within(largest, MAX_MODEL_SIZE, "examples in a witness")
    total = sum(count_up_to(len(pool), 0, largest, multisets) for pool in pools)
    require_within(total, MAX_MODEL_SIZE, "witnesses to list (lower max_size)")
    choose = combinations_with_replacement if multisets else combinations
    for size in range(largest + 1):
        # Each pool's witnesses come sorted, so the first is ready before the rest are listed.
        for key, _ in groupby(heapq.merge(*(choose(pool, size) for pool in pools))):
            yield NumberedWitness(key)
