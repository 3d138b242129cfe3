"""Where chunks, and the work on each concept, are done."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

import teachopt as to
from teachopt.cli.options import Flags

if TYPE_CHECKING:
    from concurrent.futures import Executor

flags = Flags(
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        help="Work in this many local processes.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster."),
)


@contextmanager
def executor_for(workers: int | None, scheduler: str | None) -> Iterator["Executor | None"]:
    if workers and scheduler:
        raise to.InputError("use --workers or --scheduler, not both")
    # Both modules are slow to import, and `--help` would wait for them.
    if scheduler:
        from teachopt.cli.cluster import cluster_executor

        with cluster_executor(scheduler) as executor:
            yield executor
    elif workers:
        from teachopt.cli.local_pool import LocalPool

        with LocalPool(workers) as pool:
            yield pool
    else:
        yield None
