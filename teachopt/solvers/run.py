"""The settings, the deadline and the bookkeeping of one public call."""

import math
import shutil
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from teachopt.core.arguments import non_negative, whole_number
from teachopt.core.errors import InputError, SolverError, TimeLimitError
from teachopt.solvers.solver import Solver, usable_solver

Result = TypeVar("Result")
Bounds = Callable[[], tuple[float, float]]

# A call returns within a second of a stop, or a fifth of its time limit. Half of that goes to
# finishing the answer, and half is left for noticing the stop.
_LEAST_GRACE = 0.5
_GRACE_SHARE = 0.1


class StoppedError(Exception):
    """Unwinds to the nearest `Run.stoppable`, which keeps the best answer so far."""


class Run:
    """One call's solver, deadline, randomness and statistics.

    Attributes
    ----------
    stopped
        Why the search ended early: "time_limit", "interrupt", "solver" or None.
    grace_left
        The seconds after a stop that `finishing` may still use.
    """

    def __init__(
        self,
        solver: str | Solver = "highs",
        presolve: bool = True,
        time_limit: float | None = None,
        seed: int = 0,
        progress: bool = False,
        executor: Executor | None = None,
    ) -> None:
        self._started = time.monotonic()
        seconds = math.inf if time_limit is None else non_negative(time_limit, "time_limit")
        self._deadline = self._started + seconds
        self.grace_left = max(_LEAST_GRACE, _GRACE_SHARE * (seconds if self.has_time_limit else 0))
        self._reserved = 0.0
        self.solver = usable_solver(solver)
        self.presolve = bool(presolve)
        self.seed = whole_number(seed, "seed")
        self.random = np.random.default_rng(self.seed)
        if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
            raise InputError(f"executor must be a concurrent.futures.Executor; got {executor!r}")
        self.executor = executor
        self.stopped: str | None = None
        self._ran_short = False
        self.solver_calls = 0
        self.nodes: int | None = None
        self._seconds: dict[str, float] = defaultdict(float, build=0.0, load=0.0, solve=0.0)
        self._progress = ProgressLine(lambda: self.elapsed) if progress else None

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def has_time_limit(self) -> bool:
        """A limit may add steps after those of a run without one. It must not change those."""
        return math.isfinite(self._deadline)

    def check(self) -> None:
        """Unwind if time is up, or if the search has already been stopped."""
        self.show_progress()
        if self.stopped is None and time.monotonic() >= self._deadline:
            self.stopped = "time_limit"
        if self.stopped:
            raise StoppedError

    def give_up(self) -> None:
        """Record that the solver left a question open, unless the run had already stopped."""
        self.stopped = self.stopped or "solver"

    def unfinished(self, goal: str) -> BaseException:
        """What to raise after a stop, for callers that have no partial answer to give."""
        if self.stopped == "interrupt":
            return KeyboardInterrupt()
        if self.stopped == "time_limit":
            return TimeLimitError(f"the time limit came before {goal}")
        return SolverError(f"solver {self.solver.name!r} gave up before {goal}")

    @contextmanager
    def stoppable(
        self, share: float = 1.0, *, keep: float = 0.0, seconds: float = math.inf
    ) -> Iterator[None]:
        """Leave the block at the deadline or on Ctrl-C, and go on after it.

        The block may have only a `share` of the time that is left, or all of it but the seconds to
        `keep`. Using that up stops the block alone, and the kept seconds remain even if it stops
        late. A share suits work that a run with no time limit would not do. A run with none
        may still give the block only so many `seconds`.
        """
        deadline, keep = self._deadline, min(keep, self.remaining)
        has_own_deadline = self.has_time_limit and (share < 1 or keep > 0)
        if has_own_deadline:
            self._deadline = min(deadline, time.monotonic() + share * self.remaining - keep)
        elif has_own_deadline := not self.has_time_limit and seconds < math.inf:
            self._deadline = time.monotonic() + seconds
        try:
            with self.noting_ctrl_c(raises=True):
                yield
        except StoppedError:
            pass
        except KeyboardInterrupt:
            self.stopped = "interrupt"
        finally:
            if has_own_deadline:
                self._deadline = max(deadline, time.monotonic() + keep) if keep else deadline
                if self.stopped == "time_limit" and self.remaining:
                    self.stopped, self._ran_short = None, self.has_time_limit

    @contextmanager
    def noting_ctrl_c(self, *, raises: bool) -> Iterator[None]:
        """Record a Ctrl-C in `stopped` as soon as it comes, so that the next `check` unwinds.

        Its `KeyboardInterrupt` alone is not enough: Python drops one that is raised in a destructor
        or a weak reference's callback, and Pyomo has bare `except` clauses. Unless it `raises`,
        the block goes on, as it must while another thread has yet to be told to stop.
        """
        previous = _python_handler()

        def note(number: int, frame: FrameType | None) -> None:
            assert previous is not None
            try:
                previous(number, frame)
            except KeyboardInterrupt:
                self.stopped = "interrupt"
                if raises:
                    raise

        try:
            if previous is not None:
                signal.signal(signal.SIGINT, note)
            yield
        finally:
            if _python_handler() is note:
                signal.signal(signal.SIGINT, previous)

    def wait_for(self, finished: threading.Event, seconds: float) -> None:
        """Wait a moment for a solver's thread, which no `KeyboardInterrupt` may leave running."""
        try:
            finished.wait(seconds)
            self.show_progress()
        except KeyboardInterrupt:  # the handler of another signal may raise one too
            self.stopped = "interrupt"

    def reserve(self, seconds: float) -> None:
        """Stop early enough to leave `finishing` so long, unless that takes most of the time."""
        lacking = seconds - self.grace_left
        if 0 < lacking <= self.remaining / 2:
            self._deadline -= lacking
            self._reserved += lacking

    @contextmanager
    def finishing(self, share: float = 1.0) -> Iterator[None]:
        """Do a block that finishes the answer, even shortly after a stop.

        Past the deadline it gets a `share` of the time that is left. Using that up, or a further
        Ctrl-C, leaves the block as `stoppable` does.
        """
        now, deadline, stopped = time.monotonic(), self._deadline, self.stopped
        if stopped == "interrupt":
            stop, reserved = now, 0.0
        else:
            stop = max(now, deadline)
            reserved = max(0.0, self._reserved - max(0.0, now - deadline))
        self._deadline, self.stopped = stop + share * (reserved + self.grace_left), None
        try:
            with self.stoppable():
                yield
        finally:
            self._deadline = deadline
            self.stopped = stopped if stopped == "interrupt" else self.stopped or stopped
        used = max(0.0, time.monotonic() - stop - reserved)
        self.grace_left = max(0.0, self.grace_left - used)

    def finish(self, job: Callable[[], Result], share: float = 1.0) -> Result | None:
        """Do a job in `finishing`, and again after a first Ctrl-C. None if it was cut short."""
        was_interrupted, result = self.stopped == "interrupt", None
        with self.finishing(share):
            result = job()
        if result is None and self.stopped == "interrupt" and not was_interrupted:
            return self.finish(job, share)
        return result

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._seconds[name] += time.monotonic() - started

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Time the translation of a model for the solver. "load" is a part of "build"."""
        with self.timing("build"), self.timing("load"):
            yield

    def rebook_as_load(self, seconds: float) -> None:
        """Some of the time booked as "solve" went on translation."""
        self._seconds["solve"] -= seconds
        self._seconds["build"] += seconds
        self._seconds["load"] += seconds

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time a stage, and show it while it lasts."""
        with self.timing(name), self._progress.stage(name) if self._progress else nullcontext():
            yield

    def report(self, done: int, total: int | None) -> None:
        if self._progress:
            self._progress.steps = f"{done:,}" if total is None else f"{done:,}/{total:,}"

    def watch(self, name: str, bounds: Bounds) -> None:
        """Show these bounds from now on. They are asked for at most a few times a second."""
        if self._progress:
            self._progress.watched[name] = bounds

    @contextmanager
    def watching(self, name: str, bounds: Bounds) -> Iterator[None]:
        """As `watch`, for the block alone."""
        self.watch(name, bounds)
        try:
            yield
        finally:
            if self._progress:
                self._progress.watched.pop(name, None)

    def show_progress(self) -> None:
        if self._progress:
            self._progress.draw()

    @contextmanager
    def trial(self, seconds: float) -> Iterator["Run"]:
        """A run of its own for work that may go unfinished. Only Ctrl-C stops this one too."""
        self.check()
        own = Run(self.solver, self.presolve, min(seconds, self.remaining), self.seed)
        own._progress = self._progress
        with own.stoppable():
            yield own
        self.add_effort(own.stats())
        if own.stopped == "interrupt":
            self.stopped = own.stopped

    def add_effort(self, stats: dict[str, Any]) -> None:
        """Count the solver's work in a run that did part of this one."""
        self.solver_calls += stats["solver_calls"]
        for name in ("build", "load", "solve"):
            self._seconds[name] += stats["seconds"][name]

    def stats(self, **counts: object) -> dict[str, Any]:
        seconds = {**self._seconds, "total": self.elapsed}
        return {
            "solver": self.solver.name,
            "solver_calls": self.solver_calls,
            # The calls of workers count too, through `add_effort`.
            "decided_by": "solver" if self.solver_calls else "presolve",
            "stopped": self.stopped or ("time_limit" if self._ran_short else None),
            **counts,
            "seconds": {name: round(value, 6) for name, value in seconds.items()},
        }


def _python_handler() -> Callable[[int, FrameType | None], object] | None:
    """The function that handles Ctrl-C, if there is one and this thread may replace it."""
    handler = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    return handler if is_main and callable(handler) else None


_SECONDS_BETWEEN_DRAWS = 0.2


class ProgressLine:
    """One line on standard error that says what a long call is doing, and what it knows so far.

    It is redrawn by carriage return alone, which a notebook understands too.

    Attributes
    ----------
    watched
        Name → a function that gives the bounds on it now.
    steps
        How much of the current stage is done.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self.watched: dict[str, Bounds] = {}
        self.steps = ""
        self._clock = clock
        self._stages: list[str] = []
        self._line: Any = None
        self._drawn_at = -math.inf

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """The line lasts as long as the outermost stage."""
        from tqdm import tqdm

        if not self._stages:
            # Left to itself, tqdm draws nothing on a terminal that reports no height.
            width = shutil.get_terminal_size().columns - 1
            self._line = tqdm(
                file=sys.stderr, leave=False, bar_format="{desc}", ncols=width, nrows=2
            )
            self._drawn_at = -math.inf
        self._stages.append(name)
        self.steps = ""
        try:
            self.draw()
            yield
        finally:
            self._stages.pop()
            self.steps = ""
            if not self._stages:
                self._line.close()

    def draw(self) -> None:
        seconds = self._clock()
        if not self._stages or seconds < self._drawn_at + _SECONDS_BETWEEN_DRAWS:
            return
        self._drawn_at = seconds
        stages = ", ".join(dict.fromkeys(self._stages))
        known = [_bounds_text(name, *bounds()) for name, bounds in self.watched.items()]
        parts = [f"{seconds:.0f} s", *known, f"{stages} {self.steps}".strip()]
        self._line.set_description_str(" | ".join(filter(None, parts)))


def _bounds_text(name: str, lower: float, upper: float) -> str:
    low, high = (f"{float(bound):.6g}" for bound in (lower, upper))
    if math.isfinite(lower) and math.isfinite(upper):
        return f"{name} {low}" if low == high else f"{name} {low} to {high}"
    if math.isfinite(lower):
        return f"{name} at least {low}"
    return f"{name} at most {high}" if math.isfinite(upper) else ""
