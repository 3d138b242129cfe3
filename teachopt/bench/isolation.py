"""Running a task in a new Python process, and ending it whatever it does.

Not multiprocessing: that imports the user's script again, and a daemonic worker may not use it.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from teachopt.bench.child import REPLY, STARTED, TASK, Failure, Task
from teachopt.solvers.one_solve import Claim

# A run is killed this many seconds, plus this share of its limit, after the limit.
GRACE_SECONDS = 3.0
_GRACE_SHARE = 0.1
# For the imports and for building the Pyomo model, before the clock starts.
_SECONDS_TO_START = 600.0
_SECONDS_BETWEEN_LOOKS = 0.05
_LAST_WORDS = 300
_PROGRAM = "import sys; from teachopt.bench.child import main; main(sys.argv[1])"


def in_own_process(task: Task) -> tuple[Claim | Failure, int]:
    """The reply, and the peak memory in bytes of the process together with its children."""
    with tempfile.TemporaryDirectory(prefix="teachopt-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / TASK).write_bytes(pickle.dumps(task))
        log = folder / "log"
        with log.open("wb") as output, _start(folder, output.fileno()) as process:
            try:
                is_overdue, peak = _watch(process, folder, task.time_limit)
            finally:
                _kill_with_children(process)
        printed = log.read_text("utf-8", errors="replace")
        if task.solver.verbose:
            print(printed, end="")
        if (folder / REPLY).exists():
            reply, own_peak = pickle.loads((folder / REPLY).read_bytes())
            return reply, max(peak, own_peak)
        if is_overdue:
            return Failure("killed", "it did not stop at the time limit"), peak
        return Failure("error", _cause_of_death(process.returncode, printed)), peak


def _start(folder: Path, output: int) -> "subprocess.Popen[bytes]":
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(os.path.abspath(place) for place in sys.path),
        "PYTHONUNBUFFERED": "1",
        # A killed solver's files go with the folder.
        "TMPDIR": str(folder),
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, str(folder)],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        env=environment,
        # Ctrl-C must not reach the solver, or a run that was cut short would pass for a result.
        start_new_session=True,
    )


def _watch(process: "subprocess.Popen[bytes]", folder: Path, limit: float) -> tuple[bool, int]:
    """Wait for a reply or a death. Gives whether time ran out first, and the most memory seen."""
    deadline, has_started, peak = time.monotonic() + _SECONDS_TO_START, False, 0
    while process.poll() is None and not (folder / REPLY).exists():
        if not has_started and (folder / STARTED).exists():
            has_started = True
            deadline = time.monotonic() + limit * (1 + _GRACE_SHARE) + GRACE_SECONDS
        if time.monotonic() > deadline:
            return True, peak
        peak = max(peak, sum(map(_resident_bytes, _family(process))))
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return False, peak


def _family(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    if process.returncode is None:
        with suppress(psutil.Error):
            head = psutil.Process(process.pid)
            return [head, *head.children(recursive=True)]
    return []


def _resident_bytes(member: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(member.memory_info().rss)
    return 0


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    """The group holds the orphans of a crash, and the family holds any that left the group."""
    for member in _family(process):
        with suppress(psutil.Error):
            member.kill()
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _cause_of_death(code: int, printed: str) -> str:
    cause = f"its process exited with code {code}"
    if code < 0:
        cause = f"its process died of signal {-code} ({signal.strsignal(-code)})"
        if -code == signal.SIGKILL:
            cause += ", as when memory runs out"
    lines = printed.strip().splitlines()
    return f"{cause}: {lines[-1][:_LAST_WORDS]}" if lines else cause
