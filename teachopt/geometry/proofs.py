"""Turning a solver's view of a cone into a proof, one way or the other.

A solver's support is right, or nearly so, even where its numbers are too coarse to prove it.
Starting from that support, the active-set method of Lawson and Hanson finds the exact projection
of a vector onto a cone. A zero residual is a combination, and any other is a separating weight.

Floats are tried before that exact arithmetic. The weight that proved each ray extreme is kept, so
that a lesson can carry its proof.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import nnls

from teachopt.core.limits import MAX_CERTIFICATE_CELLS
from teachopt.core.matrices import Floats, Indices, Mask, Matrix, batches, dense, take_rows
from teachopt.geometry.cone import GRID, Cone, product_error
from teachopt.solvers.run import Run

Integers: TypeAlias = NDArray[np.object_]
"""An array of Python integers."""

# Soundness: floats may rule a row out only if its exact product cannot be positive. One
# `Cone.rounding` bounds the error of the product. A second, which is at least 4 · ε/2, covers the
# two roundings that turn the residual into floats, and the far smaller step to the grid.
_SCREENING_ROUNDINGS = 2
# Tuning: how many cells are multiplied as Python integers at a time.
_INTEGER_BATCH_CELLS = 4096

TINY = 1e-300
"""Keeps a divisor above zero, in a proposal."""

# Tuning values. Each shapes a proposal that is then checked, so a poor value costs only time.

# A tilt aims to clear this many slacks: more than one, since tilting changes the slack itself.
_AIMED_SLACKS = 2
# The target's height counts as at least this share of its product with the weight. That keeps
# the tilt below 1,000 where the height is nearly zero, or negative.
_LEAST_HEIGHT_SHARE = 1e-3
# With exact data, a coefficient this small is taken for the rounding of a zero.
_NEGLIGIBLE_COEFFICIENT = 1e-12
# A combination that needs larger denominators is left to rational arithmetic.
_LARGEST_DENOMINATOR = 10**6
_NNLS_STEPS_PER_ROW = 30
_NNLS_SPARE_STEPS = 100

# Most rays get no price, so more weights are kept than a certificate may hold.
_MOST_KEPT_CELLS = 10 * MAX_CERTIFICATE_CELLS

Keep = Callable[[Indices, Matrix], None]
"""Takes some rays, and for each an outward direction: one in which no other row goes as far."""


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


@dataclass(frozen=True)
class Inside:
    """The vector is a non-negative combination of these rows."""

    support: Indices


@dataclass(frozen=True)
class Outside:
    """A weight for unit rows that is negative on the vector, and on no allowed row.

    `integers` is the same weight for `Cone.integers`, where only rationals could find it.
    """

    weight: Floats
    integers: Integers | None = None


def separating_weight(
    cone: Cone, target: int, allowed: Mask, weight: Floats, interior: Floats
) -> Floats | None:
    """Tilt a solver's weight toward `interior` until its signs are certain, if possible.

    The certificate is a weight w with

        target·w < −slack,  and  ψ·w > slack for every allowed row ψ.

    No non-negative combination of the allowed rows is then the target, even up to noise.
    """
    heights = cone.unit @ interior
    products = cone.unit @ weight
    aim = _AIMED_SLACKS * product_error(cone, weight)
    # A tilt of t adds t · height to each product. The allowed rows need some; the target limits it.
    least_tilt = ((aim - products)[allowed] / heights[allowed]).max(initial=0.0)
    target_height = max(heights[target], _LEAST_HEIGHT_SHARE * abs(products[target]), TINY)
    most_tilt = -(products[target] + aim[target]) / target_height
    if not least_tilt < most_tilt:
        return None
    tilted = np.asarray(weight + (least_tilt + most_tilt) / 2 * interior)

    products = cone.unit @ tilted
    slacks = product_error(cone, tilted)
    proved = products[target] < -slacks[target] and (products > slacks)[allowed].all()
    return tilted if proved else None


def settle(cone: Cone, target: int, allowed: Mask, hint: Indices, run: Run) -> Inside | Outside:
    """Decide whether the target is in the cone of the allowed rows, starting from `hint`.

    Floats try for a combination first. Failing that, the target is projected onto the cone in
    rationals. If noise does not explain the residual r, then ψ·r ≤ 0 for every allowed row ψ and
    target·r > 0, so −r is a separating weight.
    """
    support, weights = _float_combination(cone, target, hint)
    if _combination_holds(cone, target, support, weights):
        return Inside(support)
    for projection in projections(cone, target, allowed, support, run):
        if within_noise(cone, target, projection):
            return Inside(projection.support)
    weight = -projection.residual
    return Outside(as_floats(weight) * cone.integer_scale, weight)


def _float_combination(cone: Cone, target: int, hint: Indices) -> tuple[Indices, Floats]:
    """Propose a support among the hinted rows, and its coefficients. Empty if none is found."""
    rows = take_rows(cone.unit, np.append(hint, target))
    used_columns = np.flatnonzero(abs(rows).sum(axis=0))
    if len(hint) == 0 or len(used_columns) == 0:
        return hint[:0], np.zeros(0)
    rows = dense(rows[:, used_columns])
    steps = _NNLS_STEPS_PER_ROW * len(hint) + _NNLS_SPARE_STEPS
    try:
        weights, _ = nnls(rows[:-1].T, rows[-1], maxiter=steps)
    except RuntimeError:
        return hint[:0], np.zeros(0)
    used = weights > (_NEGLIGIBLE_COEFFICIENT if cone.exact else 0)
    return hint[used], weights[used]


def _combination_holds(cone: Cone, target: int, support: Indices, weights: Floats) -> bool:
    """Check target = Σ λᵢ ψᵢ, for these coefficients λ ≥ 0.

    Exact data must meet it in integers, with fractions near λ. Other data must meet, in floats,

        ‖target − Σ λᵢ ψᵢ‖∞ ≤ noise(target) + Σ λᵢ noise(ψᵢ).
    """
    if not cone.exact:
        vector = dense(take_rows(cone.unit, np.array([target])))[0]
        residual = abs(vector - weights @ take_rows(cone.unit, support)).max()
        return bool(residual <= cone.noise[target] + weights @ cone.noise[support])
    raw_weights = weights * cone.row_scale[target] / cone.row_scale[support]
    numerators, denominator = nearby_fractions(raw_weights, _LARGEST_DENOMINATOR)
    factors = np.array([*numerators, -denominator], object)
    remainder = factors @ cone.integers(np.append(support, target))
    return not remainder.any()


@dataclass(frozen=True)
class _Batch:
    """Outward directions over the `used` columns, where `interior` gives heights."""

    rays: Indices
    outward: Matrix
    used: Indices
    interior: Floats


class Separators:
    """The weights that proved rays extreme."""

    def __init__(self) -> None:
        self._batches: list[_Batch] = []
        self._cells = 0

    def keeper(self, used: Indices, interior: Floats) -> Keep:
        """For outward directions over these columns of the cone."""

        def keep(rays: Indices, outward: Matrix) -> None:
            self._cells += outward.size
            if self._cells <= _MOST_KEPT_CELLS:
                self._batches.append(_Batch(rays, outward, used, interior))

        return keep

    def tangents(self, cone: Cone, interior: Floats, rays: Indices) -> Floats:
        """For each ray, a weight that should be zero on it and positive on every other row.

        Nothing is promised: the caller checks them.
        """
        own = take_rows(cone.unit, rays)
        place = np.full(len(cone), -1)
        place[rays] = np.arange(len(rays))
        if sum(int((place[batch.rays] >= 0).sum()) for batch in self._batches) < len(rays):
            # A ray that was not kept is the only one with its sign in some column.
            tangents = _by_lone_signs(cone, own, interior)
        else:
            tangents = np.zeros(own.shape)
        for batch in self._batches:
            wanted = place[batch.rays] >= 0
            if wanted.any():
                places = place[batch.rays[wanted]]
                vectors = dense(take_rows(own, places))[:, batch.used]
                weights = np.zeros((len(places), cone.width))
                outward = dense(take_rows(batch.outward, np.flatnonzero(wanted)))
                weights[:, batch.used] = _touching(outward, vectors, batch.interior)
                tangents[places] = weights
        return tangents


def _touching(outward: Floats, rays: Floats, interior: Floats) -> Floats:
    """Turn each outward direction into a weight that is zero on its ray, with largest entry ±1."""
    reach = np.einsum("ij,ij->i", outward, rays) / (rays @ interior)
    weights = reach[:, None] * interior - outward
    sizes = abs(weights).max(axis=1, keepdims=True)
    return np.asarray(weights / np.where(sizes > 0, sizes, 1))


def _by_lone_signs(cone: Cone, rays: Matrix, interior: Floats) -> Floats:
    """The columns in which a ray alone has its sign make its outward direction."""
    cells = sparse.coo_array(rays)
    positives, negatives = (cone.unit > 0).sum(axis=0), (cone.unit < 0).sum(axis=0)
    alone = np.where(cells.data > 0, positives[cells.col], negatives[cells.col]) == 1
    rows, columns, values = cells.row[alone], cells.col[alone], cells.data[alone]
    reach = np.bincount(rows, abs(values), rays.shape[0]) / (rays @ interior)
    weights = np.outer(reach, interior)
    weights[rows, columns] -= np.sign(values)
    return weights
