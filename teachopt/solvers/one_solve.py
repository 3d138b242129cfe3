"""One solve of a whole model, with the solver's claims left as it made them."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import pyomo.environ as pyo

from teachopt.core.errors import InputError, SolverError
from teachopt.core.matrices import Floats
from teachopt.models.parts import Model
from teachopt.solvers.compiled import Compiled, as_model
from teachopt.solvers.gateway import LoadedModel, loader_of
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver
from teachopt.solvers.usable import usable_solver


@dataclass(frozen=True)
class Claim:
    """What a solver said about the arrays without their offset, and what that cost."""

    outcome: Outcome[Floats]
    load_seconds: float
    solve_seconds: float
    nodes: int | None


def own_plugin(name: str) -> type | None:
    """The class that the user registered with Pyomo under this name. A new process lacks it."""
    if name not in pyo.SolverFactory:
        return None
    plugin: type = pyo.SolverFactory.get_class(name)
    return None if plugin.__module__.startswith(("pyomo.", "teachopt.")) else plugin


def register_plugin(name: str, plugin: type) -> None:
    pyo.SolverFactory.register(name)(plugin)


def solve_once(
    arrays: Compiled, solver: Solver, time_limit: float, seed: int, on_start: Callable[[], object]
) -> Claim:
    """`on_start` is called as the clock starts: after the imports, with the Pyomo model built."""
    solver = usable_solver(solver)
    loader_of(solver.name)
    model = as_model(arrays)
    on_start()
    run = Run(solver, False, time_limit, seed)
    outcome: Outcome[Floats] = Outcome(Ending.TIME_LIMIT)
    started = time.monotonic()
    with run.stoppable():
        found = _loaded(model, run).solve()
        point = None if found.point is None else found.point["x"]
        outcome = Outcome(found.ending, point, found.bound)
    total, solving = time.monotonic() - started, run.stats()["seconds"]["solve"]
    return Claim(outcome, max(0.0, total - solving), solving, run.nodes)


def _loaded(model: Model, run: Run) -> LoadedModel:
    """A solver that will not even take the model has refused it, which is no failure to solve."""
    try:
        return LoadedModel(lambda: model, run)
    except SolverError as error:
        raise InputError(str(error)) from error
