"""Handing parts of one run to an executor. Results come in order, whoever finishes first."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from teachopt.core.errors import SolverError
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

Item = TypeVar("Item")
Result = TypeVar("Result")

# Jobs handed out and not yet collected. More would only fill the memory.
_IN_FLIGHT = 32
_BATCHES = 128
# Seconds after the deadline in which what the workers have found is still collected.
_GRACE = 0.5


def spread(jobs: Iterable[Callable[[Run], Result]], run: Run) -> Iterator[Result]:
    """Each job's result. A job has a run of its own, whose effort is added to this one."""
    ends_at = time.time() + run.remaining
    calls = (partial(_in_own_run, job, run.solver, run.presolve, ends_at, run.seed) for job in jobs)
    if run.executor is None:
        done: Iterator[tuple[Result, dict[str, Any]]] = (call() for call in calls)
    else:
        done = _results_from(run.executor, calls, run)
    for result, stats in done:
        run.add_effort(stats)
        yield result


def for_each(
    job: Callable[[Item, Run], Iterable[Result]], items: Iterable[Item], count: int, run: Run
) -> Iterator[tuple[Item, Result]]:
    """All that `job` yields for about `count` items. What came before a stop is kept.

    Items are drawn late, so they may depend on the results so far.
    """
    if run.executor is None:
        yield from in_turn(job, items, run)
        return
    waiting, size = iter(items), max(1, count // _BATCHES)
    batches = iter(lambda: list(islice(waiting, size)), [])
    for results, stopped in spread((partial(_collected, job, batch) for batch in batches), run):
        run.stopped = run.stopped or stopped
        yield from results
    if run.stopped:
        run.check()


def in_turn(
    job: Callable[[Item, Run], Iterable[Result]], items: Iterable[Item], run: Run
) -> Iterator[tuple[Item, Result]]:
    """As `for_each`, but always in this thread."""
    for item in items:
        run.check()
        for result in job(item, run):
            yield item, result


def _collected(
    job: Callable[[Item, Run], Iterable[Result]], items: list[Item], run: Run
) -> tuple[list[tuple[Item, Result]], str | None]:
    results: list[tuple[Item, Result]] = []
    with run.stoppable():
        results.extend(in_turn(job, items, run))
    return results, run.stopped


def _in_own_run(
    job: Callable[[Run], Result], solver: Solver, presolve: bool, ends_at: float, seed: int
) -> tuple[Result, dict[str, Any]]:
    # By the wall clock, since a job may wait long in a queue, and on another machine.
    run = Run(solver, presolve, max(0, ends_at - time.time()), seed)
    result = job(run)
    if run.stopped == "interrupt":
        raise KeyboardInterrupt
    return result, run.stats()


def _results_from(
    executor: Executor, calls: Iterable[Callable[[], Result]], run: Run
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    last_call = time.monotonic() + run.remaining + _GRACE

    def first_result() -> Result:
        # `wait` does not see a future that was cancelled.
        while not (pending[0].done() or wait([pending[0]], timeout=0.1).done):
            run.show_progress()
            if time.monotonic() > last_call:
                run.check()
        return pending.popleft().result()

    cut_short = False
    try:
        for call in calls:
            if run.stopped or not run.remaining:
                cut_short = True
                break
            pending.append(_submitted(executor, call))
            if len(pending) == _IN_FLIGHT:
                yield first_result()
        while pending:
            yield first_result()
        if cut_short:
            run.check()
    except CancelledError as error:
        raise SolverError("the executor was shut down, or lost its cluster") from error
    except BrokenExecutor as error:
        run.check()
        raise SolverError(
            f"a worker died, and this executor does not replace it: {error}"
        ) from error
    finally:
        for future in pending:
            future.cancel()


def _submitted(executor: Executor, call: Callable[[], Result]) -> Future[Result]:
    try:
        return executor.submit(call)
    except BrokenExecutor:
        raise
    except Exception as error:  # each executor refuses in its own way
        raise SolverError(f"the executor refused a job: {' '.join(str(error).split())}") from error
