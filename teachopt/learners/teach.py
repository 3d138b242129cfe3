"""Teaching one named learner: search for the lesson, and then bound it."""

import difflib
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from teachopt.core.errors import InputError, missing_extra
from teachopt.core.labels import Label
from teachopt.core.limits import capped_power
from teachopt.core.status import Status
from teachopt.core.used_columns import used_columns
from teachopt.learners.judge import Bounds, Judge, Trial, counted_bounds
from teachopt.learners.learner import Labelled, Learner, LessonRows, ModelledLearner, task_for
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.nearest_neighbor import NearestNeighbor
from teachopt.learners.proofs import Enumeration, RowGeneration
from teachopt.learners.search import MOST_UNSAMPLED, Search, sample_of
from teachopt.lessons import linear_instance
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.pool import Pool, class_indices, narrowed_instance, narrowed_pool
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


# From what a user passes as `learner` to a learner on an instance.

_BUILT_IN = (MaxMargin.text, NearestNeighbor.text)
_CHOICES = "'max-margin', 'nearest-neighbor', or a scikit-learn classifier"


def resolved(learner: Any, seed: int) -> Any:
    """The name of a learner of ours, or a seeded clone of scikit-learn's."""
    if isinstance(learner, str) and learner in _BUILT_IN:
        return learner
    if isinstance(learner, type):
        raise InputError(f"learner must be an object, not a class; write {learner.__name__}()")
    if not isinstance(learner, str) and not hasattr(learner, "fit"):
        raise InputError(f"learner must be {_CHOICES}; got {learner!r:.60}")
    if isinstance(learner, str) and difflib.get_close_matches(learner, _BUILT_IN, cutoff=0.8):
        raise _unknown(learner, [])
    if find_spec("sklearn") is None:
        raise missing_extra(f"the learner {learner!r:.60}", "scikit-learn", "learn")
    from teachopt.learners.estimator import (
        classifier_names,
        estimator_from,
        names_an_estimator,
        seeded_clone,
    )

    if isinstance(learner, str):
        if not names_an_estimator(learner):
            raise _unknown(learner, classifier_names())
        learner = estimator_from(learner)
    return seeded_clone(learner, seed)


def learner_on(instance: Labelled, learner: Any) -> Learner:
    """`learner` is as `resolved` returns it."""
    if isinstance(learner, str) and learner == MaxMargin.text:
        if isinstance(instance, Pool):
            return MaxMargin(narrowed_pool(instance))
        return MaxMargin(narrowed_instance(instance, used_columns(instance.features)))
    if not isinstance(instance, Pool):
        raise InputError(
            "a LinearInstance takes only the learner 'max-margin'; the others need a Pool(X, y)"
        )
    if isinstance(learner, str):
        return NearestNeighbor(narrowed_pool(instance))
    from teachopt.learners.estimator import Estimator

    return Estimator(learner, instance)


def _unknown(text: str, others: list[str]) -> InputError:
    name, names = text.partition("(")[0], [*_BUILT_IN, *others]
    begun = [other for other in names if name and other.lower().startswith(name.lower())]
    close = begun or difflib.get_close_matches(name, names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown learner {text!r:.100}{hint}; choose {_CHOICES}")


# From a judge's best trial, and the bounds, to a `Lesson`.

# Seconds past a stop in which the order and the curves may still be worked out.
_GRACE = 0.5


def lesson_of(judge: Judge, bounds: Bounds, *, may_shorten: bool = True) -> Lesson:
    """If the search stopped too late for them, the lesson has no order or curves."""
    task, run = judge.task, judge.run
    seconds = _GRACE + (0 if run.stopped == "interrupt" else run.remaining)
    reporter = judge.on(Run(time_limit=seconds, seed=run.seed, executor=run.executor))
    order = curve = None
    on_random_picks: dict[int, float] = {}
    with reporter.run.stoppable(), run.stage("curves"):
        order, right = in_useful_order(reporter, judge.best_rows)
        if may_shorten:
            _offer_beginning(judge, order, right)
        size = len(judge.best_rows)
        order, curve = order[:size], tuple(map(task.share, right[:size]))
        for count, share in random_curve(reporter, size):
            on_random_picks[count] = share

    assert judge.best is not None
    rows, status = judge.best_rows, status_of(judge, bounds)
    stats = run.stats(fits=judge.fits, refused=judge.refused, seed=run.seed)
    is_settled = status in (Status.OPTIMAL, Status.INFEASIBLE) and run.stopped != "interrupt"
    stats["stopped"] = reporter.run.stopped or (None if is_settled else stats["stopped"])
    return Lesson(
        name=task.instance.name,
        method=judge.learner.method,
        status=status,
        states=rows,
        demonstrations=demonstrations(task.instance, rows),
        cost=len(rows),
        lower_bound=_lower_bound(judge, bounds),
        order=None if curve is None or order is None else tuple(order),
        curve=curve,
        most_determined=None if task.question.budget is None else bounds.most_right,
        agreement=task.share(judge.best.right),
        random_curve=dict(sorted(on_random_picks.items())),
        question={**task.question.remembered(), "learner": judge.learner.text},
        stats=stats,
    )


def status_of(judge: Judge, bounds: Bounds) -> Status:
    is_proved = bounds.are_met(judge) and not judge.task.question.changed_model
    if judge.has_reached or judge.task.question.budget is not None:
        return Status.OPTIMAL if is_proved else Status.FEASIBLE
    return Status.INFEASIBLE if is_proved else Status.UNKNOWN


def demonstrations(instance: Labelled, rows: LessonRows) -> tuple[tuple[Label, Label], ...]:
    if not isinstance(instance, Pool):
        return linear_instance.demonstrations(instance, rows)
    class_of = class_indices(instance)
    return tuple((instance.states[row], instance.classes[class_of[row]]) for row in rows)


def _lower_bound(judge: Judge, bounds: Bounds) -> float:
    if bounds.rule_out_goal(judge.task):
        return math.inf
    # A budget asks nothing of the size.
    return bounds.least_size if judge.task.question.budget is None else judge.task.least_size


def _offer_beginning(judge: Judge, order: Sequence[int], right: Sequence[int]) -> None:
    """More rows may teach less, so the first few may be a better lesson than all."""
    task = judge.task
    for size in range(1, len(order)):
        assert judge.best is not None
        is_better = right[size - 1] >= min(task.needed, judge.best.right + 1)
        if is_better and task.is_balanced(order[:size]):
            judge.offer_even_if_stopped(tuple(sorted(order[:size])))


# An order to show a lesson in, and how the learner fares along it and on random picks.

# The fits that ordering may take, beyond one for each row. A tuning value.
_ORDERING_FITS = 150
RANDOM_PICKS = 20
"""The mean at the lesson's own size is over this many. Smaller sizes have half as many."""
_MOST_RANDOM_SIZES = 8


def in_useful_order(judge: Judge, rows: LessonRows) -> tuple[list[int], list[int]]:
    """Each next row helps most, of those tried. Also gives the targets right after each."""
    task, run = judge.task, judge.run
    order: list[int] = []
    right: list[int] = []
    latest = Trial(())
    while len(order) < len(rows):
        waiting = np.setdiff1d(rows, order)
        classmates_seen = task.counts(task.seen(order))[task.class_of[waiting]]
        margins = np.zeros(len(waiting)) if latest.margins is None else latest.margins[waiting]
        # Half the time that is left goes to this, if that is too little.
        affordable = run.remaining / 2 / judge.seconds_a_fit / len(waiting)
        tried = int(max(1, min(_ORDERING_FITS // len(rows), affordable)))
        candidates = waiting[np.lexsort((margins, classmates_seen))][:tried].tolist()
        trials = list(judge.trials([tuple(sorted((*order, row))) for row in candidates]))
        place = max(range(len(trials)), key=lambda at: (trials[at].right, trials[at].score))
        latest = trials[place]
        order.append(candidates[place])
        right.append(latest.right)
    return order, right


def random_curve(judge: Judge, size: int) -> Iterator[tuple[int, float]]:
    """Sizes up to this one, which comes first, each with its mean agreement.

    A pick is any allowed rows. One that the learner refuses does not count against the mean.
    """
    task = judge.task
    random = np.random.default_rng(judge.run.seed)
    sizes = np.unique(np.linspace(min(size, 1), size, _MOST_RANDOM_SIZES).round().astype(int))
    for count in sizes[::-1].tolist():
        picks = [
            tuple(sorted(random.choice(task.allowed, count, replace=False).tolist()))
            for _ in range(RANDOM_PICKS if count == size else RANDOM_PICKS // 2)
        ]
        trials = judge.trials(picks)
        shares = [task.share(trial.right) for trial in trials if trial.margins is not None]
        yield count, float(np.mean(shares)) if shares else task.share(0)
