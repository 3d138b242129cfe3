"""Lessons under the user's own constraints.

Any state may be what those constraints want, so none is dropped for being dominated or spare, and
only the model chooses. Rows are added to it until its choice is as good as it believes.
"""

import math
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem
from teachopt.covering.solve import checked_cover, quick_prices
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.scoring import Scores
from teachopt.linear.select.selection import Selection, name_undetermined, take_within_budget
from teachopt.linear.select.targets import TargetSearch
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    pass


if TYPE_CHECKING:
    from teachopt.models.point import Point

# With no time limit, a budget's search for a proof ends here, since it can take exponential time.
_MOST_BUDGET_ROUNDS = 200


def select_constrained(menu: Menu) -> Selection:
    selection, run = Selection(), menu.run
    with run.stoppable():
        run.check()
        if menu.question.budget is not None:
            _obey_within_budget(menu, menu.question.budget, selection)
        elif menu.question.targets is not None:
            _obey_for_targets(menu, selection)
        else:
            _obey_for_all_states(menu, selection)
        if selection.status is Status.INFEASIBLE:
            name_undetermined(menu, selection)
    return selection


class _OpenModel:
    """A relaxation that `solve_model` solves: it checks the user's rows, and is exact in costs."""

    def __init__(self, menu: Menu, sizes: Floats | None = None) -> None:
        from teachopt.models.lessons import LessonModel

        self.run = menu.run
        groups = range(0 if sizes is None else len(sizes))
        summary = "A lesson under the user's constraints."
        with self.run.timing("build"):
            self.lesson = LessonModel(
                "open-lesson", summary, menu.question, menu.ids, groups, sizes=sizes
            )

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None:
        with self.run.timing("build"):
            self.lesson.add_rows(coefficients, bound)

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome["Point"]:
        """The bound is infinite if there can be no point. No `start` is used."""
        from teachopt.models.point import Point
        from teachopt.solvers.any_model import solve_model

        run, model = self.run, self.lesson.model
        run.check()
        found = solve_model(model, solver=run.solver, time_limit=run.remaining, seed=run.seed)
        run.add_effort(dict(found.stats))
        run.stopped = found.stats["stopped"]
        ending = Ending.INFEASIBLE if found.bound == math.inf else Ending(run.stopped or "optimal")
        point = None if found.objective is None else Point.of(model)
        return Outcome(ending, point, max(found.bound, 0))

    def items(self, outcome: Outcome["Point"]) -> Indices | None:
        return None if outcome.point is None else self.lesson.chosen(outcome.point)


def _obey_for_all_states(menu: Menu, selection: Selection) -> None:
    """The rays give every row at once."""
    model, rays = _OpenModel(menu), menu.cover_of(menu.problem.directions.extreme)
    model.add_rows({"show": rays.incidence}, 1)
    outcome = model.solve()
    _take(menu, rays, model.items(outcome), outcome.bound, selection)


def _obey_for_targets(menu: Menu, selection: Selection) -> None:
    model, search = _OpenModel(menu), TargetSearch(menu)
    if not search.teaches(menu.all_items()):
        selection.mark_infeasible()
        return
    best: Indices | None = None
    bound = 0.0

    def separate(point: "Point") -> Rows | None:
        nonlocal best
        items, known = model.lesson.chosen(point), len(search.rows)
        search.completed(items)
        if len(search.rows) > known:
            return Rows({"show": search.problem().incidence[known:]}, 1)
        best = items if best is None else min(best, items, key=search.problem().cost)
        return None

    with menu.run.stoppable():
        if search.targets_can_be_shown():
            # Showing the targets' own directions surely teaches: a lesson to have after a stop.
            with model.lesson.covering_for_now(search.direct_cover.incidence):
                best = model.items(model.solve())
        for outcome in generate_rows(model, separate):
            bound = max(bound, outcome.bound)
            if best is not None and search.problem().closes(best, bound):
                break
    selection.wrong_weights = search.weights
    _take(menu, search.problem(), best, bound, selection)


def _take(
    menu: Menu, rows: CoverProblem, items: Indices | None, bound: float, selection: Selection
) -> None:
    if items is not None:
        # Prices that ignore the user's constraints bound every lesson, so these too.
        prices = quick_prices(rows, menu.run)
        selection.take(checked_cover(rows, items, max(bound, rows.bound(prices)), prices))
    elif bound == math.inf:
        selection.mark_infeasible()


def _obey_within_budget(menu: Menu, budget: int, selection: Selection) -> None:
    run, scores = menu.run, Scores(menu)
    model = _OpenModel(menu, scores.group_sizes)
    best, best_score, most = None, -1, scores.target_count

    def separate(point: "Point") -> Rows | None:
        return scores.rows_against(menu.shown_by(model.lesson.chosen(point)), menu.all_items())

    rounds = None if run.has_time_limit else _MOST_BUDGET_ROUNDS
    with run.stoppable():
        for outcome in islice(generate_rows(model, separate), rounds):
            if outcome.ending is Ending.INFEASIBLE:
                selection.mark_infeasible()
            if (items := model.items(outcome)) is None:
                break
            most = min(most, scores.target_count - math.ceil(outcome.bound))
            # Only a choice that was scored is kept, so a stop never cuts it short.
            with run.finishing():
                if (score := _score(menu, items.tolist())) > best_score:
                    best, best_score = items.tolist(), score
            if best_score >= most:
                break
    if best is not None:
        order = best
        with run.stoppable():
            order = _most_useful_first(menu, best)
        take_within_budget(menu, order, most, budget, selection)


def _most_useful_first(menu: Menu, items: list[int]) -> list[int]:
    order: list[int] = []
    while left := [item for item in items if item not in order]:
        order.append(max(left, key=lambda item: _score(menu, [*order, item])))
    return order


def _score(menu: Menu, items: list[int]) -> int:
    return int((menu.determined(menu.shown_by(items)) & menu.targets).sum())
