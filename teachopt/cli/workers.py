"""Where chunks, and the work on each concept, are done."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

import teachopt as to
from teachopt.cli.options import Flags
from teachopt.core.errors import SolverError, missing_extra

if TYPE_CHECKING:
    from distributed import Client

flags = Flags(
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        help="Work in this many local processes.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster."),
)
_SECONDS_TO_CONNECT = 10


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator[Executor | None]:
    if workers and scheduler:
        raise to.InputError("use --workers or --scheduler, not both")
    if scheduler:
        with _cluster_executor(scheduler) as executor:
            yield executor
    elif workers:
        from teachopt.cli.local_pool import LocalPool  # `--help` must not load multiprocessing

        with LocalPool(workers) as pool:
            yield pool
    else:
        yield None


@contextmanager
def _cluster_executor(address: str) -> Iterator[Executor]:
    # Dask logs tracebacks for what we report in one line.
    logging.disable(logging.ERROR)
    try:
        with _connect(address) as client:
            yield client.get_executor(pure=False)
    finally:
        logging.disable(logging.NOTSET)


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", '"dask[distributed]"', "dask") from None
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise SolverError(f"cannot reach the Dask scheduler at {address}: {error}") from error
