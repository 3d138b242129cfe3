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

# These four are tuning values: they choose between ways to the same answer.
# A narrow, tall matrix is reduced faster column by column than along an axis.
_NARROW = 12
_TALL = 100
# So many cells stay in the cache while each of their columns is passed over.
CACHED_CELLS = 2**15
# Below this many distinct hashes, a binary search for each beats sorting them all again.
_FEW_HASHES = 4096

# 2^64 over the golden ratio. It is odd, so multiplying by it modulo 2^64 loses nothing.
_MIXING_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_LEAST_BATCH_ROWS = 16


def dense(matrix: Matrix) -> NDArray[Any]:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def entries(matrix: Matrix) -> NDArray[Any]:
    """The stored entries, as a view."""
    return np.asarray(matrix.data if sparse.issparse(matrix) else matrix)


def by_columns(matrix: Matrix) -> Matrix:
    """The same matrix, stored so that arithmetic on it is fast even if its rows are short.

    NumPy's inner loop runs along the storage, and costs more to start than a few entries take.
    """
    is_narrow = not sparse.issparse(matrix) and matrix.shape[1] <= _NARROW
    return np.asfortranarray(matrix) if is_narrow else matrix


def take_rows(matrix: Matrix, rows: Indices) -> Matrix:
    return matrix[rows] if sparse.issparse(matrix) else matrix.take(rows, axis=0)


def take_columns(matrix: Matrix, columns: Indices) -> Matrix:
    """Indexing would store a dense result by columns, and `take_rows` would then copy it whole."""
    return matrix[:, columns] if sparse.issparse(matrix) else matrix.take(columns, axis=1)


def clear_sparse_rows(matrix: Matrix, rows: Mask) -> None:
    """Drop the entries of these rows of a CSR array, in place."""
    # Nearly all rows may be empty, and those get no integer of their own.
    filled = np.flatnonzero(matrix.indptr[1:] != matrix.indptr[:-1])
    matrix.data[np.repeat(rows[filled], matrix.indptr[filled + 1] - matrix.indptr[filled])] = 0
    matrix.eliminate_zeros()


def reduce_rows(operation: np.ufunc, matrix: Matrix) -> NDArray[Any]:
    """Fold each row with an operation for which zero is neutral."""
    result = np.zeros(matrix.shape[0], matrix.dtype)
    if sparse.issparse(matrix):
        filled = np.flatnonzero(np.diff(matrix.indptr))
        folded = operation.reduceat(matrix.data, matrix.indptr[filled])
        result[filled] = operation(folded, 0)
    elif matrix.shape[1] <= _NARROW and matrix.shape[0] > _TALL:
        for column in matrix.T:
            operation(result, column, out=result)
    else:
        operation.reduce(matrix, axis=1, initial=0, out=result)
    return result


def row_max(matrix: Matrix) -> NDArray[Any]:
    """The largest magnitude in each row."""
    if sparse.issparse(matrix):
        # `abs` would copy the matrix.
        highest, lowest = reduce_rows(np.maximum, matrix), reduce_rows(np.minimum, matrix)
        return np.asarray(np.maximum(highest, abs(lowest)))
    result = np.empty(len(matrix), matrix.dtype)
    for part in batches(len(matrix), matrix.shape[1], CACHED_CELLS):
        result[part] = reduce_rows(np.maximum, abs(matrix[part]))
    return result


def column_max(matrix: Matrix) -> NDArray[Any]:
    """The largest magnitude in each column."""
    if sparse.issparse(matrix):
        sizes = np.zeros(matrix.shape[1], matrix.dtype)
        for part in batches(matrix.nnz, 1):
            np.maximum.at(sizes, matrix.indices[part], abs(matrix.data[part]))
        return sizes
    if 0 < matrix.shape[1] <= _NARROW:
        result = np.zeros(matrix.shape[1], matrix.dtype)
        for part in batches(len(matrix), matrix.shape[1], CACHED_CELLS):
            np.maximum(result, np.abs(matrix[part].T, order="C").max(axis=1), out=result)
        return result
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
        values = np.empty(matrix.nnz)
        for part in batches(matrix.nnz, 1):
            values[part] = matrix.data[part] / divisors.take(matrix.indices[part])
        return _with_entries(matrix, values)
    return matrix / divisors


def times_columns(matrix: Matrix, factors: Floats | Mask) -> Matrix:
    """Multiply each column by its factor."""
    if sparse.issparse(matrix):
        return _with_entries(matrix, matrix.data * factors.take(matrix.indices))
    return matrix * factors


def append_column(matrix: Matrix, value: int | Mask | Floats) -> Matrix:
    column = np.full(matrix.shape[0], value, matrix.dtype)[:, None]
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_array(column)], format="csr")
    return np.hstack([matrix, column])


def append_row(matrix: Matrix, row: NDArray[Any]) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.vstack([matrix, sparse.csr_array(row[None])], format="csr")
    return np.vstack([matrix, row])


def distinct_rows(matrix: Matrix) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, in order, and each row's place among them.

    Rows are grouped by a random linear hash, and each is then compared with the first of its
    group. So a collision costs another round, and never gives a wrong answer.
    """
    generator = np.random.default_rng(0)
    values = entries(matrix)
    if values.dtype.kind == "f":
        # Adding zero turns −0.0 into 0.0, whose bits differ.
        bits = _scrambled((values.astype(np.float64) + 0.0).view(np.uint64))
    else:
        bits = values.astype(np.int64).view(np.uint64)
    while True:
        words = _with_entries(matrix, bits) if sparse.issparse(matrix) else bits
        hashes = words @ generator.integers(2**64, size=matrix.shape[1], dtype=np.uint64)
        group_count, group = _groups(hashes)
        first = np.full(group_count, len(hashes))
        np.minimum.at(first, group, np.arange(len(hashes)))
        collided = entries(matrix != take_rows(matrix, first[group])).any()
        if not collided:
            order = np.argsort(first)
            return first[order], np.argsort(order)[group]
        bits = _scrambled(bits)


def _scrambled(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A one-to-one mix of each word's high bits into its low ones.

    A linear hash loses differences that sit in the high bits alone, such as signs.
    """
    mixed = (bits ^ (bits >> np.uint64(31))) * _MIXING_FACTOR
    mixed ^= mixed >> np.uint64(29)
    return mixed


def _groups(hashes: NDArray[np.uint64]) -> tuple[int, Indices]:
    """The number of distinct hashes, and each hash's rank among them."""
    ordered = np.sort(hashes)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    distinct = ordered[is_new]
    if len(distinct) < _FEW_HASHES:
        return len(distinct), np.searchsorted(distinct, hashes)
    return len(distinct), np.unique(hashes, return_inverse=True)[1]


def largest(scores: Floats, count: int) -> Indices:
    """Positions of the `count` largest scores, in no particular order."""
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def batches(count: int, width: int, cells: int = 2**18) -> Iterator[slice]:
    """Slices of `count` rows, each small enough for the cache at `width` cells a row."""
    step = max(_LEAST_BATCH_ROWS, cells // max(width, 1))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


def _with_entries(matrix: Matrix, values: NDArray[Any]) -> Matrix:
    """A CSR array with the same pattern as `matrix`, and these entries."""
    return sparse.csr_array(
        (values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape
    )
