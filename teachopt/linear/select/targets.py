"""The cheapest lesson for some states only: hitting sets, a row for each wrong weight."""

import numpy as np

from teachopt.cones.proofs import Outside
from teachopt.core.bits import bits_of
from teachopt.core.matrices import Indices
from teachopt.covering.greedy import lean_greedy_cover
from teachopt.covering.problem import Cover, CoverProblem, incidence_of_lists
from teachopt.covering.solve import cheapest_cover, quick_prices
from teachopt.linear.select.implication import Counterexample
from teachopt.linear.select.menu import Menu

# Tuning values, which change the effort and never the optimum: the tries at shortening a new row,
# and how many of the latest rows have a say in which item to add.
_SHORTENING_TRIES = 6
_RECENT_ROWS = 50


class TargetSearch:
    """Alternates between hitting the rows so far and finding a wrong weight that is left.

    Attributes
    ----------
    wanted
        The directions that a lesson must imply, as bits.
    direct_cover
        The problem of showing those very directions.
    weights, rows
        The wrong weights found, and the items that rule each out. A lesson needs one of each row.
    """

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._run = menu.run
        if menu.constraints.targets is None:
            wanted = menu.problem.directions.alive
        else:
            wanted = menu.directions_of(np.flatnonzero(menu.targets))
        self.wanted = bits_of(wanted)
        self.direct_cover = menu.cover_of(wanted)
        self.rows: list[Indices] = []
        self.weights: list[Outside] = []

    def targets_can_be_shown(self) -> bool:
        """Whether the wanted directions can themselves be shown, and need not be implied."""
        return self.direct_cover.is_coverable

    def counterexample(self, items: Indices) -> Counterexample | None:
        return self._menu.implication.counterexample(self._menu.shown_by(items), self.wanted)

    def teaches(self, items: Indices) -> bool:
        return self.counterexample(items) is None

    def problem(self) -> CoverProblem:
        """Hitting the rows found so far: a relaxation of teaching the targets."""
        return CoverProblem(incidence_of_lists(self.rows, len(self._menu.ids)), self._menu.costs)

    def cheapest(self, *, exact: bool) -> Cover:
        """For a lesson that is known to be possible. It is valid however early the run stops."""
        run = self._run
        best = self._first_lesson()
        bound: float = 0
        prices = np.zeros(0)
        hitting_set = np.zeros(0, np.intp)
        with run.stoppable():
            while not self.problem().closes(best, bound):
                best = min(best, self.completed(hitting_set), key=self.problem().cost)
                if not exact:
                    prices = quick_prices(self.problem(), run)
                    bound = self.problem().bound(prices)
                    break
                cover = cheapest_cover(self.problem(), run, with_prices=True)
                hitting_set = cover.columns
                bound = max(bound, cover.lower_bound)
                if cover.prices is not None:
                    prices = max(prices, cover.prices, key=self.problem().bound)
                run.check()
        problem = self.problem()
        cost = problem.cost(best)
        return Cover(best, cost, cost if problem.closes(best, bound) else bound, prices)

    def _first_lesson(self) -> Indices:
        """The targets' own directions if those may be shown, and otherwise everything."""
        if self.targets_can_be_shown():
            return lean_greedy_cover(self.direct_cover)
        return self._menu.all_items()

    def completed(self, start: Indices) -> Indices:
        """Add items, and a row for each, until the lesson is valid; then drop what is spare."""
        costs = self._menu.costs
        items = start
        while (found := self.counterexample(items)) is not None:
            row, weight = self._short_row(found)
            self.rows.append(row)
            self.weights.append(weight)
            recent = np.concatenate(self.rows[-_RECENT_ROWS:])
            rows_hit = np.bincount(recent, minlength=len(costs))[row]
            items = np.append(items, row[np.argmin(costs[row] / rows_hit)])
        if len(items) > len(start):
            items = self._without_spares(items)
        return np.sort(items)

    def _without_spares(self, items: Indices) -> Indices:
        dearest_first = items[np.argsort(-self._menu.costs[items], kind="stable")]
        for item in dearest_first:
            rest = items[items != item]
            if self.teaches(rest):
                items = rest
        return items

    def _short_row(self, found: Counterexample) -> tuple[Indices, Outside]:
        """Look for a wrong weight that fewer items rule out, since its row says more.

        Each try withholds a random part of the row and shows all else. A wrong weight that is
        left can be ruled out only by that part.
        """
        menu = self._menu
        row = menu.showing(found.refuters)
        share_shown = 0.5
        for _ in range(_SHORTENING_TRIES):
            size = max(1, int(len(row) * (1 - share_shown)))
            withheld = self._run.random.permutation(row)[:size]
            if len(withheld) == len(row):
                break
            other = self.counterexample(np.setdiff1d(menu.all_items(), withheld))
            if other is None:
                share_shown /= 2
            else:
                found = other
                row = menu.showing(found.refuters)
        return row, found.weight
