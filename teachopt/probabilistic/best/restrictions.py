"""The witnesses that sampling cannot use. docs/wsctd.md says why."""

from functools import partial

import numpy as np

from teachopt.concepts.answer import Question
from teachopt.concepts.matching.witnesses import Edges, Restriction
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.problems.examples import Examples


def restriction_for(question: Question, prior: str) -> Restriction | None:
    uniform = prior == "uniform" and len(question.matrix) > 1
    if question.examples is Examples.MULTISETS:
        return Restriction(_in_lowest_terms, lowest_terms=True) if uniform else None
    if uniform:
        return Restriction(partial(_equals_no_other_concept, question.matrix))
    if not question.empty_witness:
        return None
    return Restriction(
        partial(_empty_only_if_large, question.matrix),
        exclusive=partial(_empty_or_own_set, question.matrix),
    )


def _in_lowest_terms(edges: Edges) -> Mask:
    """The counts have no common divisor exactly when the places where the runs end have none."""
    examples = edges.examples
    ends = (examples != 0) & (np.diff(examples, axis=1, append=0) != 0)
    places = np.cumsum(examples != 0, axis=1) * ends
    return np.asarray(np.gcd.reduce(places, axis=1, initial=0) == 1)


def _equals_no_other_concept(matrix: Mask, edges: Edges) -> Mask:
    witness, whole = _identified(matrix, edges)
    equal_concepts = np.bincount(whole[whole >= 0], minlength=int(witness.max(initial=0)) + 1)
    return np.asarray(
        (edges.sizes > 0) & (equal_concepts[witness] == (whole[edges.concept] == witness))
    )


def _empty_only_if_large(matrix: Mask, edges: Edges) -> Mask:
    """A holder that is small enough to be a witness would use up that witness too."""
    return np.asarray(
        (edges.sizes > 0) | (matrix.sum(axis=1)[edges.concept] > edges.examples.shape[1])
    )


def _empty_or_own_set(matrix: Mask, edges: Edges) -> list[Indices]:
    """The same rule for the model, where the size is not yet known."""
    witness, whole = _identified(matrix, edges)
    empty = np.flatnonzero(edges.sizes == 0)
    groups = [
        np.union1d([edge], np.flatnonzero(witness == whole[edges.concept[edge]])) for edge in empty
    ]
    return [group for group in groups if len(group) > 1]


def _identified(matrix: Mask, edges: Edges) -> tuple[Indices, Indices]:
    """A number for each edge's witness, and for each concept as a witness, or −1 if too large."""
    width = edges.examples.shape[1]
    small = np.flatnonzero(matrix.sum(axis=1) <= width)
    numbered = np.pad(matrix[small] * np.arange(1, matrix.shape[1] + 1), ((0, 0), (width, 0)))
    as_witnesses = np.sort(numbered, axis=1)[:, numbered.shape[1] - width :]
    ids = distinct_rows(np.vstack([edges.examples, as_witnesses]))[1]
    whole = np.full(len(matrix), -1)
    whole[small] = ids[len(edges.concept) :]
    return ids[: len(edges.concept)], whole
