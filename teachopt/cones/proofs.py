"""Turning a solver's view of a cone into a proof, one way or the other."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from teachopt.cones.cone import Cone, product_error
from teachopt.cones.rational import (
    Integers,
    as_floats,
    nearby_fractions,
    projections,
    within_noise,
)
from teachopt.core.matrices import Floats, Indices, Mask, dense, take_rows
from teachopt.solvers.run import Run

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
