"""Handing parts of one run to an executor. Results come in order, whoever finishes first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from teachopt.errors import SolverError
from teachopt.solvers.run import Run

Item = TypeVar("Item")
Result = TypeVar("Result")

# Jobs handed out and not yet collected. More would only fill the memory.
_IN_FLIGHT = 32
_BATCHES = 128


def spread(jobs: Iterable[Callable[[Run], Result]], run: Run) -> Iterator[Result]:
    """Each job's result. A job has a run of its own, whose effort is added to this one."""
    calls = (
        partial(_apart, job, run.solver, run.presolve, run.remaining, run.seed) for job in jobs
    )
    done = (call() for call in calls) if run.executor is None else _by(run.executor, calls, run)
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


def _apart(job: Callable[[Run], Result], *settings: Any) -> tuple[Result, dict[str, Any]]:
    run = Run(*settings)
    result = job(run)
    if run.stopped == "interrupt":
        raise KeyboardInterrupt
    return result, run.stats()


def _by(executor: Executor, calls: Iterable[Callable[[], Result]], run: Run) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for call in calls:
            run.check()
            pending.append(executor.submit(call))
            if len(pending) == _IN_FLIGHT:
                yield _first_result(pending, run)
        while pending:
            yield _first_result(pending, run)
    except BrokenExecutor as error:
        run.check()
        raise SolverError(
            f"a worker died, and this executor does not replace it: {error}"
        ) from error
    finally:
        for future in pending:
            future.cancel()


def _first_result(pending: deque[Future[Result]], run: Run) -> Result:
    while not wait([pending[0]], timeout=0.1).done:
        run.check()
    return pending.popleft().result()
