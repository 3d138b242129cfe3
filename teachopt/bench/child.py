"""The process of one run. It takes its task from a folder, and leaves its reply there."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from teachopt.core.errors import InputError, TeachoptError
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.one_solve import Claim, register_plugin, solve_once
from teachopt.solvers.solver import Solver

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
