"""A few demonstrations that determine as many states as can be found."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.matrices import Floats, Matrix
from teachopt.linear.select.menu import Menu
from teachopt.linear.select.scoring import Scores
from teachopt.linear.select.training import best_for_training
from teachopt.solvers.outcome import Outcome, trusted
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

# Tuning values. The local search ends after this many swaps, overall and for each pair of a place
# in the budget and a candidate, or after this many tests of implication, overall and since its
# last gain.
_MOST_SWAPS = 3_000
_SWAPS_PER_PAIR = 4
_MOST_TESTS = 25_000
_MOST_IDLE_TESTS = 4_000
# A proof can take exponential time. The fixed effort tries one only if there are at most this many
# choices, and for this many rounds. Only a time limit buys more.
_PROVABLE_CHOICES = 20_000
_MOST_ROUNDS = 200
# After a stop, scoring the choice that broke a tie leaves the rest of the time for reporting.
_TIE_GRACE_SHARE = 0.5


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
        self._scores = Scores(menu)
        self._relaxation = _BudgetModel(menu, self._scores)
        # The relaxation's latest choice, which the next round of the proof cuts off.
        self._relaxed_choice: list[int] | None = None
        self._after_tie_break: list[int] | None = None
        self.best: list[int] = []
        self.score = 0
        self.bound = self._scores.target_count

    def start_from(self, full_lesson: Sequence[int]) -> float:
        """Take a first choice and a first bound. Returns the seconds that scoring a choice took."""
        self.best = list(full_lesson[: self._budget])
        self.bound = self._scores.of(self._scores.candidates.tolist())
        # Where a proof will be tried, its cuts are wanted too: an exported model is made of them.
        if self._run.presolve and self._choice_count() > _PROVABLE_CHOICES:
            self.bound = min(self.bound, self._scores.counted_bound(self._budget))
        started = self._run.elapsed
        self.score = self._scores.of(self.best)
        return self._run.elapsed - started

    def spend_fixed_effort(self, full_lesson: Sequence[int], *, exact: bool) -> None:
        """Thin out a full lesson, swap items, and try for a proof, whatever the time limit."""
        if self.score <= len(self.best) + len(self._menu.question.shown):
            # Little may come of the rest, and a stop should not leave the first rows of a file.
            self.break_tie()
        full_candidates = self._scores.as_candidates(full_lesson)
        thinned, _ = self._scores.thinned(full_candidates, self._budget)
        self._offer(thinned)
        if self._run.presolve:
            self._swap(favored=set(full_candidates))
        if exact and not self._run.presolve:
            self.prove()
        elif exact and self._choice_count() <= _PROVABLE_CHOICES:
            self.prove(_MOST_ROUNDS)
        self.break_tie()

    def break_tie(self) -> None:
        """Exchange the items that add one target at most for others that train a learner well."""
        menu = self._menu
        if self.score == self._scores.target_count or self.best == self._after_tie_break:
            return
        kept = self._scores.as_candidates(self.best)
        for item in list(kept):
            rest = [other for other in kept if other != item]
            if self._scores.reaches(rest, self._scores.of(kept) - 1):
                kept = rest
        if len(kept) < self._budget:
            # Showing a target determines it, so these make up for the items that left.
            is_open = menu.targets & ~menu.determined(self._scores.shown(kept))
            offered = self._scores.candidates[is_open[menu.ids[self._scores.candidates]]]
            items = kept + best_for_training(menu, kept, offered, self._budget - len(kept))
            with self._run.finishing(_TIE_GRACE_SHARE):
                if (score := self._scores.of(items)) >= self.score:
                    self.best, self.score = items, score
        self._after_tie_break = self.best

    def prove(self, rounds: int | None = None) -> None:
        """Solve the relaxation and cut off its choice, until the bound meets the score."""
        if self.score >= self.bound:
            return
        self._cut_off(self.best if self._relaxed_choice is None else self._relaxed_choice)
        outcomes = generate_rows(self._relaxation, lambda point: self._rows(self._items_of(point)))
        for outcome in islice(outcomes, rounds):
            has_bound = math.isfinite(outcome.bound)
            if has_bound:
                least_undetermined = math.ceil(trusted(outcome.bound))
                self.bound = min(self.bound, self._scores.target_count - least_undetermined)
            if outcome.point is None or not has_bound:
                self._run.give_up()
            self._run.check()
            assert outcome.point is not None
            self._relaxed_choice = self._items_of(outcome.point)
            self._offer(self._relaxed_choice[: self._budget])
            if self.score >= self.bound:
                return

    def in_useful_order(self) -> list[int]:
        """The best items without the spare ones, the least missed last."""
        items = self._scores.as_candidates(self.best)
        score = self._scores.of(items)
        for item in list(items):
            if self._scores.reaches([other for other in items if other != item], score):
                items.remove(item)
        _, removed = self._scores.thinned(items, 0)
        return removed[::-1]

    def exported_model(self) -> "Model":
        """The relaxation, made to agree with the truth on the best choice if there is time."""
        with self._run.finishing():
            self._cut_off(self.best)
        return self._relaxation.model()

    def _choice_count(self) -> int:
        count = len(self._scores.candidates)
        return math.comb(count, min(self._budget, count))

    def _offer(self, items: list[int]) -> None:
        score = self._scores.of(items)
        if score > self.score:
            self.best, self.score = items, score

    def _swap(self, favored: set[int]) -> None:
        """Random swaps that lose nothing. The favored items come up at least half of the time."""
        count = len(self._scores.candidates)
        if count == 0 or self._budget == 0:
            return
        random = self._run.random
        implication = self._menu.implication
        favored_odds = 1.0 + count / max(len(favored), 1)
        odds = np.array(
            [favored_odds if item in favored else 1.0 for item in self._scores.directions_of]
        )
        current = self._scores.as_candidates(self.best)
        last_test = implication.tests + _MOST_TESTS
        last_idle_test = implication.tests + _MOST_IDLE_TESTS
        swaps = min(_MOST_SWAPS, _SWAPS_PER_PAIR * self._budget * count)
        for entering in random.choice(self._scores.candidates, swaps, p=odds / odds.sum()).tolist():
            if self.score == self.bound or implication.tests > min(last_test, last_idle_test):
                return
            if entering in current:
                continue
            trial = [*current, entering]
            if len(current) == self._budget:
                del trial[int(random.integers(len(current)))]
            if self._scores.reaches(trial, self._scores.of(current)):
                if self._scores.of(trial) > self.score:
                    last_idle_test = implication.tests + _MOST_IDLE_TESTS
                current = trial
                self._offer(trial)

    def _items_of(self, point: "Point") -> list[int]:
        return list(np.searchsorted(self._menu.ids, point.chosen("show")).tolist())

    def _rows(self, items: Sequence[int]) -> Rows | None:
        return self._scores.rows_against(self._scores.shown(items), self._scores.candidates)

    def _cut_off(self, items: Sequence[int]) -> None:
        if (rows := self._rows(items)) is not None:
            self._relaxation.add_rows(*rows)


class _BudgetModel:
    """The relaxation `budget-cover`. Its rows bring new variables, so each solve loads it anew."""

    def __init__(self, menu: Menu, scores: Scores) -> None:
        self.run, self._menu, self._scores = menu.run, menu, scores
        self._rows: list[Rows] = []

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None:
        self._rows.append(Rows(coefficients, bound))

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome["Point"]:
        from teachopt.solvers.gateway import LoadedModel

        return LoadedModel(self.model, self.run).solve(start)

    def model(self) -> "Model":
        from teachopt.models.lessons import LessonModel

        sizes = self._scores.group_sizes
        lesson = LessonModel(
            "budget-cover",
            "A relaxation: at least this many states stay undetermined.",
            self._menu.question,
            self._menu.ids[self._scores.candidates],
            range(len(sizes)),
            sizes=sizes,
        )
        for rows in self._rows:
            lesson.add_rows(*rows)
        return lesson.model
