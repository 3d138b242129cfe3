"""Vectors that generate a cone, in units where their errors compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.matrices import (
    CACHED_CELLS,
    EPSILON,
    Floats,
    Indices,
    Mask,
    Matrix,
    batches,
    by_columns,
    column_max,
    dense,
    divide_columns,
    divide_rows,
    entries,
    row_max,
    take_columns,
    take_rows,
    times_columns,
)
from teachopt.core.precision import COARSE_NOISE, DOUBLE_TOLERANCE, Precision

# Soundness constants: the proofs rest on these.

GRID = 2**60
"""Rational arithmetic rounds unit rows to multiples of 1 / GRID.

An entry of ±1 then fits an int64, and no entry moves by more than 2⁻⁶¹. That is 2⁻¹¹ of the least
tolerance, 4ε = 2⁻⁵⁰.
"""
# One floating-point operation is off by at most this share of its result.
_UNIT_ROUNDOFF = EPSILON / 2
# A unit entry has been rounded three times: made a float, then divided by each of its two scales.
# A fourth rounding is room for the products of these errors.
_SCALING_ROUNDINGS = 4

# Tuning values: they choose a scaling or a storage, and the bounds hold for either choice.

# A unit entry below this many √tolerance has about half its digits left, and hints at bad scaling.
_SMALL_ENTRY_FACTOR = 10
_WIDEST_ALWAYS_DENSE = 8
_SPARSE_BELOW_DENSITY = 1 / 16
_SPARSE_BATCH_ENTRIES = 2**18


@dataclass(frozen=True)
class Cone:
    """Vectors that generate a cone.

    Attributes
    ----------
    raw
        The vectors in the user's units: int64 when they are exact, otherwise float64.
    unit
        `raw / column_scale / row_scale`, so that each nonzero row's largest entry is ±1.
    noise
        How far each entry of a unit row may be from its true value. Zero when exact.
    """

    raw: Matrix
    unit: Matrix
    noise: Floats
    column_scale: Floats
    row_scale: Floats

    def __len__(self) -> int:
        return len(self.noise)

    @property
    def width(self) -> int:
        return len(self.column_scale)

    @property
    def exact(self) -> bool:
        return bool(self.raw.dtype == np.int64)

    @property
    def rounding(self) -> float:
        """Bound on the floating-point error of `unit @ w`, per unit of ‖w‖₁.

        In any order, a sum of n products rounds each term at most n times. No entry of `unit`
        exceeds 1, so the terms' sizes add up to at most ‖w‖₁.
        """
        is_sparse = sparse.issparse(self.unit)
        terms = np.diff(self.unit.indptr).max(initial=0) if is_sparse else self.width
        return sum_rounding(int(terms))

    @property
    def uncertainty(self) -> Floats:
        """For each row: its noise, and the rounding of a product with it."""
        return self.noise + self.rounding

    def rows(self, rows: Indices) -> Self:
        return replace(
            self,
            raw=take_rows(self.raw, rows),
            unit=take_rows(self.unit, rows),
            noise=self.noise[rows],
            row_scale=self.row_scale[rows],
        )

    def columns(self, columns: Indices) -> Self:
        return replace(
            self,
            raw=take_columns(self.raw, columns),
            unit=take_columns(self.unit, columns),
            column_scale=self.column_scale[columns],
        )

    def densified(self) -> Self:
        return replace(self, raw=dense(self.raw), unit=dense(self.unit))

    def integers(self, rows: Indices) -> NDArray[np.object_]:
        """Rows as Python integers: the raw ones if exact, otherwise `unit` on the grid."""
        if self.exact:
            return dense(take_rows(self.raw, rows)).astype(object)
        on_grid = np.rint(dense(take_rows(self.unit, rows)) * GRID).astype(np.int64)
        return np.asarray(on_grid, dtype=object)

    @property
    def integer_scale(self) -> Floats:
        """What turns a weight for `integers` into a weight for `unit`."""
        return self.column_scale if self.exact else np.ones(self.width)


def cone_of_vectors(vectors: Matrix, precision: Precision) -> Cone:
    vectors = in_best_storage(vectors)
    if precision.error == 0:
        return scaled_cone(vectors.astype(np.int64, copy=False))
    raw = vectors.astype(np.float64, copy=False)
    if precision.error <= DOUBLE_TOLERANCE or (precision.errors == precision.error).all():
        return scaled_cone(raw, precision)
    return scaled_cone(raw, precision, [times_columns(abs(raw), error_shares(precision))])


def error_shares(precision: Precision) -> Floats:
    """Each column's error as a share of the largest. Whole ones get room for our own rounding."""
    least = min(precision.error, DOUBLE_TOLERANCE)
    return np.maximum(precision.errors, least) / precision.error


def scaled_cone(
    raw: Matrix, precision: Precision | None = None, magnitude: Sequence[Matrix] = ()
) -> Cone:
    """Scale `raw`, each of whose entries may be off by `precision.error` times its `magnitude`.

    A row's noise is the largest of those allowances, scaled as its entry is. Without `magnitude`
    an entry stands for its own, and the noise is that error. Without `precision`, `raw` is exact.
    `magnitude` comes in batches of rows.
    """
    error = precision.error if precision else 0.0
    column_scale, row_scale, unit, least_entry, _ = _choose_scaling(raw, error)
    noise = np.full(len(row_scale), error)
    if magnitude:
        done = 0
        for part in magnitude:
            rows = slice(done, done + part.shape[0])
            done = rows.stop
            largest = row_max(divide_columns(by_columns(part), column_scale))
            noise[rows] *= largest / np.where(row_scale[rows] > 0, row_scale[rows], 1)
    if precision and least_entry <= error:
        # What is left of a zero, such as sin(π), by the error of its own column.
        values = entries(unit)
        errors = precision.errors[unit.indices] if sparse.issparse(unit) else precision.errors
        values[abs(values) <= errors] = 0
    if sparse.issparse(unit):
        unit.eliminate_zeros()
    return Cone(raw, unit, noise, column_scale, row_scale)


def coarse_rows(cone: Cone, precision: Precision) -> Mask:
    """The rows in which the default tolerance may hide digits that the user meant."""
    coarse = cone.noise > COARSE_NOISE
    if cone.exact or not precision.is_short:
        return coarse
    half_the_digits = np.sqrt(precision.error)
    # Unequal ratios of whole numbers up to n can be as close as 1/n², which the noise would hide.
    if (column_max(cone.raw)[precision.errors == 0] * half_the_digits > 1).any():
        return np.ones(len(cone), bool)
    for part in batches(len(cone), entries(cone.raw).size // max(len(cone), 1)):
        # From `raw`, since `unit` has lost its smallest entries.
        sizes = divide_columns(abs(cone.raw[part]), cone.column_scale)
        sizes = divide_rows(sizes, cone.row_scale[part])
        values = entries(sizes)
        # Inverted, so that a row's least nonzero entry is its largest. sin(π) counts as zero.
        values[:] = 1 / np.where(values > DOUBLE_TOLERANCE, values, np.inf)
        coarse[part] |= cone.noise[part] * row_max(sizes) > half_the_digits
    return coarse


class _Scaling(NamedTuple):
    """`least_entry` is the least nonzero size in `unit`, and one of the `least_rows` holds it."""

    column_scale: Floats
    row_scale: Floats
    unit: Matrix
    least_entry: float
    least_rows: slice


def _choose_scaling(raw: Matrix, error: float) -> _Scaling:
    """Scale the columns first, unless that leaves small entries and rows first leaves none."""
    small = _SMALL_ENTRY_FACTOR * np.sqrt(max(error, DOUBLE_TOLERANCE))
    columns_first = _scale(raw, column_max(raw))
    if columns_first.least_entry >= small:
        return columns_first
    # Rows of very different lengths look like features in very different units.
    sizes = np.zeros(raw.shape[1])
    for part in row_batches(raw, raw.shape[0]):
        rows = by_columns(raw[part])
        np.maximum(sizes, column_max(divide_rows(rows, row_max(rows))), out=sizes)
    # In a large input some entry is small by chance, and then it usually stays so.
    if _scale(raw[columns_first.least_rows], sizes).least_entry < small:
        return columns_first
    rows_first = _scale(raw, sizes)
    return rows_first if rows_first.least_entry >= small else columns_first


def _scale(raw: Matrix, column_sizes: Floats | NDArray[np.int64]) -> _Scaling:
    column_scale = np.where(column_sizes > 0, column_sizes, 1).astype(np.float64)
    is_sparse = sparse.issparse(raw)
    unit: Matrix = divide_columns(raw, column_scale) if is_sparse else np.empty(raw.shape)
    row_scale = np.empty(raw.shape[0])
    least_entry, least_rows = 1.0, slice(0)
    # All the steps are done on one batch at a time, since these are the largest arrays of a run.
    for part in row_batches(raw, raw.shape[0]):
        rows = unit[part] if is_sparse else divide_columns(by_columns(raw[part]), column_scale)
        row_scale[part] = row_max(rows)
        values = entries(divide_rows(rows, row_scale[part]))
        if is_sparse:
            unit.data[unit.indptr[part.start] : unit.indptr[part.stop]] = values
        else:
            unit[part] = values
        sizes = abs(values)
        least = sizes.min(initial=1.0) or sizes[sizes > 0].min(initial=1.0)
        if least < least_entry:
            least_entry, least_rows = float(least), part
    return _Scaling(column_scale, row_scale, unit, least_entry, least_rows)


def row_batches(matrix: Matrix, count: int) -> Iterator[slice]:
    """Batches of `count` rows like the matrix's own. Dense ones fit the cache."""
    if sparse.issparse(matrix):
        return batches(count, matrix.nnz // max(matrix.shape[0], 1), _SPARSE_BATCH_ENTRIES)
    return batches(count, matrix.shape[1], CACHED_CELLS)


def in_best_storage(matrix: Matrix) -> Matrix:
    """Sparse if the rows are wide and mostly zero, dense if they are narrow."""
    if matrix.shape[1] <= _WIDEST_ALWAYS_DENSE:
        return dense(matrix)
    # SciPy has no sparse float16.
    if sparse.issparse(matrix) or matrix.dtype == np.float16:
        return matrix
    mostly_zero = np.count_nonzero(matrix) < _SPARSE_BELOW_DENSITY * matrix.size
    return sparse.csr_array(matrix) if mostly_zero else matrix


def sum_rounding(terms: int) -> float:
    """Bound on the error of a sum of this many multiples of unit entries, per unit of its sizes."""
    return (terms + _SCALING_ROUNDINGS) * _UNIT_ROUNDOFF


def product_error(cone: Cone, weight: Floats) -> Floats:
    """How far each row's product with the weight may be from its true value.

    By Hölder's inequality, |ψ·w − true ψ·w| ≤ (noise + rounding) ‖w‖₁.
    """
    return np.asarray(cone.uncertainty * abs(weight).sum())
