"""How far to trust a feature value. docs/numerics.md gives the reasons."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.errors import InputError
from teachopt.core.matrices import EPSILON, Floats, Mask, Matrix, entries

DOUBLE_TOLERANCE = 64 * EPSILON
"""The default for float64.

Text with 15 digits is off by up to 5·10⁻¹⁵, or 23 ε. The rest is room for a short computation:
a choice, and no bound on the user's arithmetic.
"""
LEAST_TOLERANCE = 4 * EPSILON
"""The least for floats. Subtracting and scaling them rounds by ε/2 a step; 4 is a chosen margin."""
COARSE_NOISE = 1e-5
"""With more noise than this, rounding may well hide a ray, and users are told. A tuning value."""

# The default for float32 and float16, in their own ε. Storing a value in such a type is off by up
# to ε/2, so this leaves room for four roundings.
_NARROW_FLOAT_EPSILONS = 2

# Widened float32 values are told from short numbers by a heuristic.
# float32 holds all integers up to 2^24 and the even ones up to 2^25, so these are no evidence.
_SMALL_INTEGER_LIMIT = 2**25
# A short number such as 0.375 ends in zero bits. Of rounded ones, about 1 in 8 ends in 000.
_LAST_BITS = 0b111
# Tuning values: how many distinct rounded values settle it, and about how many rows are looked at.
_LEAST_ROUNDED_VALUES = 4
_SAMPLED_ROWS = 2_000

# Fractions usually show at once, so this many rows are tried first. It bears on speed only.
_FIRST_ROWS = 256


def resolve_tolerance(features: Matrix, tolerance: float | None) -> float:
    """The relative error allowed in each feature value; zero means exact integers."""
    if tolerance is not None and non_negative(tolerance, "tolerance") >= 1:
        raise InputError(f"tolerance is a relative error and must be below 1; got {tolerance!r}")
    values = entries(features)
    may_be_exact = tolerance is None or tolerance == 0
    if may_be_exact and _all_whole(values) and not _holds_widened_float32(features):
        return 0.0
    if tolerance is not None:
        return max(float(tolerance), LEAST_TOLERANCE)
    if values.dtype != np.float64:
        return _NARROW_FLOAT_EPSILONS * float(np.finfo(values.dtype).eps)
    if _holds_widened_float32(features):
        return _NARROW_FLOAT_EPSILONS * float(np.finfo(np.float32).eps)
    return DOUBLE_TOLERANCE


def whole_columns(features: Matrix) -> Mask:
    """The columns that hold only exact integers."""
    return _columns_where(features, _whole(entries(features)))


def _columns_where(features: Matrix, holds: Mask) -> Mask:
    """The columns in which `holds` is true of every stored entry."""
    if sparse.issparse(features):
        failures = np.bincount(features.indices[~holds], minlength=features.shape[1])
        return np.asarray(failures == 0)
    return np.asarray(holds.reshape(-1, features.shape[-1]).all(axis=0))


def _whole(values: NDArray[Any]) -> Mask:
    if values.dtype.kind != "f":
        return np.ones(values.shape, bool)
    # From here on neighboring floats are at least 1 apart: each is whole merely by rounding.
    always_whole_from = 2.0 ** np.finfo(values.dtype).nmant
    return np.asarray((values == np.rint(values)) & (abs(values) < always_whole_from))


def _all_whole(values: NDArray[Any]) -> bool:
    if values.dtype.kind != "f":
        return True
    return bool(_whole(values[:_FIRST_ROWS]).all() and _whole(values).all())


def _holds_widened_float32(features: Matrix) -> bool:
    """Whether some columns of doubles are widened float32 values, and not just short numbers."""
    if features.dtype != np.float64 or 0 in features.shape:
        return False
    step = max(1, features.shape[0] // _SAMPLED_ROWS)
    values = _entries_of_float32_columns(features[::step])
    is_fraction_or_large = (values != np.rint(values)) | (abs(values) >= _SMALL_INTEGER_LIMIT)
    uses_last_bits = (np.ascontiguousarray(values).view(np.uint32) & _LAST_BITS) != 0
    rounded = values[is_fraction_or_large & uses_last_bits]
    return len(np.unique(abs(rounded))) >= _LEAST_ROUNDED_VALUES


def _entries_of_float32_columns(features: Matrix) -> NDArray[np.float32]:
    """The entries of those columns that float32 holds exactly."""
    with np.errstate(over="ignore"):
        narrowed = entries(features).astype(np.float32)
    fits = _columns_where(features, narrowed == entries(features))
    if sparse.issparse(features):
        return np.asarray(narrowed[fits[features.indices]])
    return narrowed[..., fits]


def best_within(scores: Floats, errors: Floats, available: Mask) -> Mask:
    """In each row, the available actions whose score could be the highest, given its error."""
    least_best = np.where(available, scores - errors, -np.inf).max(axis=1, keepdims=True)
    return np.asarray(available & (scores + errors >= least_best))
