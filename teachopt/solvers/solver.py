"""Which solver to use, and refusing one that cannot run before any work is done."""

import ast
import importlib.util
import inspect
import logging
import re
import shutil
import warnings
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, SolverError
from teachopt.core.frozen import FrozenDict
from teachopt.solvers.options import is_gap, loosening_options
from teachopt.solvers.outcome import PYOMO_LOCK

# The module through which each of these solvers is reached.
PACKAGES = {
    "highs": "highspy",
    "scip": "pyscipopt",
    "cp-sat": "ortools.sat.python.cp_model",
    "cadical": "pysat.solvers",
    "gurobi": "gurobipy",
    "cplex": "cplex",
    "xpress": "xpress",
}
_PROGRAMS = {"glpk": "glpsol", "cbc": "cbc"}
INSTALL_COMMANDS = {
    "highs": "pip install highspy",
    "glpk": "apt-get install glpk-utils (or: conda install -c conda-forge glpk)",
    "cbc": "apt-get install coinor-cbc (or: conda install -c conda-forge coincbc)",
    "scip": "pip install pyscipopt (the teachopt[scip] extra)",
    "cp-sat": "pip install ortools (the teachopt[cpsat] extra)",
    "cadical": "pip install python-sat (the teachopt[sat] extra)",
    "gurobi": "pip install gurobipy",
    "cplex": "pip install cplex",
    "xpress": "pip install xpress",
}


@dataclass(frozen=True)
class Solver:
    """A solver and its settings.

    Parameters
    ----------
    name
        "highs", "glpk", "cbc", "scip", "cp-sat", "cadical", "gurobi", "cplex", "xpress", or any
        other name that Pyomo knows.
    options
        Passed on under the solver's own names. The optimality gap is always zero.
    threads
        How many threads it may use on an integer program.
    verbose
        Print its log.

    Examples
    --------
    >>> Solver("highs", options={"presolve": "off"}).name
    'highs'
    """

    name: str
    _: KW_ONLY
    options: Mapping[str, object] | None = None
    threads: int | None = None
    verbose: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"solver must be a name or a teachopt.Solver; got {self.name!r}")
        if not isinstance(self.options, Mapping | None):
            raise InputError(f"solver options must be a mapping; got {self.options!r}")
        if self.threads is not None:
            whole_number(self.threads, "threads", least=1)
        for option, value in (self.options or {}).items():
            if is_gap(option) and value != 0:
                raise InputError(
                    f"solver option {option!r} must stay 0, or 'optimal' would prove nothing; "
                    "use time_limit to stop early with bounds"
                )
        name = self.name.lower() if self.name.lower() in INSTALL_COMMANDS else self.name
        vars(self).update(name=name, options=FrozenDict(self.options or {}))


def available_solvers() -> list[str]:
    """The installed ones among highs, glpk, cbc, scip, cp-sat, cadical, gurobi, cplex and xpress.

    Examples
    --------
    >>> available_solvers()[0]
    'highs'
    """
    return [name for name in INSTALL_COMMANDS if is_installed(name)]


def wrong_answer(name: str, what: str) -> SolverError:
    """For a claim of this solver that our own arithmetic refutes."""
    return SolverError(
        f"solver {name!r} {what}. Rounding inside the solver is the usual cause, so try another "
        "solver, or numbers that are closer in size"
    )


def solves_lps(name: str) -> bool:
    return name not in ("cp-sat", "cadical")


def stays_loaded(name: str) -> bool:
    """Whether we reach the solver through its own Python package, which keeps the model."""
    if name == "cplex" and shutil.which("cplex"):
        return False  # the program comes with a full licence, which the package may lack
    return name in PACKAGES and is_installed(name)


def is_installed(name: str) -> bool:
    if name in _PROGRAMS:
        return shutil.which(_PROGRAMS[name]) is not None
    return importlib.util.find_spec(PACKAGES[name].partition(".")[0]) is not None


# Without their Python packages, Pyomo can still run these solvers as programs.
_FALLBACK_PROGRAMS = {
    "gurobi": ("gurobi.sh", "gurobi.bat", "gurobi_cl", "gurobi"),
    "cplex": ("cplex",),
}


class _WarnedSolver(Solver):
    """A call hands this to the runs of its parts, so that they do not warn again."""


def usable_solver(solver: str | Solver) -> Solver:
    """Refuse a missing solver at once, even if presolve might never have called it."""
    chosen = solver if isinstance(solver, Solver) else _spelled(solver)
    name = chosen.name
    has_program = any(map(shutil.which, _FALLBACK_PROGRAMS.get(name, ())))
    if name not in INSTALL_COMMANDS or (has_program and not is_installed(name)):
        _require_plugin(name)
    elif not is_installed(name):
        command = INSTALL_COMMANDS[name]
        raise SolverError(f"solver {name!r} is not installed; install it with: {command}")
    elif name == "highs" and chosen.options:
        from teachopt.solvers.highs import configured

        configured(chosen, seed=0)
    elif name == "cp-sat" and chosen.options:
        from teachopt.solvers.cpsat import configured_cp_sat

        configured_cp_sat(chosen, seed=0)
    elif name == "cadical" and chosen.options:
        raise InputError("solver 'cadical' takes no options")
    loosening = loosening_options(chosen)
    if not loosening or isinstance(chosen, _WarnedSolver):
        return chosen
    warnings.warn(
        f"teachopt does not know {', '.join(map(repr, loosening))} to be safe as given, so the "
        f"search of solver {name!r} proves nothing. Its answers are checked and used, but its "
        "bounds and its claims of 'optimal' are not. For a proof, keep the solver's default",
        stacklevel=_callers_level(),
    )
    return _WarnedSolver(
        name, options=chosen.options, threads=chosen.threads, verbose=chosen.verbose
    )


def _spelled(text: str) -> Solver:
    """A name, or a name and its settings as a benchmark prints them: highs (presolve=off)."""
    if not isinstance(text, str) or "(" not in text:
        return Solver(text)
    found = re.fullmatch(r"\s*([^\s(]+)\s*\((.*)\)\s*", text)
    # A comma inside a list parts no settings.
    parts = re.split(r",(?![^\[(]*[\])])", found[2]) if found and found[2].strip() else []
    settings = [re.fullmatch(r"\s*([^=:]+?)\s*[=:]\s*(\S.*?)\s*", part) for part in parts]
    options = {setting[1]: _setting(setting[2]) for setting in settings if setting}
    if found is None or len(options) < len(settings):
        raise InputError(
            "write a solver's settings as highs(presolve=off, threads=1), each of them once; "
            f"got {text!r:.80}"
        )
    threads = options.pop("threads", None)
    return Solver(found[1], options=options, threads=threads)


def _setting(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text


def _callers_level() -> int:
    """The `stacklevel` of the nearest code outside this package."""
    frame, level = inspect.currentframe(), 0
    while frame is not None and frame.f_globals.get("__name__", "").startswith("teachopt."):
        frame, level = frame.f_back, level + 1
    return level


def _require_plugin(name: str) -> None:
    """Refuse a name by which Pyomo reaches no solver."""
    import pyomo.environ as pyo
    from pyomo.common.log import LoggingIntercept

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
