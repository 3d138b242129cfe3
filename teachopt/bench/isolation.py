"""One solve in a process of its own, which is ended whatever it does.

Importing Pyomo takes over a second, so a server does that once, and forks itself for each run. It
is not the one of multiprocessing, which imports the user's script again, and which a daemonic
worker may not use.
"""

import json
import os
import pickle
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from teachopt.core.errors import InputError, SolverError, TeachoptError
from teachopt.core.matrices import Floats
from teachopt.models.parts import Model
from teachopt.solvers.compiled import Compiled, as_model
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.pyomo import register_plugin
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel, loader_of
from teachopt.solvers.solver import Solver, usable_solver


@dataclass(frozen=True)
class Claim:
    """What a solver said about the arrays without their offset, and what that cost."""

    outcome: Outcome[Floats]
    load_seconds: float
    solve_seconds: float
    cpu_seconds: float
    nodes: int | None


def solve_once(
    arrays: Compiled, solver: Solver, time_limit: float, seed: int, on_start: Callable[[], object]
) -> Claim:
    """Solve a whole model, and leave the solver's claims as it made them.

    `on_start` is called as the clock starts: after the imports, with the Pyomo model built.
    """
    solver = usable_solver(solver)
    loader_of(solver.name)
    model = as_model(arrays)
    on_start()
    run = Run(solver, False, time_limit, seed)
    outcome: Outcome[Floats] = Outcome(Ending.TIME_LIMIT)
    started, cpu_before = time.monotonic(), _cpu_seconds()
    with run.stoppable():
        found = _loaded(model, run).solve()
        point = None if found.point is None else found.point["x"]
        outcome = Outcome(found.ending, point, found.bound)
    total, solving = time.monotonic() - started, run.stats()["seconds"]["solve"]
    return Claim(
        outcome, max(0.0, total - solving), solving, _cpu_seconds() - cpu_before, run.nodes
    )


def _cpu_seconds() -> float:
    """Of all threads, and of the solvers that are programs."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _loaded(model: Model, run: Run) -> LoadedModel:
    """A solver that will not even take the model has refused it, which is no failure to solve."""
    try:
        return LoadedModel(lambda: model, run)
    except SolverError as error:
        raise InputError(str(error)) from error


# The files in a run's folder, through which the benchmark, the server and the run speak.
TASK, LOG, PID, STARTED, REPLY, EXIT = "task", "log", "pid", "started", "reply", "exit"


@dataclass(frozen=True)
class Task:
    """`plugin` is the pickled class of a solver that the user registered with Pyomo."""

    arrays: Compiled
    solver: Solver
    plugin: bytes | None
    time_limit: float
    seed: int


@dataclass(frozen=True)
class Failure:
    status: str
    reason: str


def serve() -> None:
    """Make a run for each folder that is named on standard input, one at a time."""
    loader_of("highs")
    for line in sys.stdin:
        folder = Path(json.loads(line))
        if not hasattr(os, "fork"):
            _run_in(folder)
            break
        if (child := os.fork()) == 0:
            try:
                os.setsid()
                _run_in(folder)
            except BaseException:
                traceback.print_exc()
            os._exit(0 if (folder / REPLY).exists() else 1)
        _leave(folder / EXIT, _exit_code(child, folder))


def _exit_code(child: int, folder: Path) -> int:
    """Wait for the run. Our input closes if the benchmark dies, and then the run must end too."""
    while (ended := os.waitpid(child, os.WNOHANG))[0] == 0:
        if select.select([sys.stdin], [], [], _FIRST_PAUSE)[0]:
            _kill_with_children(child)
            shutil.rmtree(folder, ignore_errors=True)
            sys.exit()
    return os.waitstatus_to_exitcode(ended[1])


def _run_in(folder: Path) -> None:
    """Take the task from the folder, and leave the reply there."""
    _leave(folder / PID, os.getpid())
    with open(os.devnull, "rb") as nothing, open(folder / LOG, "wb") as log:
        for stream, number in ((nothing, 0), (log, 1), (log, 2)):
            os.dup2(stream.fileno(), number)
    # A killed solver's files go with the folder.
    os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
    with suppress(OSError):
        # If memory runs out, Linux should end this run, and not the benchmark.
        Path("/proc/self/oom_score_adj").write_text("1000")
    _leave(folder / REPLY, (_reply(folder), _own_peak_bytes()))


def _leave(path: Path, value: object) -> None:
    """Whole or not at all, since another process is watching for it."""
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps(value))
    unfinished.replace(path)


def _left(path: Path) -> Any:
    return pickle.loads(path.read_bytes()) if path.exists() else None


def _reply(folder: Path) -> Claim | Failure:
    try:
        task: Task = _left(folder / TASK)
        if task.plugin is not None:
            register_plugin(task.solver.name, pickle.loads(task.plugin))
        start = (folder / STARTED).touch
        return solve_once(task.arrays, task.solver, task.time_limit, task.seed, start)
    except InputError as error:
        return Failure("unsupported", str(error))
    except MemoryError:
        return Failure("error", "out of memory")
    except TeachoptError as error:
        return Failure("error", str(error))


def _own_peak_bytes() -> int:
    """Linux keeps the exact peak, which sampling can miss."""
    with suppress(OSError):
        for line in Path("/proc/self/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
    return 0


# A run is killed this many seconds, plus this share of its limit, after the limit.
GRACE_SECONDS = 3.0
_GRACE_SHARE = 0.1
# For the imports and for building the Pyomo model, before the clock starts.
_SECONDS_TO_START = 600.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.05
_LAST_WORDS = 300
_PROGRAM = "from teachopt.bench.isolation import serve; serve()"
_idle_servers: list["subprocess.Popen[str]"] = []


def in_own_process(task: Task) -> tuple[Claim | Failure, int]:
    """The reply, and the peak memory in bytes of the process together with its children."""
    server = _server()
    assert server.stdin is not None
    with tempfile.TemporaryDirectory(prefix="teachopt-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        _leave(folder / TASK, task)
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(name), file=server.stdin, flush=True)
            is_overdue, peak = _watch(server, folder, task.time_limit)
        finally:
            code = _end_run(server, folder)
        log = folder / LOG
        printed = log.read_text("utf-8", errors="replace") if log.exists() else ""
        if task.solver.verbose:
            print(printed, end="")
        if (reply := _left(folder / REPLY)) is not None:
            return reply[0], max(peak, reply[1])
        if is_overdue:
            return Failure("killed", "it did not stop at the time limit"), peak
        return Failure("error", _cause_of_death(code, printed)), peak


def stop_servers() -> None:
    """End the idle ones. Those in an executor's processes end with them."""
    with suppress(IndexError):
        while True:
            _stop(_idle_servers.pop())


def _server() -> "subprocess.Popen[str]":
    with suppress(IndexError):
        while (server := _idle_servers.pop()).poll() is not None:
            _stop(server)
        return server
    search_path = os.pathsep.join(os.path.abspath(place) for place in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        env={**os.environ, "PYTHONPATH": search_path, "PYTHONUNBUFFERED": "1"},
        # Ctrl-C must not reach the solver, or a run that was cut short would pass for a result.
        start_new_session=True,
    )


def _stop(server: "subprocess.Popen[str]") -> None:
    with suppress(BrokenPipeError), server:
        server.kill()


def _watch(server: "subprocess.Popen[str]", folder: Path, limit: float) -> tuple[bool, int]:
    """Wait for a reply or a death. Gives whether time ran out first, and the most memory seen."""
    deadline, has_started, peak = time.monotonic() + _SECONDS_TO_START, False, 0
    pause = _FIRST_PAUSE
    while server.poll() is None and not any((folder / end).exists() for end in (REPLY, EXIT)):
        if not has_started and (folder / STARTED).exists():
            has_started = True
            deadline = time.monotonic() + limit * (1 + _GRACE_SHARE) + GRACE_SECONDS
        if time.monotonic() > deadline:
            return True, peak
        if has_started:
            peak = max(peak, sum(map(_resident_bytes, _family(_left(folder / PID)))))
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
    return False, peak


def _end_run(server: "subprocess.Popen[str]", folder: Path) -> int:
    """Kill all that is left of the run, and give its exit code. A live server is kept for more."""
    pid = _left(folder / PID)
    _kill_with_children(server.pid if pid is None else pid)
    while (code := _left(folder / EXIT)) is None and server.poll() is None:
        time.sleep(_FIRST_PAUSE)
    if code is None:
        _stop(server)
        return server.returncode
    _idle_servers.append(server)
    return int(code)


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    return []


def _resident_bytes(member: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(member.memory_info().rss)
    return 0


def _kill_with_children(pid: int) -> None:
    """The group holds the orphans of a crash, and the family holds any that left the group."""
    for member in _family(pid):
        with suppress(psutil.Error):
            member.kill()
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _cause_of_death(code: int, printed: str) -> str:
    cause = f"its process exited with code {code}"
    if code < 0:
        cause = f"its process died of signal {-code} ({signal.strsignal(-code)})"
        if -code == signal.SIGKILL:
            cause += ", as when memory runs out"
    lines = printed.strip().splitlines()
    return f"{cause}: {lines[-1][:_LAST_WORDS]}" if lines else cause
