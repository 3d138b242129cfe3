"""A few demonstrations that determine as many states as can be found."""

import heapq
import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.core.bits import bits_of, indices
from teachopt.core.matrices import Floats, Indices, Matrix, distinct_rows
from teachopt.geometry.cover import (
    CoverProblem,
    distinct_columns,
    incidence_matrix,
    incidence_of_lists,
    row_lists,
)
from teachopt.learners.judge import Bounds, Judge
from teachopt.learners.learner import LessonRows, Task
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.search import Search
from teachopt.lessons.question import Question
from teachopt.policies.menu import Menu
from teachopt.solvers.outcome import Outcome, trusted
from teachopt.solvers.rows import Rows, generate_rows

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

# How many targets a choice of items determines, and which items it would miss least.

# Tuning values. Thinning measures each loss once that takes less arithmetic than this, or the items
# are down to this multiple of their goal. Until then it guesses, and removes this share at a time.
_MOST_THINNING_WORK = 100_000_000
_MEASURED_FROM = 2
_SHARE_REMOVED = 0.1


class Scores:
    """Targets with the same directions are one group, and such items are one candidate.

    Attributes
    ----------
    wanted
        The directions of the targets, as bits.
    directions_of
        Candidate → the directions that it shows, as bits.
    """

    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        targets = np.flatnonzero(menu.targets)
        self.target_count = len(targets)
        self.wanted = bits_of(menu.directions_of(targets))
        self._given = bits_of(menu.given)

        needs = menu.directions_by_state[targets]
        firsts, group = distinct_rows(needs)
        self._group_needs = needs[firsts]
        self.group_sizes = np.bincount(group, minlength=len(firsts)).astype(float)

        everything = CoverProblem(menu.by_direction, menu.costs)
        self.candidates = distinct_columns(everything)
        shows = row_lists(everything.by_column[self.candidates])
        self.directions_of = {
            item: sum(1 << direction for direction in directions)
            for item, directions in zip(self.candidates.tolist(), shows, strict=True)
        }
        self._score_by_shown: dict[int, int] = {}

    def of(self, items: Sequence[int]) -> int:
        """How many targets these items determine."""
        shown = self.shown(items)
        if shown not in self._score_by_shown:
            self._remember(shown, self._menu.implication.outside(shown, self.wanted))
        return self._score_by_shown[shown]

    def reaches(self, items: Sequence[int], least: int) -> bool:
        """Whether they determine so many. Most choices are soon seen not to."""
        shown = self.shown(items)
        if shown not in self._score_by_shown:
            for missing in self._menu.implication.refuted(shown, self.wanted):
                if self._without(missing) < least:
                    return False
            self._remember(shown, missing)
        return self._score_by_shown[shown] >= least

    def counted_bound(self, budget: int) -> int:
        """No choice determines more, since a target's extreme rays must themselves be shown.

        Each target that needs a ray is credited to the items that show its rarest one.
        """
        menu = self._menu
        rays = np.flatnonzero(menu.problem.directions.extreme & ~menu.given)
        rays = rays[np.argsort(np.diff(menu.by_direction.indptr)[rays], kind="stable")]
        needs = self._group_needs[:, rays].sorted_indices()
        needs_a_ray = np.diff(needs.indptr) > 0
        rarest = rays[needs.indices[needs.indptr[:-1][needs_a_ray]]]
        waiting = np.bincount(rarest, self.group_sizes[needs_a_ray], minlength=len(menu.given))
        gains = np.sort((waiting @ menu.by_direction)[self.candidates])[::-1]
        return int(self.group_sizes[~needs_a_ray].sum() + gains[:budget].sum())

    def shown(self, items: Sequence[int]) -> int:
        """As `Menu.shown_by`, but faster for candidates."""
        bits = self._given
        for item in items:
            bits |= self.directions_of.get(item) or self._menu.shown_by([item])
        return bits

    def as_candidates(self, items: Sequence[int]) -> list[int]:
        """The distinct candidates that stand for these items. One that shows nothing has none."""
        candidate_showing = {bits: item for item, bits in self.directions_of.items()}
        shows = (
            self.directions_of.get(item) or self._menu.shown_by([item], given=False)
            for item in items
        )
        return [candidate_showing[bits] for bits in dict.fromkeys(shows) if bits]

    def groups_with(self, directions: int) -> Indices:
        marks = np.zeros(self._group_needs.shape[1], np.int32)
        marks[indices(directions)] = 1
        return np.flatnonzero(self._group_needs @ marks)

    def rows_against(self, shown: int, offered: Indices) -> Rows | None:
        """Rows that make a model miss every group that these directions leave undetermined.

        survives[w] + Σ_{offered items that rule w out} show ≥ 1, for some new wrong weights w
        missed[g] − survives[w] ≥ 0, for each group g where w errs
        """
        refuting, erring, wanted = [], [], self.wanted
        while (found := self._menu.implication.counterexample(shown, wanted)) is not None:
            refuting.append(self._menu.showing(found.refuters))
            erring.append(self.groups_with(found.wrong))
            wanted &= ~found.wrong
        if not refuting:
            return None
        weights, groups = incidence_of_lists(erring, len(self.group_sizes)).nonzero()
        height = len(refuting) + len(groups)
        show = incidence_of_lists(refuting, len(self._menu.ids))[:, offered]
        show.resize((height, len(offered)))
        missed = incidence_matrix(
            np.arange(len(refuting), height), groups, (height, len(self.group_sizes))
        )
        each_weight = sparse.eye_array(len(refuting), format="csr")
        survives = sparse.vstack([each_weight, -each_weight[weights]])
        least = np.repeat([1.0, 0.0], [len(refuting), len(groups)])
        return Rows({"show": show, "missed": missed, "survives": survives}, least)

    def thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """Remove the item that is missed least, again and again, rechecking losses lazily.

        Returns the `size` items that are left, and the others in the order of their removal.
        """
        items, removed = self._roughly_thinned(items, _MEASURED_FROM * size)
        # An entry is (loss, removals before it was measured, item). At first none is measured.
        queue = [(-1, -1, item) for item in sorted(items)]
        while len(items) > size:
            _, measured_after, item = heapq.heappop(queue)
            rest = [other for other in items if other != item]
            if measured_after == len(removed):
                items = rest
                removed.append(item)
            else:
                loss = self.of(items) - self.of(rest)
                heapq.heappush(queue, (loss, len(removed), item))
        return items, removed

    def _roughly_thinned(self, items: list[int], size: int) -> tuple[list[int], list[int]]:
        """As `thinned`, for as long as measuring each loss would take too many projections."""
        implication = self._menu.implication
        removed: list[int] = []
        while len(items) > size:
            shown = self.shown(items)
            missing = implication.outside(shown, self.wanted)
            supports = implication.supports(shown, self.wanted & ~missing)
            # A support of k directions is lost k times, and each new one takes k² steps a row.
            work = shown.bit_count() * sum(support.bit_count() ** 3 for support, _ in supports)
            if work <= _MOST_THINNING_WORK:
                break
            left = self._surely_left(items, missing, supports)
            count = min(len(items) - size, 1 + int(_SHARE_REMOVED * len(items)))
            leaving = sorted(items, key=lambda item: -left[item])[:count]
            removed += leaving
            items = [item for item in items if item not in leaving]
        return items, removed

    def _surely_left(
        self, items: list[int], missing: int, supports: list[tuple[int, int]]
    ) -> dict[int, int]:
        """For each item: the score without it, if no other supports could stand in for these."""
        once, twice = self._given, 0
        for item in items:
            twice |= once & self.directions_of[item]
            once |= self.directions_of[item]
        left = {}
        for item in items:
            lost = own = self.directions_of[item] & ~twice
            for support, held in supports:
                if support & own:
                    lost |= held
            left[item] = self._without(missing | lost)
        return left

    def _remember(self, shown: int, missing: int) -> None:
        self._score_by_shown[shown] = self._without(missing)
        if self._menu.question.targets is None:
            self._menu.missing_after[shown] = missing

    def _without(self, directions: int) -> int:
        """How many targets have none of these directions."""
        return self.target_count - int(self.group_sizes[self.groups_with(directions)].sum())


# Choosing among states that are all alike to the family: by how a trained learner fares.

# Tuning values: the search's effort, where a small fit counts for 1; the fewest fits that are worth
# starting on; the most fits for each possible choice; and the tries at topping a choice up.
_TRAINING_EFFORT = 1_500
_LEAST_FITS = 10
_FITS_PER_CHOICE = 2
_TOP_UPS = 10


def best_for_training(menu: Menu, kept: list[int], offered: Indices, count: int) -> list[int]:
    """`count` of the `offered` items, which with those `kept` teach the max-margin learner well.

    That learner stands for trained linear ones in general. If fitting it would take too long, the
    items are drawn at random.
    """
    run = menu.run
    if count >= len(offered):
        return list(offered.tolist())
    seen = np.setdiff1d([*menu.question.shown, *menu.ids_of(kept)], menu.question.dropped)
    forbidden = np.setdiff1d(np.arange(menu.question.count), menu.ids[offered])
    question = Question(
        menu.question.count,
        learner=MaxMargin.text,
        shown=tuple(seen.astype(np.intp).tolist()),
        forbidden=tuple(forbidden.tolist()),
        targets=tuple(np.flatnonzero(menu.targets).tolist()),
        budget=count,
    )
    task, learner = Task(menu.problem.instance, question), MaxMargin(menu.problem.instance)
    effort_a_fit = learner.effort(len(seen) + count)
    if _LEAST_FITS * effort_a_fit > _TRAINING_EFFORT:
        return list(run.random.choice(offered, count, replace=False).tolist())

    fits = min(_TRAINING_EFFORT / effort_a_fit, _FITS_PER_CHOICE * math.comb(len(offered), count))
    judge = Judge(task, learner, run)
    search = Search(judge)
    run.check()
    search.grow(0)
    rows = judge.best_rows
    with run.stoppable():
        search.improve(fits * effort_a_fit, Bounds(0, len(task.targets)))
        rows = _topped_up(judge, count)
    if len(judge.best_rows) == count:
        rows = judge.best_rows
    return list(np.searchsorted(menu.ids, rows).tolist())


def _topped_up(judge: Judge, count: int) -> LessonRows:
    """The search drops rows that its learner can spare, but each determines one more state."""
    rows = judge.best_rows
    if len(rows) == count:
        return rows
    others = np.setdiff1d(judge.task.allowed, rows)
    draws = (
        judge.run.random.choice(others, count - len(rows), replace=False) for _ in range(_TOP_UPS)
    )
    lessons = [tuple(sorted([*rows, *added.tolist()])) for added in draws]
    return max(judge.trials(lessons), key=lambda trial: (trial.right, trial.score)).rows


# The search for the best choice, and the model that bounds it.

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
    candidates
        The items that the relaxation chooses among.
    """

    def __init__(self, menu: Menu, budget: int) -> None:
        self._menu = menu
        self._run = menu.run
        self._budget = budget
        self._scores = Scores(menu)
        self.candidates = self._scores.candidates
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
        self.bound = self._scores.of(self.candidates.tolist())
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
        kept = self._best_without_spares(loss=1)
        if len(kept) < self._budget:
            # Showing a target determines it, so these make up for the items that left.
            is_open = menu.targets & ~menu.determined(self._scores.shown(kept))
            offered = self.candidates[is_open[menu.ids[self.candidates]]]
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
        _, removed = self._scores.thinned(self._best_without_spares(loss=0), 0)
        return removed[::-1]

    def exported_model(self) -> "Model":
        """The relaxation, made to agree with the truth on the best choice if there is time."""
        with self._run.finishing():
            self._cut_off(self.best)
        return self._relaxation.model()

    def _best_without_spares(self, loss: int) -> list[int]:
        """Drop each of the best items that adds at most `loss` targets."""
        kept = self._scores.as_candidates(self.best)
        for item in list(kept):
            rest = [other for other in kept if other != item]
            if self._scores.reaches(rest, self._scores.of(kept) - loss):
                kept = rest
        return kept

    def _choice_count(self) -> int:
        count = len(self.candidates)
        return math.comb(count, min(self._budget, count))

    def _offer(self, items: list[int]) -> None:
        score = self._scores.of(items)
        if score > self.score:
            self.best, self.score = items, score

    def _swap(self, favored: set[int]) -> None:
        """Random swaps that lose nothing. The favored items come up at least half of the time."""
        count = len(self.candidates)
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
        for entering in random.choice(self.candidates, swaps, p=odds / odds.sum()).tolist():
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
        return list(self.candidates[point.places("show")].tolist())

    def _rows(self, items: Sequence[int]) -> Rows | None:
        return self._scores.rows_against(self._scores.shown(items), self.candidates)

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
        from teachopt.solvers.session import LoadedModel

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
