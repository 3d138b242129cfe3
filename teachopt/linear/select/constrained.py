"""Lessons under the user's own constraints.

Any state may be what those constraints want, so none is dropped for being dominated or spare, and
only the model chooses. Rows are added to it until its choice is as good as it believes.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from teachopt.core.bits import bits_of
from teachopt.core.matrices import Indices
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem, row_lists
from teachopt.covering.solve import checked_cover, quick_prices
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.selection import Selection, name_undetermined, take_within_budget
from teachopt.linear.select.targets import TargetSearch
from teachopt.problems.question import UserConstraints

if TYPE_CHECKING:
    pass


# With no time limit, a budget's search for a proof ends here, since it can take exponential time.
_MOST_BUDGET_ROUNDS = 200


def select_constrained(menu: Menu, constraints: UserConstraints) -> Selection:
    selection, run = Selection(), menu.run
    with run.stoppable():
        run.check()
        model = _Model(menu, constraints)
        if menu.question.budget is not None:
            _within_budget(menu, model, menu.question.budget, selection)
        elif menu.question.targets is not None:
            _for_targets(menu, model, selection)
        else:
            _for_all_states(menu, model, selection)
        if selection.status is Status.INFEASIBLE:
            name_undetermined(menu, selection)
    return selection


class _Choice(NamedTuple):
    """The items of the solver's best point, if any. The bound is infinite if there can be none."""

    items: Indices | None
    bound: float


class _Model:
    def __init__(self, menu: Menu, constraints: UserConstraints) -> None:
        from teachopt.models.open_lesson import OpenLesson

        self._run = menu.run
        episodes = None
        if menu.question.episodes is not None:
            episodes = [menu.question.states_added_by([item]) for item in menu.ids.tolist()]
        with self._run.timing("build"):
            state_count = len(menu.problem.instance.states)
            self.rows = OpenLesson(state_count, menu.ids.tolist(), menu.costs, episodes)
            if menu.question.budget is not None:
                self.rows.spend_budget(menu.question.budget, np.flatnonzero(menu.targets).tolist())
            self.rows.add_users(constraints)

    def solve(self) -> _Choice:
        from teachopt.solvers.any_model import solve_model

        run = self._run
        run.check()
        found = solve_model(
            self.rows.model, solver=run.solver, time_limit=run.remaining, seed=run.seed
        )
        run.add_effort(dict(found.stats))
        run.stopped = found.stats["stopped"]
        return _Choice(None if found.objective is None else self.rows.chosen(), max(found.bound, 0))


def _for_all_states(menu: Menu, model: _Model, selection: Selection) -> None:
    """The rays give every row at once."""
    rays = menu.cover_of(menu.problem.directions.extreme)
    for items in _rows(rays):
        model.rows.require_one(items)
    choice = model.solve()
    _take(menu, rays, choice, selection)


def _for_targets(menu: Menu, model: _Model, selection: Selection) -> None:
    search, run = TargetSearch(menu), menu.run
    if not search.teaches(menu.all_items()):
        selection.mark_infeasible()
        return
    best, bound = None, 0.0
    with run.stoppable():
        if search.targets_can_be_shown():
            # Showing the targets' own directions surely teaches: a lesson to have after a stop.
            model.rows.require_for_now(_rows(search.direct_cover))
            best = model.solve().items
            model.rows.require_for_now([])
        while best is None or not search.problem().closes(best, bound):
            items, proved = model.solve()
            bound = max(bound, proved)
            if items is None:
                break
            known = len(search.rows)
            search.completed(items)
            if len(search.rows) == known:
                best = items if best is None else min(best, items, key=search.problem().cost)
                break
            for row in search.rows[known:]:
                model.rows.require_one(row)
    selection.wrong_weights = search.weights
    _take(menu, search.problem(), _Choice(best, bound), selection)


def _take(menu: Menu, rows: CoverProblem, choice: _Choice, selection: Selection) -> None:
    if choice.items is not None:
        # Prices that ignore the user's constraints bound every lesson, so these too.
        prices = quick_prices(rows, menu.run)
        bound = max(choice.bound, rows.bound(prices))
        selection.take(checked_cover(rows, choice.items, bound, prices))
    elif choice.bound == math.inf:
        selection.mark_infeasible()


def _within_budget(menu: Menu, model: _Model, budget: int, selection: Selection) -> None:
    run, targets = menu.run, int(menu.targets.sum())
    best, best_score, most = None, -1, targets
    rounds_left = math.inf if run.has_time_limit else _MOST_BUDGET_ROUNDS
    with run.stoppable():
        while best_score < most and rounds_left > 0:
            rounds_left -= 1
            items, least_missed = model.solve()
            if least_missed == math.inf:
                selection.mark_infeasible()
            if items is None:
                break
            most = min(most, targets - math.ceil(least_missed))
            # Only a choice that was scored is kept, so a stop never cuts it short.
            with run.finishing():
                if (score := _score(menu, items.tolist())) > best_score:
                    best, best_score = items.tolist(), score
            _add_missed_targets(menu, model, items)
    if best is not None:
        order = best
        with run.stoppable():
            order = _most_useful_first(menu, best)
        take_within_budget(menu, order, most, budget, selection)


def _add_missed_targets(menu: Menu, model: _Model, items: Indices) -> None:
    """Add wrong weights until the model sees every target that these items leave open."""
    shown = menu.shown_by(items)
    wanted = bits_of(menu.directions_of(np.flatnonzero(menu.targets)))
    while (found := menu.implication.counterexample(shown, wanted)) is not None:
        erring = np.flatnonzero(menu.targets & ~menu.states_without(found.wrong))
        model.rows.require_one_or_miss(menu.showing(found.refuters), erring)
        wanted &= ~found.wrong


def _most_useful_first(menu: Menu, items: list[int]) -> list[int]:
    order: list[int] = []
    while left := [item for item in items if item not in order]:
        order.append(max(left, key=lambda item: _score(menu, [*order, item])))
    return order


def _score(menu: Menu, items: list[int]) -> int:
    return int((menu.determined(menu.shown_by(items)) & menu.targets).sum())


def _rows(problem: CoverProblem) -> list[Indices]:
    return [np.array(row, np.intp) for row in row_lists(problem.incidence)]
