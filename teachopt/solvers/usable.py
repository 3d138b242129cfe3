"""Refusing a solver that cannot run, before any work is done."""

import inspect
import shutil
import warnings

from teachopt.core.errors import SolverError
from teachopt.solvers.options import loosening_options
from teachopt.solvers.solver import INSTALL_COMMANDS, Solver, is_installed

# Without their Python packages, Pyomo can still run these solvers as programs.
_PROGRAMS = {"gurobi": ("gurobi.sh", "gurobi.bat", "gurobi_cl", "gurobi"), "cplex": ("cplex",)}


class _WarnedSolver(Solver):
    """A call hands this to the runs of its parts, so that they do not warn again."""


def usable_solver(solver: str | Solver) -> Solver:
    """Refuse a missing solver at once, even if presolve might never have called it."""
    chosen = solver if isinstance(solver, Solver) else Solver(solver)
    name = chosen.name
    has_program = any(map(shutil.which, _PROGRAMS.get(chosen.name, ())))
    if name not in INSTALL_COMMANDS or (has_program and not is_installed(name)):
        from teachopt.solvers.pyomo_plugins import require_available

        require_available(chosen.name)
    elif not is_installed(name):
        command = INSTALL_COMMANDS[name]
        raise SolverError(f"solver {chosen.name!r} is not installed; install it with: {command}")
    elif chosen.name == "highs" and chosen.options:
        from teachopt.solvers.backends.highs_backend import configured

        configured(chosen, seed=0)
    elif chosen.name == "cp-sat" and chosen.options:
        from teachopt.solvers.backends.cpsat_backend import configured_cp_sat

        configured_cp_sat(chosen, seed=0)
    loosening = loosening_options(chosen)
    if not loosening or isinstance(chosen, _WarnedSolver):
        return chosen
    warnings.warn(
        f"with {', '.join(map(repr, loosening))} set as given, the search of solver "
        f"{chosen.name!r} proves nothing: its answers are used, but not its bounds or its "
        "'optimal'; use the solver's default to get a proof",
        stacklevel=_callers_level(),
    )
    return _WarnedSolver(
        chosen.name, options=chosen.options, threads=chosen.threads, verbose=chosen.verbose
    )


def _callers_level() -> int:
    """The `stacklevel` of the nearest code outside this package."""
    frame, level = inspect.currentframe(), 0
    while frame is not None and frame.f_globals.get("__name__", "").startswith("teachopt."):
        frame, level = frame.f_back, level + 1
    return level
