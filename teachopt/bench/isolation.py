"""One solve in a new Python process, which is ended whatever it does, and the machine it ran on.

Not multiprocessing: that imports the user's script again, and a daemonic worker may not use it.
"""

import os
import pickle
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

import teachopt
from teachopt.core.errors import InputError, SolverError, TeachoptError
from teachopt.core.matrices import Floats
from teachopt.models.parts import Model
from teachopt.solvers.compiled import Compiled, as_model
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.pyomo import register_plugin
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel, loader_of
from teachopt.solvers.solver import PACKAGES, Solver, usable_solver


@dataclass(frozen=True)
class Claim:
    """What a solver said about the arrays without their offset, and what that cost."""

    outcome: Outcome[Floats]
    load_seconds: float
    solve_seconds: float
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
    started = time.monotonic()
    with run.stoppable():
        found = _loaded(model, run).solve()
        point = None if found.point is None else found.point["x"]
        outcome = Outcome(found.ending, point, found.bound)
    total, solving = time.monotonic() - started, run.stats()["seconds"]["solve"]
    return Claim(outcome, max(0.0, total - solving), solving, run.nodes)


def _loaded(model: Model, run: Run) -> LoadedModel:
    """A solver that will not even take the model has refused it, which is no failure to solve."""
    try:
        return LoadedModel(lambda: model, run)
    except SolverError as error:
        raise InputError(str(error)) from error


TASK, STARTED, REPLY = "task", "started", "reply"
# A process rather than a thread, since some solvers never let another thread run.
_WATCHDOG = 'read line; rm -rf -- "$0"; kill -s KILL 0'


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


def main(folder: str) -> None:
    """The process of one run. It takes its task from the folder, and leaves its reply there."""
    _end_with_parent(folder)
    with suppress(OSError):
        # If memory runs out, Linux should end this run, and not the benchmark.
        Path("/proc/self/oom_score_adj").write_text("1000")
    unfinished = Path(folder, f"{REPLY}.part")
    unfinished.write_bytes(pickle.dumps((_reply(Path(folder)), _own_peak_bytes())))
    unfinished.replace(Path(folder, REPLY))


def _reply(folder: Path) -> Claim | Failure:
    try:
        task: Task = pickle.loads((folder / TASK).read_bytes())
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


def _end_with_parent(folder: str) -> None:
    """Our input closes when the benchmark dies, however it dies. Then this process group ends."""
    if os.name == "posix":
        subprocess.Popen(["/bin/sh", "-c", _WATCHDOG, folder])
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())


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
_SECONDS_BETWEEN_LOOKS = 0.05
_LAST_WORDS = 300
_PROGRAM = "import sys; from teachopt.bench.isolation import main; main(sys.argv[1])"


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


_COMMANDS = {"glpk": ("glpsol", "--version"), "cbc": ("cbc", "-quit")}
_SECONDS_TO_ANSWER = 2


@cache
def versions(solver: str) -> str:
    return (
        f"{_solver_version(solver)}, teachopt {teachopt.__version__}, "
        f"Pyomo {metadata.version('pyomo')}, Python {platform.python_version()}"
    )


def _solver_version(solver: str) -> str:
    with suppress(metadata.PackageNotFoundError, OSError, subprocess.SubprocessError):
        for word, module in PACKAGES.items():
            if word in solver:
                package = module.partition(".")[0]
                return f"{package} {metadata.version(package)}"
        if solver in _COMMANDS:
            done = subprocess.run(
                _COMMANDS[solver], input=b"", capture_output=True, timeout=_SECONDS_TO_ANSWER
            )
            if found := re.search(rb"\d+(\.\d+)+", done.stdout):
                return f"{solver} {found[0].decode()}"
    return f"{solver} of unknown version"


@cache
def hardware() -> str:
    gigabytes = psutil.virtual_memory().total / 1e9
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {psutil.cpu_count()} logical cores, {gigabytes:.0f} GB, {system}"


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.M):
            return found[1]
    return platform.processor() or "unknown processor"
