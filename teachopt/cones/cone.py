"""Vectors that generate a cone, in units where their errors compare."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.matrices import (
    EPSILON,
    Floats,
    Indices,
    Matrix,
    column_max,
    dense,
    divide_columns,
    divide_rows,
    entries,
    row_max,
    take_rows,
)
from teachopt.core.precision import DOUBLE_TOLERANCE, resolve_tolerance

GRID = 2**60
"""Rational arithmetic puts unit rows on a grid this fine, far below their noise."""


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
        """Bound on the floating-point error of `unit @ w`, per unit of ‖w‖₁."""
        is_sparse = sparse.issparse(self.unit)
        terms = np.diff(self.unit.indptr).max(initial=0) if is_sparse else self.width
        return float(terms + 4) * EPSILON / 2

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
            raw=self.raw[:, columns],
            unit=self.unit[:, columns],
            column_scale=self.column_scale[columns],
        )

    def densified(self) -> Self:
        return replace(self, raw=dense(self.raw), unit=dense(self.unit))

    def integers(self, rows: Indices) -> NDArray[Any]:
        """Rows as Python integers: the raw ones if exact, otherwise `unit` on the grid."""
        if self.exact:
            return dense(take_rows(self.raw, rows)).astype(object)
        on_grid = np.rint(dense(take_rows(self.unit, rows)) * GRID).astype(np.int64)
        return np.asarray(on_grid, dtype=object)

    @property
    def integer_scale(self) -> Floats:
        """What turns a weight for `integers` into a weight for `unit`."""
        return self.column_scale if self.exact else np.ones(self.width)


def cone_of_vectors(vectors: Matrix, tolerance: float | None) -> Cone:
    vectors = in_best_storage(vectors)
    error = resolve_tolerance(vectors, tolerance)
    return scaled_cone(vectors.astype(np.float64 if error else np.int64, copy=False), error)


def scaled_cone(raw: Matrix, error: float = 0.0, magnitude: Matrix | None = None) -> Cone:
    """Scale `raw`, each of whose entries may be off by `error` times its `magnitude`."""
    column_scale, row_scale, unit = _scaled(raw, column_max(raw))
    tiny = 10 * np.sqrt(max(error, DOUBLE_TOLERANCE))
    least = _least_entry(unit)
    if least < tiny:
        # Rows of very different lengths look like features in very different units.
        by_rows = _scaled(raw, column_max(divide_rows(raw, row_max(raw))))
        if (other := _least_entry(by_rows[2])) >= tiny:
            (column_scale, row_scale, unit), least = by_rows, other
    noise = np.full(len(row_scale), error)
    if magnitude is not None:
        largest = row_max(divide_columns(magnitude, column_scale))
        noise *= largest / np.where(row_scale > 0, row_scale, 1)
    if least <= error:
        # What is left of a zero, such as sin(π).
        values = entries(unit)
        values[abs(values) <= error] = 0
    if sparse.issparse(unit):
        unit.eliminate_zeros()
    return Cone(raw, unit, noise, column_scale, row_scale)


def _scaled(raw: Matrix, column_scale: NDArray[Any]) -> tuple[Floats, Floats, Matrix]:
    column_scale = np.where(column_scale > 0, column_scale, 1).astype(np.float64)
    scaled = divide_columns(raw, column_scale)
    row_scale = row_max(scaled)
    return column_scale, row_scale, divide_rows(scaled, row_scale)


def _least_entry(unit: Matrix) -> float:
    values = abs(entries(unit))
    return float(values.min(initial=1.0) or values[values > 0].min(initial=1.0))


def in_best_storage(matrix: Matrix) -> Matrix:
    """Sparse if the rows are wide and mostly zero, dense if they are narrow."""
    if matrix.shape[1] <= 8:
        return dense(matrix)
    if sparse.issparse(matrix) or matrix.dtype == np.float16:
        return matrix
    return sparse.csr_array(matrix) if np.count_nonzero(matrix) < matrix.size / 16 else matrix


def slack(cone: Cone, weight: Floats) -> Floats:
    """How far each row's product with the weight may be from its true value."""
    return np.asarray(cone.uncertainty * abs(weight).sum())
