"""Proposals from non-negative least squares. Nothing here is trusted until it is certified."""

from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from teachopt.core.matrices import Floats, Indices, largest
from teachopt.solvers.run import Run

_ROUNDS = 60
REACHED = 1e-11
"""A residual this short, relative to the target, suggests that the target is in the cone."""


def fit(points: Floats, target: Floats, working: Indices) -> tuple[Indices, Floats, Floats]:
    """The support, coefficients and residual of the closest combination of the working rows."""
    weights = np.zeros(len(working))
    if len(working):
        with suppress(RuntimeError):
            weights = nnls(points[working].T, target, maxiter=10 * len(working) + 100)[0]
    support, weights = working[weights > 0], weights[weights > 0]
    # SciPy's own residual can be 0 for a wrong point.
    return support, weights, target - weights @ points[support]


def widest_weight(unit: Floats, run: Run) -> tuple[Floats, Indices, Floats]:
    """The shortest point of the rows' convex hull, with the rows and shares that make it.

    It is a weight far from every row's boundary, or else zero, and those rows cancel.
    """
    count, width = unit.shape
    working = np.arange(0, count, max(1, count // (4 * min(width, 100) + 20)))
    apex = np.append(np.zeros(width), 1.0)
    for _ in range(_ROUNDS):
        run.check()
        lifted = np.column_stack([unit[working], np.ones(len(working))])
        support, shares, residual = fit(lifted, apex, np.arange(len(working)))
        weight, margin, rows = -residual[:-1], residual[-1], working[support]
        if residual @ residual < REACHED**2:
            break
        products = unit @ weight
        short = np.flatnonzero(products < margin / 2)
        if len(short) == 0:
            break
        working = np.union1d(rows, short[largest(-products[short], 2 * min(width, 100) + 8)])
    return weight, rows, shares
