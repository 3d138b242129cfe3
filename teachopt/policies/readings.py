"""The `Lesson` of a solved cover."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from teachopt.core.matrices import Indices
from teachopt.core.status import Status
from teachopt.geometry.cover import Cover, CoverProblem, checked_cover, quick_prices
from teachopt.geometry.proofs import Outside
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.question import Question
from teachopt.models.cover import read_shown
from teachopt.policies.budget import BudgetSearch
from teachopt.policies.menu import Menu, TeachingProblem
from teachopt.policies.selection import Selection, select, take_within_budget
from teachopt.policies.targets import TargetSearch
from teachopt.policies.teach import lesson_of
from teachopt.policies.verify import verify_lesson
from teachopt.solvers.formulation import Solved, require_valid


@dataclass(frozen=True)
class LessonSource:
    """What it takes to read a model's `show` as a lesson.

    Attributes
    ----------
    rows
        The cover that the model states. A budget has none.
    wrong_weights
        The weight behind each of those rows, unless they are the extreme rays.
    """

    problem: TeachingProblem
    question: Question
    rows: CoverProblem | None = None
    wrong_weights: Sequence[Outside] | None = None


def read_lesson(source: LessonSource, solved: Solved) -> Lesson | None:
    """None if the point does not teach, or is over its budget."""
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


def _selection(source: LessonSource, menu: Menu, solved: Solved) -> Selection | None:
    if solved.point is None:
        selection = select(menu, "greedy")
        menu.run.check()
        if selection.status is not Status.INFEASIBLE:
            raise solved.wrongly_infeasible()
        return selection
    items = np.searchsorted(menu.ids, read_shown(solved.point))
    if (budget := menu.question.budget) is not None:
        return _within_budget(menu, items, budget, solved) if len(items) <= budget else None
    return _covering(source, menu, items, solved) if _teaches(menu, items) else None


def _teaches(menu: Menu, items: Indices) -> bool:
    if menu.question.targets is not None:
        return TargetSearch(menu).teaches(items)
    return bool(menu.cover_of(menu.problem.directions.extreme).times_covered(items).all())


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
