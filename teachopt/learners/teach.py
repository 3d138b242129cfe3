"""Teaching one named learner: search for the lesson, and then bound it."""

import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.limits import capped_power
from teachopt.core.status import Status
from teachopt.learners.by_name import SEARCH_SEEDS, learner_on, resolved, with_seed
from teachopt.learners.judge import Bounds, Judge, counted_bounds
from teachopt.learners.learner import Labelled, Learner, LessonRows, RefusalError, Task, task_for
from teachopt.learners.proofs import Enumeration, RowGeneration
from teachopt.learners.report import lesson_of
from teachopt.learners.search import MOST_UNSAMPLED, Search, sample_of
from teachopt.learners.starts import first_lesson
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.question import Question
from teachopt.solvers.run import Run

EFFORT = 20_000
"""What growing a lesson may spend with no time limit, and so may improving it."""
ENUMERATION_EFFORT = 2 * EFFORT
# Tuning values. Shares of the time left: for the lesson's curves; for a search on a sample; for the
# enumeration that precedes the search; and for each other step that has one after it.
_CURVES_SHARE = 0.1
_SAMPLE_SHARE = 0.8
_FIRST_STEP_SHARE = 0.2
_STEP_SHARE = 0.5
_FITS_PER_LESSON = 4
# After a search on a sample, the whole pool gets this share of the effort.
_EFFORT_AFTER_SAMPLE = 0.05
# A model is solved to the end up to so many rows. Past the next limit it waits for a time limit. A
# model in which targets may be missed is weak, and is tried only for a few of them.
_MOST_ROWS_ALWAYS_PROVED = 100
_MOST_ROWS_MODELLED = 1_000
_MOST_MISSABLE_TARGETS = 60
# The rows on which a learner that refused every lesson gets a last chance.
_MOST_ROWS_TRIED = 2_000
# With no time limit, the solver gets so long for a model that is solved to the end, and so long
# for a fixed effort.
_SECONDS_TO_PROVE, _SECONDS_TO_BOUND = 60, 5

FRESH_SEEDS = 20
"""On how many seeds that the search never saw a random learner's lesson is judged."""
# To learn whether a seed matters: the rows of each class in the lessons tried first, and the seeds
# for the lesson that was found. If it does: the share of the time for choosing a lesson, and how
# often that lesson is judged on fresh seeds.
_PROBED_SIZES, _CHECKED_SEEDS = (1, 2, 3), 6
_CHOOSING_SHARE, _MOST_ATTEMPTS = 0.9, 4


def teach_named(instance: Labelled, question: Question, run: Run) -> Lesson:
    task, given = task_for(instance, question), resolved(question.learner)
    unseeded = learner_on(task, given, run)
    with unseeded.fitting():
        lesson = None
        if not _seed_matters(unseeded, task, _probes(task, run), run):
            lesson = _for_one_seed(task, with_seed(given, run.seed), unseeded, run)
        lesson = lesson or _for_any_seed(task, given, unseeded, run)
    if doubt := lesson.stats.get("doubt"):
        warnings.warn(f"some lessons could not be judged: {doubt}", stacklevel=3)
    return lesson


def _for_one_seed(task: Task, learner: Any, unseeded: Learner, run: Run) -> Lesson | None:
    """None if the lesson that was found turns out to depend on a seed that the user left unset."""
    judge = Judge(task, learner_on(task, learner, run), run)
    bounds = _find_and_bound(judge, learner)
    if _seed_matters(unseeded, task, [judge.best_rows], run, _CHECKED_SEEDS):
        return None
    return _finished(judge, bounds, learner)


def _for_any_seed(task: Task, given: Any, learner: Learner, run: Run) -> Lesson:
    """Chosen over some seeds, and judged on fresh ones. If those miss the goal, it grows."""
    judge = Judge(task, learner, run)
    with run.stoppable(_CHOOSING_SHARE):
        _find_and_bound(judge, given)
    bounds = counted_bounds(judge)
    first = run.seed + SEARCH_SEEDS
    for attempt in range(_MOST_ATTEMPTS, 0, -1):
        fresh = Judge(task, learner.for_seeds(range(first, first + FRESH_SEEDS)), run)
        fresh.fits, fresh.refused = judge.fits, judge.refused
        trial = fresh.offer_even_if_stopped(judge.best_rows)
        falls_short = judge.has_reached and not fresh.has_answer
        if attempt == 1 or not falls_short or run.stopped:
            break
        with run.stoppable(_STEP_SHARE), run.stage("search"):
            Search(fresh).extend(trial, EFFORT)
        judge, first = fresh, first + FRESH_SEEDS
    lesson = _finished(fresh, bounds, given)
    return replace(lesson, stats={**lesson.stats, "fresh_seed": first})


def _finished(judge: Judge, bounds: Bounds, learner: Any) -> Lesson:
    _require_some_fit(judge)
    lesson = lesson_of(judge, bounds)
    if judge.doubt and lesson.status is not Status.OPTIMAL and lesson.agreement != 1:
        lesson = replace(lesson, stats={**lesson.stats, "doubt": judge.doubt})
    return lesson if isinstance(learner, str) else replace(lesson, _learner=learner)


def _probes(task: Task, run: Run) -> Iterator[LessonRows]:
    """Small random lessons with every class."""
    random = np.random.default_rng(run.seed)
    for each in _PROBED_SIZES:
        drawn = [random.permutation(rows)[:each] for rows in task.allowed_by_class]
        yield tuple(np.concatenate(drawn).tolist())


def _seed_matters(
    learner: Learner, task: Task, lessons: Iterable[LessonRows], run: Run, seeds: int = 2
) -> bool:
    """Whether other seeds make it right on other rows. Many learners never use their seed."""
    if not learner.is_random:
        return False
    several = learner.for_seeds(range(run.seed, run.seed + seeds))
    with run.stoppable():
        for rows in lessons:
            with suppress(RefusalError):
                margins = several.margins(task.seen(rows))
                if ((margins > 0) != (margins[0] > 0)).any():
                    return True
            run.check()
    return False


def _find_and_bound(judge: Judge, learner: Any) -> Bounds:
    run = judge.run
    bounds = counted_bounds(judge)
    search = Search(judge)

    def size_bounds() -> tuple[float, float]:
        return bounds.least_size, len(judge.best_rows) if judge.has_reached else math.inf

    if judge.task.question.budget is None:
        run.watch("size", size_bounds)
    else:
        run.watch("targets right", lambda: (float(judge.best_right), bounds.most_right))
    with run.stoppable(keep=_CURVES_SHARE * run.remaining if run.has_time_limit else 0):
        effort = _begin(search, judge, learner)
        if not run.presolve and judge.learner.formulation:
            with run.stoppable(seconds=_SECONDS_TO_PROVE), run.stage("model"):
                RowGeneration(judge, bounds).go_on()
        else:
            _search_and_bound(search, judge, bounds, effort)
        with run.stage("search"):
            search.drop_spare_rows(effort)
    if judge.best is None:  # Ctrl-C came in the first fit
        judge.offer_even_if_stopped(first_lesson(judge.task, judge.task.least_size, run.random))
    return bounds


def _begin(search: Search, judge: Judge, learner: Any) -> float:
    """Find a first lesson. Returns the effort that is left for improving it."""
    task, run = judge.task, judge.run
    with run.stage("search"):
        is_large = len(task.class_of) > MOST_UNSAMPLED and not judge.learner.knows_rows_by_index
        if task.question.budget is None or not is_large:
            search.grow(EFFORT)
            return EFFORT
        rows, sample = sample_of(task, run.random)
        on_sample = Judge(sample, learner_on(sample, learner, run), run)
        with run.stoppable(_SAMPLE_SHARE):
            sample_search = Search(on_sample)
            sample_search.grow(EFFORT)
            sample_search.improve(EFFORT, Bounds(0, sample.total))
        judge.offer_even_if_stopped(tuple(rows[list(on_sample.best_rows)].tolist()))
        judge.fits += on_sample.fits
        judge.refused += on_sample.refused
        return _EFFORT_AFTER_SAMPLE * EFFORT


def _search_and_bound(search: Search, judge: Judge, bounds: Bounds, effort: float) -> None:
    """A fixed effort; and with a time limit, more of each step until the time is up."""
    task, run, learner = judge.task, judge.run, judge.learner
    enumeration = Enumeration(judge, bounds)
    proof = None
    has_few_targets = len(task.targets) <= _MOST_MISSABLE_TARGETS or learner.is_promised_monotone
    if learner.formulation and (task.question.budget is None or has_few_targets):
        proof = RowGeneration(judge, bounds)
    is_small = len(task.allowed) <= _MOST_ROWS_ALWAYS_PROVED and task.must_be_all_right

    def solve_model() -> None:
        if proof is None or not (task.must_be_all_right or has_few_targets):
            return
        if is_small or learner.is_promised_monotone:
            with run.stoppable(_STEP_SHARE, seconds=_SECONDS_TO_PROVE), run.stage("model"):
                proof.go_on()
        elif len(task.allowed) <= _MOST_ROWS_MODELLED:
            with run.stoppable(_STEP_SHARE, seconds=_SECONDS_TO_BOUND), run.stage("model"):
                proof.spend_fixed_effort()

    with run.stoppable(_FIRST_STEP_SHARE), run.stage("enumeration"):
        if not judge.has_reached:
            bounds.most_right = min(bounds.most_right, learner.most_right(task, run))
        if not learner.is_promised_monotone:
            enumeration.spend(min(ENUMERATION_EFFORT, _affordable(judge)))
    if learner.is_promised_monotone:
        solve_model()
    with run.stoppable(_STEP_SHARE), run.stage("search"):
        # A tiny pool has fewer lessons than the effort has fits.
        lessons = capped_power(2, len(task.allowed))
        search.improve(min(effort, _FITS_PER_LESSON * lessons * learner.effort(0)), bounds)
    if not learner.is_promised_monotone:
        solve_model()
    if not run.has_time_limit:
        return
    with run.stoppable(_STEP_SHARE), run.stage("enumeration"):
        enumeration.spend(_affordable(judge))
    is_large = len(task.allowed) > _MOST_ROWS_MODELLED
    if proof is not None and (not is_large or run.remaining > _SECONDS_TO_BOUND):
        with run.stoppable(_STEP_SHARE), run.stage("model"):
            proof.go_on()
    if not bounds.are_met(judge):
        with run.stage("search"):
            search.improve(math.inf, bounds)


def _affordable(judge: Judge) -> float:
    """The effort that fits in the time left."""
    return judge.run.remaining / judge.seconds_a_fit * judge.effort / judge.fits


def _require_some_fit(judge: Judge) -> None:
    """A learner may refuse a lesson. One that refuses everything cannot take such rows."""
    task = judge.task
    if judge.refused < judge.fits or judge.learner.formulation or judge.run.stopped == "interrupt":
        return
    count = len(task.class_of)
    many = np.sort(judge.run.random.permutation(count)[:_MOST_ROWS_TRIED])
    if (reason := judge.learner.refusal_of(many)) is not None:
        raise InputError(f"the learner refuses the pool, and every lesson tried: {reason}")
