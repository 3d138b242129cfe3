"""The SAT solver CaDiCaL, from python-sat, on a compiled Pyomo model of bounded integers."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.core.matrices import Floats, Matrix
from teachopt.core.pacing import paced
from teachopt.solvers.clauses import SOLVER, Formula, Objective
from teachopt.solvers.outcome import Ending, Outcome, explaining, search_until_ctrl_c
from teachopt.solvers.run import Run, StoppedError
from teachopt.solvers.whole import refusal

if TYPE_CHECKING:
    from teachopt.solvers.compiled import Compiled

# CaDiCaL cannot be interrupted, so it searches in slices of conflicts that take about this long.
_SLICE_SECONDS = 0.15
_FIRST_CONFLICTS = 200


class Cadical:
    """One CaDiCaL, which keeps what it has learned, under a run's deadline and Ctrl-C.

    Attributes
    ----------
    stop
        Why the last search ended without an answer.
    """

    def __init__(self, formula: Formula, run: Run, *, with_proof: bool = False) -> None:
        from pysat.solvers import Cadical195

        self._formula, self._run = formula, run
        self.native: Any = Cadical195(with_proof=with_proof)
        self.native.configure({"seed": run.seed % 2**30})
        self._conflicts = _FIRST_CONFLICTS
        self.stop: Ending | None = None

    def load(self) -> None:
        """Take over the clauses that the formula has made since the last time."""
        clauses = self._formula.clauses
        for clause in paced(clauses, self._run.check):
            self.native.add_clause(clause)
        clauses.clear()

    def search(self, job: Callable[[], None]) -> None:
        """Do a job that calls `decide`. In the main thread, python-sat would take Ctrl-C itself."""
        self.stop = None

        def interrupt() -> None:
            self.stop = Ending.INTERRUPT

        with explaining(SOLVER):
            if search_until_ctrl_c(job, interrupt, self._run.show_progress):
                interrupt()

    def decide(self, assumptions: Sequence[int] = ()) -> bool | None:
        """Whether the clauses hold for some point with these literals. None after a stop."""
        while self.stop is None:
            started = time.monotonic()
            self.native.conf_budget(self._conflicts)
            if (verdict := self.native.solve_limited(assumptions)) is not None:
                return bool(verdict)
            growth = min(2, _SLICE_SECONDS / max(time.monotonic() - started, 1e-3))
            self._conflicts = max(_FIRST_CONFLICTS, round(self._conflicts * growth))
            if not self._run.remaining:
                self.stop = self.stop or Ending.TIME_LIMIT
        return None


class CadicalBackend:
    """It minimizes by asking for a cheaper point until there is none.

    That bound is only assumed, so rows that come later cannot make the clauses false by it.
    """

    def __init__(self, arrays: "Compiled | None", run: Run) -> None:
        self._is_false = arrays is None
        if arrays is None:
            return
        self._formula = Formula(arrays, run.check)
        self.set_costs(arrays.costs)
        self._offset = arrays.offset
        self._cadical = Cadical(self._formula, run)
        self._cadical.load()

    def set_costs(self, costs: Floats) -> None:
        self._objective, self._offset = Objective(self._formula, costs), 0.0
        self._objective.require_small()
        # Added rows never lower the optimum, so this bound lasts from one solve to the next.
        self._least = self._objective.least

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        count = matrix.shape[0]
        self._formula.add_rows(matrix, np.full(count, bound, float), np.full(count, np.inf))
        self._cadical.load()

    def set_row_bound(self, row: int, bound: float) -> None:
        raise refusal(SOLVER, "cannot change a constraint once it has it")

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        if self._is_false:
            return Outcome(Ending.INFEASIBLE)
        cadical = self._cadical
        self._best: Floats | None = None
        conflicts = cadical.native.accum_stats()["conflicts"]
        cadical.search(lambda: self._descend(start))
        conflicts = cadical.native.accum_stats()["conflicts"] - conflicts
        if self._best is None and cadical.stop is None:
            return Outcome(Ending.INFEASIBLE, nodes=conflicts)
        bound = self._least * self._objective.unit + self._offset
        return Outcome(cadical.stop or Ending.OPTIMAL, self._best, bound, nodes=conflicts)

    def _descend(self, start: Floats | None) -> None:
        cadical, formula, objective = self._cadical, self._formula, self._objective
        has_start = start is not None and cadical.decide(formula.literals_at(start))
        is_found = has_start or cadical.decide()
        while is_found:
            self._best = formula.point(cadical.native.get_model())
            value = objective.value(self._best)
            if value <= self._least:
                return
            try:
                cheaper = objective.below(value)
                cadical.load()
            except StoppedError:
                cadical.stop = Ending.TIME_LIMIT
                return
            if (is_found := cadical.decide(cheaper)) is False:
                self._least = value
