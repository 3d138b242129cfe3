"""Proposals from non-negative least squares. Nothing here is trusted until it is certified."""

from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from teachopt.data.matrices import Floats, Indices, largest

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


def widest_weight(unit: Floats, rounds: int = 40) -> Floats:
    """A weight that is far from every row's boundary: the shortest point of their convex hull."""
    count, width = unit.shape
    working = np.arange(0, count, max(1, count // (4 * width + 20)))
    apex = np.append(np.zeros(width), 1.0)
    weight = np.zeros(width)
    for _ in range(rounds):
        lifted = np.column_stack([unit[working], np.ones(len(working))])
        support, _, residual = fit(lifted, apex, np.arange(len(working)))
        weight, margin = -residual[:-1], residual[-1]
        if margin < REACHED**2:
            break
        products = unit @ weight
        short = np.flatnonzero(products < margin / 2)
        if len(short) == 0:
            break
        working = np.union1d(working[support], short[largest(-products[short], 2 * width + 8)])
    return weight
