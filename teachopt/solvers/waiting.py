"""Waiting for a solver's search, which runs in another thread so that Ctrl-C can stop it."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teachopt.solvers.run import Run

_FIRST_POLL_SECONDS, POLL_SECONDS = 0.001, 0.05


def search_until_ctrl_c(
    search: Callable[[], object],
    stop: Callable[[], object],
    run: "Run",
    *,
    takes_ctrl_c: bool = False,
) -> None:
    """Search in another thread while this one waits for Ctrl-C, which stops the run.

    `takes_ctrl_c` says that the solver swaps the process's handler, which is then put back.
    """
    finished, pause = threading.Event(), _FIRST_POLL_SECONDS
    with run.noting_ctrl_c(raises=False), ThreadPoolExecutor(1) as pool:
        future = pool.submit(search)
        future.add_done_callback(lambda _: finished.set())
        while not finished.is_set():
            if takes_ctrl_c:
                _take_back_ctrl_c()
            if run.stopped:  # asked again and again: a solver that is starting forgets
                stop()
            run.wait_for(finished, pause)
            pause = min(2 * pause, POLL_SECONDS)
    future.result()


def _take_back_ctrl_c() -> None:
    handler = signal.getsignal(signal.SIGINT)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)
