"""Where chunks, and the work on each concept, are done."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import together
from teachopt.core.errors import missing_extra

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
        # Dask logs tracebacks for what we report in one line.
        logging.disable(logging.ERROR)
        try:
            with _dask_client(scheduler) as client:
                yield client.get_executor(pure=False)
        finally:
            logging.disable(logging.NOTSET)
    elif workers:
        from teachopt.cli.local_pool import LocalPool

        with LocalPool(workers) as pool:
            yield pool
    else:
        yield None


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", '"dask[distributed]"', "dask") from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise to.SolverError(f"cannot reach the Dask scheduler at {address}: {error}") from error
