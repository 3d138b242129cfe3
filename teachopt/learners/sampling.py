"""A part of a large pool, on which a budget's search gets many more fits."""

from dataclasses import replace

import numpy as np

from teachopt.core.matrices import Indices
from teachopt.learners.task import Task
from teachopt.problems.linear_instance import sub_instance
from teachopt.problems.pool import Pool, sub_pool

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
