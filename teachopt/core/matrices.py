"""Row operations that work alike on NumPy arrays and SciPy CSR arrays."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or a CSR array."""

EPSILON = float(np.finfo(np.float64).eps)
# Below this width NumPy reduces a matrix faster column by column than along an axis.
_NARROW = 12


def dense(matrix: Matrix) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def entries(matrix: Matrix) -> NDArray[Any]:
    """The stored entries, as a view."""
    return np.asarray(matrix.data if sparse.issparse(matrix) else matrix)


def take_rows(matrix: Matrix, rows: Indices) -> Matrix:
    return matrix[rows] if sparse.issparse(matrix) else matrix.take(rows, axis=0)


def reduce_rows(operation: np.ufunc, matrix: Matrix) -> NDArray[Any]:
    """Fold each row with an operation for which zero is neutral."""
    result = np.zeros(matrix.shape[0], matrix.dtype)
    if sparse.issparse(matrix):
        filled = np.flatnonzero(np.diff(matrix.indptr))
        folded = operation.reduceat(matrix.data, matrix.indptr[filled])
        result[filled] = operation(folded, 0)
    elif matrix.shape[1] <= _NARROW and matrix.shape[0] > 100:
        for column in matrix.T:
            operation(result, column, out=result)
    else:
        operation.reduce(matrix, axis=1, initial=0, out=result)
    return result


def row_max(matrix: Matrix) -> NDArray[Any]:
    """The largest magnitude in each row."""
    return reduce_rows(np.maximum, abs(matrix))


def column_max(matrix: Matrix) -> NDArray[Any]:
    """The largest magnitude in each column."""
    if sparse.issparse(matrix):
        return row_max(matrix.T.tocsr())
    if 0 < matrix.shape[1] <= _NARROW:
        return np.array([abs(column).max(initial=0) for column in matrix.T])
    return np.asarray(abs(matrix).max(axis=0, initial=0))


def divide_rows(matrix: Matrix, divisors: NDArray[Any], operation: np.ufunc = np.divide) -> Matrix:
    """Divide each row by its divisor. A divisor of zero belongs to a zero row, and is skipped."""
    divisors = np.where(divisors == 0, 1, divisors)
    if sparse.issparse(matrix):
        spread = np.repeat(divisors, np.diff(matrix.indptr))
        return _with_entries(matrix, operation(matrix.data, spread))
    return operation(matrix, divisors[:, None])


def divide_columns(matrix: Matrix, divisors: Floats) -> Matrix:
    if sparse.issparse(matrix):
        return _with_entries(matrix, matrix.data / divisors[matrix.indices])
    return matrix / divisors


def append_column(matrix: Matrix, value: int | Mask) -> Matrix:
    column = np.full(matrix.shape[0], value, matrix.dtype)[:, None]
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_array(column)], format="csr")
    return np.hstack([matrix, column])


def append_row(matrix: Matrix, row: NDArray[Any]) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.vstack([matrix, sparse.csr_array(row[None])], format="csr")
    return np.vstack([matrix, row])


def distinct_rows(matrix: Matrix) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, in order, and each row's place among them."""
    generator = np.random.default_rng(0)
    values = entries(matrix)
    is_float = values.dtype.kind == "f"
    bits = (values.astype(np.float64) + 0.0 if is_float else values.astype(np.int64)).view(
        np.uint64
    )
    scramble = is_float
    while True:
        if scramble:
            # A linear hash loses differences that sit in the high bits alone, such as signs.
            bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
            bits ^= bits >> np.uint64(29)
        words = _with_entries(matrix, bits) if sparse.issparse(matrix) else bits
        hashes = words @ generator.integers(2**64, size=matrix.shape[1], dtype=np.uint64)
        distinct, group = _groups(hashes)
        first = np.full(distinct, len(hashes))
        np.minimum.at(first, group, np.arange(len(hashes)))
        if not entries(matrix != take_rows(matrix, first[group])).any():
            order = np.argsort(first)
            return first[order], np.argsort(order)[group]
        scramble = True


def _groups(hashes: NDArray[np.uint64]) -> tuple[int, Indices]:
    ordered = np.sort(hashes)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
    if len(distinct) < 4096:
        return len(distinct), np.searchsorted(distinct, hashes)
    return len(distinct), np.unique(hashes, return_inverse=True)[1]


def largest(scores: Floats, count: int) -> Indices:
    """Positions of the `count` largest scores, in no particular order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def batches(count: int, width: int, cells: int = 2**18) -> Iterator[slice]:
    """Slices of `count` rows, each small enough for the cache at `width` cells a row."""
    step = max(16, cells // max(width, 1))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


def _with_entries(matrix: Matrix, values: NDArray[Any]) -> Matrix:
    pattern = matrix.indices.copy(), matrix.indptr.copy()
    return sparse.csr_array((values, *pattern), shape=matrix.shape)
