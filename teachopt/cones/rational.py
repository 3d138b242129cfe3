"""Repairing a solver's answer in exact arithmetic.

A solver's support is right, or nearly so, even where its numbers are too coarse to prove it.
Starting from that support, the active-set method of Lawson and Hanson finds the exact projection
of a vector onto a cone. A zero residual is a combination, and any other is a separating weight.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.cones.cone import GRID, Cone
from teachopt.core.matrices import Floats, Indices, Mask, batches
from teachopt.solvers.run import Run

Integers = NDArray[Any]
"""An array of Python integers."""


@dataclass(frozen=True)
class Projection:
    """`denominator · target = numerators @ support rows + residual`, in integers."""

    support: Indices
    numerators: Integers
    denominator: int
    residual: Integers


def solve_gram(rows: Integers, targets: Integers, run: Run) -> tuple[Integers, int]:
    """Least-squares coefficients of each target over `rows`, as numerators and a denominator.

    Rows that depend on earlier ones get zero. This is Bareiss's fraction-free elimination.
    """
    count = len(rows)
    table = np.hstack([rows @ rows.T, rows @ targets.T])
    previous, pivots = 1, []
    for step in range(count):
        run.check()
        pivot = table[step, step]
        if pivot == 0:
            continue
        below, right = table[step + 1 :, step, None], table[step, step + 1 :]
        table[step + 1 :, step + 1 :] = (
            table[step + 1 :, step + 1 :] * pivot - below * right
        ) // previous
        previous = pivot
        pivots.append(step)
    numerators = np.zeros((count, len(targets)), dtype=object)
    for step in reversed(pivots):
        known = table[step, step + 1 : count] @ numerators[step + 1 :]
        numerators[step] = (table[step, count:] * previous - known) // table[step, step]
    return numerators.T, int(previous)


def projections(
    cone: Cone, target: int, allowed: Mask, start: Indices, run: Run
) -> Iterator[Projection]:
    """Ever closer points of the allowed rows' cone. The last is the closest to the target."""
    vector = cone.integers(np.array([target]))[0]
    current = _fit(cone, vector, start, run)
    while not (current.numerators > 0).all():
        current = _fit(cone, vector, current.support[current.numerators > 0], run)
    while True:
        yield current
        entering = _improving_row(cone, current.residual, allowed, run)
        if entering is None:
            return
        current = _admit(cone, vector, current, entering, run)


def within_noise(cone: Cone, target: int, projection: Projection) -> bool:
    """Whether the data's own error explains the residual."""
    worst = int(abs(projection.residual).max(initial=0))
    if cone.exact:
        return worst == 0
    weights = np.array([int(n) / projection.denominator for n in projection.numerators])
    allowance = cone.noise[target] + weights @ cone.noise[projection.support]
    return bool(worst / (projection.denominator * GRID) <= allowance)


def as_floats(integers: Integers) -> Floats:
    """The same direction, with largest entry ±1."""
    scale = int(abs(integers).max(initial=0)) or 1
    return np.array([int(value) / scale for value in integers])


def _fit(cone: Cone, vector: Integers, support: Indices, run: Run) -> Projection:
    rows = cone.integers(support)
    used = np.flatnonzero((rows != 0).any(axis=0))
    numerators, denominator = solve_gram(rows[:, used], vector[None, used], run)
    residual = denominator * vector - numerators[0] @ rows
    return Projection(support, numerators[0], denominator, residual)


def _admit(cone: Cone, vector: Integers, current: Projection, row: int, run: Run) -> Projection:
    """Add a row, and walk toward the new fit, dropping rows whose coefficient reaches zero."""
    support = np.append(current.support, row)
    weights = np.append(current.numerators, 0) * Fraction(1, current.denominator)
    while True:
        fit = _fit(cone, vector, support, run)
        blocked = ~(fit.numerators > 0)
        if not blocked.any():
            return fit
        goal = fit.numerators * Fraction(1, fit.denominator)
        step = min(weights[blocked] / (weights[blocked] - goal[blocked]))
        weights = weights + step * (goal - weights)
        support, weights = support[weights > 0], weights[weights > 0]


def _improving_row(cone: Cone, residual: Integers, allowed: Mask, run: Run) -> int | None:
    """An allowed row with a positive product with the residual. Floats pick; integers decide."""
    if not residual.any():
        return None
    direction = as_floats(residual) * cone.integer_scale
    scores = cone.unit @ direction
    doubt = 2 * cone.rounding * abs(direction).sum()
    candidates = np.flatnonzero(allowed & (scores >= -doubt))
    candidates = candidates[np.argsort(-scores[candidates])]
    for part in batches(len(candidates), cone.width, cells=4096):
        run.check()
        products = cone.integers(candidates[part]) @ residual
        if products.max() > 0:
            return int(candidates[part][products.argmax()])
    return None


def over_common_denominator(fractions: Sequence[Fraction]) -> tuple[list[int], int]:
    common = math.lcm(*(fraction.denominator for fraction in fractions))
    return [int(fraction * common) for fraction in fractions], common
