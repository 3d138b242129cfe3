"""Refusing a solver that cannot run, before any work is done."""

from teachopt.core.errors import SolverError
from teachopt.solvers.solver import INSTALL_COMMANDS, Solver, is_installed


def usable_solver(solver: str | Solver) -> Solver:
    """Refuse a missing solver at once, even if presolve might never have called it."""
    chosen = solver if isinstance(solver, Solver) else Solver(solver)
    if chosen.name not in INSTALL_COMMANDS:
        from teachopt.solvers.pyomo_plugins import require_available

        require_available(chosen.name)
    elif not is_installed(chosen.name):
        command = INSTALL_COMMANDS[chosen.name]
        raise SolverError(f"solver {chosen.name!r} is not installed; install it with: {command}")
    elif chosen.name == "highs" and chosen.options:
        from teachopt.solvers.options.highs_options import configured

        configured(chosen, seed=0)
    return chosen
