"""Turning users' arrays into validated private copies."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.errors import InputError, LimitError
from teachopt.core.limits import (
    EXACT_INTEGER_LIMIT,
    MAX_ARRAY_CELLS,
    MAX_FLOAT,
    MAX_INTEGER,
    require_within,
)
from teachopt.core.matrices import Mask, Matrix, entries

_REAL_KINDS = "biuf"
"""NumPy's codes for the dtypes of booleans, signed and unsigned integers, and floats."""
_DOUBLE_BYTES = 8


def numeric_array(values: object, name: str) -> NDArray[Any]:
    """A copy with a boolean, integer or floating dtype."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must be a rectangular array; its rows differ in length") from None
    require_within(array.size, MAX_ARRAY_CELLS, f"cells in {name}")
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries; fill them in first")
    has_own_dtype = hasattr(values, "dtype")
    if (
        array.dtype == np.float64
        and not has_own_dtype
        and (abs(array) >= EXACT_INTEGER_LIMIT).any()
    ):
        # NumPy or pandas may have rounded a large integer.
        array = np.array(values.astype(object) if hasattr(values, "astype") else values, object)
    if array.dtype == object and any(isinstance(x, Decimal) for x in array.flat):
        array = np.array(list(map(_without_decimal, array.flat)), object).reshape(array.shape)
    if array.dtype == object and all(isinstance(x, Real | np.bool_) for x in array.flat):
        return _from_python_numbers(array, name)
    if array.dtype.kind not in _REAL_KINDS:
        found = next((x for x in array.ravel().tolist() if not isinstance(x, Real)), array.dtype)
        raise InputError(f"{name} must hold real numbers; found {found!r:.60}")
    dtype = np.float64 if array.dtype.itemsize > _DOUBLE_BYTES else array.dtype.newbyteorder("=")
    return np.array(array, dtype=dtype, order="C")


def _without_decimal(value: object) -> object:
    """Databases and Parquet files give prices as `Decimal`."""
    if not isinstance(value, Decimal):
        return value
    is_integer = value.is_finite() and abs(value) <= MAX_INTEGER and value == int(value)
    return int(value) if is_integer else float(value)


def _from_python_numbers(array: NDArray[np.object_], name: str) -> NDArray[np.float64 | np.int64]:
    """As float64 or int64, whichever holds every integer among them exactly."""
    integers = [int(x) for x in array.flat if isinstance(x, Integral | np.bool_)]
    has_floats = len(integers) < array.size
    if has_floats:
        require_in_range(np.array(integers, object), name)
        floats = array.astype(np.float64)
        if all(x == float(x) for x in integers):
            return floats
        all_whole = (floats == np.rint(floats)).all() and np.isfinite(floats).all()
        if not all_whole:
            raise InputError(f"{name}: integers above 2^53 would be rounded beside the floats")
    require_in_range(array, name)
    return array.astype(np.int64)


def common_type(parts: Sequence[NDArray[Any]]) -> np.dtype[Any]:
    """A dtype that holds all these columns without rounding an integer."""
    dtype = np.result_type(*parts)
    if dtype.kind != "f" or not any(map(_has_large_integers, parts)):
        return dtype
    # As a float, MAX_INTEGER itself would round up.
    if all(((part == np.rint(part)) & (abs(part) < MAX_INTEGER + 1)).all() for part in parts):
        return np.dtype(np.int64)
    raise InputError("integers above 2^53 would be rounded beside the floats; subtract an offset")


def _has_large_integers(part: NDArray[Any]) -> bool:
    return part.dtype.kind in "iu" and abs(part).max(initial=0) > EXACT_INTEGER_LIMIT


def numeric_matrix(values: Matrix, name: str) -> Matrix:
    """Like `numeric_array`, and a sparse matrix becomes a CSR array."""
    if not sparse.issparse(values):
        return numeric_array(values, name)
    if values.ndim != 2 or values.dtype.kind not in _REAL_KINDS:
        raise InputError(f"sparse {name} must be a real matrix; got {values.dtype} {values.shape}")
    require_within(max(*values.shape, values.nnz), MAX_ARRAY_CELLS, f"size of sparse {name}")
    matrix = sparse.csr_array(values, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix.astype(np.float64) if matrix.dtype.itemsize > _DOUBLE_BYTES else matrix


def mask_array(values: object, name: str) -> Mask:
    array = numeric_array(values, name)
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise InputError(f"{name} must hold only true and false, or 1 and 0")
    return array.astype(bool, copy=False)


def require_finite(matrix: Matrix, name: str, describe_row: Callable[[int], str]) -> None:
    values = entries(matrix)
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        cells = sparse.coo_array(matrix.astype(np.float64))
        bad = np.flatnonzero(~np.isfinite(cells.data))[0]
        found = "NaN" if np.isnan(cells.data[bad]) else "infinite"
        raise InputError(
            f"{name} must be finite; feature {cells.col[bad]} of "
            f"{describe_row(int(cells.row[bad]))} is {found}"
        )
    require_in_range(values, name)


def require_in_range(values: NDArray[Any], name: str) -> None:
    # No narrower type can reach either limit.
    if values.size == 0 or values.dtype.itemsize < _DOUBLE_BYTES:
        return
    if values.dtype.kind == "f":
        if max(values.max(), -values.min()) > MAX_FLOAT:
            raise LimitError(f"{name} must stay within ±{MAX_FLOAT:g}; change their units")
    elif max(int(values.max()), -int(values.min())) > MAX_INTEGER:
        raise LimitError(f"integer {name} must stay below 2^62 in size; pass floats instead")
