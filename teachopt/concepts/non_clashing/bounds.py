"""Lower bounds on non-clashing teaching that need no solver."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.matching.bounds import counting_bound
from teachopt.concepts.samples import THOROUGH_STEPS, Samples
from teachopt.core.bits import members, row_bits
from teachopt.core.matrices import Indices
from teachopt.core.pacing import paced
from teachopt.core.wording import count_of
from teachopt.results.dimension import Evidence


def raise_clash_bounds(question: Question, answer: Answer) -> None:
    if question.positive:
        # Equal witnesses would clash, so a bound on the matching holds here too.
        answer.raise_bound(*counting_bound(question))
        _by_subconcepts(question, answer)
    else:
        _by_labelled_samples(question, answer)
        _by_dense_subclass(question, answer)


def _by_labelled_samples(question: Question, answer: Answer) -> None:
    """Concepts whose witnesses lie in one set of m elements must differ on that set.

    So witnesses of k examples serve at most 2ᵐ · C(n, k) / C(m, k) concepts, which is least at
    m = 2k. At m = k it counts the samples themselves. docs/concepts.md has the proof.
    """
    count, width = question.matrix.shape
    # Past half of the elements, the count allows every concept that there could be.
    for size in range((width + 1) // 2):
        samples = 2**size * math.comb(width, size)
        most = 2**size * samples // math.comb(2 * size, size)
        if count <= most:
            return
        if count > samples:
            summary = f"there are fewer than {count} labelled samples of size {size}"
            answer.raise_bound(size + 1, Evidence("counting", summary))
        else:
            summary = (
                f"witnesses of size {size} on {count_of(width, 'element')} "
                f"keep at most {most} concepts from clashing"
            )
            answer.raise_bound(size + 1, Evidence("double-counting", summary))


def _by_dense_subclass(question: Question, answer: Answer) -> None:
    """Of two concepts that differ in one element, one must show it.

    That example serves no other such pair. So a subclass with e of these pairs among v concepts
    has a witness of at least e / v examples.
    """
    edges = _one_inclusion_edges(question)
    while answer.lower < answer.upper:
        dense = _denser_than(edges, len(question.matrix), int(answer.lower))
        if len(dense) == 0:
            return
        question.run.check()
        inside = int(np.isin(edges, dense).all(axis=1).sum())
        summary = (
            f"{len(dense)} concepts form "
            f"{count_of(inside, 'pair that differs', 'pairs that differ')} in one element, "
            "and each such pair needs its own example"
        )
        evidence = Evidence("dense-subclass", summary, question.labels(dense))
        answer.raise_bound(math.ceil(inside / len(dense)), evidence)


def _one_inclusion_edges(question: Question) -> Indices:
    """The pairs of concepts that differ in one element, the larger first."""
    rows = row_bits(question.matrix)
    row_of = {bits: row for row, bits in enumerate(rows)}
    edges = []
    for row, bits in paced(enumerate(rows), question.run.check):
        for element in members(bits):
            smaller = row_of.get(bits ^ (1 << element))
            if smaller is not None:
                edges.append((row, smaller))
    return np.array(edges, np.intp).reshape(-1, 2)


def _denser_than(edges: Indices, count: int, density: int) -> Indices:
    """Vertices that span more than `density` edges each, or none if there is no such set.

    Each edge is charged to its first vertex, and a unit of flow along it moves the charge to the
    other. The flow runs from vertices with more than `density` charges to those with fewer. A
    surplus that cannot leave is confined to the source's side of the minimum cut.
    """
    source, sink = count, count + 1
    vertices = np.arange(count)
    surplus = np.bincount(edges[:, 0], minlength=count) - density
    tails = np.concatenate([edges[:, 0], np.where(surplus > 0, source, vertices)])
    heads = np.concatenate([edges[:, 1], np.where(surplus > 0, vertices, sink)])
    capacities = np.concatenate([np.ones(len(edges)), abs(surplus)]).astype(np.int32)
    network = sparse.csr_array((capacities, (tails, heads)), shape=(count + 2, count + 2))
    residual = network - maximum_flow(network, source, sink).flow
    reached = breadth_first_order(residual > 0, source, return_predecessors=False)
    return np.sort(reached[reached != source])


def _by_subconcepts(question: Question, answer: Answer) -> None:
    """A concept fits every witness of its subconcepts, so its own must rule them all out."""
    samples = Samples(question.matrix, question.positive)
    largest_first = np.argsort(-question.matrix.sum(axis=1), kind="stable")
    for concept in largest_first.tolist():
        question.run.check()
        subconcepts = samples.others(concept)
        for element in np.flatnonzero(~question.matrix[concept]).tolist():
            subconcepts &= samples.lackers[element]
        # One example for each subconcept is always enough, so their number caps this bound.
        while answer.lower < subconcepts.bit_count() and answer.lower < answer.upper:
            found = samples.view(concept).at_most(subconcepts, int(answer.lower), THOROUGH_STEPS)
            if found is None or found.sample is not None:
                break
            labels = question.labels([concept, *members(found.core)])
            summary = (
                f"it takes at least {count_of(found.lower, 'element')} to tell {labels[0]!r} "
                "from the concepts inside it"
            )
            answer.raise_bound(found.lower, Evidence("subconcepts", summary, labels))
