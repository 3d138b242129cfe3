"""OR-Tools' CP-SAT, on a compiled Pyomo model. It takes only whole numbers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.core.costs import are_whole
from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Matrix
from teachopt.solvers.outcome import Ending, Outcome, explaining
from teachopt.solvers.waiting import search_until_ctrl_c

if TYPE_CHECKING:
    from teachopt.solvers.run import Run
from teachopt.solvers.whole import refusal, variable_ranges, whole_rows

if TYPE_CHECKING:
    from teachopt.solvers.compiled import Compiled
    from teachopt.solvers.solver import Solver

# CP-SAT runs a different strategy on each worker, and eight pay even on two cores.
_WORKERS = 8


def configured_cp_sat(solver: "Solver", seed: int) -> Any:
    """A fresh CP-SAT with our settings, then the user's."""
    from ortools.sat.python import cp_model

    cp_sat = cp_model.CpSolver()
    options = {
        "absolute_gap_limit": 0.0,
        "num_workers": solver.threads or _WORKERS,
        "random_seed": seed % 2**31,
        "log_search_progress": solver.verbose,
        "catch_sigint_signal": False,
        **(solver.options or {}),
    }
    if "num_search_workers" in options:  # the older name, which may not stand beside the newer
        options["num_workers"] = options.pop("num_search_workers")
    for name, value in options.items():
        try:
            default = getattr(cp_sat.parameters, name)
            if isinstance(value, list | tuple):
                default.extend(value)
            else:
                choices = getattr(default, "__members__", {})
                setattr(cp_sat.parameters, name, choices.get(value, value))
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise InputError(f"CP-SAT does not accept the option {name}={value!r}") from None
    return cp_sat


class CpSatBackend:
    """CP-SAT keeps the model between solves, but nothing that it learned."""

    def __init__(self, arrays: "Compiled | None", run: "Run") -> None:
        from ortools.sat.python import cp_model

        self._run, self._model = run, cp_model.CpModel()
        self._cp_sat = configured_cp_sat(run.solver, run.seed)
        self._own_limit = self._cp_sat.parameters.max_time_in_seconds
        self._is_false = arrays is None
        if arrays is None:
            return
        ranges = variable_ranges(arrays, "cp-sat")
        with explaining("cp-sat"):
            self._variables = [self._model.new_int_var(*one, "") for one in ranges]
            self.set_costs(arrays.costs)
            self._add(arrays.matrix, arrays.row_lower, arrays.row_upper)
        self._offset = arrays.offset

    def set_costs(self, costs: Floats) -> None:
        from ortools.sat.python.cp_model import LinearExpr

        weights = list(map(int, costs)) if are_whole(costs) else costs.tolist()
        with explaining("cp-sat"):
            self._model.minimize(LinearExpr.weighted_sum(self._variables, weights))
        self._offset = 0.0

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        count = matrix.shape[0]
        with explaining("cp-sat"):
            self._add(matrix, np.full(count, bound, float), np.full(count, np.inf))

    def set_row_bound(self, row: int, bound: float) -> None:
        raise refusal("cp-sat", "cannot change a constraint once it has it")

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        if self._is_false:
            return Outcome(Ending.INFEASIBLE)
        cp_sat, model, run = self._cp_sat, self._model, self._run
        with explaining("cp-sat"):
            cp_sat.parameters.max_time_in_seconds = min(run.remaining, self._own_limit)
            model.clear_hints()
            if start is not None:
                for variable, value in zip(self._variables, start.tolist(), strict=True):
                    model.add_hint(variable, round(value))
            search_until_ctrl_c(lambda: cp_sat.solve(model), cp_sat.stop_search, run)
            return self._read()

    def _add(self, matrix: Matrix, lower: Floats, upper: Floats) -> None:
        for columns, weights, least, most in whole_rows(matrix, lower, upper, "cp-sat"):
            if least > most:
                self._model.add_bool_or([])  # false
                continue
            linear = self._model.proto.constraints.add().linear
            linear.vars.extend(columns)
            linear.coeffs.extend(weights)
            linear.domain.extend([least, most])

    def _read(self) -> Outcome[Floats]:
        cp_sat, status = self._cp_sat, self._cp_sat.response_proto.status.name
        if status == "MODEL_INVALID":
            raise refusal("cp-sat", f"refused the model ({cp_sat.solution_info().splitlines()[0]})")
        if status == "INFEASIBLE":
            return Outcome(Ending.INFEASIBLE, nodes=cp_sat.num_branches)
        # It does not say why it stopped, and it may stop well before its time is up.
        only_time_limits_it = self._run.has_time_limit and not self._run.solver.options
        stop = Ending.TIME_LIMIT if only_time_limits_it else Ending.UNDECIDED
        if status == "UNKNOWN":  # with no point, its bound may be a 0 that means nothing
            return Outcome(stop, nodes=cp_sat.num_branches)
        return Outcome(
            Ending.OPTIMAL if status == "OPTIMAL" else stop,
            np.array(list(cp_sat.response_proto.solution), float),
            cp_sat.best_objective_bound + self._offset,
            nodes=cp_sat.num_branches,
        )
