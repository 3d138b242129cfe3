"""From a judge's best trial, and the bounds, to a `Lesson`."""

import math
from collections.abc import Sequence

from teachopt.core.labels import Label
from teachopt.core.status import Status
from teachopt.learners.bounds import Bounds
from teachopt.learners.curves import in_useful_order, random_curve
from teachopt.learners.task import Labelled, Rows
from teachopt.learners.trials import Judge
from teachopt.problems import linear_instance
from teachopt.problems.pool import Pool, class_indices
from teachopt.results.lesson import Lesson
from teachopt.solvers.run import Run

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


def demonstrations(instance: Labelled, rows: Rows) -> tuple[tuple[Label, Label], ...]:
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
