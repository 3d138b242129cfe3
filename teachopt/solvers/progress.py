"""One line on standard error that says what a long call is doing, and what it knows so far."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Bounds = Callable[[], tuple[float, float]]

_SECONDS_BETWEEN_DRAWS = 0.2


class ProgressLine:
    """It is redrawn by carriage return alone, which a notebook understands too.

    Attributes
    ----------
    watched
        Name → a function that gives the bounds on it now.
    steps
        How much of the current stage is done.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self.watched: dict[str, Bounds] = {}
        self.steps = ""
        self._clock = clock
        self._stages: list[str] = []
        self._line: Any = None
        self._drawn_at = -math.inf

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """The line lasts as long as the outermost stage."""
        from tqdm import tqdm

        if not self._stages:
            # Left to itself, tqdm draws nothing on a terminal that reports no height.
            width = shutil.get_terminal_size().columns - 1
            self._line = tqdm(
                file=sys.stderr, leave=False, bar_format="{desc}", ncols=width, nrows=2
            )
            self._drawn_at = -math.inf
        self._stages.append(name)
        self.steps = ""
        try:
            self.draw()
            yield
        finally:
            self._stages.pop()
            self.steps = ""
            if not self._stages:
                self._line.close()

    def draw(self) -> None:
        seconds = self._clock()
        if not self._stages or seconds < self._drawn_at + _SECONDS_BETWEEN_DRAWS:
            return
        self._drawn_at = seconds
        stages = ", ".join(dict.fromkeys(self._stages))
        known = [_bounds_text(name, *bounds()) for name, bounds in self.watched.items()]
        parts = [f"{seconds:.0f} s", *known, f"{stages} {self.steps}".strip()]
        self._line.set_description_str(" | ".join(filter(None, parts)))


def _bounds_text(name: str, lower: float, upper: float) -> str:
    low, high = (f"{float(bound):.6g}" for bound in (lower, upper))
    if math.isfinite(lower) and math.isfinite(upper):
        return f"{name} {low}" if low == high else f"{name} {low} to {high}"
    if math.isfinite(lower):
        return f"{name} at least {low}"
    return f"{name} at most {high}" if math.isfinite(upper) else ""
