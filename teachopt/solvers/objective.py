"""Costs on integer variables, restated so that a solver's tolerance hides as little as possible.

A bound within 10⁻⁶ of the best point proves it only if no other point can be that close. So the
solver gets the smallest whole costs that rank the points in the same order, where there are any.
"""

import math
from fractions import Fraction

import numpy as np

from teachopt.core.costs import are_whole
from teachopt.core.matrices import EPSILON, Floats
from teachopt.solvers.outcome import trusted

# Solvers' tolerances are absolute, near 10⁻⁷, so they tell costs apart only within this range.
_LARGEST_COST = 2.0**30
_SMALLEST_COST = 2.0**-10
# With no common unit, the least cost becomes this, so that the absolute tolerance matters little.
_LEAST_SCALED = 16
# Fractional costs share a unit if each is a multiple of it but for a few roundings, as 0.1 and 0.3.
_ROUNDING = 16 * EPSILON
_FINEST_DIVISION = 10**6


class SolverObjective:
    """`costs` are for the solver, and `lower_bound` turns its bound back into the true units."""

    def __init__(self, costs: Floats, *, binary: bool) -> None:
        self._unit = common_unit(costs)
        # For nearly equal costs: what each has in common, and the smaller number that replaces it.
        self._base = self._small_base = 1
        if self._unit is not None:
            costs = np.rint(costs / self._unit)
            if binary and (costs >= 0).all() and costs.any():
                costs = self._with_small_base(costs)

        sizes = abs(costs[costs != 0])
        wanted = 1.0 if self._unit is not None else sizes.min() / _LEAST_SCALED
        # A power of two changes no digit.
        self._scale = 2.0 ** math.ceil(math.log2(max(wanted, sizes.max(initial=0) / _LARGEST_COST)))
        scaled = costs / self._scale
        overlooked = abs(scaled) < _SMALLEST_COST
        self.costs = np.where(overlooked, 0.0, scaled)
        # The most that leaving those out can raise a point's value.
        self._left_out = -float(scaled[overlooked & (scaled < 0)].sum())
        if not binary and scaled[overlooked].any():
            self._left_out = math.inf

    def lower_bound(self, solver_bound: float) -> float:
        """An int if the true costs are whole."""
        bound: float = (trusted(solver_bound) - self._left_out) * self._scale
        if self._unit is None or not math.isfinite(bound):
            return bound
        count, rest = divmod(math.ceil(bound), self._small_base)
        return (count * self._base + rest) * self._unit

    def _with_small_base(self, costs: Floats) -> Floats:
        """If one cost outweighs all the excesses over it, the fewest variables always win.

        Any other base that outweighs them ranks the points in the same way.
        """
        base = costs[costs > 0].min()
        excess = np.where(costs > 0, costs - base, 0)
        small_base = sum(map(int, excess.tolist())) + 1
        if small_base >= base:
            return costs
        self._base, self._small_base = int(base), small_base
        return np.where(costs > 0, excess + small_base, 0)


def common_unit(costs: Floats) -> float | None:
    """The largest number of which each cost is a whole multiple: an int for whole costs."""
    sizes = np.unique(abs(costs[costs != 0]))
    if are_whole(sizes):
        return math.gcd(*map(int, sizes.tolist())) or 1
    if sizes[-1] > sizes[0] * _LARGEST_COST:
        return None
    divisions = 1
    for ratio in (sizes / sizes[0]).tolist():
        fraction = Fraction(ratio).limit_denominator(_FINEST_DIVISION)
        divisions = math.lcm(divisions, fraction.denominator)
        if abs(fraction - ratio) > _ROUNDING * ratio or divisions > _FINEST_DIVISION:
            return None
    return float(sizes[0] / divisions)
