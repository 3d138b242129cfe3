"""Teaching one named learner: search for the lesson, and then bound it."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.limits import capped_power
from teachopt.core.status import Status
from teachopt.learners.base import ModelledLearner
from teachopt.learners.bounds import Bounds, counted_bounds
from teachopt.learners.by_name import learner_on, resolved
from teachopt.learners.enumeration import Enumeration
from teachopt.learners.lessons import lesson_of
from teachopt.learners.row_generation import RowGeneration
from teachopt.learners.sampling import MOST_UNSAMPLED, sample_of
from teachopt.learners.search import Search
from teachopt.learners.task import Labelled, task_for
from teachopt.learners.trials import Judge
from teachopt.problems.question import Question
from teachopt.results.lesson import Lesson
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


def teach_named(instance: Labelled, question: Question, run: Run) -> Lesson:
    task, learner = task_for(instance, question), resolved(question.learner, run.seed)
    judge = Judge(task, learner_on(task.instance, learner), run)
    with judge.learner.fitting():
        bounds = _find_and_bound(judge, learner)
        _require_some_fit(judge)
        lesson = lesson_of(judge, bounds)
    if judge.doubt and lesson.status is not Status.OPTIMAL and lesson.agreement != 1:
        warnings.warn(f"some lessons could not be judged: {judge.doubt}", stacklevel=3)
    return lesson if isinstance(learner, str) else replace(lesson, _learner=learner)


def _find_and_bound(judge: Judge, learner: Any) -> Bounds:
    run = judge.run
    bounds = counted_bounds(judge.task, judge.learner.unseen_classes)
    search = Search(judge)
    run.watch(*_watched(judge, bounds))
    with run.stoppable(keep=_CURVES_SHARE * run.remaining if run.has_time_limit else 0):
        effort = _begin(search, judge, learner)
        if not run.presolve and isinstance(judge.learner, ModelledLearner):
            with run.stage("model"):
                RowGeneration(judge, judge.learner, bounds).go_on()
        else:
            _search_and_bound(search, judge, bounds, effort)
        with run.stage("search"):
            search.drop_spare_rows(effort)
    return bounds


def _watched(judge: Judge, bounds: Bounds) -> tuple[str, Callable[[], tuple[float, float]]]:
    if judge.task.question.budget is not None:
        return "targets right", lambda: (judge.best.right if judge.best else 0, bounds.most_right)
    return "size", lambda: (
        bounds.least_size,
        len(judge.best_rows) if judge.has_reached else math.inf,
    )


def _begin(search: Search, judge: Judge, learner: Any) -> float:
    """Find a first lesson. Returns the effort that is left for improving it."""
    task, run = judge.task, judge.run
    with run.stage("search"):
        if task.question.budget is None or len(task.class_of) <= MOST_UNSAMPLED:
            search.grow(EFFORT)
            return EFFORT
        rows, sample = sample_of(task, run.random)
        on_sample = Judge(sample, learner_on(sample.instance, learner), run)
        with run.stoppable(_SAMPLE_SHARE):
            sample_search = Search(on_sample)
            sample_search.grow(EFFORT)
            sample_search.improve(EFFORT, Bounds(0, len(sample.targets)))
        judge.offer_even_if_stopped(tuple(rows[list(on_sample.best_rows)].tolist()))
        judge.fits += on_sample.fits
        judge.refused += on_sample.refused
        return _EFFORT_AFTER_SAMPLE * EFFORT


def _search_and_bound(search: Search, judge: Judge, bounds: Bounds, effort: float) -> None:
    """A fixed effort; and with a time limit, more of each step until the time is up."""
    task, run, learner = judge.task, judge.run, judge.learner
    enumeration = Enumeration(judge, bounds)
    proof = None
    has_few_targets = len(task.targets) <= _MOST_MISSABLE_TARGETS
    if isinstance(learner, ModelledLearner) and (task.question.budget is None or has_few_targets):
        proof = RowGeneration(judge, learner, bounds)

    with run.stoppable(_FIRST_STEP_SHARE), run.stage("enumeration"):
        if not judge.has_reached:
            bounds.most_right = min(bounds.most_right, learner.most_right(task.targets, run))
        enumeration.spend(min(ENUMERATION_EFFORT, _affordable(judge)))
    with run.stoppable(_STEP_SHARE), run.stage("search"):
        # A tiny pool has fewer lessons than the effort has fits.
        lessons = capped_power(2, len(task.allowed))
        search.improve(min(effort, _FITS_PER_LESSON * lessons * learner.effort(0)), bounds)
    if proof is not None and (task.must_be_all_right or has_few_targets):
        with run.stoppable(_STEP_SHARE), run.stage("model"):
            if len(task.allowed) <= _MOST_ROWS_ALWAYS_PROVED and task.must_be_all_right:
                proof.go_on()
            elif len(task.allowed) <= _MOST_ROWS_MODELLED:
                proof.spend_fixed_effort()
    if not run.has_time_limit:
        return

    with run.stoppable(_STEP_SHARE), run.stage("enumeration"):
        enumeration.spend(_affordable(judge))
    if proof is not None:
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
    if judge.refused < judge.fits or isinstance(judge.learner, ModelledLearner):
        return
    count = len(task.class_of)
    many = np.sort(judge.run.random.permutation(count)[:_MOST_ROWS_TRIED])
    if (reason := judge.learner.refusal_of(many)) is not None:
        raise InputError(f"the learner refuses the pool, and every lesson tried: {reason}")
