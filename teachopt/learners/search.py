"""Searching for a named learner's lesson: where to start, how to change it, and the walk."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Indices, dense, take_rows
from teachopt.learners.judge import Bounds, Judge, Trial
from teachopt.learners.learner import LessonRows, Task
from teachopt.learners.starts import first_lesson, points_of, swept_lessons
from teachopt.lessons.linear_instance import sub_instance
from teachopt.lessons.pool import Pool, sub_pool

# Small random changes to a lesson. Each keeps `per_class`, and takes only allowed rows.

# Tuning values. The share of changes that drop a row; and of those that add one, if there is room.
_DROP_SHARE = 0.03
_ADD_SHARE = 0.5
# The shares of swaps that bring in a row where the learner errs, and a row near the one that
# leaves. The rest take any row.
_ERROR_SHARE = 0.4
_NEIGHBOR_SHARE = 0.4
# How often a swap need not keep the class.
_CROSS_CLASS_SHARE = 0.25
# How far down a list of neighbors, or past the errors, a draw reaches on average.
_REACH = 10
_KEPT_ORDERS = 256


class Moves:
    def __init__(self, task: Task, random: np.random.Generator) -> None:
        self._task, self._random = task, random
        self._points = points_of(task)
        self._nearest_first = lru_cache(_KEPT_ORDERS)(self._classmates_by_distance)
        self._ranked: tuple[Trial | None, Indices] = None, task.allowed

    def near(self, trial: Trial, most_size: int) -> LessonRows | None:
        """None if the change that was drawn cannot be made."""
        rows, random = trial.rows, self._random
        if rows and random.random() < _DROP_SHARE:
            return self._changed(rows, leaving=self._any_of(rows))
        has_room = len(rows) < most_size
        if has_room and (not rows or random.random() < _ADD_SHARE):
            return self._changed(rows, entering=self._doubtful(trial))
        if not rows:
            return None
        draw = random.random()
        leaving = self._any_of(rows)
        class_of = self._task.class_of
        if draw < _ERROR_SHARE:
            entering = self._doubtful(trial)
            classmates = [row for row in rows if class_of[row] == class_of[entering]]
            if classmates and random.random() >= _CROSS_CLASS_SHARE:
                leaving = self._any_of(classmates)
        elif draw < _ERROR_SHARE + _NEIGHBOR_SHARE and self._points is not None:
            entering = self._early_one_of(self._nearest_first(leaving), _REACH)
        elif random.random() < _CROSS_CLASS_SHARE:
            entering = self._any_of(self._task.allowed)
        else:
            entering = self._any_of(self._task.allowed_by_class[class_of[leaving]])
        return self._changed(rows, leaving, entering)

    def larger(self, trial: Trial, count: int) -> list[LessonRows]:
        """Lessons with up to `count` more rows: the worst errors, any errors, and any rows."""
        ranked = self.worst_first(trial)
        errors = ranked[: self._error_count(trial)]
        shuffled = self._random.permutation
        sources = ranked, shuffled(errors), shuffled(errors), shuffled(ranked)
        found = (self._with_first(trial.rows, source, count) for source in sources)
        return list(dict.fromkeys(rows for rows in found if rows != trial.rows))

    def smaller(self, rows: LessonRows) -> Iterator[LessonRows]:
        """Each lesson with one row fewer, in random order."""
        for row in self._random.permutation(rows).tolist():
            if (fewer := self._changed(rows, leaving=row)) is not None:
                yield fewer

    def worst_first(self, trial: Trial) -> Indices:
        """The allowed rows, by their margins."""
        if self._ranked[0] is not trial:
            allowed = self._task.allowed
            if trial.margins is None:
                self._ranked = trial, self._random.permutation(allowed)
            else:
                self._ranked = trial, allowed[np.argsort(trial.margins[allowed], kind="stable")]
        return self._ranked[1]

    def _error_count(self, trial: Trial) -> int:
        allowed = self._task.allowed
        if trial.margins is None:
            return len(allowed)
        return int(np.count_nonzero(trial.margins[allowed] <= 0))

    def _doubtful(self, trial: Trial) -> int:
        """Most often a row where the learner errs, or nearly does."""
        return self._early_one_of(self.worst_first(trial), self._error_count(trial) + _REACH)

    def _with_first(self, rows: LessonRows, candidates: Indices, count: int) -> LessonRows:
        task = self._task
        room = task.most_of_class - task.counts(rows)
        added: list[int] = []
        for row in candidates[~np.isin(candidates, rows)]:
            if len(added) == count:
                break
            if room[task.class_of[row]]:
                room[task.class_of[row]] -= 1
                added.append(int(row))
        return tuple(sorted((*rows, *added)))

    def _changed(
        self, rows: LessonRows, leaving: int | None = None, entering: int | None = None
    ) -> LessonRows | None:
        if entering in rows:
            return None
        changed = [row for row in (*rows, entering) if row is not None and row != leaving]
        return tuple(sorted(changed)) if self._task.is_balanced(changed) else None

    def _any_of(self, rows: LessonRows | list[int] | Indices) -> int:
        return int(rows[int(self._random.random() * len(rows))])

    def _early_one_of(self, rows: Indices, mean_place: float) -> int:
        return int(rows[int(self._random.exponential(mean_place)) % len(rows)])

    def _classmates_by_distance(self, row: int) -> Indices:
        assert self._points is not None
        classmates = self._task.allowed_by_class[self._task.class_of[row]]
        points = take_rows(self._points, classmates).astype(np.float64)
        center = dense(self._points[[row]])[0].astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            if sparse.issparse(points):
                distances = points.power(2).sum(axis=1) - 2 * (points @ center)
            else:
                distances = np.square(points - center).sum(axis=1)
        return np.asarray(classmates[np.argsort(distances, kind="stable")])


# Local search for a named learner's lesson. Every lesson that it tries goes to the judge.

# Tuning values.
# A growing lesson gains one row, and one more for each so many that it has.
_ROWS_PER_STEP = 8
# A change that loses this many targets is taken about one time in three.
_TEMPERATURE = 0.3
_WEIGHTED_TEMPERATURE = 0.1
_FITS_PER_WEIGHING = 10
_WEIGHT_STEP = 0.5
_WEIGHT_KEPT = 0.99
_MOST_DROPS_TRIED = 12
# After this many fits for each row of the lesson, the walk goes back to the best one.
_FITS_PER_ROW = 500
_MOST_IDLE_DRAWS = 1_000


class Search:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._task, self._run = judge, judge.task, judge.run
        self._moves = Moves(judge.task, judge.run.random)
        self._extra_weights = np.zeros(len(judge.task.targets))

    @property
    def _best(self) -> Trial:
        assert self._judge.best is not None
        return self._judge.best

    def grow(self, effort: float) -> None:
        """With a budget, spend it. Otherwise add rows until the lesson reaches the goal."""
        task, judge = self._task, self._judge
        size = task.most_size
        if task.question.budget is None:
            size = min(size, max(task.least_size, len(task.present)))
        start = first_lesson(task, size, self._run.random)
        trial = judge.offer_even_if_stopped(start)
        if judge.has_reached:
            return
        if task.question.budget is None:
            for rows in judge.learner.starts(task, self._run):
                judge.offer_even_if_stopped(rows)
            if task.must_be_all_right:
                trial = self._best
        else:
            for rows in swept_lessons(judge, start):
                judge.offer(rows)
        self.extend(trial, effort)

    def extend(self, trial: Trial, effort: float) -> None:
        """Add rows until it reaches the goal, or is as large as a lesson that does."""
        task, judge = self._task, self._judge
        effort += judge.effort
        while trial.right < task.needed and judge.effort < effort:
            if len(trial.rows) >= (len(judge.best_rows) if judge.has_reached else task.most_size):
                return
            larger = self._moves.larger(trial, 1 + len(trial.rows) // _ROWS_PER_STEP)
            was_fitted = trial.margins is not None
            trial = max(judge.offered(larger), key=lambda trial: trial.score)
            if was_fitted and trial.margins is None:
                return

    def improve(self, effort: float, bounds: Bounds) -> None:
        """Spend this effort, or stop sooner at a lesson that meets the bounds."""
        judge = self._judge
        last_effort = judge.effort + effort
        while judge.effort < last_effort:
            best = self._best
            if best.right < min(bounds.most_right, self._task.needed):
                start, most_size = best, self._task.most_size
            elif not bounds.are_met(judge) and (smaller := self._with_one_fewer(best)):
                start, most_size = smaller, len(smaller.rows)
            else:
                return
            if judge.best is best and not self._walk(start, most_size, last_effort):
                return

    def drop_spare_rows(self, effort: float) -> None:
        """Leave out each row that the best lesson does as well without."""
        judge = self._judge
        last_effort = judge.effort + effort
        before = None
        while before is not judge.best:
            before = judge.best
            for row in self._best.rows:
                if judge.effort >= last_effort:
                    return
                rest = tuple(other for other in self._best.rows if other != row)
                if self._task.is_balanced(rest):
                    judge.offer(rest)

    def _with_one_fewer(self, trial: Trial) -> Trial | None:
        """The first lesson with a row fewer that is as good, or else the best of those tried."""
        tried = []
        lessons = list(islice(self._moves.smaller(trial.rows), _MOST_DROPS_TRIED))
        for smaller in self._judge.offered(lessons):
            if smaller is self._judge.best:
                return smaller
            tried.append(smaller)
        return max(tried, key=lambda trial: trial.score, default=None)

    def _walk(self, trial: Trial, most_size: int, last_effort: float) -> bool:
        """Take changes that lose little, until the goal is met anew. False if there are none."""
        judge, random = self._judge, self._run.random
        must_be_all_right = judge.has_reached and self._task.needed == self._task.total
        temperature = _WEIGHTED_TEMPERATURE if must_be_all_right else _TEMPERATURE
        size_to_beat = len(self._best.rows) if judge.has_reached else math.inf
        last_fit = judge.fits + _FITS_PER_ROW * (most_size + 1)
        weighing_fits = max(_FITS_PER_WEIGHING, most_size)
        last_weighed = judge.fits
        idle_draws = 0
        while judge.effort < last_effort and judge.fits < last_fit:
            drawn = [self._moves.near(trial, most_size) for _ in range(judge.learner.fits_at_once)]
            lessons = [rows for rows in drawn if rows is not None]
            idle_draws = 0 if lessons else idle_draws + 1
            if idle_draws == _MOST_IDLE_DRAWS:
                return False
            bearable = self._loss(trial) + random.exponential(temperature)
            kept = (other for other in judge.offered(lessons) if self._loss(other) <= bearable)
            trial = next(kept, trial)
            if judge.has_reached and len(self._best.rows) < size_to_beat:
                break
            if must_be_all_right and judge.fits >= last_weighed + weighing_fits:
                self._weigh_errors(trial)
                last_weighed = judge.fits
            self._run.report(judge.fits, None)
        return True

    def _loss(self, trial: Trial) -> float:
        if trial.soft_errors is None:
            return math.inf
        return float(trial.soft_errors @ (1 + self._extra_weights))

    def _weigh_errors(self, trial: Trial) -> None:
        """A target that stays wrong counts for ever more, until the walk gives up others for it."""
        if trial.margins is not None:
            self._extra_weights *= _WEIGHT_KEPT
            self._extra_weights += _WEIGHT_STEP * (trial.margins[self._task.targets] <= 0)


# A part of a large pool, on which a budget's search gets many more fits.

MOST_UNSAMPLED = 10_000
# The agreement on so many targets is within about a point of that on all.
_SAMPLED = 5_000
_LEAST_OF_A_CLASS = 50


def sample_of(task: Task, random: np.random.Generator) -> tuple[Indices, Task]:
    """Its rows, and the task on them. It has every row shown, and some to show of each class."""
    question = task.question
    turn = random.permutation(len(task.class_of))

    def first(rows: Indices, count: int) -> Indices:
        return rows[np.argsort(turn[rows])[:count]]

    targets = first(task.targets, _SAMPLED)
    if question.scoring != "accuracy":
        of_targets = task.class_of[task.targets]
        share = _SAMPLED // len(task.present) + 1
        targets = np.concatenate(
            [first(task.targets[of_targets == label], share) for label in task.present]
        )
    of_each = max(_LEAST_OF_A_CLASS, task.most_size)
    offered = [first(members, of_each) for members in task.allowed_by_class]
    rows = np.unique(
        np.concatenate([task.seen(()), targets, first(task.allowed, _SAMPLED), *offered])
    )

    def among(chosen: tuple[int, ...] | Indices) -> tuple[int, ...]:
        return tuple(np.flatnonzero(np.isin(rows, chosen)).tolist())

    whole = task.instance
    part = sub_pool(whole, rows) if isinstance(whole, Pool) else sub_instance(whole, rows)
    asked = replace(
        question,
        count=len(rows),
        shown=among(question.shown),
        forbidden=among(question.forbidden),
        targets=among(targets),
    )
    return rows, Task(part, asked)
