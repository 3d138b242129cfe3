"""How far to trust a feature value. docs/numerics.md gives the reasons."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_INTEGER
from teachopt.core.matrices import CACHED_CELLS, EPSILON, Floats, Mask, Matrix, batches, entries

DOUBLE_TOLERANCE = 64 * EPSILON
"""The default for float64.

Text with 15 digits is off by up to 5·10⁻¹⁵, or 23 ε. The rest is room for a short computation:
a choice, and no bound on the user's arithmetic.
"""
LEAST_TOLERANCE = 4 * EPSILON
"""The least for floats. Subtracting and scaling them rounds by ε/2 a step; 4 is a chosen margin."""
COARSE_NOISE = 1e-5
"""With more noise than this, rounding may well hide a ray. A tuning value."""
MAY_BE_ROUNDING = (
    "The features are coarse, so their rounding may be the cause. Pass tolerance=0 to take the "
    "numbers as given (--tolerance on the command line)"
)
"""Ends the message of a conflict among coarse rows."""

# The default for float32 and float16, in their own ε. Storing a value in such a type is off by up
# to ε/2, so this leaves room for four roundings.
_NARROW_FLOAT_EPSILONS = 2


@dataclass(frozen=True)
class Precision:
    """How far to trust each column of a matrix.

    Attributes
    ----------
    errors
        The relative error allowed in each column's values. Zero means exact integers.
    """

    errors: Floats

    @property
    def error(self) -> float:
        """The largest of `errors`."""
        return float(self.errors.max(initial=0))

    @property
    def is_short(self) -> bool:
        """Whether a default precision is that of float32 or float16."""
        return self.error > DOUBLE_TOLERANCE

    def refusal(self, question: str) -> InputError:
        """For a question whose answer hangs on the rounding."""
        return InputError(
            f"the features are too coarse to decide {question}. Pass tolerance=0 to take the "
            f"numbers as given, or tolerance={self.error:.2g} to accept their rounding "
            "(--tolerance on the command line)"
        )


def column_precision(matrix: Matrix, tolerance: float | None) -> Precision:
    """The default follows from the dtype and from which columns are whole. 0 means "as given"."""
    if tolerance is not None and non_negative(tolerance, "tolerance") >= 1:
        raise InputError(f"tolerance is a relative error and must be below 1; got {tolerance!r}")
    if tolerance:
        return Precision(np.full(matrix.shape[1], max(float(tolerance), LEAST_TOLERANCE)))
    whole = _whole_columns(matrix)
    if tolerance == 0 or whole.all():
        return Precision(np.where(whole, 0, LEAST_TOLERANCE))
    if matrix.dtype == np.float64:
        return Precision(np.where(whole, 0, DOUBLE_TOLERANCE))
    return Precision(np.where(whole, 0, _NARROW_FLOAT_EPSILONS * float(np.finfo(matrix.dtype).eps)))


def table_precision(table: Matrix) -> Precision:
    """The precision of a table of one quantity, such as rewards, as if it were one column."""
    return column_precision(entries(table).reshape(-1, 1), None)


def _whole_columns(matrix: Matrix) -> Mask:
    """The columns that hold only whole numbers whose differences fit an int64."""
    if matrix.dtype.kind != "f":
        return np.ones(matrix.shape[1], bool)
    if sparse.issparse(matrix):
        fractions = matrix.indices[~_whole(matrix.data)]
        return np.asarray(np.bincount(fractions, minlength=matrix.shape[1]) == 0)
    whole = np.ones(matrix.shape[1], bool)
    # Fractions usually show at once, and their columns need no further look.
    for part in batches(len(matrix), matrix.shape[1], CACHED_CELLS):
        whole[whole] = _whole(matrix[part].T[whole]).all(axis=1)
        if not whole.any():
            break
    return whole


def _whole(values: NDArray[Any]) -> Mask:
    is_whole = np.asarray(values == np.rint(values))
    if float(np.finfo(values.dtype).max) > MAX_INTEGER:
        is_whole &= abs(values) < float(MAX_INTEGER + 1)
    return is_whole


def best_within(scores: Floats, errors: Floats, available: Mask) -> Mask:
    """In each row, the available actions whose score could be the highest, given its error."""
    least_best = np.where(available, scores - errors, -np.inf).max(axis=1, keepdims=True)
    return np.asarray(available & (scores + errors >= least_best))
