"""Teaching over any state space, once its extreme rays are known (Corollary 7)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem, incidence_matrix
from teachopt.covering.solve import cheapest_cover
from teachopt.problems.constraints import checked_costs
from teachopt.results.lesson import Lesson, plain_cost, with_rays
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def teach_from_rays(
    states_of_ray: Mapping[tuple[float, ...], Iterable[Any]],
    policy: Callable[[Any], Any],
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
    place: dict[Label, int] = {}
    cells = []
    for row, (ray, states) in enumerate(states_of_ray.items()):
        columns = (
            [place.setdefault(as_label(s), len(place)) for s in states]
            if isinstance(states, Iterable)
            else []
        )
        if not columns:
            raise InputError(f"the ray {ray} needs a list of states that show it")
        cells += [(row, column) for column in columns]
    labels, (rows, shown_by) = list(place), np.array(cells).T
    prices = checked_costs([costs(state) if costs else 1 for state in labels], len(labels))
    with run.stage("cover"):
        cover = cheapest_cover(
            CoverProblem(
                incidence_matrix(rows, shown_by, (len(rays), len(labels))), np.array(prices)
            ),
            run,
        )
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
