"""GLPK, CBC and every other solver, through Pyomo's own interfaces."""

import logging
import math
import subprocess
from dataclasses import dataclass, field, replace

import numpy as np
import pyomo.environ as pyo
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.common.log import LoggingIntercept
from pyomo.core.base.var import VarData
from pyomo.opt import SolverResults
from pyomo.solvers.plugins.solvers.persistent_solver import PersistentSolver

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model, row_sums, weighted_sum
from teachopt.solvers.backends.cbc_digits import FullPrecisionCbc
from teachopt.solvers.compiled import variables_of
from teachopt.solvers.options.clocks import own_limits
from teachopt.solvers.options.option_names import engine_of
from teachopt.solvers.outcome import PYOMO_LOCK, Ending, Outcome
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class _Dialect:
    """A solver's names for the options that we set."""

    zero_gap: dict[str, float] = field(default_factory=dict)
    seed: str | None = None
    threads: str | None = None


_DIALECTS = {
    "glpk": _Dialect({"mipgap": 0}, "seed"),
    "cbc": _Dialect({"ratioGap": 0, "allowableGap": 0}, "randomCbcSeed", "threads"),
    "gurobi": _Dialect({"MIPGap": 0, "MIPGapAbs": 0}, "Seed", "Threads"),
    "cplex": _Dialect({"mip_tolerances_mipgap": 0}, "randomseed", "threads"),
}
_ENDINGS = {
    "optimal": Ending.OPTIMAL,
    "globallyOptimal": Ending.OPTIMAL,
    "infeasible": Ending.INFEASIBLE,
    "unbounded": Ending.UNBOUNDED,
    "maxTimeLimit": Ending.TIME_LIMIT,
    "userInterrupt": Ending.INTERRUPT,
    "resourceInterrupt": Ending.INTERRUPT,
}
# In seconds. A longer limit is none, since some solvers' clocks overflow.
_NO_LIMIT = 1e6
_CRASHES = {"error", "solverFailure", "internalSolverError", "invalidProblem", "licensingProblems"}


class PyomoBackend:
    def __init__(self, model: Model, run: Run) -> None:
        self._model, self._run = model, run
        self._name = run.solver.name
        self._variables = variables_of(model)
        self._rows = list(model.component_data_objects(pyo.Constraint, active=True))
        self._objective = next(model.component_data_objects(pyo.Objective, active=True))

    def set_costs(self, costs: Floats) -> None:
        self._objective.set_value(weighted_sum(costs, self._variables))

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        if not hasattr(self._model, "added"):
            self._model.added = pyo.ConstraintList()
        bounds = np.full(matrix.shape[0], bound, float).tolist()
        for least, total in zip(bounds, row_sums(matrix, self._variables), strict=True):
            self._rows.append(self._model.added.add((least, total, None)))

    def set_row_bound(self, row: int, bound: float) -> None:
        constraint = self._rows[row]
        if bound == -math.inf:
            constraint.deactivate()
        else:
            constraint.set_value((bound, constraint.body, None))
            constraint.activate()

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        remaining = self._run.remaining
        if not PYOMO_LOCK.acquire(timeout=remaining if remaining < _NO_LIMIT else -1):
            return Outcome(Ending.TIME_LIMIT)
        try:
            with LoggingIntercept(module="pyomo", level=logging.ERROR):
                results = self._call(start)
                return self._with_effort(self._read(results), results)
        except InfeasibleConstraintException:
            return Outcome(Ending.INFEASIBLE)
        except subprocess.TimeoutExpired:
            return Outcome(Ending.TIME_LIMIT)
        except KeyboardInterrupt:
            return Outcome(Ending.INTERRUPT)
        except SolverError:
            raise
        except Exception as error:  # each plugin fails in its own way
            reason = " ".join(str(error).split()) or type(error).__name__
            raise SolverError(f"solver {self._run.solver.name!r} failed: {reason}") from error
        finally:
            PYOMO_LOCK.release()

    def _call(self, start: Floats | None) -> SolverResults:
        solver, dialect = self._run.solver, _DIALECTS.get(self._name, _Dialect())
        options: dict[str, object] = dict(dialect.zero_gap)
        if dialect.seed:
            # To CBC a seed of 0 means the time of day.
            options[dialect.seed] = self._run.seed % (2**30) + 1
        if dialect.threads and solver.threads:
            options[dialect.threads] = solver.threads
        options.update(solver.options or {})
        keywords: dict[str, object] = {}
        if (remaining := self._run.remaining) < _NO_LIMIT:
            # Of our limit and the solver's own, the shorter must win, whichever is read last.
            for option, seconds in own_limits(solver).items():
                if self._name == "glpk":
                    remaining = min(remaining, seconds)
                elif seconds > remaining:
                    options[option] = remaining
            keywords["timelimit"] = math.ceil(remaining) if self._name == "glpk" else remaining
        if start is not None and self._name == "cbc":
            for variable, value in zip(self._variables, start.tolist(), strict=True):
                variable.set_value(value, skip_validation=True)
            keywords["warmstart"] = True
        plugin = FullPrecisionCbc() if self._name == "cbc" else pyo.SolverFactory(self._name)
        if isinstance(plugin, PersistentSolver):
            plugin.set_instance(self._model)
        return plugin.solve(
            self._model,
            options=options,
            load_solutions=False,
            tee=solver.verbose,
            **keywords,
        )

    def _read(self, results: SolverResults) -> Outcome[Floats]:
        condition = str(results.solver.termination_condition)
        if condition in _CRASHES:
            raise SolverError(f"solver {self._run.solver.name!r} failed: {condition}")
        ending = _ENDINGS.get(condition, Ending.UNDECIDED)
        # A stored solution proves little: CBC keeps one for infeasible and unfinished models.
        pointless = ending in (Ending.INFEASIBLE, Ending.UNBOUNDED)
        if pointless or condition in ("intermediateNonInteger", "other") or not results.solution:
            return Outcome(ending)
        for variable in self._variables:
            if not variable.fixed:
                variable.set_value(_nearest_to_zero(variable), skip_validation=True)
        results.solver.status = "ok"
        self._model.solutions.load_from(results)
        point = np.array([variable.value for variable in self._variables], dtype=float)
        return Outcome(ending, point, self._bound(results, ending))

    def _with_effort(self, outcome: Outcome[Floats], results: SolverResults) -> Outcome[Floats]:
        """For a solver that is a program, Pyomo times the process, which also reads the file."""
        seconds = getattr(results.solver, "time", None)
        nodes = None
        if self._name == "cbc":  # for GLPK, Pyomo puts another count in this field
            nodes = results.solver.statistics.branch_and_bound.number_of_created_subproblems
        return replace(
            outcome,
            nodes=nodes if isinstance(nodes, int) else None,
            seconds=seconds if isinstance(seconds, float) else None,
        )

    def _bound(self, results: SolverResults, ending: Ending) -> float:
        sense = int(self._objective.sense)
        if ending is Ending.OPTIMAL and self._name in _DIALECTS:
            return sense * float(pyo.value(self._objective))
        # Without a known gap option, "optimal" may mean "close"; only the bound counts.
        # GLPK has none, and CBC's has the wrong sign when maximizing.
        bound = results.problem.lower_bound if sense > 0 else results.problem.upper_bound
        engine = engine_of(self._run.solver)
        is_unreliable = engine == "glpk" or (engine == "cbc" and sense < 0)
        if is_unreliable or not isinstance(bound, int | float):
            return -math.inf
        return sense * float(bound) if math.isfinite(bound) else -math.inf


def _nearest_to_zero(variable: VarData) -> float:
    """A value for a variable that the solver never saw."""
    lower, upper = variable.bounds
    return float(np.clip(0, -math.inf if lower is None else lower, upper))
