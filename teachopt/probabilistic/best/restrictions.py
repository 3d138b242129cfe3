"""The witnesses that sampling cannot use. docs/wsctd.md says why."""

from functools import partial

import numpy as np

from teachopt.concepts.answer import Question
from teachopt.concepts.matching.witnesses import Edges, Restriction
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.problems.examples import Examples

# The number of a concept that has more elements than any witness.
_TOO_LARGE = -1


def restriction_for(question: Question, prior: str) -> Restriction | None:
    """The row of the table in docs/wsctd.md. A lone concept has no rival, so its prior is free."""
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
    is_example = edges.examples != 0
    ends_a_run = is_example & (np.diff(edges.examples, axis=1, append=0) != 0)
    ends = np.where(ends_a_run, np.cumsum(is_example, axis=1), 0)
    return np.asarray(np.gcd.reduce(ends, axis=1, initial=0) == 1)


def _equals_no_other_concept(matrix: Mask, edges: Edges) -> Mask:
    """The witness is not empty, and no concept but its holder is that very set."""
    witness_ids, concept_ids = _set_ids(matrix, edges)
    id_count = int(witness_ids.max(initial=0)) + 1
    concepts_with_id = np.bincount(concept_ids[concept_ids != _TOO_LARGE], minlength=id_count)
    equal_concepts = concepts_with_id[witness_ids]
    equals_holder = concept_ids[edges.concept] == witness_ids
    equals_no_other = np.where(equals_holder, equal_concepts == 1, equal_concepts == 0)
    return np.asarray((edges.sizes > 0) & equals_no_other)


def _empty_only_if_large(matrix: Mask, edges: Edges) -> Mask:
    """A holder of ∅ that is small enough to be a witness would use up that witness too."""
    largest_witness = edges.examples.shape[1]
    holder_is_large = matrix.sum(axis=1)[edges.concept] > largest_witness
    return np.asarray((edges.sizes > 0) | holder_is_large)


def _empty_or_own_set(matrix: Mask, edges: Edges) -> list[Indices]:
    """The same rule for the model, where the size is not yet known.

    Each group is a concept's edge to ∅, with every edge to the set that the concept equals.
    """
    witness_ids, concept_ids = _set_ids(matrix, edges)
    groups = []
    for to_empty in np.flatnonzero(edges.sizes == 0):
        to_own_set = np.flatnonzero(witness_ids == concept_ids[edges.concept[to_empty]])
        group = np.union1d([to_empty], to_own_set)
        if len(group) > 1:
            groups.append(group)
    return groups


def _set_ids(matrix: Mask, edges: Edges) -> tuple[Indices, Indices]:
    """A number for each edge's witness, and one for each concept. Equal sets get equal numbers."""
    edge_count, width = edges.examples.shape
    small = np.flatnonzero(matrix.sum(axis=1) <= width)
    # Written as `Edges.examples` are: counted from 1 and sorted, after zeros that pad them.
    elements = np.where(matrix[small], np.arange(1, matrix.shape[1] + 1), 0)
    padded = np.sort(np.pad(elements, ((0, 0), (width, 0))), axis=1)
    as_witnesses = padded[:, padded.shape[1] - width :]
    _, ids = distinct_rows(np.vstack([edges.examples, as_witnesses]))
    concept_ids = np.full(len(matrix), _TOO_LARGE)
    concept_ids[small] = ids[edge_count:]
    return ids[:edge_count], concept_ids
