"""Counting and listing the witnesses that fit a concept, without listing more than is asked."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples, examples_from
from teachopt.classes.question import TRIVIAL, Question, Sample
from teachopt.core.arguments import whole_number
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_MODEL_SIZE, MAX_WITNESS_CELLS, require_within
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.core.wording import by_number, count_of
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    import networkx as nx

MANY = 2**31
"""Counts stop here. No class has so many concepts, so none needs more witnesses."""
# A prime above every count, so that its multiples visit each rank once, in a scattered order.
# It is below 2**32, so its product with a rank fits in 64 bits.
_STRIDE = 2_654_435_761
# Ranks are below MANY, so a larger binomial need only compare as larger.
_BINOMIAL_CAP = 2 * MANY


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

    def decoded(self, width: int) -> Iterator[tuple[int, Sample]]:
        """Each edge as its concept and its sample, on a domain of `width` elements."""
        for concept, row in zip(self.concept.tolist(), self.examples.tolist(), strict=True):
            yield concept, tuple([(example - 1) % width for example in row if example])

    def samples(self, width: int) -> dict[int, Sample]:
        """For edges of distinct concepts."""
        return dict(self.decoded(width))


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
    """Each concept's witnesses, ranked by size and then in colexicographic order.

    A witness is computed from its rank, so any of them can be listed without the others.
    """

    def __init__(self, question: Question, restriction: Restriction | None = None) -> None:
        self._question = question
        self._restriction = restriction
        self._multisets = question.examples is Examples.MULTISETS
        matrix, usable = question.matrix, question.usable
        # All concepts' examples, numbered as in `Edges`: `_choices[c]` of them from `_starts[c]`.
        rows, elements = np.nonzero(usable)
        label_offsets = np.where(matrix[rows, elements], 0, matrix.shape[1])
        self._examples = (elements + 1 + label_offsets).astype(np.int32)
        self._choices = usable.sum(axis=1)
        self._starts = np.cumsum(self._choices) - self._choices

    def counts(self, size: int) -> Indices:
        """How many witnesses of at most this size fit each concept, before any restriction."""
        distinct, which = np.unique(self._choices, return_inverse=True)
        totals = [
            count_up_to(n, self._question.least, size, self._multisets) for n in distinct.tolist()
        ]
        return np.array(totals, np.intp)[which]

    def exhausted(self, concepts: Indices, size: int) -> bool:
        """Whether these concepts have no witness larger than `size`."""
        most_choices = int(self._choices[concepts].max())
        if not self._multisets:
            return most_choices <= size
        if self._restriction is not None and self._restriction.lowest_terms:
            # A lone element has one multiset in lowest terms, and two have ever larger ones.
            return most_choices <= min(size, 1)
        return most_choices == 0

    def listed(self, amounts: Indices, size: int, *, scattered: bool = False) -> Edges:
        """`amounts[c]` witnesses of each concept: its smallest, or a spread up to `size`."""
        cells = int(amounts.sum()) * max(size, 1)
        require_within(cells, MAX_WITNESS_CELLS, "examples in the witnesses to match")
        concept = np.repeat(np.arange(len(amounts)), amounts)
        first_edges = np.cumsum(amounts) - amounts
        ranks = np.arange(len(concept)) - np.repeat(first_edges, amounts)
        if scattered:
            shifts = self._question.run.random.integers(MANY, size=len(amounts))
            ranks = (ranks * _STRIDE + shifts[concept]) % self.counts(size)[concept]
        edges = Edges(concept, self._of_ranks(concept, ranks, size))
        if self._restriction is None:
            return edges
        return edges.take(self._restriction.allows(edges))

    def _of_ranks(self, concept: Indices, ranks: Indices, size: int) -> NDArray[np.int32]:
        """The witnesses with these ranks among all lengths up to `size`. It uses up `ranks`."""
        examples = np.zeros((len(concept), size), np.int32)
        waiting = np.arange(len(concept))
        for length in range(self._question.least, size + 1):
            self._question.run.check()
            available = self._count_of_length(concept[waiting], length)
            has_length = ranks[waiting] < available
            rows = waiting[has_length]
            if len(rows) and length > 0:
                examples[rows, size - length :] = self._unranked(concept[rows], ranks[rows], length)
            waiting = waiting[~has_length]
            ranks[waiting] -= available[~has_length]
        return examples

    def _count_of_length(self, concept: Indices, length: int) -> Indices:
        """C(n, length) sets of a concept's n examples, or C(n + length − 1, length) multisets."""
        if length == 0:
            return np.ones_like(concept)
        tops: Indices = self._choices[concept]
        if self._multisets:
            tops += length - 1
        return _binomials(length, int(tops.max(initial=0)))[tops]

    def _unranked(self, concept: Indices, ranks: Indices, length: int) -> Indices:
        """The witnesses with these ranks among those of one length.

        In the combinatorial number system, the set p₀ < p₁ < … has rank Σ C(pᵢ, i + 1). The
        multiset m₀ ≤ m₁ ≤ … has the rank of the set pᵢ = mᵢ + i.
        """
        top = int(self._choices.max())
        if self._multisets:
            top += length - 1
        places = np.empty((len(ranks), length), np.intp)
        for slot in reversed(range(length)):
            table = _binomials(slot + 1, top)
            chosen = np.searchsorted(table, ranks, side="right") - 1
            ranks = ranks - table[chosen]
            places[:, slot] = chosen - slot if self._multisets else chosen
        return np.asarray(self._examples[self._starts[concept, None] + places])


def count_up_to(choices: int, least: int, size: int, multisets: bool) -> int:
    """Sets or multisets of `least` (0 or 1) to `size` out of `choices`, or MANY."""
    if multisets:
        # The binomial counts the empty multiset, which `least` = 1 takes away.
        return min(math.comb(choices + size, size) - least, MANY)
    total = 0
    for length in range(least, min(size, choices) + 1):
        total += math.comb(choices, length)
        if total >= MANY:
            return MANY
    return total


def _binomials(length: int, top: int) -> Indices:
    """C(n, length) for n up to at least `top`, capped well above any rank."""
    # Rounded up to a power of two, so that the cache holds few tables.
    return _binomial_table(length, 1 << top.bit_length())


@cache
def _binomial_table(length: int, top: int) -> Indices:
    table = np.full(top + 1, _BINOMIAL_CAP)
    for n in range(top + 1):
        value = math.comb(n, length)
        if value >= _BINOMIAL_CAP:
            break
        table[n] = value
    return table


# --------------------------------------------------------------------------------------------------
# A lower bound by counting: concepts cannot outnumber the witnesses that fit any of them.


def hall_violator(labels: tuple[Label, ...], shared: int, sizes: str) -> Evidence:
    """That these concepts outnumber the `shared` witnesses of some `sizes` that they can use."""
    concepts = f"{count_of(len(labels), 'concept')} ({listed(labels, 4)})"
    need = by_number(len(labels), "needs a witness", "need different witnesses")
    supply = f"at most {count_of(shared, 'witness', 'witnesses')}" if shared else "no witness"
    return Evidence("hall-violator", f"{concepts} {need}, but can use {supply} of {sizes}", labels)


def size_up_to(size: int) -> str:
    return f"size {size} or less" if size else "size 0"


def counting_bound(question: Question) -> tuple[int, Evidence]:
    """The smallest concepts cannot outnumber the witnesses over the elements that they hold."""
    matrix, least = question.matrix, question.least
    multisets = question.examples is Examples.MULTISETS
    smallest_first = np.argsort(matrix.sum(axis=1), kind="stable")
    best, evidence = least, TRIVIAL
    for count, examples in _prefixes(question, smallest_first):
        # Beyond this size there is no new witness, or there are already enough for the class.
        largest = len(matrix) if multisets and examples > 0 else examples
        size = best
        while size < largest and count_up_to(examples, least, size, multisets) < count:
            size += 1
        if size > best:
            shared = count_up_to(examples, least, size - 1, multisets)
            labels = question.labels(np.sort(smallest_first[:count]))
            best, evidence = size, hall_violator(labels, shared, size_up_to(size - 1))
    return best, evidence


def _prefixes(question: Question, order: Indices) -> list[tuple[int, int]]:
    """Pairs (n, m) such that the first n concepts have at most m examples among them.

    For each m, only the largest n is worth trying.
    """
    matrix = question.matrix
    count, width = matrix.shape
    if not question.positive:
        # Each element has two labels.
        return [(count, 2 * width)]
    first_holder = matrix[order].argmax(axis=0)[matrix.any(axis=0)]
    held_so_far = np.cumsum(np.bincount(first_holder, minlength=count))
    before_new_element = np.flatnonzero(np.diff(held_so_far)).tolist()
    return [(last + 1, int(held_so_far[last])) for last in [*before_new_element, count - 1]]


# --------------------------------------------------------------------------------------------------
# The consistency graph.


def consistency_graph(
    concepts: ConceptClass,
    max_size: int,
    *,
    positive: bool = False,
    multisets: bool = False,
    empty_witness: bool = True,
) -> "nx.Graph[tuple[str, Label]]":
    """The bipartite NetworkX graph of concepts and the witnesses that fit them.

    Its nodes are `("concept", label)` and `("witness", examples)`, with `bipartite` 0 and 1.
    A witness's `size` is its number of examples.

    Parameters
    ----------
    positive, multisets
        Sets, or multisets, of positive examples. The default is labelled examples.

    Examples
    --------
    >>> graph = consistency_graph(ConceptClass({"a": {1}, "b": {1, 2}}), 1, positive=True)
    >>> sorted(graph["witness", (1,)])
    [('concept', 'a'), ('concept', 'b')]
    """
    import networkx as nx

    require_concepts(concepts, "consistency_graph")
    question = Question(concepts, examples_from(positive, multisets), empty_witness, Run())
    width = len(concepts.domain)
    size = whole_number(max_size, "max_size")
    if not multisets:
        size = min(size, width)
    require_within(size, MAX_MODEL_SIZE, "examples in a witness")
    witnesses = Witnesses(question)
    counts = witnesses.counts(size)
    require_within(int(counts.sum()), MAX_MODEL_SIZE, "edges in the consistency graph")
    edges = witnesses.listed(counts, size)
    graph: nx.Graph[tuple[str, Label]] = nx.Graph()
    graph.add_nodes_from((("concept", label) for label in concepts), bipartite=0, kind="concept")
    for concept, sample in edges.decoded(width):
        node = ("witness", question.witness(concept, sample))
        graph.add_node(node, bipartite=1, kind="witness", size=len(sample))
        graph.add_edge(("concept", concepts.concepts[concept]), node)
    return graph
