"""Solving a model whose objective is a whole number, and which is known to be feasible."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats
from teachopt.solvers.outcome import SOLVER_ERROR, Ending
from teachopt.solvers.run import Run


def solve_integer(
    build: Callable[[], Any], run: Run, start: Floats | None = None
) -> tuple[Floats | None, float]:
    """The rounded point, if any, and a whole lower bound. Less than a proof stops the run."""
    run.check()
    from teachopt.solvers.gateway import LoadedModel

    outcome = LoadedModel(build, run).solve(start)
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise SolverError(
            f"solver {run.solver.name!r} says {outcome.ending.value}, yet an answer exists"
        )
    if outcome.ending is not Ending.OPTIMAL or not math.isfinite(outcome.bound):
        run.give_up()
    bound = math.ceil(outcome.bound - SOLVER_ERROR) if math.isfinite(outcome.bound) else -math.inf
    return None if outcome.point is None else np.rint(outcome.point), bound
