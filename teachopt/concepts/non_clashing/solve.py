"""Non-clashing teaching: bounds, then local search, then the model on the pairs that matter."""

from functools import partial

import numpy as np

from teachopt.concepts.answer import Answer, Question, Sample, starting_answer
from teachopt.concepts.non_clashing.bounds import raise_clash_bounds
from teachopt.concepts.non_clashing.local_search import ClashSearch
from teachopt.concepts.non_clashing.pair_weights import raise_by_pair_weights
from teachopt.concepts.recursive import with_partial_teacher
from teachopt.concepts.splitting import tree_teacher
from teachopt.core.errors import SolverError
from teachopt.core.limits import MAX_PAIRED_CONCEPTS, require_within
from teachopt.core.matrices import Indices, batches
from teachopt.results.dimension import Evidence
from teachopt.solvers.integer_programs import solve_integer

# Steps of local search for each concept.
_FIRST_STEPS, _LONG_STEPS = 60, 2_000
_ALL_PAIRS = 5_000


def non_clashing(question: Question) -> Answer:
    answer, run, count = starting_answer(question), question.run, len(question.matrix)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    require_within(count, MAX_PAIRED_CONCEPTS, "concepts for non-clashing teaching")
    answer.samples = tree_teacher(question, np.arange(count))
    with run.stoppable():
        if run.presolve:
            _presolve(question, answer)
        with run.stage("model"):
            _by_model(question, answer)
    return answer


def _presolve(question: Question, answer: Answer) -> None:
    """Cheap bounds and a short search, then dearer ones while the gap stays open."""
    run, count = question.run, len(question.matrix)
    with run.stage("bounds"):
        raise_clash_bounds(question, answer)
    with run.stage("search"):
        search = _descend(question, answer, None, count)
    if answer.lower < answer.upper:
        with run.stage("bounds"):
            raise_by_pair_weights(question, answer)
    with run.stage("search"):
        # A small class is settled sooner by the model than by a long search.
        _descend(question, answer, search, count * min(4 * count, _LONG_STEPS))


def _descend(
    question: Question, answer: Answer, search: ClashSearch | None, steps: int
) -> ClashSearch | None:
    """Shrink the teacher while `steps` suffice; return the search that ran out of them."""
    while answer.lower < answer.upper:
        search = search or ClashSearch(question, answer.samples, int(answer.upper) - 1)
        if not search.search(steps):
            return search
        answer.samples, search = search.lean_teacher(question.least), None
    return None


def _by_model(question: Question, answer: Answer) -> None:
    """Solve a relaxation on some pairs, and add those that its teacher leaves clashing."""
    if answer.lower == answer.upper:
        return
    question.run.check()
    from teachopt.models.concepts import non_clashing as build
    from teachopt.models.concepts import read_witnesses

    matrix, run, usable = question.matrix, question.run, question.usable
    pairs = _nearest_pairs(question)
    while answer.lower < answer.upper:
        shown = np.zeros(matrix.shape)
        for concept, sample in answer.samples.items():
            shown[concept, list(sample)] = 1
        sizes = {"least": int(answer.lower), "most": int(answer.upper)}
        point, bound = solve_integer(
            partial(build, matrix, pairs, positive=question.positive, **sizes),
            run,
            start={"show": shown[usable], "size": sizes["most"]},
        )
        summary = f"the solver found no non-clashing teacher of size {bound - 1}"
        answer.raise_bound(bound, Evidence("solver", summary, rests_on_solver=True))
        if point is not None and answer.lower < answer.upper:
            teacher = read_witnesses(point)
            clashing = _clashing_pairs(question, teacher)
            if len(clashing) == 0:
                _adopt(question, answer, teacher)
            elif len(grown := np.unique(np.vstack([pairs, clashing]), axis=0)) > len(pairs):
                pairs = grown
                search = ClashSearch(question, teacher, int(answer.lower))
                if run.presolve and search.search(_FIRST_STEPS * len(matrix)):
                    _adopt(question, answer, search.teacher())
            else:
                raise SolverError(f"solver {run.solver.name!r} returned a teacher that clashes")
        if answer.lower < answer.upper:
            run.check()


def _adopt(question: Question, answer: Answer, teacher: dict[int, Sample]) -> None:
    size = max(question.least, *map(len, teacher.values()))
    if size < answer.upper:
        answer.samples = ClashSearch(question, teacher, size).lean_teacher(question.least)


def _nearest_pairs(question: Question) -> Indices:
    """Each concept with its nearest, who clash first. Or every pair of a small class."""
    count, width = question.matrix.shape
    if count * (count - 1) // 2 <= _ALL_PAIRS or not question.run.presolve:
        return np.column_stack(np.triu_indices(count, 1))
    signs, found = np.where(question.matrix, 1, -1).astype(np.float32), []
    each = min(count - 1, max(4, min(2 * width, 2 * _ALL_PAIRS // count)))
    for part in batches(count, count):
        question.run.check()
        nearest = np.argpartition(-(signs[part] @ signs.T), each, axis=1)[:, : each + 1]
        found.append(
            np.column_stack([np.repeat(np.arange(count)[part], each + 1), nearest.ravel()])
        )
    pairs = np.sort(np.vstack(found), axis=1)
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def _clashing_pairs(question: Question, teacher: dict[int, Sample]) -> Indices:
    matrix = question.matrix
    fits = np.array([(matrix[:, s] == matrix[c, s]).all(axis=1) for c, s in teacher.items()])
    return np.argwhere(np.triu(fits & fits.T, 1))
