"""Repairing a solver's answer in exact arithmetic.

A solver's support is right, or nearly so, even where its numbers are too coarse to prove it.
Starting from that support, the active-set method of Lawson and Hanson finds the exact projection
of a vector onto a cone. A zero residual is a combination, and any other is a separating weight.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from teachopt.cones.cone import GRID, Cone
from teachopt.core.matrices import Floats, Indices, Mask, batches
from teachopt.solvers.run import Run

Integers: TypeAlias = NDArray[np.object_]
"""An array of Python integers."""

# Soundness: floats may rule a row out only if its exact product cannot be positive. One
# `Cone.rounding` bounds the error of the product. A second, which is at least 4 · ε/2, covers the
# two roundings that turn the residual into floats, and the far smaller step to the grid.
_SCREENING_ROUNDINGS = 2
# Tuning: how many cells are multiplied as Python integers at a time.
_INTEGER_BATCH_CELLS = 4096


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
    previous_pivot = 1
    pivots = []
    for step in range(count):
        run.check()
        pivot = table[step, step]
        if pivot == 0:
            continue
        rest = slice(step + 1, None)
        below = table[rest, step, None]
        right = table[step, rest]
        # Each quotient is a minor of the table, so the division leaves no remainder.
        table[rest, rest] = (table[rest, rest] * pivot - below * right) // previous_pivot
        previous_pivot = pivot
        pivots.append(step)
    # The last pivot is the determinant, which clears every denominator by Cramer's rule.
    determinant = previous_pivot
    numerators = np.zeros((count, len(targets)), dtype=object)
    for step in reversed(pivots):
        known = table[step, step + 1 : count] @ numerators[step + 1 :]
        numerators[step] = (table[step, count:] * determinant - known) // table[step, step]
    return numerators.T, int(determinant)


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
    """Whether the data's own error explains the residual.

    That is, ‖target − Σ λᵢ ψᵢ‖∞ ≤ noise(target) + Σ λᵢ noise(ψᵢ), which for exact data is zero.
    """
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
    """The exact least-squares fit by these rows, with coefficients of any sign."""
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
        blocked = fit.numerators <= 0
        if not blocked.any():
            return fit
        goal = fit.numerators * Fraction(1, fit.denominator)
        step = min(weights[blocked] / (weights[blocked] - goal[blocked]))
        weights = weights + step * (goal - weights)
        positive = weights > 0
        support, weights = support[positive], weights[positive]


def _improving_row(cone: Cone, residual: Integers, allowed: Mask, run: Run) -> int | None:
    """An allowed row with a positive product with the residual. Floats pick; integers decide."""
    if not residual.any():
        return None
    direction = as_floats(residual) * cone.integer_scale
    scores = cone.unit @ direction
    error = _SCREENING_ROUNDINGS * cone.rounding * abs(direction).sum()
    candidates = np.flatnonzero(allowed & (scores >= -error))
    candidates = candidates[np.argsort(-scores[candidates])]
    for part in batches(len(candidates), cone.width, cells=_INTEGER_BATCH_CELLS):
        run.check()
        products = cone.integers(candidates[part]) @ residual
        if products.max() > 0:
            return int(candidates[part][products.argmax()])
    return None


def nearby_fractions(values: Floats, largest_denominator: int) -> tuple[list[int], int]:
    """Guess the fractions that these floats stand for: their numerators, over one denominator."""
    return over_common_denominator(
        [Fraction(value).limit_denominator(largest_denominator) for value in values.tolist()]
    )


def over_common_denominator(fractions: Sequence[Fraction]) -> tuple[list[int], int]:
    common = math.lcm(*(fraction.denominator for fraction in fractions))
    return [int(fraction * common) for fraction in fractions], common
