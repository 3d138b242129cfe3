"""Where chunks, and the work on each concept, are done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import together
from teachopt.errors import missing_extra

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

flags = together(
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        help="Work in this many local processes.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster."),
)


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    if workers and scheduler:
        raise to.InputError("use --workers or --scheduler, not both")
    if scheduler:
        with _dask_client(scheduler) as client:
            yield client.get_executor(pure=False)
    elif workers:
        with _local_pool(workers) as pool:
            yield pool
    else:
        yield None


@contextmanager
def _local_pool(workers: int) -> Iterator[Any]:
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # A worker that started a BLAS thread for every core would fight the others for them.
    threads = str(max(1, (os.cpu_count() or 1) // workers))
    unset = [name for name in _THREAD_VARIABLES if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, threads))
    strangers = set(multiprocessing.active_children())
    # Spawned, since a fork can hang in a solver's threads. Ctrl-C is the parent's to handle.
    context, deaf = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, context, signal.signal, deaf)
    try:
        yield pool
    finally:
        # After a stop, nobody wants what the workers are still solving.
        for worker in set(multiprocessing.active_children()) - strangers:
            worker.terminate()
        pool.shutdown()
        for name in unset:
            del os.environ[name]


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", '"dask[distributed]"', "dask") from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise to.SolverError(f"cannot reach the Dask scheduler at {address}: {error}") from error
