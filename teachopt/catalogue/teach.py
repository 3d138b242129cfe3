"""The fewest demonstrations that teach every consistent linear learner, or a named one."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from teachopt.core.alignment import in_state_order
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.learners.by_name import resolved
from teachopt.learners.solve import teach_named
from teachopt.learners.task import task_for
from teachopt.linear.chunks import teach_in_chunks
from teachopt.linear.lessons import constraints_for, find_lesson
from teachopt.linear.select.constrained import UserConstraints
from teachopt.linear.widths import widened_lesson
from teachopt.problems.chunked_instance import CHUNK_CELLS, ChunkedInstance
from teachopt.problems.goal import require_no_goal
from teachopt.problems.linear_instance import LinearInstance, require_linear, sub_instance
from teachopt.problems.methods import METHODS, ON_CONFLICT, needs_every_state
from teachopt.problems.narrowed_instance import narrowed
from teachopt.problems.pool import Pool, as_linear_instance
from teachopt.results.lesson import Lesson
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def teach(
    instance: LinearInstance | ChunkedInstance | Pool,
    *,
    learner: object = None,
    accuracy: float | None = None,
    per_class: tuple[int | None, int | None] | None = None,
    method: str = "exact",
    tolerance: float | None = None,
    costs: ArrayLike | Mapping[Any, float] | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    targets: Iterable[int] | None = None,
    budget: int | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    constraints: UserConstraints | None = None,
    on_conflict: str = "error",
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
        "max-margin"; or for a `Pool`, "nearest-neighbor" or a scikit-learn classifier. It combines
        with `accuracy` or `budget`, and with `per_class`, `shown`, `forbidden` and `targets`.
    accuracy
        The share of targets that the learner must get right. The default is all of them.
    per_class
        The (least, most) rows of each class in the lesson. None is no limit.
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
    one_of(method, METHODS, "method")
    one_of(on_conflict, ON_CONFLICT, "on_conflict")
    asked: dict[str, Any] = {
        "costs": in_state_order(costs, instance),
        "shown": shown,
        "forbidden": forbidden,
    }
    whole: dict[str, object] = {"targets": targets, "budget": budget, "episodes": episodes}
    named: dict[str, object] = {"accuracy": accuracy, "per_class": per_class}
    if learner is not None:
        given = {**asked, **whole, **named, "constraints": constraints, "tolerance": tolerance}
        given["method"] = None if method == "exact" else method
        given["on_conflict"] = None if on_conflict == "error" else on_conflict
        return teach_named(task_for(instance, given), resolved(learner, run.seed), run)
    require_no_goal(named)
    if isinstance(instance, Pool):
        instance = as_linear_instance(instance)
    if constraints is not None:
        _require_usable(constraints, method)
        whole["constraints"] = True
    if isinstance(instance, ChunkedInstance) or executor is not None:
        if refused := needs_every_state({**whole, "method": method, "on_conflict": on_conflict}):
            raise InputError(f"{refused} needs every state at once; it does not work in chunks")
        if (chunked := _in_chunks(instance)) is not None:
            return teach_in_chunks(chunked, asked, method, tolerance, run)
    require_linear(instance, "teach")
    assert isinstance(instance, LinearInstance)
    question = constraints_for(instance, run, **asked, **whole)
    if budget is not None and method in ("random", "all"):
        raise InputError(f"budget does not combine with the method {method!r}")
    instance = narrowed(instance)
    lesson = find_lesson(instance, question, method, tolerance, on_conflict, run, users=constraints)
    return widened_lesson(lesson, instance)


def _require_usable(constraints: object, method: str) -> None:
    if not callable(constraints):
        raise InputError(
            f"constraints must be a function of the Pyomo model; got {type(constraints).__name__}"
        )
    if method != "exact":
        raise InputError(f"constraints need the model, which the method {method!r} does not use")


def _in_chunks(instance: LinearInstance | ChunkedInstance) -> ChunkedInstance | None:
    """None for an instance in memory that would make only one chunk."""
    if not isinstance(instance, LinearInstance):
        return instance if isinstance(instance, ChunkedInstance) else None
    count = min(len(instance.states), math.ceil(instance.features.size / CHUNK_CELLS))
    if count <= 1:
        return None
    parts = np.array_split(np.arange(len(instance.states)), count)
    return ChunkedInstance((sub_instance(instance, part) for part in parts), instance.name)
