"""What the solvers share that keep a compiled model loaded in their own Python package."""

import math
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from scipy import sparse

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Matrix
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.options.option_names import as_number
from teachopt.solvers.outcome import PYOMO_LOCK, Ending, Outcome
from teachopt.solvers.run import Run

INFINITY = 1e20
"""From here on, these solvers take a number to be infinite."""
_FIRST_POLL_SECONDS, _POLL_SECONDS = 0.001, 0.05


class ArrayBackend(ABC):
    """A subclass speaks to one solver. It minimizes, and knows nothing of the offset."""

    _takes_ctrl_c = False
    """Whether the solver swaps the process's handler for Ctrl-C while it solves."""

    def __init__(self, arrays: Compiled | None, run: Run) -> None:
        self._run, self._arrays = run, arrays
        self._options = {name: _typed(value) for name, value in (run.solver.options or {}).items()}
        self._seed = run.seed % 2**30 + 1
        if arrays is None or len(arrays.costs) == 0:
            return
        if self._options.pop("relax_integrality", False):  # Pyomo's option, not a solver's
            arrays = replace(arrays, integer=np.zeros_like(arrays.integer))
        self._is_integer = bool(arrays.integer.any())
        self._offset = arrays.offset
        with self._explaining():
            self._open(arrays)
            self._add(sparse.csr_array(arrays.matrix), arrays.row_lower, arrays.row_upper)

    def set_costs(self, costs: Floats) -> None:
        self._offset = 0.0
        with self._explaining():
            self._set_costs(costs)

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        count = matrix.shape[0]
        rows = sparse.csr_array(matrix, dtype=float)
        with self._explaining():
            self._add(rows, np.full(count, bound, float), np.full(count, np.inf))

    def set_row_bound(self, row: int, bound: float) -> None:
        with self._explaining():
            self._set_row_bound(int(row), float(bound))

    def solve(self, start: Floats | None = None) -> Outcome[Floats]:
        if self._arrays is None:
            return Outcome(Ending.INFEASIBLE)
        if len(self._arrays.costs) == 0:
            return Outcome(Ending.OPTIMAL, np.zeros(0), self._arrays.offset)
        if not self._takes_ctrl_c:
            return self._solve(start)
        # Two at once would each put back the other's handler.
        if not PYOMO_LOCK.acquire(timeout=min(self._run.remaining, threading.TIMEOUT_MAX)):
            return Outcome(Ending.TIME_LIMIT)
        try:
            return self._solve(start)
        finally:
            PYOMO_LOCK.release()

    def _solve(self, start: Floats | None) -> Outcome[Floats]:
        with self._explaining():
            self._prepare(self._run.remaining, start if self._is_integer else None)
            interrupted = self._optimize_in_thread()
            found = self._read()
        if found.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
            found = Outcome(found.ending, nodes=found.nodes)
        return replace(
            found,
            ending=Ending.INTERRUPT if interrupted else found.ending,
            bound=found.bound + self._offset if abs(found.bound) < INFINITY else -math.inf,
        )

    def _configure(self, ours: dict[str, object], setter: Callable[[str, object], object]) -> None:
        """Apply our settings, then the user's."""
        for name, value in (ours | self._options).items():
            try:
                setter(name, value)
            except Exception as error:  # each package fails in its own way
                raise ValueError(f"it does not accept {name}={value!r} ({error})") from error

    def _optimize_in_thread(self) -> bool:
        """Solve while this thread waits for Ctrl-C. Gives whether that came."""
        interrupted, finished, pause = False, threading.Event(), _FIRST_POLL_SECONDS
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(self._optimize)
            future.add_done_callback(lambda _: finished.set())
            while not finished.is_set():
                try:
                    if self._takes_ctrl_c:
                        _take_back_ctrl_c()
                    if interrupted:  # asked again and again: a solver that is starting forgets
                        self._interrupt()
                    finished.wait(pause)
                    self._run.show_progress()
                    pause = min(2 * pause, _POLL_SECONDS)
                except KeyboardInterrupt:
                    interrupted = True
        future.result()
        return interrupted

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except SolverError:
            raise
        except Exception as error:  # each package fails in its own way
            name = self._run.solver.name
            reason = " ".join(str(error).split()) or type(error).__name__
            if self._is_size_limit(error):
                raise SolverError(
                    f"the model is too large for the licence of solver {name!r}; install a full "
                    f"licence, or use solver='highs'. It says: {reason}"
                ) from error
            raise SolverError(f"solver {name!r} failed: {reason}") from error

    def _is_size_limit(self, error: Exception) -> bool:
        return False

    @abstractmethod
    def _open(self, arrays: Compiled) -> None:
        """Start the solver with our settings, the user's, and the columns."""

    @abstractmethod
    def _add(self, rows: sparse.csr_array, lower: Floats, upper: Floats) -> None: ...

    @abstractmethod
    def _set_costs(self, costs: Floats) -> None: ...

    @abstractmethod
    def _set_row_bound(self, row: int, bound: float) -> None: ...

    @abstractmethod
    def _prepare(self, seconds: float, start: Floats | None) -> None:
        """Set the start, and the shorter of this time limit and the user's own."""

    @abstractmethod
    def _optimize(self) -> None: ...

    @abstractmethod
    def _interrupt(self) -> None:
        """Ask `_optimize` to stop, from another thread."""

    @abstractmethod
    def _read(self) -> Outcome[Floats]: ...


def _take_back_ctrl_c() -> None:
    handler = signal.getsignal(signal.SIGINT)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)


def _typed(value: object) -> object:
    """Pyomo lets "5" or 5.0 stand for 5, and the solvers' own packages do not."""
    if not isinstance(value, str | float) or math.isnan(number := as_number(value)):
        return value
    return int(number) if number.is_integer() and abs(number) < 2**31 else number


def senses_and_sides(lower: Floats, upper: Floats, letters: str) -> tuple[list[str], list[float]]:
    """Each row's letter, of those for ≥, ≤ and =, and its right-hand side.

    Compiling splits a range into two rows, so there is no other kind.
    """
    at_least, at_most, equal = list(letters)
    has_upper = np.isfinite(upper)
    senses = np.where(lower == upper, equal, np.where(has_upper, at_most, at_least))
    return senses.tolist(), finite(np.where(has_upper, upper, lower))


def finite(bounds: Floats) -> list[float]:
    """With the solvers' number for infinity."""
    return [float(bound) for bound in np.clip(bounds, -INFINITY, INFINITY)]


def row_entries(rows: sparse.csr_array) -> Iterator[tuple[list[int], list[float]]]:
    """Each row's columns and coefficients."""
    starts, columns, values = rows.indptr.tolist(), rows.indices.tolist(), rows.data.tolist()
    for row in range(rows.shape[0]):
        span = slice(starts[row], starts[row + 1])
        yield columns[span], values[span]
