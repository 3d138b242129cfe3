"""Gurobi through gurobipy, on a compiled Pyomo model."""

import math

import gurobipy
import numpy as np
from gurobipy import GRB
from scipy import sparse

from teachopt.core.matrices import Floats
from teachopt.solvers.backends.array_backend import ArrayBackend, senses_and_sides
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import Ending, Outcome

_ENDINGS = {
    GRB.OPTIMAL: Ending.OPTIMAL,
    GRB.INFEASIBLE: Ending.INFEASIBLE,
    GRB.UNBOUNDED: Ending.UNBOUNDED,
    GRB.TIME_LIMIT: Ending.TIME_LIMIT,
    GRB.INTERRUPTED: Ending.INTERRUPT,
}


class GurobiBackend(ArrayBackend):
    def _open(self, arrays: Compiled) -> None:
        solver = self._run.solver
        settings: dict[str, object] = {
            "OutputFlag": int(solver.verbose),
            "MIPGap": 0,
            "MIPGapAbs": 0,
            "Seed": self._seed,
            "Threads": solver.threads or 0,
        }
        # Settings given to the environment come before the licence's banner.
        self._environment = gurobipy.Env(params=settings | self._options)
        self._model = gurobipy.Model(env=self._environment)
        self._own_limit = self._model.Params.TimeLimit
        self._variables = self._model.addMVar(
            len(arrays.costs),
            lb=arrays.lower,
            ub=arrays.upper,
            obj=arrays.costs,
            vtype=np.where(arrays.integer, GRB.INTEGER, GRB.CONTINUOUS),
        )
        self._rows: list[gurobipy.Constr] = []

    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None:
        if rows.shape[0]:
            senses, sides = senses_and_sides(lower, upper, "><=")
            added = self._model.addMConstr(rows, self._variables, np.array(senses), np.array(sides))
            self._rows += added.tolist()
        self._model.update()

    def _set_costs(self, costs: Floats) -> None:
        self._variables.Obj = costs

    def _set_row_bound(self, row: int, bound: float) -> None:
        self._rows[row].RHS = max(bound, -GRB.INFINITY)

    def _prepare(self, seconds: float, start: Floats | None) -> None:
        self._model.Params.TimeLimit = min(seconds, self._own_limit)
        if start is not None:
            self._variables.Start = start

    def _optimize(self) -> None:
        self._model.optimize()

    def _interrupt(self) -> None:
        self._model.terminate()

    def _read(self) -> Outcome[Floats]:
        model = self._model
        ending = _ENDINGS.get(model.Status, Ending.UNDECIDED)
        if self._is_integer:
            point = np.array(self._variables.X) if model.SolCount else None
            is_sound = model.Status != GRB.NUMERIC
            bound = getattr(model, "ObjBound", -math.inf) if is_sound else -math.inf
            return Outcome(ending, point, bound, nodes=int(model.NodeCount))
        if ending is not Ending.OPTIMAL:
            return Outcome(ending, nodes=0)
        duals = np.array(model.getAttr("Pi", self._rows))
        return Outcome(ending, np.array(self._variables.X), model.ObjVal, duals, nodes=0)

    def _is_size_limit(self, error: Exception) -> bool:
        return bool(getattr(error, "errno", None) == GRB.Error.SIZE_LIMIT_EXCEEDED)
