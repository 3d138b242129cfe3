"""Whether Pyomo can reach a solver that we know only by its name."""

import logging

import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept

from teachopt.core.errors import SolverError
from teachopt.solvers.outcome import PYOMO_LOCK
from teachopt.solvers.solver import available_solvers


def require_available(name: str) -> None:
    installed = ", ".join(available_solvers())
    if name not in pyo.SolverFactory:
        raise SolverError(f"Pyomo knows no solver named {name!r}; installed here: {installed}")
    with PYOMO_LOCK, LoggingIntercept(module="pyomo", level=logging.ERROR):
        try:
            found = bool(pyo.SolverFactory(name).available(exception_flag=False))
        except Exception:  # each plugin fails in its own way
            found = False
    if not found:
        raise SolverError(
            f"solver {name!r} is not installed; install its program or Python package as its "
            f"makers describe, or use one of: {installed}"
        )
