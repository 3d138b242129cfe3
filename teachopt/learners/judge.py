"""The best lesson that has been tried, and the bounds that no lesson can beat."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices
from teachopt.learners.learner import (
    TOO_THIN,
    Learner,
    LessonRows,
    RefusalError,
    Task,
    UndecidedError,
)
from teachopt.solvers.outcome import trusted
from teachopt.solvers.run import Run
from teachopt.solvers.workers import spread

# A target counts as half right at a margin of zero, and nearly all right at this share of the mean
# margin. A tuning value.
_SOFTNESS = 0.1
# A coarse clock may see no time pass.
_LEAST_SECONDS = 1e-5
_LARGEST_WORTH = 10**5


@dataclass(frozen=True)
class Trial:
    """A lesson, and how the learner fares after it.

    Attributes
    ----------
    right
        The worth of the targets that it gets right: none, if it refuses the lesson. For a random
        learner this is the mean over its seeds.
    margins
        As `Learner.margins` gives them, or their least over the seeds. None if it refuses.
    soft_errors
        For each target, from 0 if it is clearly right to its weight if clearly wrong. They let the
        search tell near misses from far ones.
    score
        The targets, less their soft errors.
    """

    rows: LessonRows
    right: int | Fraction = 0
    margins: Floats | None = None
    soft_errors: Floats | None = None
    score: float = -1.0


class Judge:
    """Fits lessons, counts the effort, and keeps the best lesson that it is offered.

    Attributes
    ----------
    doubt
        Why some fit was left undecided. If none was, a trial that `is_sure` settles its lesson.
    """

    def __init__(self, task: Task, learner: Learner, run: Run) -> None:
        self.task, self.learner, self.run = task, learner, run
        self.best: Trial | None = None
        self.fits = self.refused = 0
        self.effort = self._seconds = 0.0
        self.doubt: str | None = None

    @property
    def has_reached(self) -> bool:
        return self.best is not None and self.best.right >= self.task.needed

    @property
    def best_rows(self) -> LessonRows:
        return () if self.best is None else self.best.rows

    @property
    def best_right(self) -> int | Fraction:
        return 0 if self.best is None else self.best.right

    @property
    def has_answer(self) -> bool:
        """A budget sets no goal, so with one any lesson is an answer."""
        return self.has_reached or self.task.question.budget is not None

    @property
    def seconds_a_fit(self) -> float:
        return max(self._seconds / max(self.fits, 1), _LEAST_SECONDS)

    def on(self, run: Run) -> "Judge":
        """A copy that works to another deadline."""
        other = copy(self)
        other.run = run
        return other

    def offered(self, lessons: Sequence[LessonRows]) -> Iterator[Trial]:
        """As `trials`, for lessons that keep every constraint."""
        return map(self._kept_if_best, self.trials(lessons))

    def offer(self, rows: LessonRows) -> Trial:
        return next(self.offered([rows]))

    def offer_even_if_stopped(self, rows: LessonRows) -> Trial:
        """One fit, for a lesson that a stop must not lose."""
        started = self.run.elapsed
        margins = _fitted(self.learner, self.task.seen(rows), self.run)
        self._seconds += self.run.elapsed - started
        return self._kept_if_best(self._trial(rows, margins))

    def trials(self, lessons: Sequence[LessonRows], *, in_order: bool = False) -> Iterator[Trial]:
        """Only those that are drawn count as effort, so an executor changes no answer.

        The learner sees the rows in the instance's order; or `in_order`, after those `shown`.
        """
        run, shown = self.run, self.task.question.shown
        seen = (
            np.array([*shown, *rows], np.intp) if in_order else self.task.seen(rows)
            for rows in lessons
        )
        jobs = [partial(_fitted, self.learner, rows) for rows in seen]
        is_spread = run.executor is not None and self.learner.fits_at_once > 1 and len(jobs) > 1
        started = run.elapsed
        done = list(spread(jobs, run)) if is_spread else None
        for place, rows in enumerate(lessons):
            run.check()
            margins = jobs[place](run) if done is None else done[place]
            self._seconds += run.elapsed - started
            yield self._trial(rows, margins)
            started = run.elapsed

    def is_sure(self, trial: Trial) -> bool:
        """Whether a proof may rest on this trial."""
        seen = self.task.seen(trial.rows)
        if trial.margins is not None or self.learner.surely_refuses(seen, self.run):
            return True
        self.doubt = self.doubt or TOO_THIN
        return False

    def erring(self, trial: Trial) -> Indices:
        """The targets that it does not get right."""
        targets = self.task.targets
        return targets if trial.margins is None else targets[trial.margins[targets] <= 0]

    def _trial(self, rows: LessonRows, margins: Floats | RefusalError) -> Trial:
        size = len(rows) + len(self.task.question.shown)
        self.fits += 1
        self.effort += self.learner.effort(size)
        if isinstance(margins, RefusalError):
            self.refused += 1
            if isinstance(margins, UndecidedError):
                self.doubt = str(margins)
            return Trial(rows)
        task, by_seed = self.task, np.atleast_2d(margins)
        on_targets = by_seed if task.question.targets is None else by_seed[:, task.targets]
        right: int | Fraction = sum(task.worth(task.targets[own > 0]) for own in on_targets)
        soft_errors = _soft_errors(on_targets[0]) * task.weights
        if len(by_seed) > 1:
            right, margins = Fraction(right, len(by_seed)), by_seed.min(axis=0)
            soft_errors = np.mean(list(map(_soft_errors, on_targets)), axis=0) * task.weights
        score = len(task.targets) - float(soft_errors.sum())
        return Trial(rows, right, margins.ravel(), soft_errors, score)

    def _kept_if_best(self, trial: Trial) -> Trial:
        if self.best is None or self._rank(trial) > self._rank(self.best):
            self.best = trial
        return trial

    def _rank(self, trial: Trial) -> tuple[float | Fraction, ...]:
        right = min(trial.right, self.task.needed)
        if self.task.question.budget is not None and right < self.task.needed:
            return right, trial.score, -len(trial.rows)
        return right, -len(trial.rows), trial.right, trial.score


def _fitted(learner: Learner, seen: Indices, run: Run) -> Floats | RefusalError:
    try:
        return learner.margins(seen)
    except RefusalError as refusal:
        return refusal


def _soft_errors(margins: Floats) -> Floats:
    total = abs(margins).sum()
    sharpness = len(margins) / (_SOFTNESS * total) if total else 0.0
    return np.asarray((1 - np.tanh(sharpness * margins)) / 2)


@dataclass
class Bounds:
    """What no lesson can beat. They only tighten.

    Attributes
    ----------
    least_size
        No smaller lesson reaches the goal. With a budget, this is not kept up.
    most_right
        No lesson gets targets of more worth right.
    """

    least_size: int
    most_right: int

    def take_optimum(self, bound: float, task: Task) -> None:
        """From a solver's bound on the size, or with a budget on the targets that are missed."""
        least = Fraction(max(trusted(bound), 0))
        if task.question.budget is None:
            self.least_size = max(self.least_size, math.ceil(least))
        else:
            self.most_right = min(self.most_right, task.total - math.ceil(least * model_unit(task)))

    def are_beaten_by(self, trial: Trial, task: Task) -> bool:
        is_smaller = trial.right >= task.needed and len(trial.rows) < self.least_size
        return is_smaller or trial.right > self.most_right

    def require_true_of(self, trial: Trial, task: Task, solver: str) -> None:
        if self.are_beaten_by(trial, task):
            raise SolverError(f"solver {solver!r} gave a bound that a lesson beats")

    def rule_out_goal(self, task: Task) -> bool:
        """Whether it is proved that no lesson reaches the goal. A budget sets none."""
        is_out_of_reach = self.most_right < task.needed or self.least_size > task.most_size
        return task.question.budget is None and is_out_of_reach

    def are_met(self, judge: Judge) -> bool:
        """Whether the best lesson is proved best, or the goal out of reach."""
        best, task = judge.best, judge.task
        if best is None:
            return False
        if task.question.budget is not None:
            return best.right >= self.most_right
        return len(best.rows) <= self.least_size if judge.has_reached else self.rule_out_goal(task)


def model_unit(task: Task) -> int:
    """The worth that counts as 1 in a model, so that its numbers suit a solver."""
    return 1 + task.total // _LARGEST_WORTH if task.question.scoring != "accuracy" else 1


def counted_bounds(judge: Judge) -> Bounds:
    """A learner is right only on the classes that it has seen, and on `unseen_classes` more."""
    task, unseen_classes = judge.task, judge.learner.unseen_classes
    if unseen_classes is None:
        return Bounds(task.least_size, task.total)
    wanted = task.counts(task.targets).astype(object) * np.array(task.class_weights, object)
    is_seen = task.counts(task.question.shown) > 0
    can_be_seen = (task.counts(task.allowed) > 0) | (unseen_classes > 0)
    gains = np.sort(wanted[~is_seen & can_be_seen])[::-1]
    # Entry k is the most that are right with k more classes.
    right = wanted[is_seen].sum() + np.cumsum(np.array([0, *gains], object))
    classes_needed = int(np.searchsorted(right, task.needed))
    most_classes = min(task.most_size + unseen_classes, len(gains))
    return Bounds(max(task.least_size, classes_needed - unseen_classes), int(right[most_classes]))
