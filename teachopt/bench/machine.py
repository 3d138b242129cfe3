"""The software and the hardware that a run was made with."""

import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil

import teachopt
from teachopt.solvers.solver import PACKAGES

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
                package = "python-sat" if word == "cadical" else module.partition(".")[0]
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
