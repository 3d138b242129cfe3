"""SCIP, Gurobi, Xpress and CPLEX, kept loaded in their Python packages by Pyomo's interfaces.

Pyomo translates the model and its changes, and reads the answer. We start the search ourselves,
because Pyomo's `solve` takes over the process's output, which lets only one thread solve at a time,
and leaves Ctrl-C to the solver, which prints, forgets it, or ends the process.
"""

# ruff: noqa: SLF001 (Pyomo has no public names for the steps of its `solve`)

import math
import re
import sys
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.timing import HierarchicalTimer
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.util import NoDualsError
from pyomo.core.expr import LinearExpression, MonomialTermExpression, identify_variables

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats
from teachopt.models.parts import Model
from teachopt.solvers.options import as_number, own_limits
from teachopt.solvers.outcome import PYOMO_LOCK, Ending, Outcome, explaining
from teachopt.solvers.pyomo import DIALECTS, EditedModel, taking_turns
from teachopt.solvers.run import Run
from teachopt.solvers.waiting import search_until_ctrl_c

# From here on, these solvers take a number to be infinite.
_INFINITY = 1e20
# The codes of two packages' errors.
_GUROBI_SIZE_LIMIT, _CPLEX_SIZE_LIMIT = 10010, 1016


@dataclass(frozen=True)
class _Package:
    """What differs between the packages. The functions act on the package's own model.

    Attributes
    ----------
    settings
        Our options beyond those of the solver's dialect, given whether it is verbose.
    is_size_limit
        Whether an error says that the model is too large for its licence.
    takes_ctrl_c
        Whether it swaps the process's handler for Ctrl-C while it solves.
    """

    settings: Callable[[bool], Mapping[str, object]]
    set_option: Callable[[Any, str, object], object]
    search: Callable[[Any], object]
    stop: Callable[[Any], object]
    nodes: Callable[[Any], float]
    is_size_limit: Callable[[Exception], bool] = lambda _: False
    takes_ctrl_c: bool = False


def _stop_scip(scip: Any) -> None:
    # SCIP refuses the request in the short stages between these.
    if scip.getStageName() in ("PRESOLVING", "SOLVING"):
        scip.interruptSolve()


def _stop_xpress(problem: Any) -> None:
    import xpress

    problem.interrupt(xpress.StopType.USER)


def _set_cplex_option(problem: Any, name: str, value: object) -> None:
    """The name is a parameter's path, whose words may be cut short."""
    found = problem.parameters
    for word in re.split(r"[_. ]+", name.strip().lower()):
        matches = [key for key in vars(found) if key.startswith(word)]
        if word not in matches and len(matches) != 1:
            raise ValueError("no such parameter")
        found = getattr(found, min(matches))
    found.set(value)


_PACKAGES = {
    "scip": _Package(
        settings=lambda verbose: {"display/verblevel": 4 * verbose, "misc/catchctrlc": False},
        set_option=lambda scip, name, value: scip.setParam(name, value),
        search=lambda scip: scip.optimizeNogil(),
        stop=_stop_scip,
        nodes=lambda scip: scip.getNTotalNodes(),
    ),
    "gurobi": _Package(
        settings=lambda verbose: {"OutputFlag": int(verbose)},
        set_option=lambda model, name, value: model.setParam(name, value),
        search=lambda model: model.optimize(),
        stop=lambda model: model.terminate(),
        nodes=lambda model: model.NodeCount,
        is_size_limit=lambda error: getattr(error, "errno", None) == _GUROBI_SIZE_LIMIT,
    ),
    "xpress": _Package(
        settings=lambda verbose: {"outputlog": int(verbose)},
        set_option=lambda problem, name, value: problem.setControl(name.lower(), value),
        search=lambda problem: problem.optimize(),
        stop=_stop_xpress,
        nodes=lambda problem: problem.attributes.nodes,
        is_size_limit=lambda error: "too many rows and columns" in str(error),
        takes_ctrl_c=True,
    ),
    "cplex": _Package(
        settings=lambda _: {},
        set_option=_set_cplex_option,
        search=lambda problem: problem.solve(),
        stop=lambda problem: problem.get_aborter().abort(),
        nodes=lambda problem: problem.solution.progress.get_num_nodes_processed(),
        is_size_limit=lambda error: error.args[2:3] == (_CPLEX_SIZE_LIMIT,),
        takes_ctrl_c=True,
    ),
}


class _PackageBackend(EditedModel, ABC):
    """A subclass speaks to one family of Pyomo's interfaces."""

    _interface: Any
    _native: Any

    def __init__(self, model: Model, run: Run) -> None:
        super().__init__(model, run)
        solver = run.solver
        self._package, self._dialect = _PACKAGES[solver.name], DIALECTS[solver.name]
        limits = own_limits(solver)
        self._own_limit = min([_INFINITY, *limits.values()])
        given = {name: _typed(value) for name, value in (solver.options or {}).items()}
        options = {**self._package.settings(solver.verbose), **self._dialect.settings(run), **given}
        self._is_integer = any(one.is_integer() and not one.fixed for one in self._variables)
        with self._explaining():
            self._open(options)

    def _configure(self, options: dict[str, object]) -> None:
        for name, value in options.items():
            try:
                self._package.set_option(self._native, name, value)
            except Exception as error:  # each package fails in its own way
                raise ValueError(f"it does not accept {name}={value!r} ({error})") from error

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        package, native, run = self._package, self._native, self._run
        with ExitStack() as turn, self._explaining():
            if not turn.enter_context(taking_turns(run)):
                return Outcome(Ending.TIME_LIMIT)
            has_start = start is not None and self._is_integer
            if start is not None and has_start:
                self._set_values(start)
            self._prepare(has_start)
            # Two searches that take Ctrl-C would each put back the other's handler.
            if not package.takes_ctrl_c:
                turn.close()
            seconds = min(run.remaining, self._own_limit)
            package.set_option(native, str(self._dialect.time_limit), seconds)
            started = time.monotonic()
            search_until_ctrl_c(
                lambda: package.search(native),
                lambda: package.stop(native),
                run,
                takes_ctrl_c=package.takes_ctrl_c,
            )
            seconds = time.monotonic() - started
            nodes = max(0, int(package.nodes(native))) if self._is_integer else 0
            found = self._read()
        return replace(found, nodes=nodes, seconds=seconds)

    def _outcome(
        self,
        ending: Ending,
        has_point: bool,
        bound: float | None,
        duals: Mapping[Any, float] | None,
    ) -> Outcome[Floats]:
        """The point is in the model's variables. `bound` and `duals` are in the model's sense."""
        sense = int(self._objective.sense)
        point = self._values() if has_point else None
        least = sense * bound if bound is not None and abs(bound) < _INFINITY else -math.inf
        if duals is None:
            return Outcome(ending, point, least)
        prices = np.array([duals.get(row, 0.0) for row in self._rows])
        return Outcome(ending, point, least, sense * prices)

    def _has_answer(self, ending: Ending) -> bool:
        """An unfinished LP has neither a point nor a bound that we could use."""
        if self._is_integer:
            return ending not in (Ending.INFEASIBLE, Ending.UNBOUNDED)
        return ending is Ending.OPTIMAL

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        name = self._run.solver.name
        with explaining(name):
            try:
                yield
            except Exception as error:  # each package fails in its own way
                if not self._package.is_size_limit(error):
                    raise
                raise SolverError(
                    f"the model is too large for the licence of solver {name!r}; install a full "
                    f"licence, or use solver='highs'"
                ) from error

    @abstractmethod
    def _open(self, options: dict[str, object]) -> None:
        """Translate the model into the package's own, `_native`, and set these options."""

    @abstractmethod
    def _prepare(self, has_start: bool) -> None:
        """Get ready to search. A start is in the model's variables."""

    @abstractmethod
    def _read(self) -> Outcome[Floats]: ...


def _typed(value: object) -> object:
    """Pyomo lets "5" or 5.0 stand for 5, and the solvers' own packages do not."""
    if not isinstance(value, str | float) or math.isnan(number := as_number(value)):
        return value
    return int(number) if number.is_integer() and abs(number) < 2**31 else number


# After any other condition, such as numerical trouble, a solver's bound means nothing.
_ENDINGS = {
    "convergenceCriteriaSatisfied": Ending.OPTIMAL,
    "provenInfeasible": Ending.INFEASIBLE,
    "unbounded": Ending.UNBOUNDED,
    "maxTimeLimit": Ending.TIME_LIMIT,
    "interrupted": Ending.INTERRUPT,
    "iterationLimit": Ending.UNDECIDED,
    "objectiveLimit": Ending.UNDECIDED,
}


class ContribBackend(_PackageBackend):
    """SCIP, Gurobi and Xpress, through `pyomo.contrib.solver`."""

    def _open(self, options: dict[str, object]) -> None:
        self._name = self._run.solver.name
        self._interface = interface = SolverFactory(f"{self._name}_persistent")
        config = interface.config
        config.load_solutions = config.raise_exception_on_nonoptimal_result = False
        # We report each change of a row, which spares Pyomo a search before every solve.
        config.auto_updates.set_value(
            {key: key == "update_objectives" for key in config.auto_updates}
        )
        if self._name == "gurobi":
            import gurobipy

            # Threads cannot share Pyomo's one environment, and this one prints no banner.
            environment = gurobipy.Env(params=options)
            interface.env = lambda: environment
        self._mend_constant_rows(self._rows)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Using the Community license")
            interface.set_instance(self._model)
        is_xpress = self._name == "xpress"
        self._native = interface.get_xpress_problem() if is_xpress else interface._solver_model
        if self._name != "gurobi":  # a licence's options can be given only to its environment
            self._configure(options)

    def _load_rows(self, rows: list[Any]) -> None:
        with self._explaining(), PYOMO_LOCK:
            self._mend_constant_rows(rows)
            self._interface.add_constraints(rows)

    def _mend_constant_rows(self, rows: list[Any]) -> None:
        """Pyomo cannot give SCIP a row that has no variable, so it gets one with no weight."""
        if self._name == "scip" and self._variables:
            nothing = MonomialTermExpression((0, self._variables[0]))
            for row in rows:
                if not any(True for _ in identify_variables(row.body)):
                    row.set_value(
                        (row.lb, LinearExpression([pyo.value(row.body), nothing]), row.ub)
                    )

    def _unload_row(self, row: Any) -> None:
        with self._explaining(), PYOMO_LOCK:
            self._interface.remove_constraints([row])

    def _prepare(self, has_start: bool) -> None:
        interface, config = self._interface, self._interface.config
        config.timer = HierarchicalTimer()
        if self._name == "xpress":
            config.warmstart = has_start
            _, self._loader, _ = interface._create_xpress_model(self._model, config, config.timer)
            return
        _, self._loader, _ = interface._create_solver_model(self._model, config)
        if has_start and self._name == "scip":
            self._start_scip()
        elif has_start:
            interface._mipstart()

    def _start_scip(self) -> None:
        """Pyomo's start is a partial solution, and SCIP fails at the eleventh of those."""
        solution = self._native.createSol()
        for variable, column in self._interface._pyomo_var_to_solver_var_map.items():
            solution[column] = variable.value
        solution[self._interface._obj_var] = pyo.value(self._objective)
        self._native.addSol(solution)

    def _read(self) -> Outcome[Floats]:
        interface, loader = self._interface, self._loader
        results = interface._populate_results(self._native, loader, True, interface.config)
        condition, status = results.termination_condition.name, results.solution_status.name
        ending = _ENDINGS.get(condition, Ending.UNDECIDED)
        if ending is Ending.OPTIMAL and status != "optimal":
            ending = Ending.UNDECIDED
        found: Outcome[Floats] = Outcome(ending)
        if self._has_answer(ending):
            if has_point := status in ("optimal", "feasible"):
                self._clear_values()
                loader.load_vars()
            bound = self._bound(results) if condition in _ENDINGS else None
            found = self._outcome(ending, has_point, bound, self._duals())
        # Until this is done, neither solver lets its model be changed.
        if self._name == "scip":
            self._native.freeTransform()
        elif self._name == "xpress":
            self._native.postSolve()
        return found

    def _bound(self, results: Any) -> Any:
        if self._name == "xpress" and self._native.attributes.originalmipents:
            return self._native.attributes.bestbound  # Pyomo has it only beside a point
        if self._name == "xpress" or not self._is_integer:
            is_optimal = results.solution_status.name == "optimal"
            return results.incumbent_objective if is_optimal else None
        return results.objective_bound

    def _duals(self) -> Any:
        """SCIP's presolve leaves none, and an LP without rows may have none."""
        if not self._is_integer and self._name != "scip":
            with suppress(NoDualsError):
                return self._loader.get_duals()
        return None


# By the names in `Cplex.solution.status`. Pyomo calls most of these stops an error.
_CPLEX_ENDINGS = {
    r"(MIP_)?optimal|optimal_tolerance": Ending.OPTIMAL,  # the tolerance is the gap, which is zero
    r"(MIP_)?infeasible": Ending.INFEASIBLE,
    r"(MIP_)?unbounded": Ending.UNBOUNDED,
    r"abort_time_limit|MIP_time_limit_\w+": Ending.TIME_LIMIT,
    r"abort_user|MIP_abort_(in)?feasible": Ending.INTERRUPT,
    r"(node|solution|MIP_dettime|mem)_limit\w*": Ending.UNDECIDED,
}


class CplexBackend(_PackageBackend):
    """CPLEX, which has only an interface of Pyomo's older kind."""

    def _open(self, options: dict[str, object]) -> None:
        import cplex

        self._interface = pyo.SolverFactory("cplex_persistent")
        self._interface.set_instance(self._model)
        self._native = problem = self._interface._solver_model
        for kind in ("log", "results", "warning", "error"):
            getattr(problem, f"set_{kind}_stream")(sys.stdout if self._run.solver.verbose else None)
        problem.use_aborter(cplex.Aborter())
        if not self._is_integer:
            problem.set_problem_type(problem.problem_type.LP)
        self._configure(options)

    def _load_objective(self) -> None:
        with self._explaining(), PYOMO_LOCK:
            self._interface.set_objective(self._objective)

    def _load_rows(self, rows: list[Any]) -> None:
        with self._explaining(), PYOMO_LOCK:
            for row in rows:
                self._interface.add_constraint(row)

    def _unload_row(self, row: Any) -> None:
        with self._explaining(), PYOMO_LOCK:
            self._interface.remove_constraint(row)

    def _prepare(self, has_start: bool) -> None:
        self._native.get_aborter().clear()
        if has_start:
            self._interface._warm_start()

    def _read(self) -> Outcome[Floats]:
        solution = self._native.solution
        status = solution.status[solution.get_status()]
        endings = (
            ending for names, ending in _CPLEX_ENDINGS.items() if re.fullmatch(names, status)
        )
        ending = next(endings, None)
        if ending is None or not self._has_answer(ending):
            return Outcome(ending or Ending.UNDECIDED)
        if has_point := solution.is_primal_feasible():
            self._clear_values()
            self._interface.load_vars()
        if self._is_integer:
            return self._outcome(ending, has_point, solution.MIP.get_best_objective(), None)
        self._interface.load_duals()
        return self._outcome(ending, has_point, solution.get_objective_value(), self._model.dual)
