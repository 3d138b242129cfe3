"""The fewest demonstrations that teach every consistent linear learner, or a named one."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.used_columns import used_columns
from teachopt.learners.teach import teach_named
from teachopt.lessons.chunked_instance import CHUNK_CELLS, ChunkedInstance
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance, shows_equal_ties, sub_instance
from teachopt.lessons.pool import Pool, linear_view, narrowed_instance
from teachopt.lessons.question import UserConstraints
from teachopt.policies.chunks import teach_in_chunks
from teachopt.policies.teach import find_lesson, question_for
from teachopt.policies.widths import widened_lesson
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def teach(
    instance: LinearInstance | ChunkedInstance | Pool,
    *,
    learner: object = None,
    accuracy: float | None = None,
    per_class: int | tuple[int | None, int | None] | None = None,
    scoring: str | None = None,
    method: str = "exact",
    tolerance: float | None = None,
    costs: ArrayLike | Mapping[Any, float] | None = None,
    shown: Iterable[Any] | None = None,
    forbidden: Iterable[Any] | None = None,
    targets: Iterable[Any] | None = None,
    budget: int | None = None,
    episodes: Iterable[Iterable[Any]] | str | None = None,
    constraints: UserConstraints | None = None,
    on_conflict: str = "error",
    by_label: bool = False,
    executor: Executor | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Lesson:
    """Choose the fewest states whose demonstration teaches the policy.

    Every weight vector that fits the lesson then plays the policy in every state. With a
    `learner`, the lesson is for that one alone, and is usually far smaller.

    Parameters
    ----------
    learner
        "max-margin"; or for a `Pool`, "nearest-neighbor" or a scikit-learn classifier; or your own
        object with a method `errors(shown)`; or a list of these, who all get the same lesson. It
        combines with the next three keywords, `budget`, `shown`, `forbidden` and `targets`.
    accuracy
        The share of targets that the learner must get right. The default is all of them.
    per_class
        The (least, most) rows of each class in the lesson, where None is no limit. One number asks
        for the best lesson with just so many of each.
    scoring
        "accuracy", the default, or "balanced_accuracy", under which each class counts equally.
    method
        "exact" (TIE), "greedy" (Greedy-TIE), "random" (draw states until the lesson is valid)
        or "all" (show every state).
    tolerance
        The relative error of a feature value. The default follows the features' dtype, and
        whole numbers are exact. Features too coarse for it to decide a ray are refused.
    costs
        One number for each state: in order, or as a mapping or Series by the states' labels. The
        lesson is then the cheapest.
    shown, forbidden, targets
        Indices of the states already seen; of those that may not be shown; and of the only ones
        where the learner must be right.
    budget
        Show at most this many states, to determine as many as can be found, or with a `learner`
        to get as many right.
    episodes
        Lists of states that can only be shown whole, or "policy" for the instance's `rollouts`.
    constraints
        A function that adds Pyomo constraints to a model, or returns them. `model.show[s]` is 1 if
        the lesson shows state s.
    on_conflict
        If no weight induces the policy: "error", or "drop" the fewest states that can be found,
        as `realizable_part` does, and list them in the lesson's `dropped`.
    by_label
        States are given by their labels in place of their indices, also in `model.show`.
    executor
        Reduces the chunks of a large instance, or fits a scikit-learn learner, side by side.
    solver
        A name, or a `Solver`.
    presolve
        False sends every question to the solver. The size is the same.
    time_limit
        Seconds for the whole call. At the limit, or on Ctrl-C, the best valid lesson so far is
        returned with a true lower bound, and `stats["stopped"]` says why.
    seed
        Fixes every random choice.
    progress
        Show progress on standard error.

    Raises
    ------
    NotRealizableError
        If no weight vector induces the policy; with "drop", if none fits any one state.

    Examples
    --------
    >>> from teachopt import families
    >>> teach(families.diamonds(3))
    Lesson(size=2, lower_bound=2, status='optimal')
    >>> teach(Pool([[0], [1], [2], [7], [9]], list("aaabb")), learner="nearest-neighbor")
    Lesson(size=2, lower_bound=2, status='optimal')
    """
    run = Run(solver, presolve, time_limit, seed, progress, executor)
    if learner is None and not isinstance(instance, ChunkedInstance):
        instance = linear_view(instance, "teach")
    in_chunks = learner is None and (isinstance(instance, ChunkedInstance) or executor is not None)
    if isinstance(instance, LinearInstance) and shows_equal_ties(instance):
        in_chunks = False
    question = question_for(
        instance,
        run,
        chunks="taught in chunks" if in_chunks else None,
        learner=learner,
        accuracy=accuracy,
        per_class=per_class,
        scoring=scoring,
        method=method,
        tolerance=tolerance,
        costs=costs,
        shown=shown,
        forbidden=forbidden,
        targets=targets,
        budget=budget,
        episodes=episodes,
        constraints=constraints,
        on_conflict=on_conflict,
        by_label=by_label,
    )
    if isinstance(instance, ChunkedInstance):
        return teach_in_chunks(instance, question, run)
    if learner is not None:
        return teach_named(instance, question, run)
    assert isinstance(instance, LinearInstance)
    if in_chunks and (chunked := _in_chunks(instance)) is not None:
        return teach_in_chunks(chunked, question, run)
    columns = used_columns(instance.features)
    lesson = find_lesson(narrowed_instance(instance, columns), question, run)
    return widened_lesson(lesson, columns)


def _in_chunks(instance: LinearInstance) -> ChunkedInstance | None:
    """None if it would make only one chunk."""
    count = min(len(instance.states), math.ceil(instance.features.size / CHUNK_CELLS))
    if count <= 1:
        return None
    parts = np.array_split(np.arange(len(instance.states)), count)
    return ChunkedInstance((sub_instance(instance, part) for part in parts), instance.name)
