"""A counterexample weight in the user's own units."""

import math
from fractions import Fraction

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.proofs import Integers, Outside, as_floats, over_common_denominator
from teachopt.core.matrices import Floats, Mask, Matrix, column_max


def erring_weights(
    cone: Cone, shown: Mask, target: int, separator: Outside, interior: Outside
) -> Floats | Integers:
    """Weights that are positive on every shown row and not on the target row."""
    # A feature that never differs can only cost digits in the user's own scores.
    weights = _erring(cone, shown, target, separator, interior)
    return np.where(column_max(cone.raw) > 0, weights, 0 * weights)


def _erring(
    cone: Cone, shown: Mask, target: int, separator: Outside, interior: Outside
) -> Floats | Integers:
    rows = np.append(np.flatnonzero(shown), target)
    if cone.row_scale[target] == 0:
        separator = interior
    weights = separator.weight / cone.column_scale
    if _plainly_errs(cone.raw[rows], weights, cone.rounding):
        return np.asarray(weights)

    # The separator is zero on some shown rows. A little of the interior weight lifts them.
    flat, lift = _integers(cone, separator), _integers(cone, interior)
    vector = cone.integers(rows[-1:])[0]
    room = [Fraction(-vector @ flat, vector @ lift)] if vector @ lift > 0 else []
    balanced = Fraction(max(abs(flat).max(), 1), max(abs(lift).max(), 1))
    share = min([*room, 2 * balanced]) / 2
    exact = flat * share.denominator + lift * share.numerator
    if not cone.exact:
        return np.asarray(as_floats(exact) / cone.column_scale)
    exact //= math.gcd(*exact) or 1
    rounded = as_floats(exact)
    return rounded if _plainly_errs(cone.raw[rows], rounded, cone.rounding) else exact


def _plainly_errs(rows: Matrix, weights: Floats, rounding: float) -> bool:
    """Whether the signs come out right in floating point, in any order of summation."""
    products, error = rows @ weights, rounding * (abs(rows) @ abs(weights))
    return bool((products[:-1] > error[:-1]).all() and products[-1] <= -error[-1])


def _integers(cone: Cone, weight: Outside) -> Integers:
    if weight.integers is not None:
        return weight.integers
    pairs = zip(weight.weight.tolist(), cone.integer_scale.tolist(), strict=True)
    fractions = [Fraction(value) / Fraction(scale) for value, scale in pairs]
    return np.array(over_common_denominator(fractions)[0], dtype=object)
