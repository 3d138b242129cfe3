"""SCIP through PySCIPOpt, on a compiled Pyomo model."""

import numpy as np
import pyscipopt
from scipy import sparse

from teachopt.core.matrices import Floats
from teachopt.solvers.backends.array_backend import (
    INFINITY,
    ArrayBackend,
    finite,
    row_entries,
)
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import Ending, Outcome

_ENDINGS = {
    "optimal": Ending.OPTIMAL,
    "infeasible": Ending.INFEASIBLE,
    "unbounded": Ending.UNBOUNDED,
    "timelimit": Ending.TIME_LIMIT,
    "userinterrupt": Ending.INTERRUPT,
}


class ScipBackend(ArrayBackend):
    """SCIP keeps the problem between solves, but no basis. Its presolve leaves no duals."""

    def _open(self, arrays: Compiled) -> None:
        solver = self._run.solver
        self._scip = scip = pyscipopt.Model()
        scip.hideOutput(not solver.verbose)
        settings: dict[str, object] = {
            "limits/gap": 0,
            "limits/absgap": 0,
            "randomization/randomseedshift": self._seed,
            "misc/catchctrlc": False,  # its own handler prints, and forgets a Ctrl-C in an LP
        }
        if solver.threads:
            settings["lp/threads"] = solver.threads
        self._configure(settings, scip.setParam)
        self._own_limit = scip.getParam("limits/time")
        columns = zip(
            arrays.costs.tolist(),
            finite(arrays.lower),
            finite(arrays.upper),
            arrays.integer,
            strict=True,
        )
        self._variables = [
            scip.addVar(vtype=_kind(lower, upper, is_integer), lb=lower, ub=upper, obj=cost)
            for cost, lower, upper, is_integer in columns
        ]
        self._terms = [pyscipopt.scip.Term(variable) for variable in self._variables]
        self._rows: list[pyscipopt.Constraint] = []

    def _sum(self, columns: list[int], values: list[float]) -> pyscipopt.Expr:
        terms = [self._terms[column] for column in columns]
        return pyscipopt.Expr(dict(zip(terms, values, strict=True)))

    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None:
        self._scip.freeTransform()
        for entries, least, most in zip(
            row_entries(rows), finite(lower), finite(upper), strict=True
        ):
            row = pyscipopt.ExprCons(self._sum(*entries), lhs=least, rhs=most)
            self._rows.append(self._scip.addCons(row))

    def _set_costs(self, costs: Floats) -> None:
        self._scip.freeTransform()
        self._scip.setObjective(self._sum(list(range(len(costs))), costs.tolist()))

    def _set_row_bound(self, row: int, bound: float) -> None:
        self._scip.freeTransform()
        self._scip.chgLhs(self._rows[row], max(bound, -INFINITY))

    def _prepare(self, seconds: float, start: Floats | None) -> None:
        scip = self._scip
        scip.freeTransform()  # which also resets its clock
        scip.setParam("limits/time", min(seconds, self._own_limit))
        if start is not None:
            solution = scip.createSol()
            for variable, value in zip(self._variables, start.tolist(), strict=True):
                scip.setSolVal(solution, variable, value)
            scip.addSol(solution)

    def _optimize(self) -> None:
        self._scip.optimizeNogil()

    def _interrupt(self) -> None:
        # SCIP refuses the request in the short stages between these.
        if self._scip.getStage() in (pyscipopt.SCIP_STAGE.PRESOLVING, pyscipopt.SCIP_STAGE.SOLVING):
            self._scip.interruptSolve()

    def _read(self) -> Outcome[Floats]:
        scip, point = self._scip, None
        if scip.getNSols():
            best = scip.getBestSol()
            point = np.array([best[variable] for variable in self._variables])
        ending = _ENDINGS.get(scip.getStatus(), Ending.UNDECIDED)
        return Outcome(ending, point, scip.getDualbound(), nodes=scip.getNTotalNodes())


def _kind(lower: float, upper: float, is_integer: bool) -> str:
    if not is_integer:
        return "C"
    return "B" if (lower, upper) == (0, 1) else "I"
