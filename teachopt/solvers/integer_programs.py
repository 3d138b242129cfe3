"""Solving a model whose objective is a whole number, and which is known to be feasible."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from teachopt.core.errors import SolverError
from teachopt.solvers.outcome import Ending, Outcome, trusted
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point


def solve_integer(
    build: Callable[[], "Model"], run: Run, start: Mapping[str, ArrayLike] | None = None
) -> tuple["Point | None", float]:
    """The point, if any, and a whole lower bound. Less than a proof stops the run."""
    run.check()
    from teachopt.solvers.gateway import LoadedModel

    outcome = LoadedModel(build, run).solve(start)
    return outcome.point, whole_bound(outcome, run)


def whole_bound(outcome: "Outcome[Point]", run: Run) -> float:
    """The lower bound of one solve, rounded up. Less than a proof stops the run."""
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise SolverError(
            f"solver {run.solver.name!r} says {outcome.ending.value}, yet an answer exists"
        )
    has_bound = math.isfinite(outcome.bound)
    if outcome.ending is not Ending.OPTIMAL or not has_bound:
        run.give_up()
    return math.ceil(trusted(outcome.bound)) if has_bound else -math.inf
