"""The processes behind `--workers`.

This is the standard library's pool rather than loky's. As of 3.7, loky prints a traceback when it
ends workers after jobs were cancelled, cannot end them without psutil or pgrep, and gives a worker
no handle on its parent.
"""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# How long the workers get to end on their own at shutdown. A tuning value.
_SECONDS_TO_FINISH = 2
# Windows waits on at most 63 handles, and the pool needs two for itself.
_MOST_ON_WINDOWS = 61


class LocalPool(Executor):
    """A process pool that starts afresh for the next row if a worker dies, and ends promptly."""

    def __init__(self, workers: int) -> None:
        self._workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
        self._other_children = set(multiprocessing.active_children())
        # Workers inherit our environment. What the user has set there stays.
        self._added_variables = {
            name: value
            for name, value in _worker_variables(self._workers).items()
            if name not in os.environ
        }
        os.environ.update(self._added_variables)
        self._pool = self._new_pool()

    def submit(
        self, job: Callable[..., Result], /, *arguments: Any, **keywords: Any
    ) -> Future[Result]:
        try:
            return self._pool.submit(job, *arguments, **keywords)
        except BrokenExecutor:
            self._pool = self._new_pool()
            return self._pool.submit(job, *arguments, **keywords)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """After a stop, nobody wants what the workers are still solving."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for worker in set(multiprocessing.active_children()) - self._other_children:
            seconds_left = max(0, deadline - time.monotonic())
            has_ended = multiprocessing.connection.wait([worker.sentinel], seconds_left)
            if not has_ended:
                worker.terminate()
        for name in self._added_variables:
            os.environ.pop(name, None)

    def _new_pool(self) -> ProcessPoolExecutor:
        # Spawned, since a fork can hang in a solver's threads.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._workers, context, initializer=_follow_parent)


def _worker_variables(workers: int) -> dict[str, str]:
    # A worker that started a BLAS thread for every core would fight the others for them.
    threads = max(1, (os.cpu_count() or 1) // workers)
    variables = dict.fromkeys(_THREAD_VARIABLES, str(threads))
    # Python frees the locks of a worker that was ended, and need not say so.
    variables["PYTHONWARNINGS"] = "ignore:resource_tracker"
    return variables


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
