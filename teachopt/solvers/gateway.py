"""The one way from a Pyomo model to a solver."""

from collections.abc import Callable

from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model
from teachopt.solvers.highs_backend import HighsBackend
from teachopt.solvers.outcome import PYOMO_LOCK, Backend, Ending, Outcome
from teachopt.solvers.pyomo_backend import PyomoBackend
from teachopt.solvers.run import Run


class LoadedModel:
    """A model in the run's solver: built once, then changed and solved under one deadline."""

    def __init__(self, build: Callable[[], Model], run: Run) -> None:
        self._run = run
        run.check()
        with run.timing("build"):
            model = build()
            run.check()
            with PYOMO_LOCK:
                backend = HighsBackend if run.solver.name == "highs" else PyomoBackend
                self._backend: Backend = backend(model, run)

    def solve(self, start: Floats | None = None) -> Outcome:
        """Solve. An early stop is recorded on the run, and whatever was found is returned."""
        self._run.check()
        self._run.solver_calls += 1
        with self._run.timing("solve"):
            outcome = self._backend.solve(start)
        if outcome.ending in (Ending.TIME_LIMIT, Ending.INTERRUPT):
            self._run.stopped = outcome.ending.value
        return outcome

    def set_costs(self, costs: Floats) -> None:
        self._backend.set_costs(costs)

    def add_rows(self, matrix: Matrix, bound: float) -> None:
        """Require `matrix @ variables >= bound`, over the variables in the model's order."""
        with self._run.timing("build"):
            self._backend.add_rows(matrix, bound)

    def set_row_bound(self, row: int, bound: float) -> None:
        """Move the lower bound of a ≥ row, counted in order of creation; −inf switches it off."""
        self._backend.set_row_bound(row, bound)
