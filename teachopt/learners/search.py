"""Local search for a named learner's lesson. Every lesson that it tries goes to the judge."""

import math

import numpy as np

from teachopt.learners.bounds import Bounds
from teachopt.learners.moves import Moves
from teachopt.learners.start import first_lesson
from teachopt.learners.trials import Judge, Trial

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
        trial = judge.offer_even_if_stopped(first_lesson(task, size, self._run.random))
        while not judge.has_reached and len(trial.rows) < task.most_size and judge.effort < effort:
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
                rest = tuple(other for other in self._best.rows if other != row)
                if judge.effort < last_effort and self._task.is_balanced(rest):
                    judge.offer(rest)

    def _with_one_fewer(self, trial: Trial) -> Trial | None:
        """The first lesson with a row fewer that is as good, or else the best of those tried."""
        tried = []
        for smaller in self._judge.offered(self._moves.smaller(trial.rows)[:_MOST_DROPS_TRIED]):
            if smaller is self._judge.best:
                return smaller
            tried.append(smaller)
        return max(tried, key=lambda trial: trial.score, default=None)

    def _walk(self, trial: Trial, most_size: int, last_effort: float) -> bool:
        """Take changes that lose little, until the goal is met anew. False if there are none."""
        judge, random = self._judge, self._run.random
        must_be_all_right = judge.has_reached and self._task.needed == len(self._task.targets)
        temperature = _WEIGHTED_TEMPERATURE if must_be_all_right else _TEMPERATURE
        size_to_beat = len(self._best.rows) if judge.has_reached else math.inf
        last_fit = judge.fits + _FITS_PER_ROW * (most_size + 1)
        last_weighed = judge.fits
        idle_draws = 0
        while judge.effort < last_effort and judge.fits < last_fit:
            drawn = [self._moves.near(trial, most_size) for _ in range(judge.learner.fits_at_once)]
            lessons = [rows for rows in drawn if rows is not None]
            idle_draws = 0 if lessons else idle_draws + 1
            if idle_draws == _MOST_IDLE_DRAWS:
                return False
            bearable = self._loss(trial) + random.exponential(temperature)
            kept = (
                changed for changed in judge.offered(lessons) if self._loss(changed) <= bearable
            )
            trial = next(kept, trial)
            if judge.has_reached and len(self._best.rows) < size_to_beat:
                break
            if must_be_all_right and judge.fits >= last_weighed + max(
                _FITS_PER_WEIGHING, most_size
            ):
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
