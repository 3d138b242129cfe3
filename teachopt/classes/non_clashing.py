"""Non-clashing teaching: bounds, then local search, then the model on the pairs that matter."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import NON_CLASHING
from teachopt.classes.clash_bounds import (
    raise_by_elimination,
    raise_by_pair_weights,
    raise_clash_bounds,
)
from teachopt.classes.clash_search import ClashSearch
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, Sample, starting_answer
from teachopt.classes.samples import tree_teacher, with_partial_teacher
from teachopt.core.errors import SolverError
from teachopt.core.limits import MAX_PAIRED_CONCEPTS, require_within
from teachopt.core.matrices import Indices, batches
from teachopt.solvers.exact import whole_bound
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.point import Point

# Tuning values for the long search: a concept gets so many steps for each concept of the class,
# up to a limit. A small class is settled sooner by the model than by a long search.
_STEPS_A_PAIR = 4
_MOST_STEPS_A_CONCEPT = 2_000
# The model's time grows faster than its variables, so a few concepts on many elements get more
# steps before it is tried.
_SQUARED_VARIABLES_A_STEP = 8
_MOST_LAST_STEPS = 100_000


def non_clashing(question: Question) -> Answer:
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    run = question.run
    count = len(question.matrix)
    require_within(count, MAX_PAIRED_CONCEPTS, "concepts for non-clashing teaching")
    # Of any two concepts, the earlier one's witness rules out the later, so none clash.
    answer.complete(question, tree_teacher)
    if answer.untaught:
        return answer
    if question.start_value < answer.upper:
        answer.samples = dict(question.start)
    with run.stoppable():
        if run.presolve:
            _presolve(question, answer)
        with run.stage("model"):
            _close_by_model(question, answer)
    return answer


def _presolve(question: Question, answer: Answer) -> None:
    """Cheap bounds and a short search, then dearer ones while the gap stays open."""
    run = question.run
    count = len(question.matrix)
    with run.stage("bounds"):
        raise_clash_bounds(question, answer)
    with run.stage("search"):
        unfinished = _descend(question, answer, steps=count)
    if answer.lower < answer.upper:
        with run.stage("bounds"):
            raise_by_pair_weights(question, answer)
    steps = count * min(_STEPS_A_PAIR * count, _MOST_STEPS_A_CONCEPT)
    with run.stage("search"):
        unfinished = _descend(question, answer, steps, search=unfinished)
    with run.stage("bounds"):
        raise_by_elimination(question, answer)
    variables = int(question.usable.sum())
    last_steps = min(variables**2 // _SQUARED_VARIABLES_A_STEP, _MOST_LAST_STEPS) - steps
    with run.stage("search"):
        _descend(question, answer, last_steps, search=unfinished)


def _descend(
    question: Question, answer: Answer, steps: int, search: ClashSearch | None = None
) -> ClashSearch | None:
    """Shrink the teacher while `steps` suffice; return the search that ran out of them."""
    while answer.lower < answer.upper:
        if search is None:
            search = ClashSearch(question, answer.samples, int(answer.upper) - 1)
        if not search.search(steps):
            return search
        # Trimming the teacher takes a while, and a stop must not lose it.
        answer.samples = search.teacher()
        answer.samples = search.lean_teacher(question.least)
        search = None
    return None


# --------------------------------------------------------------------------------------------------
# The non-clashing model, on only the pairs of concepts that matter.
#
# With some pairs left out the model is a relaxation, so its bound holds for the whole class. Pairs
# that its teacher leaves clashing are added, until a teacher has none or the bounds meet.

# These two are tuning values.
# The first model has every pair if there are no more than this, and otherwise aims at as many.
_FIRST_PAIRS = 5_000
_FEWEST_NEIGHBORS = 4


def _close_by_model(question: Question, answer: Answer) -> None:
    """Solve a relaxation on some pairs, and add those that its teacher leaves clashing."""
    if answer.lower == answer.upper:
        return
    from teachopt.models import classes as models
    from teachopt.solvers.session import LoadedModel

    matrix, usable, run = question.matrix, question.usable, question.run
    run.check()
    pairs = _first_pairs(question)
    clashing = pairs[:0]
    sizes: dict[str, Any] = {"least": int(answer.lower), "most": int(answer.upper)}
    build = partial(models.non_clashing, matrix, pairs, positive=question.positive, **sizes)
    model = LoadedModel(build, run)

    def best_teacher() -> dict[str, ArrayLike]:
        """A start for the solver, since it satisfies every row."""
        shown = np.zeros(matrix.shape)
        for concept, sample in answer.samples.items():
            shown[concept, list(sample)] = 1
        return {"show": shown[usable], "size": int(answer.upper)}

    def rows_against_clashes(_: "Point") -> Rows | None:
        nonlocal pairs
        if len(clashing) == 0:
            return None
        known, pairs = len(pairs), np.unique(np.vstack([pairs, clashing]), axis=0)
        if len(pairs) == known:
            # Every clash is on a pair that the model already forbids.
            raise SolverError(f"solver {run.solver.name!r} returned a teacher that clashes")
        # The next solve need not prove the same bound again.
        model.add_rows({"size": np.ones((1, 1))}, float(answer.lower))
        return Rows({"show": models.separating(matrix, usable, clashing)}, 1)

    for outcome in generate_rows(model, rows_against_clashes, best_teacher):
        answer.raise_by_solver(whole_bound(outcome, run))
        if outcome.point is not None and answer.lower < answer.upper:
            teacher = models.read_witnesses(outcome.point, usable)
            clashing = _clashing_pairs(question, teacher)
            if len(clashing) == 0:
                _adopt(question, answer, teacher)
        if answer.lower == answer.upper:
            return


def _adopt(question: Question, answer: Answer, teacher: dict[int, Sample]) -> None:
    """Keep a non-clashing teacher if it beats the best so far."""
    size = max(question.least, *map(len, teacher.values()))
    if size < answer.upper:
        # Trimming the teacher takes a while, and a stop must not lose it.
        answer.samples = {c: question.padded(c, s, question.least) for c, s in teacher.items()}
        answer.samples = ClashSearch(question, teacher, size).lean_teacher(question.least)


def _first_pairs(question: Question) -> Indices:
    """Every pair of a small class. In a large one, each concept's nearest, who clash first."""
    count, width = question.matrix.shape
    if count * (count - 1) // 2 <= _FIRST_PAIRS or not question.run.presolve:
        return np.column_stack(np.triu_indices(count, 1))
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


_measure = partial(
    Measure,
    algorithm=non_clashing,
    checker=TeacherChecker(NON_CLASHING),
    formulation="non-clashing",
)
MEASURES = (
    _measure("nctd", Examples.LABELED, summary="no two concepts fit each other's witness"),
    _measure("nctd+", Examples.SETS, summary="nctd with positive examples"),
)
