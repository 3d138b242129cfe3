"""One solve of HiGHS in a thread of its own, which can be left behind if it will not stop.

HiGHS keeps one scheduler a thread. A fresh thread therefore also lets the thread count change
between solves, and leaves no workers behind to hang a forked child.
"""

import math
import threading
from typing import TYPE_CHECKING

import highspy
import numpy as np

from teachopt.core.matrices import Floats

if TYPE_CHECKING:
    from teachopt.solvers.run import Run

_POLL_SECONDS = 0.05
# HiGHS does not look at its clock in parts of presolve and of the root node, for seconds on end.
_PATIENCE = 0.4


class HighsThread:
    """
    Attributes
    ----------
    bound, objective, point
        What the search of an integer model has reported so far.
    """

    def __init__(self, highs: highspy.Highs, *, is_integer: bool) -> None:
        self._highs, self._is_integer = highs, is_integer
        self._cancelled, self._finished = threading.Event(), threading.Event()
        self.status = highspy.HighsStatus.kError
        self.interrupted = False
        self.bound, self.objective = -math.inf, math.inf
        self.point: Floats | None = None
        threading.Thread(target=self._work, name="highs").start()

    def wait(self, run: "Run") -> bool:
        """Whether it ended: by itself, or soon enough after the deadline or Ctrl-C."""
        give_up_at = run.elapsed + run.remaining + _PATIENCE
        with run.watching("the model's optimum", lambda: (self.bound, self.objective)):
            while not self._finished.is_set() and run.elapsed < give_up_at:
                try:
                    self._finished.wait(_POLL_SECONDS)
                    run.show_progress()
                except KeyboardInterrupt:
                    self.interrupted = True
                    self._cancelled.set()
                    give_up_at = min(give_up_at, run.elapsed + _PATIENCE)
        self._cancelled.set()
        return self._finished.is_set()

    def join(self, run: "Run") -> None:
        """Until it ends, nothing else may touch its model."""
        while not self._finished.wait(_POLL_SECONDS):
            run.check()

    def _work(self) -> None:
        highs = self._highs
        listeners = [(highs.cbSimplexInterrupt, self._poll)]
        if self._is_integer:
            listeners = [
                (highs.cbMipInterrupt, self._poll),
                (highs.cbMipImprovingSolution, self._keep),
            ]
        try:
            for callback, listener in listeners:
                callback.subscribe(listener)
            self.status = highs.run()
            highspy.Highs.resetGlobalScheduler(True)
            for callback, listener in listeners:
                callback.unsubscribe(listener)
        finally:
            self._finished.set()

    def _poll(self, event: highspy.HighsCallbackEvent) -> None:
        if self._is_integer:
            self.bound = max(self.bound, event.data_out.mip_dual_bound)
            self.objective = event.data_out.mip_primal_bound
        event.interrupt(self._cancelled.is_set())

    def _keep(self, event: highspy.HighsCallbackEvent) -> None:
        self.point = np.array(event.data_out.mip_solution)
