"""A few demonstrations that determine as many states as can be found."""

import heapq
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from teachopt.core.bits import bits_of, indices
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem, row_lists
from teachopt.linear.select.menu import Menu
from teachopt.solvers.outcome import trusted

if TYPE_CHECKING:
    from teachopt.models.parts import Model

# Tuning values. The local search ends after this many swaps, overall and for each pair of a place
# in the budget and a candidate, or after this many tests of implication.
_MOST_SWAPS = 3_000
_SWAPS_PER_PAIR = 4
_MOST_TESTS = 25_000
# A proof can take exponential time. The fixed effort tries one only if there are at most this many
# choices, and for this many rounds. Only a time limit buys more.
_PROVABLE_CHOICES = 20_000
_MOST_ROUNDS = 200


class BudgetSearch:
    """Local search for a good choice, then a relaxation with cuts to bound every choice.

    Attributes
    ----------
    best, score
        The best items so far, and how many targets they determine.
    bound
        No choice determines more targets.
    """

    def __init__(self, menu: Menu, budget: int) -> None:
        self._menu = menu
        self._run = menu.run
        self._budget = budget
        targets = np.flatnonzero(menu.targets)
        self._wanted = bits_of(menu.directions_of(targets))
        self._given = bits_of(menu.given)

        # Targets with the same directions are one group.
        needs = menu.states_by_direction.T.tocsr()[targets]
        firsts, group = distinct_rows(needs)
        self._group_needs = needs[firsts]
        self._group_sizes = np.bincount(group, minlength=len(firsts)).astype(float)

        # Items with the same directions are one candidate.
        everything = CoverProblem(menu.by_direction, menu.costs)
        self._candidates = distinct_columns(everything)
        shows = row_lists(everything.by_column[self._candidates])
        self._directions_of = {
            item: sum(1 << direction for direction in directions)
            for item, directions in zip(self._candidates.tolist(), shows, strict=True)
        }

        # For each wrong weight: the candidates that rule it out, and the groups where it errs.
        self._cuts: list[tuple[Indices, Indices]] = []
        self._score_by_shown: dict[int, int] = {}
        # The relaxation's latest choice, which the next round of the proof cuts off.
        self._relaxed_choice: list[int] | None = None
        self.best: list[int] = []
        self.score = 0
        self.bound = len(targets)

    def start_from(self, full_lesson: Sequence[int]) -> float:
        """Take a first choice and a first bound. Returns the seconds that scoring a choice took."""
        self.best = list(full_lesson[: self._budget])
        self.bound = self._score(self._candidates.tolist())
        started = self._run.elapsed
        self.score = self._score(self.best)
        return self._run.elapsed - started

    def spend_fixed_effort(self, full_lesson: Sequence[int], *, exact: bool) -> None:
        """Thin out a full lesson, swap items, and try for a proof, whatever the time limit."""
        full_candidates = self._as_candidates(full_lesson)
        thinned, _ = self._thinned(full_candidates, self._budget)
        self._offer(thinned)
        if self._run.presolve:
            self._swap(favored=set(full_candidates))
        if not exact:
            return
        if not self._run.presolve:
            self.prove()
        elif self._choice_count() <= _PROVABLE_CHOICES:
            self.prove(_MOST_ROUNDS)

    def prove(self, rounds: float = math.inf) -> None:
        """Solve the relaxation and cut off its choice, until the bound meets the score."""
        from teachopt.models.cover import read_shown
        from teachopt.solvers.gateway import LoadedModel

        target_count = int(self._group_sizes.sum())
        while self.score < self.bound and rounds > 0:
            rounds -= 1
            self._cut(self.best if self._relaxed_choice is None else self._relaxed_choice)
            outcome = LoadedModel(self.model, self._run).solve()
            has_bound = math.isfinite(outcome.bound)
            if has_bound:
                least_undetermined = math.ceil(trusted(outcome.bound))
                self.bound = min(self.bound, target_count - least_undetermined)
            if outcome.point is None or not has_bound:
                self._run.give_up()
            self._run.check()
            assert outcome.point is not None
            items = np.searchsorted(self._menu.ids, read_shown(outcome.point)).tolist()
            self._relaxed_choice = items
            self._offer(items[: self._budget])

    def in_useful_order(self) -> list[int]:
        """The best items without the spare ones, the least missed last."""
        items = self._as_candidates(self.best)
        score = self._score(items)
        for item in list(items):
            if self._score([other for other in items if other != item]) >= score:
                items.remove(item)
        _, removed = self._thinned(items, 0)
        return removed[::-1]

    def model(self) -> "Model":
        """The relaxation with the cuts so far. It minimizes the targets left undetermined."""
        from teachopt.models.budget import budget_cover

        ids = self._menu.ids[self._candidates].tolist()
        return budget_cover(ids, self._group_sizes, self._cuts, self._budget)

    def cut_around_best(self) -> None:
        """Make the model agree with the truth on the best choice, as an export should."""
        self._cut(self.best)

    def _choice_count(self) -> int:
        count = len(self._candidates)
        return math.comb(count, min(self._budget, count))

    def _as_candidates(self, items: Sequence[int]) -> list[int]:
        """The distinct candidates that stand for these items. One that shows nothing has none."""
        candidate_showing = {bits: item for item, bits in self._directions_of.items()}
        candidates = []
        for item in items:
            if item in self._directions_of:
                candidates.append(item)
                continue
            directions = self._menu.shown_by([item], given=False)
            if directions in candidate_showing:
                candidates.append(candidate_showing[directions])
        return list(dict.fromkeys(candidates))

    def _shown(self, items: Sequence[int]) -> int:
        """As `Menu.shown_by`, but faster for candidates."""
        bits = self._given
        for item in items:
            bits |= self._directions_of.get(item) or self._menu.shown_by([item])
        return bits

    def _score(self, items: Sequence[int]) -> int:
        """How many targets these items determine."""
        shown = self._shown(items)
        if shown not in self._score_by_shown:
            missing = self._wanted & ~self._menu.implication.implied(shown, self._wanted)
            undetermined = self._group_sizes[self._groups_with(missing)].sum()
            self._score_by_shown[shown] = int(self._group_sizes.sum() - undetermined)
        return self._score_by_shown[shown]

    def _groups_with(self, directions: int) -> Indices:
        marks = np.zeros(self._group_needs.shape[1], np.int32)
        marks[indices(directions)] = 1
        return np.flatnonzero(self._group_needs @ marks)

    def _offer(self, items: list[int]) -> None:
        score = self._score(items)
        if score > self.score:
            self.best, self.score = items, score

    def _thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """Remove the item that is missed least, again and again, rechecking losses lazily.

        Returns the `size` items that are left, and the others in the order of their removal.
        """
        removed: list[int] = []
        # An entry is (loss, removals before it was measured, item). At first none is measured.
        queue = [(-1, -1, item) for item in items]
        while len(items) > size:
            _, measured_after, item = heapq.heappop(queue)
            rest = [other for other in items if other != item]
            if measured_after == len(removed):
                items = rest
                removed.append(item)
            else:
                loss = self._score(items) - self._score(rest)
                heapq.heappush(queue, (loss, len(removed), item))
        return items, removed

    def _swap(self, favored: set[int]) -> None:
        """Random swaps that lose nothing. The favored items come up at least half of the time."""
        count = len(self._candidates)
        if count == 0 or self._budget == 0:
            return
        random = self._run.random
        implication = self._menu.implication
        favored_odds = 1.0 + count / max(len(favored), 1)
        odds = np.array([favored_odds if item in favored else 1.0 for item in self._directions_of])
        current = self._as_candidates(self.best)
        last_test = implication.tests + _MOST_TESTS
        swaps = min(_MOST_SWAPS, _SWAPS_PER_PAIR * self._budget * count)
        for entering in random.choice(self._candidates, swaps, p=odds / odds.sum()).tolist():
            if self.score == self.bound or implication.tests > last_test:
                return
            if entering in current:
                continue
            trial = [*current, entering]
            if len(current) == self._budget:
                del trial[int(random.integers(len(current)))]
            if self._score(trial) >= self._score(current):
                current = trial
                self._offer(trial)

    def _cut(self, items: Sequence[int]) -> None:
        """Add wrong weights until the model sees every target that these items leave open."""
        shown = self._shown(items)
        wanted = self._wanted
        while (found := self._menu.implication.counterexample(shown, wanted)) is not None:
            refuting = [
                place
                for place, directions in enumerate(self._directions_of.values())
                if directions & found.refuters
            ]
            self._cuts.append((np.array(refuting, np.intp), self._groups_with(found.wrong)))
            wanted &= ~found.wrong
