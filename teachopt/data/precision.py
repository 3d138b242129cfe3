"""How far to trust a feature value. docs/numerics.md gives the reasons."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.data.arguments import non_negative
from teachopt.data.matrices import EPSILON, Mask, Matrix, entries
from teachopt.errors import InputError

DOUBLE_TOLERANCE = 64 * EPSILON
LEAST_TOLERANCE = 4 * EPSILON


def resolve_tolerance(features: Matrix, tolerance: float | None) -> float:
    """The relative error allowed in each feature value; zero means exact integers."""
    if tolerance is not None and non_negative(tolerance, "tolerance") >= 1:
        raise InputError(f"tolerance is a relative error and must be below 1; got {tolerance!r}")
    values = entries(features)
    if not tolerance and _all_whole(values):
        return 0.0
    if tolerance is not None:
        return max(float(tolerance), LEAST_TOLERANCE)
    if values.dtype != np.float64:
        return 2 * float(np.finfo(values.dtype).eps)
    return 2 * float(np.finfo(np.float32).eps) if _was_single(values) else DOUBLE_TOLERANCE


def whole_columns(features: Matrix) -> Mask:
    """The columns that hold only exact integers."""
    whole = _whole(entries(features))
    if sparse.issparse(features):
        return np.asarray(np.bincount(features.indices[~whole], minlength=features.shape[1]) == 0)
    return np.asarray(whole.all(axis=0))


def _whole(values: NDArray[Any]) -> Mask:
    if values.dtype.kind != "f":
        return np.ones(values.shape, bool)
    # Every large float is whole, merely because it was rounded.
    return np.asarray(
        (values == np.rint(values)) & (abs(values) < 2.0 ** np.finfo(values.dtype).nmant)
    )


def _all_whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind != "f" or bool(_whole(values[:256]).all() and _whole(values).all())


def _was_single(values: NDArray[Any]) -> bool:
    """Whether these doubles are widened float32 values, and not just short binary fractions."""
    with np.errstate(over="ignore"):
        for part in (values[:256], values):
            single = part.astype(np.float32)
            if not (single == part).all():
                return False
    uses_last_bits = (single.view(np.uint32) & 0b111 != 0) & (single != np.rint(single))
    return len(np.unique(abs(single[uses_last_bits]))) >= 4
