"""Choosing among states that are all alike to the family: by how a trained learner fares."""

import math

import numpy as np

from teachopt.core.matrices import Indices
from teachopt.learners.bounds import Bounds
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.search import Search
from teachopt.learners.task import Rows, Task
from teachopt.learners.trials import Judge
from teachopt.linear.select.menu import Menu
from teachopt.problems.question import Question

# Tuning values: the search's effort, where a small fit counts for 1; the fewest fits that are worth
# starting on; the most fits for each possible choice; and the tries at topping a choice up.
_EFFORT = 1_500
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
    task = _task(menu, kept, offered, count)
    learner = MaxMargin(menu.problem.instance)
    effort_a_fit = learner.effort(len(task.question.shown) + count)
    if _LEAST_FITS * effort_a_fit > _EFFORT:
        return list(run.random.choice(offered, count, replace=False).tolist())

    fits = min(_EFFORT / effort_a_fit, _FITS_PER_CHOICE * math.comb(len(offered), count))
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


def _task(menu: Menu, kept: list[int], offered: Indices, count: int) -> Task:
    instance = menu.problem.instance
    seen = np.setdiff1d([*menu.question.shown, *menu.ids_of(kept)], menu.question.dropped)
    forbidden = np.setdiff1d(np.arange(len(instance.states)), menu.ids[offered])
    question = Question(
        menu.question.count,
        learner=MaxMargin.text,
        shown=tuple(seen.astype(np.intp).tolist()),
        forbidden=tuple(forbidden.tolist()),
        targets=tuple(np.flatnonzero(menu.targets).tolist()),
        budget=count,
    )
    return Task(instance, question)


def _topped_up(judge: Judge, count: int) -> Rows:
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
