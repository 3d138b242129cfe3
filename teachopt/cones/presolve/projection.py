"""Proposals from non-negative least squares. Nothing here is trusted until it is certified."""

from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from teachopt.core.matrices import Floats, Indices, largest
from teachopt.solvers.run import Run

# Tuning values, all of them.

ZERO_RESIDUAL = 1e-11
"""A residual this short, relative to the target, suggests that the target is in the cone."""
_NNLS_STEPS_PER_ROW = 10
_NNLS_SPARE_STEPS = 100
_ROUNDS = 60
# A weight will do once every row has this share of the margin that the working rows have.
_ENOUGH_MARGIN = 0.5
# The working set grows with the width, up to this many columns.
_MOST_COUNTED_COLUMNS = 100


def nonnegative_fit(
    points: Floats, target: Floats, working: Indices
) -> tuple[Indices, Floats, Floats]:
    """The support, coefficients and residual of the closest combination of the working rows."""
    weights = np.zeros(len(working))
    if len(working):
        steps = _NNLS_STEPS_PER_ROW * len(working) + _NNLS_SPARE_STEPS
        with suppress(RuntimeError):
            weights, _ = nnls(points[working].T, target, maxiter=steps)
    used = weights > 0
    support, weights = working[used], weights[used]
    # SciPy's own residual can be 0 for a wrong point.
    return support, weights, target - weights @ points[support]


def widest_weight(unit: Floats, run: Run) -> tuple[Floats, Indices, Floats]:
    """The shortest point of the rows' convex hull, with the rows and shares that make it.

    It is a weight far from every row's boundary, or else zero, and those rows cancel.
    """
    count, width = unit.shape
    columns = min(width, _MOST_COUNTED_COLUMNS)
    starting_rows = 4 * columns + 20
    entering_rows = 2 * columns + 8
    working = np.arange(0, count, max(1, count // starting_rows))
    # Projecting (0, 1) onto the cone of the rows (ψ, 1) leaves the residual (−weight, margin).
    apex = np.append(np.zeros(width), 1.0)
    for _ in range(_ROUNDS):
        run.check()
        lifted = np.column_stack([unit[working], np.ones(len(working))])
        support, shares, residual = nonnegative_fit(lifted, apex, np.arange(len(working)))
        weight, margin = -residual[:-1], residual[-1]
        rows = working[support]
        if residual @ residual < ZERO_RESIDUAL**2:
            break
        products = unit @ weight
        short = np.flatnonzero(products < _ENOUGH_MARGIN * margin)
        if len(short) == 0:
            break
        working = np.union1d(rows, short[largest(-products[short], entering_rows)])
    return weight, rows, shares
