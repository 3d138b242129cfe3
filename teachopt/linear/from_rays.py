"""Teaching over any state space, once its extreme rays are known (Corollary 7)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label
from teachopt.core.matrices import Matrix
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem, incidence_matrix
from teachopt.covering.solve import cheapest_cover
from teachopt.problems.question import checked_costs
from teachopt.results.lesson import Lesson, plain_cost, with_rays
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def teach_from_rays(
    states_of_ray: Mapping[tuple[float, ...], Iterable[object]],
    policy: Callable[[Any], object],
    *,
    costs: Callable[[Any], float] | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Lesson:
    """The fewest states that show every given ray. The state space may be infinite.

    That these are all the extreme rays, and that the states show them, is the caller's claim.
    The lesson's `states` count the distinct states in order of first appearance.

    Parameters
    ----------
    states_of_ray
        Each extreme ray, as a tuple, and states that have a difference along it.
    policy, costs
        Functions of a state.

    Examples
    --------
    >>> rays = {(1, 0): ["a", "b"], (0, 1): ["b", "c"]}
    >>> teach_from_rays(rays, policy=str.upper).demonstrations
    (('b', 'B'),)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    if not isinstance(states_of_ray, Mapping) or not states_of_ray or not callable(policy):
        raise InputError(
            "teach_from_rays takes a mapping from each ray to its states, and a function"
        )
    rays = numeric_array(list(states_of_ray), "the rays")
    if rays.ndim != 2:
        raise InputError("each ray must be a tuple of numbers")
    labels, incidence = _states_and_incidence(states_of_ray)
    state_costs = checked_costs([costs(state) if costs else 1 for state in labels], len(labels))
    with run.stage("cover"):
        cover = cheapest_cover(CoverProblem(incidence, np.array(state_costs)), run)
    chosen = tuple(cover.columns.tolist())
    lesson = Lesson(
        name="",
        method="exact",
        status=Status.OPTIMAL if cover.lower_bound == cover.cost else Status.FEASIBLE,
        states=chosen,
        demonstrations=tuple((labels[state], as_label(policy(labels[state]))) for state in chosen),
        cost=plain_cost(cover.cost),
        lower_bound=plain_cost(cover.lower_bound),
        question={},
        stats=run.stats(rays=len(rays)),
    )
    return with_rays(lesson, rays)


def _states_and_incidence(
    states_of_ray: Mapping[tuple[float, ...], Iterable[object]],
) -> tuple[list[Label], Matrix]:
    """The distinct states in order of first appearance, and which (columns) show each ray."""
    column_of: dict[Label, int] = {}
    rows: list[int] = []
    columns: list[int] = []
    for row, (ray, states) in enumerate(states_of_ray.items()):
        labels = [as_label(state) for state in states] if isinstance(states, Iterable) else []
        if not labels:
            raise InputError(f"the ray {ray} needs a list of states that show it")
        rows += [row] * len(labels)
        columns += [column_of.setdefault(label, len(column_of)) for label in labels]
    shape = len(states_of_ray), len(column_of)
    return list(column_of), incidence_matrix(np.array(rows), np.array(columns), shape)
