"""From a solved model to its result: a cover's `Lesson`, or the test of one ray."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from teachopt.core.labels import Label
from teachopt.core.matrices import Floats, Indices, Mask, dense, take_rows
from teachopt.core.status import Status
from teachopt.geometry.cone import Cone
from teachopt.geometry.cover import Cover, CoverProblem, checked_cover, quick_prices
from teachopt.geometry.differences import Differences, differences
from teachopt.geometry.lp import find_interior
from teachopt.geometry.proofs import Inside, Outside, separating_weight, settle
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.question import Question, checked_costs
from teachopt.models.cones import read_weight
from teachopt.models.cover import read_shown
from teachopt.policies.assessments import RayTest, Term
from teachopt.policies.budget import BudgetSearch
from teachopt.policies.menu import Menu, TeachingProblem
from teachopt.policies.selection import Selection, select, take_within_budget
from teachopt.policies.targets import TargetSearch
from teachopt.policies.teach import lesson_of
from teachopt.policies.verify import verify_lesson
from teachopt.solvers.formulation import Solved, require_valid
from teachopt.solvers.outcome import SOLVER_ERROR
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class LessonSource:
    """What it takes to read a model's `show` as a lesson.

    Attributes
    ----------
    rows
        The cover that the model states. A budget has none.
    wrong_weights
        The weight behind each of those rows, unless they are the extreme rays.
    candidates
        The items that have a variable, if not all do.
    """

    problem: TeachingProblem
    question: Question
    rows: CoverProblem | None = None
    wrong_weights: Sequence[Outside] | None = None
    candidates: Indices | None = None


def read_lesson(source: LessonSource, solved: Solved) -> Lesson | None:
    """None if the point does not teach, or is over its budget."""
    if solved.costs is not None and source.question.episodes is None:
        source = _with_costs(source, solved.costs)
    elif solved.costs is not None:  # a question has no place for an episode's own cost
        solved = replace(solved, changed=True)
    question = replace(source.question, changed_model=solved.changed)
    menu = Menu(source.problem, question, solved.run)
    selection = _selection(source, menu, solved)
    if selection is None:
        return None
    if solved.changed:
        selection.status = Status.FEASIBLE
    found = lesson_of(menu, selection)
    found = replace(found, stats=solved.stats(found.stats))
    require_valid(verify_lesson(source.problem.instance, found, {}, solved.run))
    return found


def _with_costs(source: LessonSource, costs: Floats) -> LessonSource:
    question = source.question
    every_cost = question.item_costs(np.arange(question.count))
    every_cost[question.allowed_items] = costs
    question = replace(question, costs=checked_costs(every_cost, question.count))
    assert source.rows is not None  # a budget has no costs
    return replace(source, question=question, rows=CoverProblem(source.rows.incidence, costs))


def _selection(source: LessonSource, menu: Menu, solved: Solved) -> Selection | None:
    if solved.point is None:
        selection = select(replace(menu, question=replace(menu.question, method="greedy")))
        menu.run.check()
        if selection.status is not Status.INFEASIBLE:
            raise solved.wrongly_infeasible()
        return selection
    items = read_shown(solved.point)
    if source.candidates is not None:
        items = source.candidates[items]
    if (budget := menu.question.budget) is not None:
        return _within_budget(menu, items, budget, solved) if len(items) <= budget else None
    return _covering(source, menu, items, solved) if _teaches(menu, items) else None


def _teaches(menu: Menu, items: Indices) -> bool:
    if menu.question.targets is not None:
        return TargetSearch(menu).teaches(items)
    return menu.teaches_by(menu.cover_of(menu.problem.directions.extreme), items)


def _covering(source: LessonSource, menu: Menu, items: Indices, solved: Solved) -> Selection:
    """Every lesson satisfies the model's rows, so the bound of a relaxation is true too."""
    rows = source.rows
    assert rows is not None
    selection = Selection(wrong_weights=source.wrong_weights)
    cost = rows.cost(items)
    if solved.changed:
        selection.take(Cover(items, cost, lower_bound=0))
        return selection
    prices = quick_prices(rows, menu.run)
    proved = cost if solved.solution.status is Status.OPTIMAL else solved.solution.bound
    selection.take(checked_cover(rows, items, max(proved, rows.bound(prices)), prices))
    return selection


def _within_budget(menu: Menu, items: Indices, budget: int, solved: Solved) -> Selection:
    """Any choice is a lesson for what it determines, which may be less than the model counts."""
    search = BudgetSearch(menu, budget)
    search.best = items.tolist()
    useful = search.in_useful_order()
    spare = [item for item in search.best if item not in useful]
    least_undetermined = max(solved.whole_bound(), 0) if solved.has_bound else 0
    most_determined = int(menu.targets.sum()) - least_undetermined
    selection = Selection()
    take_within_budget(menu, [*useful, *spare], most_determined, budget, selection)
    if solved.changed:
        selection.cover = replace(selection.cover, lower_bound=0)
    return selection


@dataclass(frozen=True)
class RaySource:
    """The `direction` under test is one of the distinct ones, which are these `rows` of `found`."""

    instance: LinearInstance
    found: Differences
    rows: Indices
    direction: int
    texts: Sequence[Label]


def read_ray_test(source: RaySource, solved: Solved) -> RayTest | None:
    """The model's weight only proposes. None if the features are too coarse to decide."""
    if solved.point is None:
        return None
    cone, target = source.found.cone.rows(source.rows), source.direction
    others = np.arange(len(cone)) != target
    proposed = np.nan_to_num(read_weight(solved.point))
    proof = _decided(cone, target, others, proposed, solved.run)
    vectors = cone.raw.astype(float)
    text, vector = str(source.texts[target]), dense(take_rows(vectors, np.array([target])))[0]
    if isinstance(proof, Outside):
        return RayTest(target, text, vector, True, weights=proof.weight / cone.column_scale)
    if source.found.coarse[source.rows[[target, *proof.support]]].any():
        as_given = differences(source.instance, 0).cone.rows(source.rows)
        if isinstance(settle(as_given, target, others, proof.support, solved.run), Outside):
            return None
    unit = dense(take_rows(cone.unit, np.append(proof.support, target)))
    shares = nnls(unit[:-1].T, unit[-1])[0] * cone.row_scale[target] / cone.row_scale[proof.support]
    parts = dense(take_rows(vectors, proof.support))
    terms = zip(proof.support.tolist(), parts, shares.tolist(), strict=True)
    combination = tuple(Term(row, str(source.texts[row]), own, share) for row, own, share in terms)
    return RayTest(target, text, vector, False, combination=combination)


def _decided(cone: Cone, target: int, others: Mask, proposed: Floats, run: Run) -> Inside | Outside:
    interior = find_interior(cone, run)
    if isinstance(interior, Outside) and interior.integers is None:
        weight = separating_weight(cone, target, others, proposed, interior.weight)
        if weight is not None:
            return Outside(weight)
    is_tight = cone.unit @ proposed <= SOLVER_ERROR
    return settle(cone, target, others, np.flatnonzero(others & is_tight), run)
