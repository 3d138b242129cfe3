"""Lower bounds on non-clashing teaching that need no solver."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.matching.witnesses import counting_bound
from teachopt.concepts.samples import EFFORT, Samples
from teachopt.core.bits import members, row_bits
from teachopt.core.matrices import Indices
from teachopt.results.dimension import Evidence


def raise_clash_bounds(question: Question, answer: Answer) -> None:
    count, width = question.matrix.shape
    if question.positive:
        answer.raise_bound(*counting_bound(question))
        _by_subconcepts(question, answer)
        return
    # Padded to k examples, the witnesses of a non-clashing teacher are still distinct.
    size = next(k for k in range(width + 1) if count <= 2**k * math.comb(width, k))
    if size:
        summary = f"there are fewer than {count} labelled samples of size {size - 1}"
        answer.raise_bound(size, Evidence("counting", summary))
    edges = _one_inclusion_edges(question)
    while answer.lower < answer.upper and len(
        dense := _denser_than(edges, count, int(answer.lower))
    ):
        question.run.check()
        inside = int(np.isin(edges, dense).all(axis=1).sum())
        summary = (
            f"{len(dense)} concepts form {inside} pairs that differ in one element, "
            "and each such pair needs its own example"
        )
        evidence = Evidence("dense-subclass", summary, question.labels(dense))
        answer.raise_bound(math.ceil(inside / len(dense)), evidence)


def _one_inclusion_edges(question: Question) -> Indices:
    rows = row_bits(question.matrix)
    place = {bits: row for row, bits in enumerate(rows)}
    smaller = (
        (row, place.get(bits ^ 1 << e)) for row, bits in enumerate(rows) for e in members(bits)
    )
    return np.array([pair for pair in smaller if pair[1] is not None], np.intp).reshape(-1, 2)


def _denser_than(edges: Indices, count: int, density: int) -> Indices:
    """Vertices that span more than `density` edges each: the minimum cut of an orientation."""
    source, sink = count, count + 1
    surplus, vertices = np.bincount(edges[:, 0], minlength=count) - density, np.arange(count)
    tails = np.concatenate([edges[:, 0], np.where(surplus > 0, source, vertices)])
    heads = np.concatenate([edges[:, 1], np.where(surplus > 0, vertices, sink)])
    capacities = np.concatenate([np.ones(len(edges)), abs(surplus)]).astype(np.int32)
    network = sparse.csr_array((capacities, (tails, heads)), shape=(count + 2, count + 2))
    residual = network - maximum_flow(network, source, sink).flow
    return np.sort(breadth_first_order(residual > 0, source, return_predecessors=False)[1:])


def _by_subconcepts(question: Question, answer: Answer) -> None:
    """A concept fits every witness of its subconcepts, so its own must rule them all out."""
    samples = Samples(question.matrix, question.positive)
    for concept in np.argsort(-question.matrix.sum(axis=1), kind="stable").tolist():
        question.run.check()
        smaller = samples.others(concept)
        for element in np.flatnonzero(~question.matrix[concept]).tolist():
            smaller &= samples.lackers[element]
        while smaller.bit_count() > answer.lower < answer.upper:
            found = samples.view(concept).at_most(smaller, int(answer.lower), EFFORT)
            if found is None or found.sample is not None:
                break
            labels = question.labels([concept, *members(found.core)])
            summary = (
                f"no {found.lower - 1} elements tell {labels[0]!r} from the concepts inside it"
            )
            answer.raise_bound(found.lower, Evidence("subconcepts", summary, labels))
