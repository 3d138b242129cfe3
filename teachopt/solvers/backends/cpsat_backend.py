"""OR-Tools' CP-SAT, on a compiled Pyomo model. It takes only whole numbers."""

import math

import numpy as np
from ortools.sat.python import cp_model
from scipy import sparse

from teachopt.core.costs import are_whole
from teachopt.core.errors import SolverError
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import Floats
from teachopt.solvers.backends.array_backend import ArrayBackend, row_entries
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.objective import common_unit
from teachopt.solvers.options.cpsat_options import configured_cp_sat
from teachopt.solvers.outcome import Ending, Outcome


class CpSatBackend(ArrayBackend):
    """CP-SAT keeps the model between solves, but nothing that it learned."""

    def _open(self, arrays: Compiled) -> None:
        _require_bounded_integers(arrays)
        self._cp_sat = configured_cp_sat(self._run.solver, self._run.seed)
        self._own_limit = self._cp_sat.parameters.max_time_in_seconds
        self._model = cp_model.CpModel()
        self._variables = [
            self._model.new_int_var(*_whole_range(lower, upper), "")
            for lower, upper in zip(arrays.lower.tolist(), arrays.upper.tolist(), strict=True)
        ]
        self._set_costs(arrays.costs)

    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None:
        is_whole = are_whole(rows.data)
        for row, (columns, values) in enumerate(row_entries(rows)):
            unit = 1 if is_whole else common_unit(np.array(values))
            if unit is None or max(map(abs, values), default=0) / unit >= EXACT_INTEGER_LIMIT:
                raise _refusal("takes only constraints that scale to whole numbers below 2^53")
            least, most = _whole_range(lower[row] / unit, upper[row] / unit)
            if least > most:
                self._model.add_bool_or([])  # false
                continue
            linear = self._model.proto.constraints.add().linear
            linear.vars.extend(columns)
            linear.coeffs.extend([round(value / unit) for value in values])
            linear.domain.extend([least, most])

    def _set_costs(self, costs: Floats) -> None:
        weights = list(map(int, costs)) if are_whole(costs) else costs.tolist()
        self._model.minimize(cp_model.LinearExpr.weighted_sum(self._variables, weights))

    def _set_row_bound(self, row: int, bound: float) -> None:
        raise _refusal("cannot change a constraint once it has it")

    def _prepare(self, seconds: float, start: Floats | None) -> None:
        self._cp_sat.parameters.max_time_in_seconds = min(seconds, self._own_limit)
        self._model.clear_hints()
        if start is not None:
            for variable, value in zip(self._variables, start.tolist(), strict=True):
                self._model.add_hint(variable, round(value))

    def _optimize(self) -> None:
        self._status = self._cp_sat.solve(self._model)

    def _interrupt(self) -> None:
        self._cp_sat.stop_search()

    def _read(self) -> Outcome[Floats]:
        cp_sat, status = self._cp_sat, self._status
        if status == cp_model.MODEL_INVALID:
            raise _refusal(f"refused the model ({cp_sat.solution_info().splitlines()[0]})")
        if status == cp_model.INFEASIBLE:
            return Outcome(Ending.INFEASIBLE, nodes=cp_sat.num_branches)
        # It does not say why it stopped, and it may stop well before its time is up.
        only_time_limits_it = self._run.has_time_limit and not self._options
        stop = Ending.TIME_LIMIT if only_time_limits_it else Ending.UNDECIDED
        if status == cp_model.UNKNOWN:  # with no point, its bound may be a 0 that means nothing
            return Outcome(stop, nodes=cp_sat.num_branches)
        return Outcome(
            Ending.OPTIMAL if status == cp_model.OPTIMAL else stop,
            np.array(list(cp_sat.response_proto.solution), float),
            cp_sat.best_objective_bound,
            nodes=cp_sat.num_branches,
        )


def _whole_range(lower: float, upper: float) -> tuple[int, int]:
    least = math.ceil(_snapped(lower)) if lower > cp_model.INT_MIN else cp_model.INT_MIN
    most = math.floor(_snapped(upper)) if upper < cp_model.INT_MAX else cp_model.INT_MAX
    return least, most


def _snapped(bound: float) -> float:
    """A bound such as 0.3 / 0.1 means the whole number beside it."""
    nearest = round(bound)
    return nearest if math.isclose(bound, nearest, rel_tol=1e-14, abs_tol=1e-9) else bound


def _require_bounded_integers(arrays: Compiled) -> None:
    is_whole_constant = (arrays.lower == arrays.upper) & (arrays.lower == np.rint(arrays.lower))
    if not (arrays.integer | is_whole_constant).all():
        raise _refusal(
            "takes only pure integer models, and this call needs one with continuous variables"
        )
    if (np.maximum(abs(arrays.lower), abs(arrays.upper)) >= EXACT_INTEGER_LIMIT).any():
        raise _refusal("needs a lower and an upper bound on every variable")


def _refusal(reason: str) -> SolverError:
    return SolverError(f"solver 'cp-sat' {reason}; use another solver, such as 'highs'")
