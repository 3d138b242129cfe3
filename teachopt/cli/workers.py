"""Where the chunks of a large instance are reduced."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import together

flags = together(
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        help="Reduce chunks in this many local processes.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Reduce chunks on this Dask cluster."),
)


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    if workers and scheduler:
        raise to.InputError("use --workers or --scheduler, not both")
    if scheduler:
        with _dask_client(scheduler) as client:
            yield client.get_executor(pure=False)
    elif workers:
        import multiprocessing
        import signal
        from concurrent.futures import ProcessPoolExecutor

        # Spawned, since a fork can hang in a solver's threads. Ctrl-C is the parent's to handle.
        context, deaf = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
        with ProcessPoolExecutor(workers, context, signal.signal, deaf) as pool:
            yield pool
    else:
        yield None


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise to.SolverError(
            '--scheduler needs: pip install "dask[distributed]" (the teachopt[dask] extra)'
        ) from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise to.SolverError(f"cannot reach the Dask scheduler at {address}: {error}") from error
