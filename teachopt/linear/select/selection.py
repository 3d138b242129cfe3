"""Choosing items from a menu, by whichever search the question needs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from teachopt.core.matrices import Indices, Mask
from teachopt.core.status import Status
from teachopt.covering.greedy import dual_bound, greedy_cover
from teachopt.covering.problem import Cover, CoverProblem
from teachopt.covering.solve import cheapest_cover, checked_cover, quick_bound
from teachopt.linear.select.budget import BudgetSearch
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.targets import TargetSearch

# Past the deadline there is no time for a Python loop over more nonzeros than this.
_HURRIED_NONZEROS = 200_000
_NOTHING = Cover(np.zeros(0, np.intp), 0, 0)


@dataclass
class Selection:
    """The items chosen, and for a budget their order and what they determine."""

    status: Status = Status.UNKNOWN
    cover: Cover = _NOTHING
    counts: dict[str, Any] = field(default_factory=dict)
    undetermined: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    order: list[int] | None = None
    determined: Mask | None = None
    curve: list[float] | None = None
    most_determined: int | None = None

    def take(self, cover: Cover) -> None:
        self.cover = cover
        self.status = Status.OPTIMAL if cover.lower_bound == cover.cost else Status.FEASIBLE

    def give_up(self) -> None:
        self.status, self.cover = Status.INFEASIBLE, Cover(_NOTHING.columns, 0, np.inf)


def select(menu: Menu, method: str, *, name_undetermined: bool = True) -> Selection:
    selection = Selection()
    with menu.run.stoppable():
        if menu.constraints.budget is not None:
            _within_budget(menu, method, menu.constraints.budget, selection)
        elif menu.constraints.targets is not None:
            _for_targets(menu, method, selection)
        else:
            _for_all_states(menu, method, selection)
        if selection.status is Status.INFEASIBLE and name_undetermined:
            reachable = menu.determined(menu.shown_by(np.arange(len(menu.ids))))
            selection.undetermined = np.flatnonzero(menu.targets & ~reachable)
    return selection


def _for_all_states(menu: Menu, method: str, selection: Selection) -> None:
    """Cover every direction that may be extreme; bound by those that surely are."""
    directions, run = menu.problem.directions, menu.run
    needed, settled = menu.cover_of(directions.alive), directions.settled
    if not needed.is_coverable:
        if settled:
            selection.give_up()
        return
    if method == "exact" and settled:
        selection.take(cheapest_cover(needed, run))
        return
    if method == "all":
        items = np.arange(len(menu.ids))
    elif method == "random":
        incidence, turn = needed.incidence, run.random.permutation(len(menu.ids))
        firsts = np.minimum.reduceat(turn[incidence.indices], incidence.indptr[:-1])
        items = _first_drawn(menu, turn, int(np.max(firsts, initial=-1)) + 1, selection)
    elif settled or needed.incidence.nnz <= _HURRIED_NONZEROS:
        items = greedy_cover(needed)
    else:
        items = np.unique(needed.incidence.indices[needed.incidence.indptr[:-1]])
    bound = quick_bound(needed, run) if settled else dual_bound(menu.cover_of(directions.extreme))
    if not settled and not menu.given.any():
        bound = max(bound, menu.costs.min())
    selection.take(checked_cover(needed, items, bound))


def _for_targets(menu: Menu, method: str, selection: Selection) -> None:
    search, everything = TargetSearch(menu), np.arange(len(menu.ids))
    if not search.targets_can_be_shown() and search.counterexample(everything) is not None:
        selection.give_up()
        return
    selection.take(search.cheapest(exact=method == "exact"))
    if method in ("all", "random"):
        bound, items = selection.cover.lower_bound, everything
        if method == "random":
            turn = menu.run.random.permutation(len(everything))
            low, high = 0, len(turn)
            while low < high:
                middle = (low + high) // 2
                valid = search.counterexample(np.flatnonzero(turn < middle)) is None
                low, high = (low, middle) if valid else (middle + 1, high)
            items = _first_drawn(menu, turn, low, selection)
        selection.take(checked_cover(search.problem(), items, bound))


def _within_budget(menu: Menu, method: str, budget: int, selection: Selection) -> None:
    search, run = budget_search(menu, method, budget), menu.run
    order, count = search.best, int(menu.targets.sum())
    with run.sharing(0.5):
        order = search.in_useful_order()
    # Even after a stop, the lesson must say what it determines.
    with run.regardless():
        masks = [menu.determined(menu.shown_by(order[:size])) for size in range(len(order) + 1)]
    scores = [int((mask & menu.targets).sum()) for mask in masks]
    length = min(budget, len(menu.problem.instance.states))
    selection.order, selection.determined, selection.most_determined = (
        order,
        masks[-1],
        search.bound,
    )
    selection.curve = [
        scores[min(size, len(order))] / count if count else 1.0 for size in range(1, length + 1)
    ]
    selection.cover = Cover(np.array(sorted(order), np.intp), len(order), min(len(order), 1))
    selection.status = Status.OPTIMAL if scores[-1] == search.bound else Status.FEASIBLE


def budget_search(menu: Menu, method: str, budget: int) -> BudgetSearch:
    """Search in part of the time: the rest is needed to say what the choice determines."""
    search, run = BudgetSearch(menu, budget), menu.run
    with run.sharing(0.8):
        search.improve(_widest_lesson(menu, budget).tolist(), exact=method == "exact")
    return search


def _widest_lesson(menu: Menu, budget: int) -> Indices:
    """Items that determine all that can be: a small set if that is easy, to be thinned from."""
    directions = menu.problem.directions
    if (
        menu.constraints.targets is not None
        and (targets := TargetSearch(menu)).targets_can_be_shown()
    ):
        return targets.cheapest(exact=False).columns
    rays = menu.cover_of(directions.alive)
    reachable = np.flatnonzero(np.diff(rays.incidence.indptr))
    problem = CoverProblem(rays.incidence[reachable], menu.costs)
    items = greedy_cover(problem)
    if len(items) > budget >= quick_bound(problem, menu.run):
        items = cheapest_cover(problem, menu.run).columns
    return items


def _first_drawn(menu: Menu, turn: Indices, distinct: int, selection: Selection) -> Indices:
    """Teach-Random draws with replacement: first appearances, with geometric waits between."""
    waits = menu.run.random.geometric(1 - np.arange(distinct) / max(len(turn), 1))
    selection.counts["draws"] = int(waits.sum())
    return np.flatnonzero(turn < distinct)
