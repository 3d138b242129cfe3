"""Adding and comparing costs. Whole ones are exact, at any size."""

import math
from fractions import Fraction

import numpy as np

from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import Floats

COST_PRECISION = 1e-12
"""Sums of fractional costs this close, relative to their size, count as equal.

Each cost and price is rounded to about 10⁻¹⁶, and a sum has thousands of them at most.
"""


def are_whole(costs: Floats) -> bool:
    return bool((costs == np.rint(costs)).all())


def total_cost(costs: Floats, *, whole: bool) -> float:
    """An exact int for whole costs, and otherwise the float nearest to the sum."""
    return sum(map(int, costs.tolist())) if whole else math.fsum(costs.tolist())


def bound_from(prices: Floats, *, whole: bool) -> float:
    """The sum of the prices, rounded up to an int if the costs that it bounds are whole."""
    total = math.fsum(prices.tolist())
    if not whole:
        return total
    # Below the limit every integer is a float, so rounding to the nearest float passes none.
    if total < EXACT_INTEGER_LIMIT:
        return math.ceil(total)
    return math.ceil(sum(map(Fraction, prices.tolist())))


def meets(bound: float, cost: float, *, whole: bool) -> bool:
    """Whether a lower bound shows that nothing is cheaper than `cost`."""
    is_exact = whole or cost == math.inf
    return bound >= (cost if is_exact else cost - COST_PRECISION * abs(cost))
