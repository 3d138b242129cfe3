"""HiGHS through highspy, on a compiled Pyomo model."""

import math
import threading
from typing import TYPE_CHECKING

import highspy
import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError, SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.waiting import POLL_SECONDS

if TYPE_CHECKING:
    from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.solvers.compiled import Compiled
    from teachopt.solvers.solver import Solver

_ENDINGS = {
    "kOptimal": Ending.OPTIMAL,
    "kInfeasible": Ending.INFEASIBLE,
    "kUnbounded": Ending.UNBOUNDED,
    "kTimeLimit": Ending.TIME_LIMIT,
    "kInterrupt": Ending.INTERRUPT,
}
_CRASHES = {"kLoadError", "kModelError", "kMemoryLimit"}
# An LP this small ends before anyone reaches for Ctrl-C, so it needs no thread of its own.
_QUICK_NONZEROS = 200_000


def configured(solver: "Solver", seed: int) -> highspy.Highs:
    """A fresh HiGHS with our settings, then the user's."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", solver.verbose)
    options = {
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "small_matrix_value": 1e-12,
        "random_seed": seed % 2**31,
        **(solver.options or {}),
    }
    for name, value in options.items():
        try:
            accepted = highs.setOptionValue(name, value) == highspy.HighsStatus.kOk
        except TypeError:
            accepted = False
        if not accepted:
            raise InputError(f"HiGHS does not accept the option {name}={value!r}")
    return highs


class HighsBackend:
    def __init__(self, arrays: "Compiled | None", run: "Run") -> None:
        self._run = run
        self._loaded = configured(run.solver, run.seed)
        self._left_running: _HighsThread | None = None
        self._own_limit = self._highs.getOptions().time_limit
        self._arrays = arrays
        if arrays is None:
            return
        self._is_integer = bool(arrays.integer.any())
        self._columns = np.arange(len(arrays.costs), dtype=np.int32)
        rows = arrays.matrix
        status = self._highs.passModel(
            rows.shape[1],
            rows.shape[0],
            rows.nnz,
            int(highspy.MatrixFormat.kRowwise),
            int(highspy.ObjSense.kMinimize),
            arrays.offset,
            arrays.costs,
            arrays.lower,
            arrays.upper,
            arrays.row_lower,
            arrays.row_upper,
            rows.indptr,
            rows.indices,
            rows.data,
            arrays.integer.astype(np.int32),
        )
        self._accept(status)

    def set_costs(self, costs: Floats) -> None:
        self._accept(self._highs.changeColsCost(len(costs), self._columns, costs))

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        rows = sparse.csr_array(matrix, dtype=float)
        count = rows.shape[0]
        bounds = np.full(count, bound, float), np.full(count, np.inf)
        self._accept(
            self._highs.addRows(count, *bounds, rows.nnz, rows.indptr, rows.indices, rows.data)
        )

    def set_row_bound(self, row: int, bound: float) -> None:
        self._accept(self._highs.changeRowBounds(row, bound, math.inf))

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        if self._arrays is None:
            return Outcome(Ending.INFEASIBLE)
        if len(self._columns) == 0:
            return Outcome(Ending.OPTIMAL, np.zeros(0), self._arrays.offset)
        if start is not None:
            self._highs.setSolution(len(start), self._columns, start)
        outcome = self._solve_once()
        if outcome.ending is Ending.UNDECIDED and not self._is_integer and not self._run.stopped:
            # A stale basis is the usual cause of numerical trouble.
            self._highs.clearSolver()
            outcome = self._solve_once()
        return outcome

    def _solve_once(self) -> Outcome[Floats]:
        highs = self._highs
        # HiGHS counts an LP's limit from the object's first solve, and a MILP's from this one.
        spent = 0.0 if self._is_integer else highs.getRunTime()
        highs.setOptionValue("time_limit", spent + min(self._run.remaining, self._own_limit))
        sets_threads = "threads" in (self._run.solver.options or {})
        clock = highs.getRunTime()
        if self._is_integer or sets_threads or highs.getNumNz() > _QUICK_NONZEROS:
            if self._is_integer and self._run.solver.threads is not None:
                highs.setOptionValue("threads", self._run.solver.threads)
            thread = _HighsThread(highs, is_integer=self._is_integer)
            if not thread.solve(self._run):
                self._left_running = thread
                return Outcome(Ending.TIME_LIMIT, thread.point, thread.bound)
            result = thread.status
        else:
            result = _run_here(highs)
        status = highs.getModelStatus()
        if status.name in _CRASHES:
            raise SolverError(f"HiGHS failed: {highs.modelStatusToString(status)}")
        if result == highspy.HighsStatus.kError:
            # Nothing that it holds now can be believed: it may date from an earlier solve.
            if highs.getRunTime() == clock:
                raise SolverError("HiGHS could not start; set verbose=True to see its reason")
            return Outcome(Ending.UNDECIDED)
        ending = _ENDINGS.get(status.name, Ending.UNDECIDED)
        info, solution = highs.getInfo(), highs.getSolution()
        is_feasible = info.primal_solution_status == highspy.kSolutionStatusFeasible
        has_point = is_feasible and ending is not Ending.UNBOUNDED
        bound = -math.inf
        if ending is Ending.OPTIMAL and not self._is_integer:
            bound = info.objective_function_value
        elif self._is_integer and info.valid and status.name != "kSolveError":
            bound = info.mip_dual_bound
        return Outcome(
            ending,
            point=np.array(solution.col_value) if has_point else None,
            bound=bound,
            duals=np.array(solution.row_dual) if solution.dual_valid else None,
            nodes=max(0, info.mip_node_count) if info.valid else None,
        )

    @property
    def _highs(self) -> highspy.Highs:
        if self._left_running is not None:
            self._left_running.join(self._run)
            self._left_running = None
        return self._loaded

    @staticmethod
    def _accept(status: highspy.HighsStatus) -> None:
        # Left unchecked, HiGHS goes on without the rows that it refused, and says "optimal".
        if status == highspy.HighsStatus.kError:
            raise SolverError("HiGHS refused the model; its coefficients must stay below 1e15")


def _run_here(highs: highspy.Highs) -> highspy.HighsStatus:
    """A run fixes this thread's scheduler, and the caller's own HiGHS may want another size.

    One with no workers costs nothing to make again for each solve.
    """
    highspy.Highs.resetGlobalScheduler(True)
    highs.setOptionValue("threads", 1)
    try:
        return highs.run()
    finally:
        highs.setOptionValue("threads", 0)
        highspy.Highs.resetGlobalScheduler(True)


# HiGHS does not look at its clock in parts of presolve and of the root node, for seconds on end.
_PATIENCE = 0.4


class _HighsThread:
    """One solve in a thread of its own, which can be left behind if it will not stop.

    HiGHS keeps one scheduler a thread. A fresh thread therefore also lets the thread count change
    between solves, and leaves no workers behind to hang a forked child.

    Attributes
    ----------
    bound, objective, point
        What the search of an integer model has reported so far.
    """

    def __init__(self, highs: highspy.Highs, *, is_integer: bool) -> None:
        self._highs, self._is_integer = highs, is_integer
        self._cancelled, self._finished = threading.Event(), threading.Event()
        self.status = highspy.HighsStatus.kError
        self.bound, self.objective = -math.inf, math.inf
        self.point: Floats | None = None

    def solve(self, run: "Run") -> bool:
        """Whether it ended: by itself, or soon enough after the deadline or Ctrl-C."""
        give_up_at = run.elapsed + run.remaining + _PATIENCE
        watched = run.watching("the model's optimum", lambda: (self.bound, self.objective))
        with run.noting_ctrl_c(raises=False), watched:
            threading.Thread(target=self._work, name="highs").start()
            while not self._finished.is_set() and run.elapsed < give_up_at:
                run.wait_for(self._finished, POLL_SECONDS)
                if run.stopped:
                    self._cancelled.set()
                    give_up_at = min(give_up_at, run.elapsed + _PATIENCE)
        self._cancelled.set()
        return self._finished.is_set()

    def join(self, run: "Run") -> None:
        """Until it ends, nothing else may touch its model."""
        while not self._finished.wait(POLL_SECONDS):
            run.check()

    def _work(self) -> None:
        highs = self._highs
        listeners = [(highs.cbSimplexInterrupt, self._poll)]
        if self._is_integer:
            listeners = [
                (highs.cbMipInterrupt, self._poll),
                (highs.cbMipImprovingSolution, self._keep),
            ]
        try:
            for callback, listener in listeners:
                callback.subscribe(listener)
            self.status = highs.run()
            highspy.Highs.resetGlobalScheduler(True)
            for callback, listener in listeners:
                callback.unsubscribe(listener)
        finally:
            self._finished.set()

    def _poll(self, event: highspy.HighsCallbackEvent) -> None:
        if self._is_integer:
            self.bound = max(self.bound, event.data_out.mip_dual_bound)
            self.objective = event.data_out.mip_primal_bound
        event.interrupt(self._cancelled.is_set())

    def _keep(self, event: highspy.HighsCallbackEvent) -> None:
        self.point = np.array(event.data_out.mip_solution)
