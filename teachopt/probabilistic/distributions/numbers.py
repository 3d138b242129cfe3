"""Probabilities as users give them: exact if they can be."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np

from teachopt.core.errors import InputError

Probability = Fraction | float

# Floats this close are taken as equal, so that rounding does not break a tie.
FLOAT_TIE = 1e-14


def checked_weight(value: Any, what: str) -> Probability:
    """A finite, non-negative number: a Fraction unless it was a float."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Decimal):
        value = Fraction(value) if value.is_finite() else math.nan
    if (
        not isinstance(value, Real)
        or not (isinstance(value, Rational) or math.isfinite(value))
        or value < 0
    ):
        raise InputError(f"{what} must be a finite number, at least 0; got {value!r:.40}")
    return Fraction(value) if isinstance(value, Rational) else float(value)


def logarithm(value: Probability) -> float:
    """Also of a Fraction that is too small, or too close to 1, for a float."""
    if isinstance(value, float):
        return math.log(value) if value else -math.inf
    top, bottom = value.as_integer_ratio()
    if abs(top.bit_length() - bottom.bit_length()) > 1000 or not top:
        return math.log(top) - math.log(bottom) if top else -math.inf
    return math.log1p((top - bottom) / bottom) if 2 * top > bottom else math.log(top / bottom)


def same(one: Probability, other: Probability) -> bool:
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=FLOAT_TIE)
    return one == other


def sole_largest(values: Sequence[Probability]) -> int | None:
    best = max(range(len(values)), key=values.__getitem__)
    tied = sum(same(value, values[best]) for value in values) > 1
    return None if tied or values[best] == 0 else best


def stored(value: Probability) -> int | float | str:
    """A JSON value that reads back to the same number."""
    if isinstance(value, float):
        return value
    return value.numerator if value.denominator == 1 else str(value)
