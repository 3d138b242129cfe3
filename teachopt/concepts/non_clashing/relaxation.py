"""The non-clashing model, on only the pairs of concepts that matter.

With some pairs left out the model is a relaxation, so its bound holds for the whole class. Pairs
that its teacher leaves clashing are added, until a teacher has none or the bounds meet.
"""

from functools import partial

import numpy as np

from teachopt.concepts.answer import Answer, Question, Sample
from teachopt.concepts.non_clashing.local_search import ClashSearch
from teachopt.core.errors import SolverError
from teachopt.core.matrices import Indices, batches
from teachopt.results.dimension import Evidence
from teachopt.solvers.exact import solve_integer

# These two are tuning values.
# The first model has every pair if there are no more than this, and otherwise aims at as many.
_FIRST_PAIRS = 5_000
_FEWEST_NEIGHBORS = 4


def close_by_model(question: Question, answer: Answer) -> None:
    """Solve a relaxation on some pairs, and add those that its teacher leaves clashing."""
    if answer.lower == answer.upper:
        return
    question.run.check()
    pairs = _first_pairs(question)
    while answer.lower < answer.upper:
        teacher = _solve_relaxation(question, answer, pairs)
        if teacher is not None:
            clashing = _clashing_pairs(question, teacher)
            if len(clashing) == 0:
                _adopt(question, answer, teacher)
            else:
                pairs = _with_new_pairs(question, pairs, clashing)
        if answer.lower < answer.upper:
            question.run.check()


def _solve_relaxation(
    question: Question, answer: Answer, pairs: Indices
) -> dict[int, Sample] | None:
    """Raise the lower bound. If a gap is left, return the solver's teacher, which may clash."""
    from teachopt.models.concepts import non_clashing, read_witnesses

    matrix = question.matrix
    least, most = int(answer.lower), int(answer.upper)
    shown = np.zeros(matrix.shape)
    for concept, sample in answer.samples.items():
        shown[concept, list(sample)] = 1
    point, bound = solve_integer(
        partial(non_clashing, matrix, pairs, positive=question.positive, least=least, most=most),
        question.run,
        start={"show": shown[question.usable], "size": most},
    )
    summary = f"the solver found no non-clashing teacher of size {bound - 1}"
    answer.raise_bound(bound, Evidence("solver", summary, rests_on_solver=True))
    if point is not None and answer.lower < answer.upper:
        return read_witnesses(point)
    return None


def _with_new_pairs(question: Question, pairs: Indices, clashing: Indices) -> Indices:
    grown = np.unique(np.vstack([pairs, clashing]), axis=0)
    if len(grown) <= len(pairs):
        # Every clash is on a pair that the model already forbids.
        raise SolverError(f"solver {question.run.solver.name!r} returned a teacher that clashes")
    return grown


def _adopt(question: Question, answer: Answer, teacher: dict[int, Sample]) -> None:
    """Keep a non-clashing teacher if it beats the best so far."""
    size = max(question.least, *map(len, teacher.values()))
    if size < answer.upper:
        # Trimming the teacher takes a while, and a stop must not lose it.
        answer.samples = {c: question.padded(c, s, question.least) for c, s in teacher.items()}
        answer.samples = ClashSearch(question, teacher, size).lean_teacher(question.least)


def _first_pairs(question: Question) -> Indices:
    count = len(question.matrix)
    is_small = count * (count - 1) // 2 <= _FIRST_PAIRS
    if is_small or not question.run.presolve:
        return np.column_stack(np.triu_indices(count, 1))
    return _nearest_pairs(question)


def _nearest_pairs(question: Question) -> Indices:
    """Each concept with its nearest, who clash first."""
    count, width = question.matrix.shape
    neighbors = min(2 * width, 2 * _FIRST_PAIRS // count)
    neighbors = min(max(neighbors, _FEWEST_NEIGHBORS), count - 1)
    signs = np.where(question.matrix, 1, -1).astype(np.float32)
    found = []
    for batch in batches(count, count):
        question.run.check()
        agreement = signs[batch] @ signs.T
        # One more than the neighbors, since a concept is nearest to itself.
        nearest = np.argpartition(-agreement, neighbors, axis=1)[:, : neighbors + 1]
        concepts = np.repeat(np.arange(count)[batch], neighbors + 1)
        found.append(np.column_stack([concepts, nearest.ravel()]))
    pairs = np.sort(np.vstack(found), axis=1)
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def _clashing_pairs(question: Question, teacher: dict[int, Sample]) -> Indices:
    matrix = question.matrix
    # fits[c, d]: whether d fits the witness of c.
    fits = np.array(
        [(matrix[:, sample] == matrix[c, sample]).all(axis=1) for c, sample in teacher.items()]
    )
    return np.argwhere(np.triu(fits & fits.T, 1))
