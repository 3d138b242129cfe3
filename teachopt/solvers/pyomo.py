"""GLPK, CBC and every other solver that Pyomo's `SolverFactory` reaches by name."""

import logging
import math
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyomo.environ as pyo
from pyomo.common.collections import Bunch
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.common.log import LoggingIntercept
from pyomo.common.tempfiles import TempfileManager
from pyomo.core.base.constraint import ConstraintData
from pyomo.core.base.var import VarData
from pyomo.opt import SolverResults
from pyomo.solvers.plugins.solvers.CBCplugin import CBCSHELL
from pyomo.solvers.plugins.solvers.persistent_solver import PersistentSolver

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model, row_sums, weighted_sum
from teachopt.solvers.compiled import constraints_of, variables_of
from teachopt.solvers.options import engine_of, own_limits
from teachopt.solvers.outcome import PYOMO_LOCK, Ending, Outcome, explaining
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class _Dialect:
    """A solver's names for the options that we set."""

    zero_gap: tuple[str, ...] = ()
    seed: str | None = None
    threads: str | None = None
    time_limit: str | None = None

    def settings(self, run: Run) -> dict[str, object]:
        """Our options, but for the time limit."""
        options: dict[str, object] = dict.fromkeys(self.zero_gap, 0)
        if self.seed:
            # To CBC a seed of 0 means the time of day.
            options[self.seed] = run.seed % 2**30 + 1
        if self.threads and run.solver.threads:
            options[self.threads] = run.solver.threads
        return options


DIALECTS = {
    # HiGHS fails if its thread count changes between Pyomo's solves.
    "highs": _Dialect(("mip_rel_gap", "mip_abs_gap"), "random_seed"),
    "glpk": _Dialect(("mipgap",), "seed"),
    "cbc": _Dialect(("ratioGap", "allowableGap"), "randomCbcSeed", "threads"),
    "scip": _Dialect(
        ("limits/gap", "limits/absgap"),
        "randomization/randomseedshift",
        "lp/threads",
        "limits/time",
    ),
    "gurobi": _Dialect(("MIPGap", "MIPGapAbs"), "Seed", "Threads", "TimeLimit"),
    "cplex": _Dialect(
        ("mip_tolerances_mipgap", "mip_tolerances_absmipgap"), "randomseed", "threads", "timelimit"
    ),
    # By default its cutoff skips answers that are better by under 0.01%.
    "xpress": _Dialect(
        ("miprelstop", "mipabsstop", "miprelcutoff"), "randomseed", "threads", "timelimit"
    ),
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


@contextmanager
def taking_turns(run: Run) -> Iterator[bool]:
    """Hold `PYOMO_LOCK` for the block. Gives False if the deadline came first."""
    remaining = run.remaining
    has_turn = PYOMO_LOCK.acquire(timeout=remaining if remaining < _NO_LIMIT else -1)
    try:
        yield has_turn
    finally:
        if has_turn:
            PYOMO_LOCK.release()


class EditedModel:
    """A Pyomo model that takes a session's changes. A subclass may pass each on to its solver."""

    def __init__(self, model: Model, run: Run) -> None:
        self._model, self._run = model, run
        self._variables = variables_of(model)
        self._rows = constraints_of(model)
        self._objective = next(model.component_data_objects(pyo.Objective, active=True))

    def set_costs(self, costs: Floats) -> None:
        self._objective.set_value(weighted_sum(costs, self._variables))
        self._objective.sense = pyo.minimize
        self._load_objective()

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        if not hasattr(self._model, "added"):
            self._model.added = pyo.ConstraintList()
        bounds = np.full(matrix.shape[0], bound, float).tolist()
        pairs = zip(bounds, row_sums(matrix, self._variables), strict=True)
        added = [self._model.added.add((least, total, None)) for least, total in pairs]
        self._rows += added
        self._load_rows(added)

    def set_row_bound(self, row: int, bound: float) -> None:
        constraint = self._rows[row]
        if constraint.active:
            self._unload_row(constraint)
            constraint.deactivate()
        if bound > -math.inf:
            constraint.set_value((float(bound), constraint.body, None))
            constraint.activate()
            self._load_rows([constraint])

    def _load_objective(self) -> None: ...

    def _load_rows(self, rows: list[ConstraintData]) -> None: ...

    def _unload_row(self, row: ConstraintData) -> None: ...

    def _values(self) -> Floats:
        return np.array([variable.value for variable in self._variables], dtype=float)

    def _set_values(self, values: Floats) -> None:
        for variable, value in zip(self._variables, values.tolist(), strict=True):
            if not variable.fixed:
                variable.set_value(value, skip_validation=True)

    def _clear_values(self) -> None:
        """A variable that the solver never saw keeps the value that it gets here."""
        self._set_values(np.array([nearest_to_zero(variable) for variable in self._variables]))


class PyomoBackend(EditedModel):
    """Each solve hands the whole model to a new plugin from Pyomo's `SolverFactory`."""

    def __init__(self, model: Model, run: Run) -> None:
        super().__init__(model, run)
        self._name = run.solver.name
        self._gives_duals = self._name in ("glpk", "cbc") and not any(
            variable.is_integer() for variable in self._variables
        )
        if self._gives_duals:
            model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        with taking_turns(self._run) as has_turn, explaining(self._name):
            if not has_turn:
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

    def _call(self, start: Floats | None) -> SolverResults:
        solver = self._run.solver
        dialect = DIALECTS.get(engine_of(solver), _Dialect())
        options = {**dialect.settings(self._run), **(solver.options or {})}
        keywords: dict[str, object] = {}
        if (remaining := self._run.remaining) < _NO_LIMIT:
            # Of our limit and the solver's own, the shorter must win, whichever is read last.
            for option, seconds in own_limits(solver).items():
                if self._name == "glpk":
                    remaining = min(remaining, seconds)
                elif seconds > remaining:
                    options[option] = remaining
            if dialect.time_limit and not own_limits(solver):  # some plugins ignore the keyword
                options[dialect.time_limit] = remaining
            keywords["timelimit"] = math.ceil(remaining) if self._name == "glpk" else remaining
        if start is not None and self._name == "cbc":
            self._set_values(start)
            keywords["warmstart"] = True
        plugin = _FullPrecisionCbc() if self._name == "cbc" else pyo.SolverFactory(self._name)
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
        self._clear_values()
        results.solver.status = "ok"
        self._model.solutions.load_from(results)
        duals = None
        if self._gives_duals and ending is Ending.OPTIMAL:
            duals = np.array([self._model.dual.get(row, 0.0) for row in self._rows])
        return Outcome(ending, self._values(), self._bound(results, ending), duals)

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
        if ending is Ending.OPTIMAL and self._name in DIALECTS:
            return sense * float(pyo.value(self._objective))
        # Without a known gap option, "optimal" may mean "close"; only the bound counts.
        # GLPK has none, and CBC's has the wrong sign when maximizing.
        bound = results.problem.lower_bound if sense > 0 else results.problem.upper_bound
        engine = engine_of(self._run.solver)
        is_unreliable = engine == "glpk" or (engine == "cbc" and sense < 0)
        if is_unreliable or not isinstance(bound, int | float):
            return -math.inf
        return sense * float(bound) if math.isfinite(bound) else -math.inf


def nearest_to_zero(variable: VarData) -> float:
    """A value for a variable that the solver never saw."""
    lower, upper = variable.bounds
    return float(min(max(0, lower or 0), math.inf if upper is None else upper))


def own_plugin(name: str) -> type | None:
    """The class that the user registered with Pyomo under this name. A new process lacks it."""
    if name not in pyo.SolverFactory:
        return None
    plugin: type = pyo.SolverFactory.get_class(name)
    return None if plugin.__module__.startswith(("pyomo.", "teachopt.")) else plugin


def register_plugin(name: str, plugin: type) -> None:
    pyo.SolverFactory.register(name)(plugin)


# The binary file has these, then two doubles a row, the columns' values, and their reduced costs.
_HEADER = np.dtype([("rows", np.intc), ("columns", np.intc), ("objective", float)])
_PRINTING_ERROR = 1e-7


class _FullPrecisionCbc(CBCSHELL):  # type: ignore[misc]
    """Pyomo reads CBC's text file, which has eight digits. This also reads its binary one."""

    def create_command_line(self, executable: str, problem_files: list[str]) -> Bunch:
        command = super().create_command_line(executable, problem_files)
        self._binary_file = Path(TempfileManager.create_tempfile(suffix=".cbc.bin"))
        command.cmd += ["-saveSolution", str(self._binary_file)]
        return command

    def process_soln_file(self, results: SolverResults) -> None:
        super().process_soln_file(results)
        if not results.solution:
            return
        # The text file names the columns, in their order.
        entries = list(results.solution(0).variable.values())
        printed = np.array([entry["Value"] for entry in entries], dtype=float)
        saved = _column_values(self._binary_file.read_bytes())
        if len(saved) == len(printed) and np.allclose(
            saved, printed, rtol=_PRINTING_ERROR, atol=_PRINTING_ERROR
        ):
            for entry, value in zip(entries, saved.tolist(), strict=True):
                entry["Value"] = value


def _column_values(content: bytes) -> Floats:
    if len(content) < _HEADER.itemsize:
        return np.zeros(0)
    header = np.frombuffer(content, _HEADER, count=1)[0]
    doubles = np.frombuffer(content, float, offset=_HEADER.itemsize)
    first = 2 * int(header["rows"])
    return doubles[first : first + int(header["columns"])]
