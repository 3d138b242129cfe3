"""CPLEX through its Python package, on a compiled Pyomo model."""

import re
import sys

import cplex
import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats
from teachopt.solvers.backends.array_backend import (
    INFINITY,
    ArrayBackend,
    finite,
    row_entries,
    senses_and_sides,
)
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import Ending, Outcome

# By the names in `Cplex.solution.status`.
_ENDINGS = {
    "optimal": Ending.OPTIMAL,
    "MIP_optimal": Ending.OPTIMAL,
    "optimal_tolerance": Ending.OPTIMAL,  # the tolerance is the gap, which is zero
    "infeasible": Ending.INFEASIBLE,
    "MIP_infeasible": Ending.INFEASIBLE,
    "unbounded": Ending.UNBOUNDED,
    "MIP_unbounded": Ending.UNBOUNDED,
    "abort_time_limit": Ending.TIME_LIMIT,
    "MIP_time_limit_feasible": Ending.TIME_LIMIT,
    "MIP_time_limit_infeasible": Ending.TIME_LIMIT,
    "abort_user": Ending.INTERRUPT,
    "MIP_abort_feasible": Ending.INTERRUPT,
    "MIP_abort_infeasible": Ending.INTERRUPT,
}
# After any other ending but those above, its bound means nothing.
_OTHER_LIMITS = ("node_limit", "solution_limit", "MIP_dettime_limit", "mem_limit")
_RESTRICTED_VERSION = 1016


class CplexBackend(ArrayBackend):
    _takes_ctrl_c = True

    def _open(self, arrays: Compiled) -> None:
        solver = self._run.solver
        self._problem = problem = cplex.Cplex()
        stream = sys.stdout if solver.verbose else None
        problem.set_log_stream(stream)
        problem.set_results_stream(stream)
        problem.set_warning_stream(stream)
        problem.set_error_stream(stream)
        settings: dict[str, object] = {
            "mip_tolerances_mipgap": 0,
            "mip_tolerances_absmipgap": 0,
            "randomseed": self._seed,
            "threads": solver.threads or 0,
        }
        self._configure(settings, self._set)
        self._own_limit = problem.parameters.timelimit.get()
        self._aborter = problem.use_aborter(cplex.Aborter())
        # Any types at all, even continuous ones, make the problem a MILP.
        types = "".join(np.where(arrays.integer, "I", "C")) if self._is_integer else ""
        problem.variables.add(
            arrays.costs.tolist(), finite(arrays.lower), finite(arrays.upper), types
        )

    def _set(self, name: str, value: object) -> None:
        """Set a parameter by its path, whose words may be cut short."""
        found = self._problem.parameters
        for word in re.split(r"[_. ]+", name.strip().lower()):
            matches = (
                [word]
                if word in vars(found)
                else [key for key in vars(found) if key.startswith(word)]
            )
            if len(matches) != 1:
                raise ValueError("no such parameter")
            found = getattr(found, matches[0])
        found.set(value)

    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None:
        senses, sides = senses_and_sides(lower, upper, "GLE")
        self._problem.linear_constraints.add(list(row_entries(rows)), "".join(senses), sides)

    def _set_costs(self, costs: Floats) -> None:
        self._problem.objective.set_linear(list(enumerate(costs.tolist())))

    def _set_row_bound(self, row: int, bound: float) -> None:
        self._problem.linear_constraints.set_rhs(row, max(bound, -INFINITY))

    def _prepare(self, seconds: float, start: Floats | None) -> None:
        self._aborter.clear()
        self._problem.parameters.timelimit.set(min(seconds, self._own_limit))
        if start is not None:
            starts = self._problem.MIP_starts
            starts.add([list(range(len(start))), start.tolist()], starts.effort_level.auto)

    def _optimize(self) -> None:
        self._problem.solve()

    def _interrupt(self) -> None:
        self._aborter.abort()

    def _read(self) -> Outcome[Floats]:
        solution = self._problem.solution
        status = solution.status[solution.get_status()]
        ending = _ENDINGS.get(status, Ending.UNDECIDED)
        if self._is_integer:
            nodes = solution.progress.get_num_nodes_processed()
            if status not in _ENDINGS and not status.startswith(_OTHER_LIMITS):
                return Outcome(ending, nodes=nodes)
            point = np.array(solution.get_values()) if solution.is_primal_feasible() else None
            return Outcome(ending, point, solution.MIP.get_best_objective(), nodes=nodes)
        if ending is not Ending.OPTIMAL:
            return Outcome(ending, nodes=0)
        point, duals = np.array(solution.get_values()), np.array(solution.get_dual_values())
        return Outcome(ending, point, solution.get_objective_value(), duals, nodes=0)

    def _is_size_limit(self, error: Exception) -> bool:
        return error.args[2:3] == (_RESTRICTED_VERSION,)
