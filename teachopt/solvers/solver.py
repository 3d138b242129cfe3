"""Which solver to use, and whether it is installed."""

import importlib.util
import shutil
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.frozen import FrozenDict
from teachopt.solvers.options import is_gap

# The module through which each of these solvers is reached.
PACKAGES = {
    "highs": "highspy",
    "scip": "pyscipopt",
    "cp-sat": "ortools.sat.python.cp_model",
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
        "highs", "glpk", "cbc", "scip", "cp-sat", "gurobi", "cplex", "xpress", or any other
        name that Pyomo knows.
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
    """The installed ones among highs, glpk, cbc, scip, cp-sat, gurobi, cplex and xpress.

    Examples
    --------
    >>> available_solvers()[0]
    'highs'
    """
    return [name for name in INSTALL_COMMANDS if is_installed(name)]


def solves_lps(name: str) -> bool:
    return name != "cp-sat"


def stays_loaded(name: str) -> bool:
    """Whether we reach the solver through its own Python package, which keeps the model."""
    if name == "cplex" and shutil.which("cplex"):
        return False  # the program comes with a full licence, which the package may lack
    return name in PACKAGES and is_installed(name)


def is_installed(name: str) -> bool:
    if name in _PROGRAMS:
        return shutil.which(_PROGRAMS[name]) is not None
    return importlib.util.find_spec(PACKAGES[name].partition(".")[0]) is not None
