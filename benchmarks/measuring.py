"""Timing two programs side by side."""

import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class AbsentError(Exception):
    """A peer or an input is not on this machine, so its row is skipped."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: Any
    finished: bool = True


@dataclass(frozen=True)
class Row:
    """One line of the report. `ratio` is the peer's time over ours.

    `is_contest` puts the row in the performance profile.
    """

    work: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    note: str = ""
    is_contest: bool = False

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds if self.theirs else math.nan


def timed(job: Callable[[], Any], budget: float = 3.0) -> Timing:
    """The median of up to five runs, as many as begin within `budget` seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        started = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - started)
    return Timing(statistics.median(times), answer)


def versus(work: str, ours: Callable[[], Any], peer: str, theirs: Callable[[], Any]) -> Row:
    return compared(work, timed(ours), peer, timed(theirs))


def compared(work: str, ours: Timing, peer: str, theirs: Timing, note: str = "") -> Row:
    if ours.finished and theirs.finished and ours.answer != theirs.answer:
        note = f"ANSWERS DIFFER {note}".strip()
    return Row(work, ours, peer, theirs, note, is_contest=True)


def with_peak_bytes(code: str) -> tuple[Timing, int]:
    """Time and peak memory of a fresh Python, imports included. `code` prints the answer."""
    peak = "print([line for line in open('/proc/self/status') if 'VmHWM' in line][0].split()[1])"
    if sys.platform != "linux":
        raise AbsentError("peak memory is read on Linux only")
    started = time.perf_counter()
    output = subprocess.check_output(
        [sys.executable, "-c", f"import teachopt as to\n{code}\n{peak}"], text=True
    )
    answer, kilobytes = output.splitlines()
    return Timing(time.perf_counter() - started, answer), int(kilobytes) * 1024


def in_own_process(work: str, code: str) -> Row:
    timing, peak = with_peak_bytes(code)
    return Row(work, timing, note=f"peak {peak / 1e6:.0f} MB")


def outside_data(name: str) -> Path:
    path = Path(os.environ.get("TEACHOPT_DATA", ""), name)
    if not path.exists():
        raise AbsentError(f"set TEACHOPT_DATA to a folder that holds {name}")
    return path
