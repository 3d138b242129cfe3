"""The one way from a Pyomo model to a solver."""

from collections.abc import Callable, Mapping

from numpy.typing import ArrayLike

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model
from teachopt.models.point import Layout, Point
from teachopt.solvers.backends.highs_backend import HighsBackend
from teachopt.solvers.backends.pyomo_backend import PyomoBackend
from teachopt.solvers.outcome import PYOMO_LOCK, Backend, Ending, Outcome
from teachopt.solvers.run import Run


class LoadedModel:
    """A model in the run's solver: built once, then changed and solved under one deadline."""

    def __init__(self, build: Callable[[], Model], run: Run) -> None:
        self._run = run
        run.check()
        with run.timing("build"):
            model = build()
            self._layout = Layout(model)
            run.check()
            with PYOMO_LOCK:
                backend = HighsBackend if run.solver.name == "highs" else PyomoBackend
                self._backend: Backend = backend(model, run)

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome[Point]:
        """Solve. An early stop is recorded on the run, and whatever was found is returned."""
        self._run.check()
        self._run.solver_calls += 1
        with self._run.timing("solve"):
            found = self._backend.solve(None if start is None else self._layout.vector(start))
        if found.ending in (Ending.TIME_LIMIT, Ending.INTERRUPT):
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
