"""The cheapest lesson for some states only: hitting sets, a row for each wrong weight."""

import numpy as np

from teachopt.core.bits import bits_of
from teachopt.core.matrices import Indices
from teachopt.covering.greedy import lean_greedy_cover
from teachopt.covering.problem import Cover, CoverProblem, incidence_of_lists
from teachopt.covering.solve import cheapest_cover, quick_bound
from teachopt.linear.select.implication import Counterexample
from teachopt.linear.select.menu import Menu

_WIDENINGS = 6


class TargetSearch:
    """`rows[i]` are the items that rule out the i-th wrong weight; a lesson needs one of each."""

    def __init__(self, menu: Menu) -> None:
        self._menu, self._run = menu, menu.run
        wanted = menu.directions_of(np.flatnonzero(menu.targets))
        if menu.constraints.targets is None:
            wanted = menu.problem.directions.alive
        self.wanted, self._own = bits_of(wanted), menu.cover_of(wanted)
        self.rows: list[Indices] = []

    def targets_can_be_shown(self) -> bool:
        return self._own.is_coverable

    def counterexample(self, items: Indices) -> Counterexample | None:
        return self._menu.implication.counterexample(self._menu.shown_by(items), self.wanted)

    def problem(self) -> CoverProblem:
        return CoverProblem(incidence_of_lists(self.rows, len(self._menu.ids)), self._menu.costs)

    def cheapest(self, *, exact: bool) -> Cover:
        """For a lesson that is known to be possible. It is valid however early the run stops."""
        run = self._run
        best, bound, hitting = self._showing_the_targets(), 0.0, np.zeros(0, np.intp)
        with run.stoppable():
            while not self.problem().closes(best, bound):
                best = min(best, self._completed(hitting), key=self.problem().cost)
                if not exact:
                    bound = quick_bound(self.problem(), run)
                    break
                cover = cheapest_cover(self.problem(), run)
                hitting, bound = cover.columns, max(bound, cover.lower_bound)
                run.check()
        cost = self.problem().cost(best)
        return Cover(best, cost, cost if self.problem().closes(best, bound) else bound)

    def _showing_the_targets(self) -> Indices:
        """Their own directions if those may be shown, and otherwise everything."""
        if self.targets_can_be_shown():
            return lean_greedy_cover(self._own)
        return np.arange(len(self._menu.ids))

    def _completed(self, items: Indices) -> Indices:
        """Add items, and a row for each, until the lesson is valid; then drop what is spare."""
        costs, start = self._menu.costs, len(items)
        while (found := self.counterexample(items)) is not None:
            self.rows.append(row := self._narrowed(found))
            popularity = np.bincount(np.concatenate(self.rows[-50:]), minlength=len(costs))[row]
            items = np.append(items, row[np.argmin(costs[row] / popularity)])
        for item in items[np.argsort(-costs[items], kind="stable")] if len(items) > start else ():
            if self.counterexample(items[items != item]) is None:
                items = items[items != item]
        return np.sort(items)

    def _narrowed(self, found: Counterexample) -> Indices:
        """Look for a wrong weight that fewer items rule out, since its row says more."""
        menu = self._menu
        row, share = menu.showing(found.refuters), 0.5
        for _ in range(_WIDENINGS):
            kept = self._run.random.permutation(row)[: max(1, int(len(row) * (1 - share)))]
            if len(kept) == len(row):
                break
            other = self.counterexample(np.setdiff1d(np.arange(len(menu.ids)), kept))
            row, share = (
                (row, share / 2) if other is None else (menu.showing(other.refuters), share)
            )
        return row
