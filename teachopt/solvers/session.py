"""The one way from a Pyomo model to a solver."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module

from numpy.typing import ArrayLike

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.models.parts import Model
from teachopt.models.point import Layout, Point
from teachopt.solvers.compiled import Compiled, as_model, compile_model, feasible_point
from teachopt.solvers.options import earliest_stop, loosening_options
from teachopt.solvers.outcome import PYOMO_LOCK, Backend, Ending, Outcome, explaining
from teachopt.solvers.pyomo import PyomoBackend
from teachopt.solvers.run import Run
from teachopt.solvers.solver import PACKAGES, stays_loaded

_STOPS = (Ending.TIME_LIMIT, Ending.INTERRUPT)


class LoadedModel:
    """A model in the run's solver: built once, then changed and solved under one deadline."""

    def __init__(self, build: Callable[[], Model], run: Run) -> None:
        self.run = run
        run.check()
        with run.timing("build"):
            model = build()
            self._layout = Layout(model)
        self._session = _Session(model, self._layout.width, run)

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome[Point]:
        """Solve. An early stop is recorded on the run, and whatever was found is returned."""
        found = self._session.solve(None if start is None else self._layout.vector(start))
        point = None if found.point is None else Point(self._layout, found.point)
        return Outcome(found.ending, point, found.bound, found.duals)

    def set_costs(self, costs: Mapping[str, ArrayLike]) -> None:
        """Replace the objective. A variable that is not named costs nothing."""
        with self.run.loading():
            self._session.backend.set_costs(self._layout.vector(costs))

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None:
        """Require that the sum of `coefficients[name] @ variable` is at least `bound`."""
        with self.run.loading():
            self._session.backend.add_rows(self._layout.matrix(coefficients), bound)

    def set_row_bound(self, row: int, bound: float) -> None:
        """Move the lower bound of a ≥ row, counted in order of creation; −inf switches it off."""
        with self.run.loading():
            self._session.backend.set_row_bound(row, bound)


def solve_arrays(arrays: Compiled, run: Run) -> Outcome[Floats]:
    """Solve a model that is compiled already, and whose offset is zero."""
    return _Session(arrays, len(arrays.costs), run).solve(None)


def loader_of(name: str) -> Callable[[Model | Compiled, Run], Backend]:
    """What loads a model into this solver. All that it needs is imported by now."""
    if not stays_loaded(name):
        return lambda source, run: PyomoBackend(_as_pyomo(source), run)
    with explaining(name):
        import_module(PACKAGES[name])
    if name == "highs":
        from teachopt.solvers.highs import HighsBackend

        return lambda source, run: HighsBackend(_as_arrays(source), run)
    if name == "cp-sat":
        from teachopt.solvers.cpsat import CpSatBackend

        return lambda source, run: CpSatBackend(_as_arrays(source), run)
    if name == "cadical":
        from teachopt.solvers.cadical import CadicalBackend

        return lambda source, run: CadicalBackend(_as_arrays(source), run)
    from teachopt.solvers.packages import ContribBackend, CplexBackend

    backend = CplexBackend if name == "cplex" else ContribBackend
    return lambda source, run: backend(_as_pyomo(source), run)


def _as_pyomo(source: Model | Compiled) -> Model:
    return as_model(source) if isinstance(source, Compiled) else source


def _as_arrays(source: Model | Compiled) -> Compiled | None:
    return source if isinstance(source, Compiled) else compile_model(source)


class _Session:
    """A back end under the run's deadline, with its effort booked."""

    def __init__(self, source: Model | Compiled, width: int, run: Run) -> None:
        self._run, self._width = run, width
        self._is_loosened = bool(loosening_options(run.solver))
        run.check()
        # Importing the solver's package is no part of loading a model.
        load = loader_of(run.solver.name)
        with run.loading(), PYOMO_LOCK:
            self.backend = load(source, run)
            self._arrays = _as_arrays(source) if self._is_loosened else None

    def solve(self, start: Floats | None) -> Outcome[Floats]:
        run = self._run
        run.check()
        run.solver_calls += 1
        with run.timing("solve"):
            started = time.monotonic()
            found = self._solve_in_time(start)
            elapsed = time.monotonic() - started
        if found.seconds is not None:
            run.rebook_as_load(max(0.0, elapsed - found.seconds))
        if found.nodes is not None:
            run.nodes = (run.nodes or 0) + found.nodes
        if found.point is not None and len(found.point) != self._width:
            raise SolverError(f"solver {run.solver.name!r} returned a point of another model")
        if self._is_loosened:
            found = self._without_proof(found)
        if run.stopped == "interrupt":
            return replace(found, ending=Ending.INTERRUPT)
        if found.ending in _STOPS:
            run.stopped = found.ending.value
        return found

    def _solve_in_time(self, start: Floats | None) -> Outcome[Floats]:
        """A solver that its clock cuts short may crash, or say that there is no optimum."""
        trusted_until = time.monotonic() + earliest_stop(self._run.solver, self._run.remaining)
        try:
            found = self.backend.solve(start)
        except SolverError:
            if time.monotonic() < trusted_until:
                raise
            return Outcome(Ending.TIME_LIMIT)
        if time.monotonic() < trusted_until or found.ending in (Ending.OPTIMAL, *_STOPS):
            return found
        if found.ending is Ending.UNDECIDED:
            # GLPK says "feasible" at its time limit, and CBC "intermediateNonInteger".
            return replace(found, ending=Ending.TIME_LIMIT, duals=None)
        return Outcome(Ending.TIME_LIMIT, nodes=found.nodes, seconds=found.seconds)

    def _without_proof(self, found: Outcome[Floats]) -> Outcome[Floats]:
        """What a loosened search is still good for: a point, and duals to propose a certificate."""
        point, arrays = found.point, self._arrays
        if point is not None and arrays is not None and arrays.integer.any():
            # Callers round an integer program's point, which here may be far from whole.
            point = feasible_point(arrays, point)
        ending = found.ending if found.ending in _STOPS else Ending.UNDECIDED
        return Outcome(ending, point, duals=found.duals)
