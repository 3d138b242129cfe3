"""The cheapest lesson for some states only: hitting sets, a row for each wrong weight."""

import numpy as np

from teachopt.core.bits import bits_of
from teachopt.core.matrices import Indices
from teachopt.geometry.cover import (
    Cover,
    CoverProblem,
    cheapest_cover,
    incidence_of_lists,
    lean_greedy_cover,
    mended,
    quick_prices,
)
from teachopt.geometry.proofs import Outside
from teachopt.policies.implication import Counterexample
from teachopt.policies.menu import Menu

# How many of the latest rows have a say in which item to add. It never changes the optimum.
_RECENT_ROWS = 50


class TargetSearch:
    """Alternates between hitting the rows so far and finding a wrong weight that is left.

    Attributes
    ----------
    wanted
        The directions that a lesson must imply, as bits.
    direct_cover
        The problem of showing those very directions. If it has no cover, some must be implied.
    weights, rows
        The wrong weights found, and the items that rule each out. A lesson needs one of each row.
    """

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        if menu.question.targets is None:
            wanted = menu.problem.directions.alive
        else:
            wanted = menu.directions_of(np.flatnonzero(menu.targets))
        self.wanted = bits_of(wanted)
        self.direct_cover = menu.cover_of(wanted)
        self.rows: list[Indices] = []
        self.weights: list[Outside] = []
        self._problem = CoverProblem(incidence_of_lists([], len(menu.ids)), menu.costs)

    def counterexample(self, items: Indices) -> Counterexample | None:
        return self._menu.implication.counterexample(self._menu.shown_by(items), self.wanted)

    def teaches(self, items: Indices) -> bool:
        return self.counterexample(items) is None

    def problem(self) -> CoverProblem:
        """Hitting the rows found so far: a relaxation of teaching the targets."""
        if self._problem.incidence.shape[0] < len(self.rows):
            incidence = incidence_of_lists(self.rows, len(self._menu.ids))
            self._problem = CoverProblem(incidence, self._menu.costs)
        return self._problem

    def cheapest(self, *, exact: bool) -> Cover:
        """For a lesson that is known to be possible. It is valid however early the run stops."""
        run = self._menu.run
        can_be_shown = self.direct_cover.is_coverable
        best = lean_greedy_cover(self.direct_cover) if can_be_shown else self._menu.all_items()
        bound: float = 0
        prices = np.zeros(0)
        hitting_set = np.zeros(0, np.intp)
        priced_rows = 0

        def cost_bounds() -> tuple[float, float]:
            return bound, self.problem().cost(best)

        with run.stoppable(), run.watching("lesson", cost_bounds):
            while not self.problem().closes(best, bound):
                best = min(best, self.completed(hitting_set), key=self.problem().cost)
                problem = self.problem()
                if not exact:
                    prices = quick_prices(problem, run)
                    bound = problem.bound(prices)
                    break
                if problem.closes(best, bound):
                    break
                # While some hitting set costs no more than the last, the model has nothing to add.
                if run.presolve and (other := mended(problem, hitting_set, run)) is not None:
                    hitting_set = other
                    continue
                cover = cheapest_cover(problem, run, with_prices=True)
                hitting_set, priced_rows = cover.columns, len(self.rows)
                bound = max(bound, cover.lower_bound)
                if cover.prices is not None:
                    prices = max(prices, cover.prices, key=problem.bound)
                run.check()
            problem = self.problem()
            if exact and priced_rows < len(self.rows) and problem.bound(prices) < bound:
                # The latest rows may let prices prove what only the solver has so far.
                prices = max(prices, quick_prices(problem, run), key=problem.bound)
        problem = self.problem()
        cost = problem.cost(best)
        return Cover(best, cost, cost if problem.closes(best, bound) else bound, prices)

    def completed(self, start: Indices) -> Indices:
        """Add items, and a row for each, until the lesson is valid; then drop what is spare."""
        costs = self._menu.costs
        items = start
        while (found := self.counterexample(items)) is not None:
            # A weight that fewer items rule out gives a row that says more.
            found = self._menu.implication.narrowed(found, self.wanted)
            row = self._menu.showing(found.refuters)
            self.rows.append(row)
            self.weights.append(found.weight)
            recent = np.concatenate(self.rows[-_RECENT_ROWS:])
            rows_hit = np.bincount(recent, minlength=len(costs))[row]
            items = np.append(items, row[np.argmin(costs[row] / rows_hit)])
        if len(items) > len(start):
            items = self._menu.without_spares(items, self.teaches)
        return np.sort(items)
