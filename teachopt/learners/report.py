"""From a judge's best trial, and the bounds, to a `Lesson` with its order and its curves."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from teachopt.core.labels import Label, jsonable
from teachopt.core.status import Status
from teachopt.learners.judge import Bounds, Judge, Trial
from teachopt.learners.learner import Labelled, LessonRows, Task
from teachopt.lessons import linear_instance
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.pool import Pool, clashing_rows, class_indices
from teachopt.solvers.run import Run

# Seconds past a stop in which the order and the curves may still be worked out.
_GRACE = 0.5
_SETTLED = (Status.OPTIMAL, Status.INFEASIBLE)
_MOST_CLASHES = 5


def lesson_of(judge: Judge, bounds: Bounds, *, may_shorten: bool = True) -> Lesson:
    """If the search stopped too late for them, the lesson has no order or curves."""
    task, run, learner = judge.task, judge.run, judge.learner
    seconds = _GRACE + (0 if run.stopped == "interrupt" else run.remaining)
    reporter = judge.on(Run(time_limit=seconds, seed=run.seed, executor=run.executor))
    order = curve = None
    on_random_picks: dict[int, float] = {}
    with reporter.run.stoppable(), run.stage("curves"):
        order, right = in_useful_order(reporter, judge.best_rows)
        if may_shorten and not judge.learner.is_random:
            _offer_beginning(judge, order, right)
        size = len(judge.best_rows)
        order, right = order[:size], right[:size]
        if size and right[-1] != judge.best_right:
            # The order matters to this learner, and the lesson was chosen for the instance's.
            order = list(judge.best_rows)
            right = list(rights_along(reporter, order))
        curve = tuple(map(task.share, right))
        for count, share in random_curve(reporter, size):
            on_random_picks[count] = share
    rows, status = judge.best_rows, status_of(judge, bounds)
    stats = run.stats(fits=judge.fits, refused=judge.refused, seed=run.seed, **_facts(judge))
    stops = reporter.run.stopped, None if status in _SETTLED else stats["stopped"]
    stats["stopped"] = "interrupt" if run.stopped == "interrupt" else stops[0] or stops[1]
    return Lesson(
        name=task.instance.name,
        method="exact" if learner.formulation and not learner.has_weak_model else "search",
        status=status,
        states=rows,
        demonstrations=demonstrations(task.instance, rows),
        cost=len(rows),
        lower_bound=_lower_bound(judge, bounds),
        order=None if curve is None or order is None else tuple(order),
        curve=curve,
        most_determined=None if task.question.budget is None else bounds.most_right,
        agreement=task.share(judge.best_right),
        random_curve=dict(sorted(on_random_picks.items())),
        question={**task.question.remembered(), "learner": judge.learner.text},
        stats=stats,
    )


def _facts(judge: Judge) -> dict[str, object]:
    """What the lesson's notes should tell."""
    task, facts = judge.task, dict[str, object]()
    if judge.learner.is_promised_monotone:
        facts["monotone"] = True
    pool = task.instance
    has_errors = judge.best_right < task.total
    if has_errors and isinstance(pool, Pool) and (clashes := clashing_rows(pool, task.targets)):
        groups = [rows[:_MOST_CLASHES].tolist() for rows in clashes[:_MOST_CLASHES]]
        facts["clashes"] = len(clashes)
        facts["clashing_rows"] = jsonable([[pool.states[row] for row in rows] for rows in groups])
    return facts


def status_of(judge: Judge, bounds: Bounds) -> Status:
    may_prove = not judge.task.question.changed_model and not judge.learner.is_random
    is_proved = may_prove and bounds.are_met(judge)
    if judge.has_answer:
        return Status.OPTIMAL if is_proved else Status.FEASIBLE
    return Status.INFEASIBLE if is_proved else Status.UNKNOWN


def demonstrations(instance: Labelled, rows: LessonRows) -> tuple[tuple[Label, Label], ...]:
    if not isinstance(instance, Pool):
        return linear_instance.demonstrations(instance, rows)
    class_of = class_indices(instance)
    return tuple((instance.states[row], instance.classes[class_of[row]]) for row in rows)


def _lower_bound(judge: Judge, bounds: Bounds) -> float:
    if bounds.rule_out_goal(judge.task) and not judge.learner.is_random:
        return math.inf
    # A budget asks nothing of the size.
    return bounds.least_size if judge.task.question.budget is None else judge.task.least_size


def _offer_beginning(judge: Judge, order: Sequence[int], right: Sequence[int | Fraction]) -> None:
    """More rows may teach less, so the first few may be a better lesson than all."""
    task = judge.task
    for size in range(1, len(order)):
        is_better = right[size - 1] >= min(task.needed, judge.best_right + 1)
        if is_better and task.is_balanced(order[:size]):
            judge.offer_even_if_stopped(tuple(sorted(order[:size])))


# The fits that ordering may take, beyond one for each row. A tuning value.
_ORDERING_FITS = 150
RANDOM_PICKS = 20
"""The mean at the lesson's own size is over this many. Smaller sizes have half as many."""
_MOST_RANDOM_SIZES = 8
_RANDOM_EFFORT = 20_000


def in_useful_order(judge: Judge, rows: LessonRows) -> tuple[list[int], list[int | Fraction]]:
    """Each next row helps most, of those tried. Also gives the targets right after each."""
    task, run = judge.task, judge.run
    order: list[int] = []
    right: list[int | Fraction] = []
    latest = Trial(())
    fits = 0 if judge.learner.is_random else _ORDERING_FITS
    while len(order) < len(rows):
        waiting = np.setdiff1d(rows, order)
        classmates_seen = task.counts(task.seen(order))[task.class_of[waiting]]
        margins = np.zeros(len(waiting)) if latest.margins is None else latest.margins[waiting]
        # Half the time that is left goes to this, if that is too little.
        affordable = run.remaining / 2 / judge.seconds_a_fit / len(waiting)
        tried = int(max(1, min(fits // len(rows), affordable)))
        candidates = waiting[np.lexsort((margins, classmates_seen))][:tried].tolist()
        trials = list(judge.trials([(*order, row) for row in candidates], in_order=True))
        place = max(range(len(trials)), key=lambda at: (trials[at].right, trials[at].score))
        latest = trials[place]
        order.append(candidates[place])
        right.append(latest.right)
    return order, right


def rights_along(judge: Judge, order: Sequence[int]) -> Iterator[int | Fraction]:
    """The worth of the targets that are right after each row, when they come in this order."""
    for size in range(1, len(order) + 1):
        yield next(judge.trials([tuple(order[:size])], in_order=True)).right


def random_curve(judge: Judge, size: int) -> Iterator[tuple[int, float]]:
    """Sizes up to this one, which comes first, each with its mean agreement.

    A pick that the learner refuses does not count against the mean. Where fits take long,
    there are fewer picks, and the smaller sizes are left out.
    """
    task, random = judge.task, np.random.default_rng(judge.run.seed)
    judge.learner = judge.learner.for_seeds([judge.run.seed])
    last_effort = judge.effort + _RANDOM_EFFORT
    sizes = np.unique(np.linspace(min(size, 1), size, _MOST_RANDOM_SIZES).round().astype(int))
    for count in sizes[::-1].tolist():
        if judge.effort > last_effort:
            return
        picks = [
            _random_pick(task, count, random)
            for _ in range(RANDOM_PICKS if count == size else RANDOM_PICKS // 2)
        ]
        shares = []
        for trial in judge.trials(picks):
            if trial.margins is not None:
                shares.append(task.share(trial.right))
            if judge.effort > last_effort:
                break
        yield count, float(np.mean(shares)) if shares else task.share(0)


def _random_pick(task: Task, count: int, random: np.random.Generator) -> LessonRows:
    """Allowed rows that keep `per_class`, or that begin a lesson which does."""
    if task.question.per_class is None:
        return tuple(sorted(random.choice(task.allowed, count, replace=False).tolist()))
    by_class = list(map(random.permutation, task.allowed_by_class))
    needed = np.concatenate([rows[: task.least_of_class] for rows in by_class])
    others = np.concatenate([rows[task.least_of_class : task.most_of_class] for rows in by_class])
    picks = [*random.permutation(needed).tolist(), *random.permutation(others).tolist()]
    return tuple(sorted(picks[:count]))
