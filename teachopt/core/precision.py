"""How far to trust a feature value. docs/numerics.md gives the reasons."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.errors import InputError
from teachopt.core.matrices import EPSILON, Floats, Mask, Matrix, entries

DOUBLE_TOLERANCE = 64 * EPSILON
LEAST_TOLERANCE = 4 * EPSILON
COARSE_NOISE = 1e-5
"""With more noise than this, rounding may well hide a ray, and users are told."""
_SAMPLED_ROWS = 2_000


def resolve_tolerance(features: Matrix, tolerance: float | None) -> float:
    """The relative error allowed in each feature value; zero means exact integers."""
    if tolerance is not None and non_negative(tolerance, "tolerance") >= 1:
        raise InputError(f"tolerance is a relative error and must be below 1; got {tolerance!r}")
    values = entries(features)
    if not tolerance and _all_whole(values) and not _was_single(features):
        return 0.0
    if tolerance is not None:
        return max(float(tolerance), LEAST_TOLERANCE)
    if values.dtype != np.float64:
        return 2 * float(np.finfo(values.dtype).eps)
    return 2 * float(np.finfo(np.float32).eps) if _was_single(features) else DOUBLE_TOLERANCE


def whole_columns(features: Matrix) -> Mask:
    """The columns that hold only exact integers."""
    return _columns_where(features, _whole(entries(features)))


def _columns_where(features: Matrix, holds: Mask) -> Mask:
    if sparse.issparse(features):
        return np.asarray(np.bincount(features.indices[~holds], minlength=features.shape[1]) == 0)
    return np.asarray(holds.reshape(-1, features.shape[-1]).all(axis=0))


def _whole(values: NDArray[Any]) -> Mask:
    if values.dtype.kind != "f":
        return np.ones(values.shape, bool)
    # Every large float is whole, merely because it was rounded.
    return np.asarray(
        (values == np.rint(values)) & (abs(values) < 2.0 ** np.finfo(values.dtype).nmant)
    )


def _all_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind != "f" or bool(_whole(values[:256]).all() and _whole(values).all())


def _was_single(features: Matrix) -> bool:
    """Whether some columns of doubles are widened float32 values, and not just short numbers."""
    if features.dtype != np.float64 or 0 in features.shape:
        return False
    step = max(1, features.shape[0] // _SAMPLED_ROWS)
    sample = features[::step]
    with np.errstate(over="ignore"):
        single = entries(sample).astype(np.float32)
    columns = _columns_where(sample, single == entries(sample))
    single = single[columns[sample.indices]] if sparse.issparse(sample) else single[..., columns]
    # Integers below 2^25 use their last bits too.
    was_rounded = (single != np.rint(single)) | (abs(single) >= 2**25)
    uses_last_bits = np.ascontiguousarray(single).view(np.uint32) & 0b111 != 0
    return len(np.unique(abs(single[was_rounded & uses_last_bits]))) >= 4


def best_within(scores: Floats, errors: Floats, available: Mask) -> Mask:
    """In each row, the available actions whose score could be the highest, given its error."""
    least_best = np.where(available, scores - errors, -np.inf).max(axis=1, keepdims=True)
    return np.asarray(available & (scores + errors >= least_best))
