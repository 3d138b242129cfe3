"""The most examples that any labelling, concept or not, needs to leave at most one concept.

A sample that leaves at most one is *specifying*. A hard labelling gives the lower bound. For the
upper bound k, the model shows that every labelling agrees with some specifying sample of size k.
Its rows are those samples, added as labellings turn up that the earlier ones miss.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.check.checkers import LabellingChecker
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, starting_answer
from teachopt.core.bits import row_bits
from teachopt.core.errors import SolverError
from teachopt.core.labels import listed
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check
from teachopt.core.wording import count_of
from teachopt.solvers.exact import solve_integer
from teachopt.solvers.outcome import Ending
from teachopt.solvers.rows import Rows, generate_rows

# Greedy samples that are tried for one labelling. A tuning value.
_MOST_STARTS = 32


def extended(question: Question) -> Answer:
    run = question.run
    answer = first_bounds(question)
    run.watch("value", lambda: (float(answer.lower), float(answer.upper)))
    with run.stoppable():
        if answer.lower == answer.upper:
            return answer
        if run.presolve and question.matrix.shape[1] <= MOST_ELEMENTS:
            labelling, needed = hardest_labelling(question.matrix, run.check)
            answer.raise_bound(needed, _evidence(question, labelling, needed))
            answer.fixed_upper = answer.lower
            return answer
        if run.presolve:
            answer.fixed_upper = _tree_depth(question.matrix, run.check)
        _by_model(question, answer)
    return answer


def first_bounds(question: Question) -> Answer:
    """While two concepts are left, some example rules one out."""
    count, width = question.matrix.shape
    answer = replace(starting_answer(question), untaught={})
    most = max(min(count - 1, width), question.least)
    answer.fixed_upper = math.inf if answer.lower == math.inf else most
    return answer


def _evidence(
    question: Question, labelling: Mask, needed: int, by_solver: bool = False
) -> Evidence:
    elements = tuple(question.concepts.domain[i] for i in np.flatnonzero(labelling).tolist())
    labels = f"positive only on {listed(elements)}" if elements else "negative on every element"
    summary = (
        f"if the labels are {labels}, it takes at least {count_of(needed, 'example')} "
        "to leave at most one concept that fits"
    )
    return Evidence("hard-labelling", summary, elements=elements, rests_on_solver=by_solver)


def _tree_depth(matrix: Mask, check: Check) -> int:
    """Of a decision tree that splits evenly. Every labelling follows some path to one concept."""
    deepest, parts = 0, [(matrix, 0)]
    while parts:
        check()
        rows, depth = parts.pop()
        deepest = max(deepest, depth)
        if len(rows) > 1:
            holds = rows[:, abs(2 * rows.sum(axis=0) - len(rows)).argmin()]
            parts += [(rows[holds], depth + 1), (rows[~holds], depth + 1)]
    return deepest


def _by_model(question: Question, answer: Answer) -> None:
    from teachopt.models.labellings import disagreeing, hard_labelling, read_labelling
    from teachopt.solvers.session import LoadedModel

    matrix, run = question.matrix, question.run
    no_samples = np.zeros((0, matrix.shape[1]), bool)
    model = LoadedModel(lambda: hard_labelling(no_samples, no_samples), run)
    # Every sample so far is within the lower bound, so it only remains to avoid them all.
    model.set_costs({})

    def rows_against(labelling: Mask) -> Rows | None:
        shown = raise_by_labelling(question, answer, labelling)
        if answer.lower == answer.upper:
            return None
        rows, bounds = disagreeing(shown & labelling, shown & ~labelling)
        return Rows({"label": rows}, bounds)

    # Each of the majority's examples rules out at most half of the class.
    first = rows_against(2 * matrix.sum(axis=0) > len(matrix))
    if first is None:
        return
    model.add_rows(*first)
    for outcome in generate_rows(model, lambda point: rows_against(read_labelling(point))):
        if outcome.ending is Ending.INFEASIBLE:
            answer.fixed_upper = answer.lower


def raise_by_labelling(question: Question, answer: Answer, labelling: Mask) -> Mask:
    """Raise the lower bound to what it needs. Returns specifying samples within that, as rows."""
    from teachopt.models.labellings import specifying_sample

    differs, run = question.matrix != labelling, question.run
    greedy = _greedy_samples(differs, run.check)
    small: Mask = greedy[greedy.sum(axis=1) <= answer.lower]
    if len(small):
        return small
    point, bound = solve_integer(lambda: specifying_sample(differs), run)
    if bound > answer.lower:
        answer.raise_bound(int(bound), _evidence(question, labelling, int(bound), by_solver=True))
    run.check()
    shown = np.zeros(len(labelling), bool) if point is None else point["show"] > 0.5
    if shown.sum() > answer.lower or (~differs[:, shown].any(axis=1)).sum() > 1:
        raise SolverError(f"solver {run.solver.name!r} found no smallest sample for a labelling")
    return shown[None]


def _greedy_samples(differs: Mask, check: Check) -> Mask:
    """From each of the best first examples, go on with the one that rules out the most."""
    fitting = row_bits(~differs.T)
    starts = np.argsort(-differs.sum(axis=0), kind="stable")[:_MOST_STARTS].tolist()
    samples = np.zeros((len(starts), len(fitting)), bool)
    for sample, start in zip(samples, starts, strict=True):
        sample[start], left = True, fitting[start]
        while left.bit_count() > 1:
            check()
            best = int(np.argmin([(left & fits).bit_count() for fits in fitting]))
            sample[best], left = True, left & fitting[best]
    return np.unique(samples, axis=0)


# --------------------------------------------------------------------------------------------------
# Every sample over a few elements, in one array.
#
# It has an axis for each element, whose places are 0 and 1 for the two labels, and `UNSEEN`.

UNSEEN = 2
MOST_ELEMENTS = 16
"""3¹⁶ bytes are 43 MB."""


def _specifying(matrix: Mask, check: Check) -> Mask:
    """Whether each sample leaves at most one concept. The concepts must differ."""
    width = matrix.shape[1]
    fitting = np.zeros((2,) * width, np.uint8)
    fitting[tuple(matrix.T.astype(np.intp))] = 1
    for axis in reversed(range(width)):
        check()
        either = np.minimum(fitting.take([0], axis) + fitting.take([1], axis), 2)
        fitting = np.concatenate([fitting, either], axis)
    return fitting <= 1


def hardest_labelling(matrix: Mask, check: Check) -> tuple[Mask, int]:
    """The labelling that needs the most examples to leave at most one concept, and how many."""
    width = matrix.shape[1]
    # Each axis in turn becomes a label, which costs one example where it is shown.
    needed = np.where(_specifying(matrix, check), np.uint8(0), np.uint8(width + 1))
    for axis in range(width):
        check()
        needed = np.minimum(needed.take([0, 1], axis) + 1, needed.take([UNSEEN], axis))
    place = np.unravel_index(needed.argmax(), needed.shape)
    return np.array(place, bool), int(needed.max())


def minimal_samples(matrix: Mask, check: Check) -> NDArray[np.intp]:
    """Those that leave at most one concept, and have no example to spare. A row for each."""
    specifying = _specifying(matrix, check)
    minimal = specifying.copy()
    for axis in range(matrix.shape[1]):
        np.moveaxis(minimal, axis, 0)[:UNSEEN] &= ~np.moveaxis(specifying, axis, 0)[UNSEEN]
    return np.argwhere(minimal)


MEASURES = (
    Measure(
        "xtd",
        Examples.LABELED,
        extended,
        LabellingChecker(),
        "extended: td of any labelling, concept or not",
        formulation="hard-labelling",
        in_profile=False,
    ),
)
