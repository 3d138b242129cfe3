"""Counting and listing the witnesses that fit a concept, without listing more than is asked."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from teachopt.concepts.answer import TRIVIAL, Question, Sample
from teachopt.core.limits import MAX_WITNESS_CELLS, require_within
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Evidence

# A prime above every count, so that its multiples visit each rank once, in a scattered order.
_STRIDE = 2_654_435_761
MANY = 2**31
"""Counts stop here. No class has so many concepts, so none needs more witnesses."""


@dataclass(frozen=True)
class Edges:
    """Concepts paired with witnesses that fit them.

    Attributes
    ----------
    examples
        A row for each edge: its examples, counted from 1 and sorted, after zeros that pad it.
        Example x + 1 is element x. A negative example adds the size of the domain to that.
    """

    concept: Indices
    examples: NDArray[np.int32]

    @property
    def sizes(self) -> Indices:
        return np.asarray(np.count_nonzero(self.examples, axis=1))

    def witness_ids(self) -> Indices:
        return distinct_rows(self.examples)[1]

    def take(self, edges: Indices | Mask) -> "Edges":
        return Edges(self.concept[edges], self.examples[edges])

    def samples(self, width: int) -> dict[int, Sample]:
        """For edges of distinct concepts."""
        pairs = zip(self.concept.tolist(), self.examples.tolist(), strict=True)
        return {concept: tuple((x - 1) % width for x in row if x) for concept, row in pairs}


@dataclass(frozen=True)
class Restriction:
    """Which fitting witnesses a concept may take.

    Attributes
    ----------
    allows
        A mask over edges.
    lowest_terms
        Whether it refuses multiples, so that a single element has just one multiset.
    exclusive
        For the model, in place of `allows`: sets of edges of which at most one may be used.
    """

    allows: Callable[[Edges], Mask]
    lowest_terms: bool = False
    exclusive: Callable[[Edges], list[Indices]] | None = None


class Witnesses:
    """Each concept's witnesses, ranked by size and then in colexicographic order."""

    def __init__(self, question: Question, restriction: Restriction | None = None) -> None:
        self._question, self._restriction = question, restriction
        matrix = question.matrix
        self._multisets = question.examples is Examples.MULTISETS
        self.choices = question.usable.sum(axis=1)
        rows, elements = np.nonzero(question.usable)
        negative = ~matrix[rows, elements]
        self._examples = (elements + 1 + negative * matrix.shape[1]).astype(np.int32)
        self._starts = np.cumsum(self.choices) - self.choices

    def counts(self, size: int) -> Indices:
        """How many witnesses of at most this size fit each concept, before any restriction."""
        distinct, which = np.unique(self.choices, return_inverse=True)
        totals = [
            count_up_to(n, self._question.least, size, self._multisets) for n in distinct.tolist()
        ]
        return np.array(totals, np.intp)[which]

    def exhausted(self, concepts: Indices, size: int) -> bool:
        """Whether these concepts have no witness larger than `size`."""
        most = self.choices[concepts].max()
        if not self._multisets:
            return bool(most <= size)
        return bool(most <= min(size, bool(self._restriction and self._restriction.lowest_terms)))

    def listed(self, amounts: Indices, size: int, *, scattered: bool = False) -> Edges:
        """`amounts[c]` witnesses of each concept: its smallest, or a spread up to `size`."""
        require_within(
            int(amounts.sum()) * max(size, 1),
            MAX_WITNESS_CELLS,
            "examples in the witnesses to match",
        )
        concept = np.repeat(np.arange(len(amounts)), amounts)
        ranks = np.arange(len(concept)) - np.repeat(np.cumsum(amounts) - amounts, amounts)
        if scattered:
            shifts = self._question.run.random.integers(MANY, size=len(amounts))
            ranks = (ranks * _STRIDE + shifts[concept]) % self.counts(size)[concept]
        examples = np.zeros((len(concept), size), np.int32)
        waiting = np.arange(len(concept))
        for length in range(self._question.least, size + 1):
            self._question.run.check()
            tops = self.choices[concept[waiting]] + (length - 1) * self._multisets
            of_length = (
                _binomials(length, int(tops.max(initial=0)))[tops] if length else np.ones_like(tops)
            )
            here = ranks[waiting] < of_length
            rows = waiting[here]
            if len(rows) and length:
                examples[rows, size - length :] = self._unranked(concept[rows], ranks[rows], length)
            waiting = waiting[~here]
            ranks[waiting] -= of_length[~here]
        edges = Edges(concept, examples)
        return edges.take(self._restriction.allows(edges)) if self._restriction else edges

    def _unranked(self, concept: Indices, ranks: Indices, length: int) -> Indices:
        """The combinatorial number system; a multiset is a set with its gaps closed."""
        top = int(self.choices.max()) + (length - 1) * self._multisets
        places = np.empty((len(ranks), length), np.intp)
        for slot in reversed(range(length)):
            table = _binomials(slot + 1, top)
            chosen = np.searchsorted(table, ranks, side="right") - 1
            ranks = ranks - table[chosen]
            places[:, slot] = chosen - slot * self._multisets
        return np.asarray(self._examples[self._starts[concept, None] + places])


def count_up_to(choices: int, least: int, size: int, multisets: bool) -> int:
    """Sets or multisets of `least` (0 or 1) to `size` out of `choices`, or MANY."""
    if multisets:
        return min(math.comb(choices + size, size) - least, MANY)
    total = 0
    for length in range(least, min(size, choices) + 1):
        if (total := total + math.comb(choices, length)) >= MANY:
            return MANY
    return total


def counting_bound(question: Question) -> tuple[int, Evidence]:
    """The smallest concepts cannot outnumber the witnesses over the elements that they hold."""
    matrix, multisets = question.matrix, question.examples is Examples.MULTISETS
    order = np.argsort(matrix.sum(axis=1), kind="stable")
    best, evidence = question.least, TRIVIAL
    held = matrix.any(axis=0)
    unions = np.cumsum(np.bincount(matrix[order].argmax(axis=0)[held], minlength=len(order)))
    for end in [*np.flatnonzero(np.diff(unions)).tolist(), len(order) - 1]:
        union, size = int(unions[end]), best
        if not question.positive:
            union, end = 2 * matrix.shape[1], len(order) - 1
        while count_up_to(union, question.least, size, multisets) <= end and size < (
            len(order) * bool(union) if multisets else union
        ):
            size += 1
        if size > best:
            count = count_up_to(union, question.least, size - 1, multisets)
            summary = (
                f"{end + 1} concepts share at most {count} witnesses of size {size - 1} or less"
            )
            best, evidence = (
                size,
                Evidence("hall-violator", summary, question.labels(np.sort(order[: end + 1]))),
            )
    return best, evidence


@cache
def _binomial_table(length: int, top: int) -> Indices:
    table = np.full(top + 1, 2 * MANY)
    for n in range(top + 1):
        if (value := math.comb(n, length)) >= 2 * MANY:
            break
        table[n] = value
    return table


def _binomials(length: int, top: int) -> Indices:
    """C(n, length) for n up to at least `top`, capped well above any rank."""
    return _binomial_table(length, 1 << top.bit_length())
