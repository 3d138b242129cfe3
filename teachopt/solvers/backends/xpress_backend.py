"""Xpress through its Python package, on a compiled Pyomo model."""

import math
import warnings

import numpy as np
import xpress
from scipy import sparse

from teachopt.core.matrices import Floats
from teachopt.solvers.backends.array_backend import (
    ArrayBackend,
    finite,
    senses_and_sides,
)
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.options.option_names import as_number, settings
from teachopt.solvers.outcome import Ending, Outcome

_VERDICTS = {
    xpress.SolStatus.OPTIMAL: Ending.OPTIMAL,
    xpress.SolStatus.INFEASIBLE: Ending.INFEASIBLE,
    xpress.SolStatus.UNBOUNDED: Ending.UNBOUNDED,
}
_STOPS = {
    xpress.StopType.TIMELIMIT: Ending.TIME_LIMIT,
    xpress.StopType.CTRLC: Ending.INTERRUPT,
    xpress.StopType.USER: Ending.INTERRUPT,
}


class XpressBackend(ArrayBackend):
    _takes_ctrl_c = True  # and lets it kill the process

    def _open(self, arrays: Compiled) -> None:
        solver = self._run.solver
        with warnings.catch_warnings(action="ignore", category=xpress.LicenseWarning):
            self._problem = problem = xpress.problem()
        ours: dict[str, object] = {
            "outputlog": int(solver.verbose),
            "miprelstop": 0,
            "mipabsstop": 0,
            "miprelcutoff": 0,  # by default it skips answers that are better by under 0.01%
            "randomseed": self._seed,
            "threads": solver.threads or -1,
        }
        self._configure(ours, lambda name, value: problem.setControl(name.lower(), value))
        # Our `timelimit` would override the older `maxtime`, which may have either sign.
        older = [abs(as_number(value)) for value in settings(solver, "maxtime").values()]
        self._own_limit = min([problem.controls.timelimit, *filter(None, older)])
        self._columns = list(range(len(arrays.costs)))
        no_entries = [0] * (len(self._columns) + 1)
        problem.addCols(
            arrays.costs.tolist(), no_entries, [], [], finite(arrays.lower), finite(arrays.upper)
        )
        if self._is_integer:
            integers = np.flatnonzero(arrays.integer).tolist()
            problem.chgColType(integers, ["I"] * len(integers))
            # An integer column with no upper bound gets one of Xpress's own.
            problem.chgBounds(integers, ["U"] * len(integers), finite(arrays.upper[integers]))

    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None:
        if rows.shape[0]:
            senses, sides = senses_and_sides(lower, upper, "GLE")
            entries = rows.indptr.tolist(), rows.indices.tolist(), rows.data.tolist()
            self._problem.addRows(senses, sides, None, *entries)

    def _set_costs(self, costs: Floats) -> None:
        self._problem.chgObj(self._columns, costs.tolist())

    def _set_row_bound(self, row: int, bound: float) -> None:
        is_off = bound == -math.inf
        self._problem.chgRowType([row], ["N" if is_off else "G"])
        if not is_off:
            self._problem.chgRHS([row], [bound])

    def _prepare(self, seconds: float, start: Floats | None) -> None:
        self._problem.controls.timelimit = min(seconds, self._own_limit)
        if start is not None:
            self._problem.addMipSol(start.tolist())

    def _optimize(self) -> None:
        self._problem.optimize()

    def _interrupt(self) -> None:
        self._problem.interrupt(xpress.StopType.USER)

    def _read(self) -> Outcome[Floats]:
        problem, state = self._problem, self._problem.attributes
        if state.solvestatus == xpress.SolveStatus.COMPLETED:
            ending = _VERDICTS.get(state.solstatus, Ending.UNDECIDED)
        elif state.solvestatus == xpress.SolveStatus.STOPPED:
            ending = _STOPS.get(state.stopstatus, Ending.UNDECIDED)
        else:
            problem.postSolve()
            return Outcome(Ending.UNDECIDED)
        has_point = state.solstatus in (xpress.SolStatus.OPTIMAL, xpress.SolStatus.FEASIBLE)
        point = np.array(problem.getSolution()) if has_point else None
        if self._is_integer:
            outcome = Outcome(ending, point, state.bestbound, nodes=state.nodes)
        elif ending is Ending.OPTIMAL:
            outcome = Outcome(ending, point, state.objval, np.array(problem.getDuals()), nodes=0)
        else:
            outcome = Outcome(ending, nodes=0)
        problem.postSolve()  # a stopped problem stays presolved, and cannot be changed
        return outcome

    def _is_size_limit(self, error: Exception) -> bool:
        return "too many rows and columns" in str(error)
