"""Probabilities as users give them: exact if they can be."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import SupportsFloat

import numpy as np

from teachopt.core.errors import InputError

Probability = Fraction | float
Weight = SupportsFloat
"""A probability or a count as a user gives it: any real number, or a Decimal."""

# Floats this close are taken as equal, so that rounding does not break a tie. It is an allowance,
# of about 45 times the spacing of floats near 1.
FLOAT_TIE = 1e-14
# A ratio between about 2^−1000 and 2^1000 is a float with all its digits: those end at 2^−1022.
_FLOAT_RANGE_BITS = 1000


def checked_weight(value: object, what: str) -> Probability:
    """A finite, non-negative number: a Fraction unless it was a float."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Decimal):
        value = Fraction(value) if value.is_finite() else math.nan
    if isinstance(value, Real) and not value < 0:
        if isinstance(value, Rational):
            return Fraction(value)
        if math.isfinite(value):
            return float(value)
    raise InputError(f"{what} must be a finite number, at least 0; got {value!r:.40}")


def logarithm(value: Probability) -> float:
    """Also of a Fraction that is too small, or too close to 1, for a float."""
    if not value:
        return -math.inf
    if isinstance(value, float):
        return math.log(value)
    top, bottom = value.as_integer_ratio()
    if abs(top.bit_length() - bottom.bit_length()) > _FLOAT_RANGE_BITS:
        return math.log(top) - math.log(bottom)
    if 2 * top > bottom:
        # Subtracting 1 in integers keeps the digits of a ratio that is close to it.
        return math.log1p((top - bottom) / bottom)
    return math.log(top / bottom)


def same(one: Probability, other: Probability) -> bool:
    """Equal, up to rounding if either is a float."""
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=FLOAT_TIE)
    return one == other


def sole_largest(values: Sequence[Probability]) -> int | None:
    """The place of the largest value, unless it is tied or zero."""
    best = max(range(len(values)), key=values.__getitem__)
    as_large = [value for value in values if same(value, values[best])]
    return None if len(as_large) > 1 or values[best] == 0 else best


def stored(value: Probability) -> int | float | str:
    """A JSON value that reads back to the same number."""
    if isinstance(value, float):
        return value
    return value.numerator if value.denominator == 1 else str(value)
