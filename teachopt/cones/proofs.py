"""Turning a solver's view of a cone into a proof, one way or the other."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.optimize import nnls

from teachopt.cones.cone import Cone, slack
from teachopt.cones.rational import (
    Integers,
    as_floats,
    over_common_denominator,
    projections,
    within_noise,
)
from teachopt.core.matrices import Floats, Indices, Mask, dense, take_rows
from teachopt.solvers.run import Run

_LARGEST_DENOMINATOR = 10**6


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
    """Tilt a solver's weight toward `interior` until its signs are beyond doubt, if possible."""
    heights, products = cone.unit @ interior, cone.unit @ weight
    doubt = 2 * slack(cone, weight)
    least = ((doubt - products)[allowed] / heights[allowed]).max(initial=0.0)
    most = -(products[target] + doubt[target]) / max(
        heights[target], 1e-3 * abs(products[target]), 1e-300
    )
    if not least < most:
        return None
    tilted = np.asarray(weight + (least + most) / 2 * interior)
    products, doubt = cone.unit @ tilted, slack(cone, tilted)
    proved = products[target] < -doubt[target] and (products > doubt)[allowed].all()
    return tilted if proved else None


def settle(cone: Cone, target: int, allowed: Mask, hint: Indices, run: Run) -> Inside | Outside:
    """Decide whether the target is in the cone of the allowed rows, starting from `hint`."""
    support, weights = _float_combination(cone, target, hint)
    if _combination_holds(cone, target, support, weights):
        return Inside(support)
    for projection in projections(cone, target, allowed, support, run):
        if within_noise(cone, target, projection):
            return Inside(projection.support)
    weight = -projection.residual
    return Outside(as_floats(weight) * cone.integer_scale, weight)


def _float_combination(cone: Cone, target: int, hint: Indices) -> tuple[Indices, Floats]:
    rows = take_rows(cone.unit, np.append(hint, target))
    rows = dense(rows[:, np.flatnonzero(abs(rows).sum(axis=0))])
    if len(hint) == 0 or rows.shape[1] == 0:
        return hint[:0], np.zeros(0)
    try:
        weights = nnls(rows[:-1].T, rows[-1], maxiter=30 * len(hint) + 100)[0]
    except RuntimeError:
        return hint[:0], np.zeros(0)
    used = weights > (1e-12 if cone.exact else 0)
    return hint[used], weights[used]


def _combination_holds(cone: Cone, target: int, support: Indices, weights: Floats) -> bool:
    if not cone.exact:
        vector = dense(take_rows(cone.unit, np.array([target])))[0]
        residual = abs(vector - weights @ take_rows(cone.unit, support)).max()
        return bool(residual <= cone.noise[target] + weights @ cone.noise[support])
    raw_weights = weights * cone.row_scale[target] / cone.row_scale[support]
    fractions = [Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) for x in raw_weights.tolist()]
    whole, common = over_common_denominator(fractions)
    numerators = np.array([*whole, -common], object)
    return not (numerators @ cone.integers(np.append(support, target))).any()
