"""A few demonstrations that determine as many states as can be found."""

import heapq
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachopt.core.bits import bits_of, indices
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem, row_lists
from teachopt.linear.select.menu import Menu
from teachopt.solvers.outcome import SOLVER_ERROR

# With no time limit the search ends after this effort, since a proof can take exponential time.
_MOST_TRIALS, _MOST_TESTS = 3_000, 25_000
_PROVABLE_CHOICES, _MOST_ROUNDS = 20_000, 200


class BudgetSearch:
    """`best` are the items chosen so far. No choice determines more than `bound` targets."""

    def __init__(self, menu: Menu, budget: int) -> None:
        self._menu, self._run, self._budget = menu, menu.run, budget
        targets = np.flatnonzero(menu.targets)
        self._wanted, self._given = bits_of(menu.directions_of(targets)), bits_of(menu.given)
        # Targets with the same directions are one group, and items with the same are one candidate.
        needs = menu.problem.incidence(np.ones(len(menu.given), bool)).T.tocsr()[targets]
        firsts, group = distinct_rows(needs)
        self._needs, self._sizes = (
            needs[firsts],
            np.bincount(group, minlength=len(firsts)).astype(float),
        )
        everything = CoverProblem(menu.by_direction, menu.costs)
        self._candidates = distinct_columns(everything)
        shows = row_lists(everything.by_column[self._candidates])
        self._bits = {
            item: sum(1 << d for d in row)
            for item, row in zip(self._candidates.tolist(), shows, strict=True)
        }
        self._cuts: list[tuple[Indices, Indices]] = []
        self._scores: dict[int, int] = {}
        self.best: list[int] = []
        self.score, self.bound = 0, len(targets)

    def improve(self, full: Sequence[int], *, exact: bool) -> None:
        """Thin out a full lesson, swap items in and out, and then try for a proof."""
        self.best = list(full[: self._budget])
        self.bound = self._score(self._candidates.tolist())
        self.score = self._score(self.best)
        self._offer(self._thinned(self._as_candidates(full), self._budget)[0])
        patient = math.isfinite(self._run.remaining)
        small = (
            math.comb(len(self._candidates), min(self._budget, len(self._candidates)))
            <= _PROVABLE_CHOICES
        )
        if self._run.presolve:
            self._swap(set(self._as_candidates(full)))
        if exact and (small or patient or not self._run.presolve):
            self._prove(math.inf if patient or not self._run.presolve else _MOST_ROUNDS)

    def in_useful_order(self) -> list[int]:
        """The best items without the spare ones, the least missed last."""
        items = self._as_candidates(self.best)
        score = self._score(items)
        for item in list(items):
            if self._score([other for other in items if other != item]) >= score:
                items.remove(item)
        return self._thinned(items, 0)[1][::-1]

    def model(self) -> Any:
        from teachopt.models.budget import budget_cover

        ids = self._menu.ids[self._candidates].tolist()
        return budget_cover(ids, self._sizes, self._cuts, self._budget)

    def _as_candidates(self, items: Sequence[int]) -> list[int]:
        first = {bits: item for item, bits in self._bits.items()}
        keys = (
            item if item in self._bits else first.get(self._menu.shown_by([item], given=False))
            for item in items
        )
        return [item for item in dict.fromkeys(keys) if item is not None]

    def _shown(self, items: Sequence[int]) -> int:
        bits = self._given
        for item in items:
            bits |= self._bits.get(item) or self._menu.shown_by([item])
        return bits

    def _score(self, items: Sequence[int]) -> int:
        if (shown := self._shown(items)) not in self._scores:
            missing = self._wanted & ~self._menu.implication.implied(shown, self._wanted)
            self._scores[shown] = int(
                self._sizes.sum() - self._sizes[self._groups_with(missing)].sum()
            )
        return self._scores[shown]

    def _groups_with(self, directions: int) -> Indices:
        marks = np.zeros(self._needs.shape[1], np.int32)
        marks[indices(directions)] = 1
        return np.flatnonzero(self._needs @ marks)

    def _offer(self, items: list[int]) -> None:
        if (score := self._score(items)) > self.score:
            self.best, self.score = items, score

    def _thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """Remove the item that is missed least, again and again, rechecking losses lazily."""
        removed: list[int] = []
        queue = [(-1, -1, item) for item in items]
        while len(items) > size:
            _, step, item = heapq.heappop(queue)
            rest = [other for other in items if other != item]
            if step == len(removed):
                items = rest
                removed.append(item)
            else:
                heapq.heappush(queue, (self._score(items) - self._score(rest), len(removed), item))
        return items, removed

    def _swap(self, outer: set[int]) -> None:
        """Random swaps that lose nothing. Items of the full lesson come up most often."""
        random, implication = self._run.random, self._menu.implication
        odds = np.array(
            [1.0 + len(self._bits) / max(len(outer), 1) * (item in outer) for item in self._bits]
        )
        if not self._bits or not self._budget:
            return
        current, last_test = self._as_candidates(self.best), implication.tests + _MOST_TESTS
        trials = min(_MOST_TRIALS, 4 * self._budget * len(self._bits))
        for item in random.choice(self._candidates, trials, p=odds / odds.sum()).tolist():
            if self.score == self.bound or implication.tests > last_test:
                return
            if item not in current:
                leaving = (
                    int(random.integers(len(current)))
                    if len(current) == self._budget
                    else len(current)
                )
                trial = [*current[:leaving], *current[leaving + 1 :], item]
                if self._score(trial) >= self._score(current):
                    current = trial
                    self._offer(trial)

    def _prove(self, rounds: float) -> None:
        from teachopt.models.cover import read_shown
        from teachopt.solvers.gateway import LoadedModel

        items = self.best
        while self.score < self.bound and (rounds := rounds - 1) >= 0:
            self._cut(items)
            outcome = LoadedModel(self.model, self._run).solve()
            if math.isfinite(outcome.bound):
                self.bound = min(
                    self.bound, int(self._sizes.sum()) - math.ceil(outcome.bound - SOLVER_ERROR)
                )
            if outcome.point is None or not math.isfinite(outcome.bound):
                self._run.give_up()
            self._run.check()
            assert outcome.point is not None
            items = np.searchsorted(self._menu.ids, read_shown(outcome.point)).tolist()
            self._offer(items[: self._budget])

    def _cut(self, items: Sequence[int]) -> None:
        """Add wrong weights until the model sees every target that these items leave open."""
        shown, wanted = self._shown(items), self._wanted
        while (found := self._menu.implication.counterexample(shown, wanted)) is not None:
            refuting = [
                place for place, bits in enumerate(self._bits.values()) if bits & found.refuters
            ]
            self._cuts.append((np.array(refuting, np.intp), self._groups_with(found.wrong)))
            wanted &= ~found.wrong

    def cut_around_best(self) -> None:
        """Make the model agree with the truth on the best choice, as an export should."""
        self._cut(self.best)
