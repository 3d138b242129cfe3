"""One vocabulary for what every solver says, and what the back ends share."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

import numpy as np

from teachopt.core.costs import are_whole
from teachopt.core.errors import SolverError
from teachopt.core.matrices import EPSILON, Floats, Matrix

SOLVER_ERROR = 1e-5
"""Solvers hold integrality to 1e-6, so a bound of 9.000001 may mean 9."""
SOLVER_PRECISION = 1e-6
"""A solver's bound may also be off by this share of the whole objective.

GLPK prunes within 1e-7 of it, and the others' feasibility tolerances are 1e-6 at most.
"""
PYOMO_LOCK = threading.RLock()
"""Pyomo swaps the process's streams and keeps global stacks, so one thread uses it at a time."""
LARGEST_COST = 2.0**30
"""Solvers' tolerances are absolute, near 10⁻⁷, so they cannot tell larger costs apart."""
# Fractional costs share a unit if each is a multiple of it but for a few roundings, as 0.1 and 0.3.
_ROUNDING = 16 * EPSILON
_FINEST_DIVISION = 10**6

Values = TypeVar("Values")


class Ending(Enum):
    """Why a solve ended. A crash is a `SolverError`, not an ending."""

    OPTIMAL = "optimal"
    INFEASIBLE = "infeasible"
    UNBOUNDED = "unbounded"
    TIME_LIMIT = "time_limit"
    INTERRUPT = "interrupt"
    UNDECIDED = "solver"
    """The solver gave no verdict: numerical trouble, or a limit among its own options."""


@dataclass(frozen=True)
class Outcome(Generic[Values]):
    """A solver's claims about a minimization, still to be checked by the caller.

    Attributes
    ----------
    point
        The variables' values, if any were found. A back end gives them by column, and the
        gateway by name.
    bound
        No point has a smaller objective.
    duals
        A multiplier for each row of an LP, from solvers that give them.
    nodes
        The size of the search tree, from solvers that say.
    seconds
        The solver's own time, from a back end whose `solve` also translates the model.
    """

    ending: Ending
    point: Values | None = None
    bound: float = -math.inf
    duals: Floats | None = None
    nodes: int | None = None
    seconds: float | None = None


class Backend(Protocol):
    """A Pyomo model, loaded into a solver so that it can be changed and solved again."""

    def solve(self, start: Floats | None = None) -> Outcome[Floats]: ...

    def set_costs(self, costs: Floats) -> None: ...

    def add_rows(self, matrix: Matrix, bound: float | Floats) -> None:
        """Require `matrix @ variables >= bound`."""

    def set_row_bound(self, row: int, bound: float) -> None:
        """Move the lower bound of a ≥ row; −inf switches it off."""


def trusted(bound: float) -> float:
    """As much of a solver's lower bound as its tolerances leave."""
    return bound - SOLVER_ERROR - SOLVER_PRECISION * abs(bound) if math.isfinite(bound) else bound


def common_unit(costs: Floats) -> float | None:
    """The largest number of which each cost is a whole multiple: an int for whole costs."""
    sizes = np.unique(abs(costs[costs != 0]))
    if are_whole(sizes):
        return math.gcd(*map(int, sizes.tolist())) or 1
    if sizes[-1] > sizes[0] * LARGEST_COST:
        return None
    divisions = 1
    for ratio in (sizes / sizes[0]).tolist():
        fraction = Fraction(ratio).limit_denominator(_FINEST_DIVISION)
        divisions = math.lcm(divisions, fraction.denominator)
        if abs(fraction - ratio) > _ROUNDING * ratio or divisions > _FINEST_DIVISION:
            return None
    return float(sizes[0] / divisions)


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn any failure of this solver into a `SolverError`."""
    try:
        yield
    except SolverError:
        raise
    except Exception as error:  # each solver fails in its own way
        reason = " ".join(str(error).split()) or type(error).__name__
        raise SolverError(f"solver {name!r} failed: {reason}") from error
