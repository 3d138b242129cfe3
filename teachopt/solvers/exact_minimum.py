"""The minimum of costs on integer variables, claimed no further than a solver can show it.

Where the solver's tolerance leaves a gap, its point is excluded and the model solved again. Once
the bound on all the other points passes the best one, that is the minimum.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from teachopt.core.costs import are_whole, meets
from teachopt.core.matrices import Floats
from teachopt.solvers.objective import SolverObjective
from teachopt.solvers.outcome import Ending, Outcome, trusted
from teachopt.solvers.run import Run

# With more points than this inside the tolerance, the gap stays open. Each costs a whole solve.
_MOST_EXCLUDED = 10


class Exclusion(NamedTuple):
    """The row `coefficients @ x >= bound`."""

    coefficients: Floats
    bound: float


Solve = Callable[[Floats, Sequence[Exclusion]], Outcome[Floats]]
"""Minimizes with these costs and further rows. Its point is rounded, and has been checked."""


def exact_minimum(costs: Floats, solve: Solve, run: Run, *, binary: bool) -> Outcome[Floats]:
    """The best point and a true bound. It ends OPTIMAL only if they meet.

    `binary` says whether each variable with a cost is 0 or 1.
    """
    objective = SolverObjective(costs, binary=binary)
    whole = are_whole(costs)
    best, least, bound = None, math.inf, -math.inf
    exclusions: list[Exclusion] = []
    with run.stoppable():
        while len(exclusions) <= _MOST_EXCLUDED:
            outcome = solve(objective.costs, exclusions)
            if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED) and best is None:
                return Outcome(outcome.ending)
            if outcome.ending is Ending.INFEASIBLE:
                return Outcome(Ending.OPTIMAL, best, least)
            if outcome.point is not None:
                value = _value(costs, outcome.point, whole)
                if value < least:
                    best, least = outcome.point, value
            others = objective.lower_bound(outcome.bound)
            # The excluded points cost `least` or more. With none, a false bound is left to show.
            bound = max(bound, min(others, least) if exclusions else others)
            if best is not None and meets(bound, least, whole=whole):
                return Outcome(Ending.OPTIMAL, best, bound)
            if outcome.point is None or not binary or not _is_finished(outcome, objective.costs):
                break
            exclusions.append(_no_cheaper_than(costs, outcome.point))
    return Outcome(Ending.UNDECIDED, best, bound)


def _is_finished(outcome: Outcome[Floats], costs: Floats) -> bool:
    """Whether the solver's bound meets its point, as nearly as its tolerance lets it."""
    if outcome.ending is not Ending.OPTIMAL or outcome.point is None:
        return False
    return outcome.bound >= trusted(float(costs @ outcome.point))


def _value(costs: Floats, point: Floats, whole: bool) -> float:
    used = np.flatnonzero(costs * point)
    terms = zip(costs[used].tolist(), point[used].tolist(), strict=True)
    if whole:
        return sum(int(cost) * int(amount) for cost, amount in terms)
    return math.fsum(cost * amount for cost, amount in terms)


def _no_cheaper_than(costs: Floats, point: Floats) -> Exclusion:
    """A cheaper point drops one of this one's costs, or takes a gain that it left."""
    paid = (costs > 0) & (point == 1)
    forgone = (costs < 0) & (point == 0)
    return Exclusion(forgone.astype(float) - paid, 1.0 - paid.sum())
