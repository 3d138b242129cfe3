"""The SAT solver CaDiCaL, from python-sat, on a compiled Pyomo model of bounded integers."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from teachopt.core.matrices import Floats, Matrix
from teachopt.core.pacing import paced
from teachopt.solvers.clauses import SOLVER, Formula, Objective
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import Ending, Outcome, explaining
from teachopt.solvers.run import Run, StoppedError
from teachopt.solvers.waiting import search_until_ctrl_c
from teachopt.solvers.whole import refusal

# CaDiCaL cannot be interrupted, so it searches in slices of conflicts that take about this long.
_SLICE_SECONDS = 0.15
_FIRST_CONFLICTS = 200


class Cadical:
    """One CaDiCaL, which keeps what it has learned, under a run's deadline and Ctrl-C."""

    def __init__(self, formula: Formula, run: Run, *, with_proof: bool = False) -> None:
        from pysat.solvers import Cadical195

        self._formula, self._run = formula, run
        self.native: Any = Cadical195(with_proof=with_proof)
        self.native.configure({"seed": run.seed % 2**30})
        self._conflicts = _FIRST_CONFLICTS

    def load(self) -> None:
        """Take over the clauses that the formula has made since the last time."""
        clauses = self._formula.clauses
        for clause in paced(clauses, self._run.check):
            self.native.add_clause(clause)
        clauses.clear()

    def search(self, job: Callable[[], None]) -> None:
        """Do a job that calls `decide`, until it ends or the run stops.

        The job has a thread of its own, since in the main one python-sat would take Ctrl-C itself.
        """
        with explaining(SOLVER), suppress(StoppedError):
            search_until_ctrl_c(job, lambda: None, self._run)

    def decide(self, assumptions: Sequence[int] = ()) -> bool:
        """Whether the clauses hold for some point with these literals."""
        while True:
            self._run.check()
            started = time.monotonic()
            self.native.conf_budget(self._conflicts)
            if (verdict := self.native.solve_limited(assumptions)) is not None:
                return bool(verdict)
            growth = min(2, _SLICE_SECONDS / max(time.monotonic() - started, 1e-3))
            self._conflicts = max(_FIRST_CONFLICTS, round(self._conflicts * growth))


class CadicalBackend:
    """It minimizes by asking for a cheaper point until there is none.

    That bound is only assumed, so rows that come later cannot make the clauses false by it.
    """

    def __init__(self, arrays: Compiled | None, run: Run) -> None:
        self._run, self._is_false = run, arrays is None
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
        ending = Ending(self._run.stopped or "optimal")
        if self._best is None and ending is Ending.OPTIMAL:
            return Outcome(Ending.INFEASIBLE, nodes=conflicts)
        bound = self._least * self._objective.unit + self._offset
        return Outcome(ending, self._best, bound, nodes=conflicts)

    def _descend(self, start: Floats | None) -> None:
        cadical, formula, objective = self._cadical, self._formula, self._objective
        has_start = start is not None and cadical.decide(formula.literals_at(start))
        if not (has_start or cadical.decide()):
            return
        while True:
            self._best = formula.point(cadical.native.get_model())
            value = objective.value(self._best)
            if value <= self._least:
                return
            cheaper = objective.below(value)
            cadical.load()
            if not cadical.decide(cheaper):
                self._least = value
                return
