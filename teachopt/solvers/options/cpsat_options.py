"""A CP-SAT object with our settings and the user's."""

from ortools.sat.python import cp_model

from teachopt.core.errors import InputError
from teachopt.solvers.solver import Solver

# CP-SAT runs a different strategy on each worker, and eight pay even on two cores.
_WORKERS = 8


def configured_cp_sat(solver: Solver, seed: int) -> cp_model.CpSolver:
    """A fresh CP-SAT with our settings, then the user's."""
    cp_sat = cp_model.CpSolver()
    options = {
        "absolute_gap_limit": 0.0,
        "num_workers": solver.threads or _WORKERS,
        "random_seed": seed % 2**31,
        "log_search_progress": solver.verbose,
        "catch_sigint_signal": False,
        **(solver.options or {}),
    }
    if "num_search_workers" in options:  # the older name, which may not stand beside the newer
        options["num_workers"] = options.pop("num_search_workers")
    for name, value in options.items():
        try:
            default = getattr(cp_sat.parameters, name)
            if isinstance(value, list | tuple):
                default.extend(value)
            else:
                choices = getattr(default, "__members__", {})
                setattr(cp_sat.parameters, name, choices.get(value, value))
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise InputError(f"CP-SAT does not accept the option {name}={value!r}") from None
    return cp_sat
