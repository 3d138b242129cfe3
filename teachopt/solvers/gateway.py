"""The one way from a Pyomo model to a solver."""

import time
from collections.abc import Callable, Mapping

from numpy.typing import ArrayLike

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model
from teachopt.models.point import Layout, Point
from teachopt.solvers.backends.highs_backend import HighsBackend
from teachopt.solvers.backends.pyomo_backend import PyomoBackend
from teachopt.solvers.compiled import compile_model
from teachopt.solvers.feasibility import feasible_point
from teachopt.solvers.options.clocks import earliest_stop
from teachopt.solvers.options.loosening import loosening_options
from teachopt.solvers.outcome import PYOMO_LOCK, Backend, Ending, Outcome
from teachopt.solvers.run import Run

_STOPS = (Ending.TIME_LIMIT, Ending.INTERRUPT)


class LoadedModel:
    """A model in the run's solver: built once, then changed and solved under one deadline."""

    def __init__(self, build: Callable[[], Model], run: Run) -> None:
        self._run = run
        self._is_loosened = bool(loosening_options(run.solver))
        run.check()
        with run.timing("build"):
            model = build()
            self._layout = Layout(model)
            run.check()
            with PYOMO_LOCK:
                backend = HighsBackend if run.solver.name == "highs" else PyomoBackend
                self._backend: Backend = backend(model, run)
                self._arrays = compile_model(model) if self._is_loosened else None

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome[Point]:
        """Solve. An early stop is recorded on the run, and whatever was found is returned."""
        self._run.check()
        self._run.solver_calls += 1
        with self._run.timing("solve"):
            found = self._solve_in_time(None if start is None else self._layout.vector(start))
        if self._is_loosened:
            found = self._without_proof(found)
        if found.ending in _STOPS:
            self._run.stopped = found.ending.value
        if found.point is not None and len(found.point) != self._layout.width:
            raise SolverError(f"solver {self._run.solver.name!r} returned a point of another model")
        point = None if found.point is None else Point(self._layout, found.point)
        return Outcome(found.ending, point, found.bound, found.duals)

    def set_costs(self, costs: Mapping[str, ArrayLike]) -> None:
        """Replace the objective. A variable that is not named costs nothing."""
        self._backend.set_costs(self._layout.vector(costs))

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None:
        """Require that the sum of `coefficients[name] @ variable` is at least `bound`."""
        with self._run.timing("build"):
            self._backend.add_rows(self._layout.matrix(coefficients), bound)

    def set_row_bound(self, row: int, bound: float) -> None:
        """Move the lower bound of a ≥ row, counted in order of creation; −inf switches it off."""
        self._backend.set_row_bound(row, bound)

    def _solve_in_time(self, start: Floats | None) -> Outcome[Floats]:
        """A solver that its clock cuts short may crash, or say that there is no optimum."""
        trusted_until = time.monotonic() + earliest_stop(self._run.solver, self._run.remaining)
        try:
            found = self._backend.solve(start)
        except SolverError:
            if time.monotonic() < trusted_until:
                raise
            return Outcome(Ending.TIME_LIMIT)
        if time.monotonic() < trusted_until or found.ending in (Ending.OPTIMAL, *_STOPS):
            return found
        if found.ending is Ending.UNDECIDED:
            # GLPK says "feasible" at its time limit, and CBC "intermediateNonInteger".
            return Outcome(Ending.TIME_LIMIT, found.point, found.bound)
        return Outcome(Ending.TIME_LIMIT)

    def _without_proof(self, found: Outcome[Floats]) -> Outcome[Floats]:
        """What a loosened search is still good for: a point, and duals to propose a certificate."""
        point, arrays = found.point, self._arrays
        if point is not None and arrays is not None and arrays.integer.any():
            # Callers round an integer program's point, which here may be far from whole.
            point = feasible_point(arrays, point)
        ending = found.ending if found.ending in _STOPS else Ending.UNDECIDED
        return Outcome(ending, point, duals=found.duals)
