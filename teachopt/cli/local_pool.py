"""The processes behind `--workers`."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_SECONDS_TO_FINISH = 2


class LocalPool(Executor):
    """A process pool that starts afresh for the next row if a worker dies, and ends promptly."""

    def __init__(self, workers: int) -> None:
        # A worker that started a BLAS thread for every core would fight the others for them.
        threads = str(max(1, (os.cpu_count() or 1) // workers))
        wanted = dict.fromkeys(_THREAD_VARIABLES, threads)
        # Python frees the locks of a worker that was ended, and need not say so.
        wanted["PYTHONWARNINGS"] = "ignore:resource_tracker"
        self._lent = {name: value for name, value in wanted.items() if name not in os.environ}
        os.environ.update(self._lent)
        self._workers, self._strangers = workers, set(multiprocessing.active_children())
        self._pool = self._new_pool()

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        try:
            return self._pool.submit(job, *arguments, **keywords)
        except BrokenExecutor:
            self._pool = self._new_pool()
            return self._pool.submit(job, *arguments, **keywords)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """After a stop, nobody wants what the workers are still solving."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        last_call = time.monotonic() + _SECONDS_TO_FINISH
        for worker in set(multiprocessing.active_children()) - self._strangers:
            if not multiprocessing.connection.wait(
                [worker.sentinel], max(0, last_call - time.monotonic())
            ):
                worker.terminate()
        for name in self._lent:
            os.environ.pop(name, None)

    def _new_pool(self) -> ProcessPoolExecutor:
        # Spawned, since a fork can hang in a solver's threads.
        return ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("spawn"), _follow_parent
        )


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
