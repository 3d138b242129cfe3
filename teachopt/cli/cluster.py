"""The Dask cluster behind `--scheduler`."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from teachopt.core.errors import SolverError, missing_extra

if TYPE_CHECKING:
    from distributed import Client

_SECONDS_TO_CONNECT = 10


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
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
