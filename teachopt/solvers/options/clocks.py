"""When a solver's clock may have run out, whatever the solver then says."""

import math

from teachopt.solvers.options.option_names import as_number, engine_of, settings
from teachopt.solvers.solver import Solver

_TIME_OPTIONS = {
    "highs": ("time_limit",),
    "glpk": ("tmlim",),
    "cbc": ("sec(onds)",),
    "scip": ("limits/time",),
    "cp-sat": ("max_time_in_seconds",),
    "gurobi": ("TimeLimit",),
    "cplex": ("timelimit",),
    "xpress": ("timelimit", "maxtime"),
}
# Solvers stop a little early, by this share of the limit at most.
_EARLY = 0.1
# CBC can end its preprocessing well before its limit, so it gets a wide margin.
_EARLY_CBC = 0.6


def own_limits(solver: Solver) -> dict[str, float]:
    """The time limits among the solver's options, in seconds, by the keys that the user wrote."""
    if not solver.options:
        return {}
    limits = {
        key: abs(as_number(value)) or math.inf if name == "maxtime" else as_number(value)
        for name in _TIME_OPTIONS.get(engine_of(solver), ())
        for key, value in settings(solver, name).items()
    }
    return {key: seconds for key, seconds in limits.items() if seconds >= 0}


def earliest_stop(solver: Solver, remaining: float) -> float:
    """The seconds into a solve from which its clock may have ended it."""
    own = min(own_limits(solver).values(), default=math.inf)
    if engine_of(solver) != "cbc":
        return min(remaining, own) * (1 - _EARLY)
    # CBC's own limit counts CPU time, which passes faster with more threads.
    counts = [as_number(count) for count in settings(solver, "thread(s)").values()]
    threads = max(1, solver.threads or 1, *counts)
    return min(remaining, own / threads) * (1 - _EARLY_CBC)
