"""Solving a model that the user built or changed."""

import math
from typing import Any

import numpy as np
import pyomo.environ as pyo

from teachopt.data.frozen import frozen_mapping
from teachopt.data.matrices import Floats
from teachopt.data.solution import Solution
from teachopt.data.status import Status
from teachopt.errors import InputError, SolverError
from teachopt.models.parts import Model, sole_objective
from teachopt.solvers.choice import Solver
from teachopt.solvers.compiled import Compiled, compile_model, variables_of
from teachopt.solvers.gateway import LoadedModel
from teachopt.solvers.outcome import PYOMO_LOCK, SOLVER_ERROR, Ending, Outcome
from teachopt.solvers.run import Run


def solve_model(
    model: Model,
    *,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Solution:
    """Solve a linear Pyomo model, such as one from `build_model` with constraints of your own.

    The variables take the values that were found, or None without any. The keywords are those of
    `teach`; `presolve` changes nothing here, since the whole model goes to the solver.

    Examples
    --------
    >>> from teachopt import build_model, families
    >>> solve_model(build_model(families.polygon_tower(6), "set-cover")).chosen["show"]
    (2, 3, 4)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    sense = int(sole_objective(model, "solve_model").sense)
    arrays, outcome = _linear(model), Outcome(Ending.UNDECIDED)
    with run.stoppable(), run.stage("model"):
        outcome = LoadedModel(lambda: model, run).solve() if arrays else Outcome(Ending.INFEASIBLE)
    point, value, bound = None, None, outcome.bound
    if arrays and outcome.point is not None:
        point = np.where(arrays.integer, np.rint(outcome.point), outcome.point)
        if not _satisfies(arrays, point):
            if outcome.ending is Ending.OPTIMAL:
                raise SolverError(f"solver {run.solver.name!r} returned a point that is infeasible")
            point = None
    _load(model, point)
    status = Status.UNKNOWN
    if outcome.ending is Ending.INFEASIBLE:
        status, bound = Status.INFEASIBLE, math.inf
    elif outcome.ending is Ending.UNBOUNDED:
        status, value = Status.OPTIMAL, -math.inf
    elif arrays and point is not None:
        status, value = Status.FEASIBLE, float(arrays.costs @ point + arrays.offset)
        scale = float(abs(arrays.costs).max(initial=0))
        if outcome.ending is Ending.OPTIMAL and value - bound <= SOLVER_ERROR * scale:
            status, bound = Status.OPTIMAL, value
    if status in (Status.UNKNOWN, Status.FEASIBLE):
        run.stopped = run.stopped or Ending.UNDECIDED.value
    return Solution(
        status=status,
        objective=None if value is None else sense * value + 0.0,
        bound=sense * bound + 0.0,
        chosen=frozen_mapping({} if point is None else _chosen(model)),
        stats=frozen_mapping(run.stats()),
    )


def _linear(model: Model) -> Compiled | None:
    try:
        with PYOMO_LOCK:
            return compile_model(model)
    except (ValueError, KeyError) as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"solve_model takes a linear model of its own variables: {reason}"
        ) from error


def _satisfies(arrays: Compiled, point: Floats) -> bool:
    def between(lower: Floats, values: Floats, upper: Floats, sizes: Floats) -> bool:
        slack = SOLVER_ERROR + 1e-9 * sizes
        return bool(((lower - slack <= values) & (values <= upper + slack)).all())

    rows = arrays.matrix
    return between(arrays.lower, point, arrays.upper, abs(point)) and between(
        arrays.row_lower, rows @ point, arrays.row_upper, abs(rows) @ abs(point)
    )


def _load(model: Model, point: Floats | None) -> None:
    for place, variable in enumerate(variables_of(model)):
        if not variable.fixed:
            variable.set_value(None if point is None else float(point[place]), skip_validation=True)


def _chosen(model: Model) -> dict[str, tuple[Any, ...]]:
    return {
        component.name: tuple(index for index, entry in component.items() if entry.value == 1)
        for component in model.component_objects(pyo.Var)
        if all(entry.is_binary() for entry in component.values())
    }
