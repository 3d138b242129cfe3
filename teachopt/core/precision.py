"""How far to trust a feature value. docs/numerics.md gives the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_INTEGER
from teachopt.core.matrices import (
    EPSILON,
    Floats,
    Indices,
    Mask,
    Matrix,
    column_max,
    entries,
    take_rows,
)
from teachopt.core.used_columns import UsedColumns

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
_SINGLE_TOLERANCE = _NARROW_FLOAT_EPSILONS * float(np.finfo(np.float32).eps)

# Widened float32 values are told from short numbers by a heuristic.
# People write whole numbers, halves, quarters and eighths, so these are no evidence at any size.
_SHORT_DENOMINATOR = 8
# A short number such as 0.375 ends in zero bits. Of rounded ones, about 1 in 8 ends in 000.
_LAST_BITS = 0b111
# Tuning values: how many distinct rounded values settle it, and about how many rows are looked at.
_LEAST_ROUNDED_VALUES = 4
_SAMPLED_ROWS = 2_000

# Fractions usually show at once, so this many rows are tried first. It bears on speed only.
_FIRST_ROWS = 256


@dataclass(frozen=True)
class Precision:
    """How far to trust each column of a matrix.

    Attributes
    ----------
    errors
        The relative error allowed in each column's values. Zero means exact integers.
    guessed
        The columns of float64 that are taken for widened float32.
    blurred
        The columns of whole numbers that are too large to stay sharp beside true short floats.
    columns
        Where these columns stand among the user's, if some were left out.
    """

    errors: Floats
    guessed: tuple[int, ...] = ()
    blurred: tuple[int, ...] = ()
    columns: UsedColumns | None = None

    def within(self, columns: UsedColumns | None) -> "Precision":
        return replace(self, columns=columns)

    def numbered(self, columns: Sequence[int]) -> Sequence[int]:
        """These columns as the user counts them."""
        return columns if self.columns is None else self.columns.indices[list(columns)].tolist()

    @property
    def error(self) -> float:
        """The largest of `errors`."""
        return float(self.errors.max(initial=0))

    @property
    def is_doubtful(self) -> bool:
        """Whether this reading may discard digits that the user meant."""
        return bool(self.guessed or self.blurred)

    def describe(self) -> str:
        """What is doubtful, as a clause."""
        if self.guessed:
            guessed = self._named(self.guessed)
            return f"the values in {guessed} look like float32, and were read as such"
        short = self._named(np.flatnonzero(self.errors > DOUBLE_TOLERANCE).tolist())
        return f"the rounding of {short} blurs the whole numbers in {self._named(self.blurred)}"

    def _named(self, columns: Sequence[int]) -> str:
        return f"{'columns' if len(columns) > 1 else 'column'} {listed(self.numbered(columns))}"


def column_precision(matrix: Matrix, tolerance: float | None) -> Precision:
    """Each column's precision, from its own values alone. A tolerance of 0 means "as given"."""
    if tolerance is not None and non_negative(tolerance, "tolerance") >= 1:
        raise InputError(f"tolerance is a relative error and must be below 1; got {tolerance!r}")
    if tolerance:
        return Precision(np.full(matrix.shape[1], max(float(tolerance), LEAST_TOLERANCE)))
    whole = _whole_columns(matrix)
    if tolerance == 0 or whole.all():
        return Precision(np.where(whole, 0, LEAST_TOLERANCE))
    if matrix.dtype != np.float64:
        error = _NARROW_FLOAT_EPSILONS * float(np.finfo(matrix.dtype).eps)
        return Precision(np.where(whole, 0, error))
    errors = np.where(whole, 0, DOUBLE_TOLERANCE)
    guessed = _widened_columns(matrix)
    errors[guessed] = _SINGLE_TOLERANCE
    return Precision(errors, tuple(guessed.tolist()))


def table_precision(table: Matrix) -> Precision:
    """The precision of a table of one quantity, such as rewards, as if it were one column."""
    return column_precision(entries(table).reshape(-1, 1), None)


def row_precision(
    matrix: Matrix, tolerance: float | None, available: Mask | None = None
) -> Precision:
    """Each column's precision, where a row has one noise and so a coarse column blurs the rest.

    A guess stands only if the other columns have nothing that fine to lose. With `available`,
    the rows are the features of each state and action, and only their differences matter.
    """
    precision = column_precision(matrix, tolerance)
    if tolerance is not None or precision.error <= DOUBLE_TOLERANCE:
        return precision
    spreads = _spreads(matrix, available)
    finer = _finer_columns(matrix, precision.errors, spreads)
    if not precision.guessed:
        return replace(precision, blurred=tuple(np.flatnonzero(finer).tolist()))
    guessed = tuple(column for column in precision.guessed if spreads[column])
    if guessed and not finer.any():
        return replace(precision, guessed=guessed)
    return Precision(np.minimum(precision.errors, DOUBLE_TOLERANCE))


def inherited_precision(matrix: Matrix, parts: Sequence[Precision]) -> Precision | None:
    """The coarsest reading of the parts that these rows came from, if it suits every column."""
    errors = np.max([part.errors for part in parts], axis=0)
    guessed = sorted({column for part in parts for column in part.guessed})
    if errors.max(initial=0) <= DOUBLE_TOLERANCE:
        return None
    is_refuted = not _float32_columns(matrix)[guessed].all()
    if is_refuted or _finer_columns(matrix, errors, _spreads(matrix, None)).any():
        return None
    return Precision(errors, tuple(guessed))


def _spreads(matrix: Matrix, available: Mask | None) -> Floats:
    """How far each column gets from its state's first action, or else from zero."""
    matrix = matrix.astype(np.float64, copy=False)
    if available is not None:
        rows = np.flatnonzero(available)
        firsts = np.arange(len(available)) * available.shape[1] + available.argmax(axis=1)
        matrix = take_rows(matrix, rows) - take_rows(matrix, firsts[rows // available.shape[1]])
    return column_max(matrix)


def _finer_columns(matrix: Matrix, errors: Floats, spreads: Floats) -> Mask:
    """The precise columns that hold detail below the noise of the coarse ones.

    Two unequal ratios of whole numbers up to n differ by at least 1/n². So a column that spans n
    of its least steps is safe while n² · noise ≤ 1.
    """
    varies = spreads > 0
    coarse = varies & (errors > DOUBLE_TOLERANCE)
    precise = varies & ~coarse
    if not coarse.any() or not precise.any():
        return np.zeros(len(errors), bool)
    noise = (errors[coarse] * column_max(matrix)[coarse] / spreads[coarse]).max()
    steps = np.where(errors == 0, 1.0, 0.0)
    short = np.flatnonzero(precise & (errors > 0) & _float32_columns(matrix))
    if len(short):
        steps[short] = _least_gaps(matrix[:, short])
    return np.asarray(precise & (spreads * np.sqrt(noise) > steps))


def _least_gaps(matrix: Matrix) -> Floats:
    """In each column, the least distance between two unequal nonzero values."""
    cells = sparse.coo_array(matrix.astype(np.float64))
    columns, values = _distinct_cells(cells.col, cells.data)
    same_column = columns[1:] == columns[:-1]
    gaps = np.full(matrix.shape[1], np.inf)
    np.minimum.at(gaps, columns[1:][same_column], np.diff(values)[same_column])
    return gaps


def _distinct_cells(columns: NDArray[np.integer], values: Floats) -> tuple[Indices, Floats]:
    """Each (column, value) once, sorted."""
    order = np.lexsort((values, columns))
    columns, values = columns[order], values[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (columns[1:] != columns[:-1]) | (values[1:] != values[:-1])
    return columns[is_new].astype(np.intp), values[is_new]


def _whole_columns(matrix: Matrix) -> Mask:
    """The columns that hold only whole numbers whose differences fit an int64."""
    if matrix.dtype.kind != "f":
        return np.ones(matrix.shape[1], bool)
    if not sparse.issparse(matrix) and not _whole(matrix[:_FIRST_ROWS]).all(axis=0).any():
        return np.zeros(matrix.shape[1], bool)
    return _columns_where(matrix, _whole(entries(matrix)))


def _columns_where(matrix: Matrix, holds: Mask) -> Mask:
    """The columns in which `holds` is true of every stored entry."""
    if holds.all():
        return np.ones(matrix.shape[1], bool)
    if sparse.issparse(matrix):
        failures = np.bincount(matrix.indices[~holds], minlength=matrix.shape[1])
        return np.asarray(failures == 0)
    return np.asarray(holds.all(axis=0))


def _whole(values: NDArray[Any]) -> Mask:
    is_whole = np.asarray(values == np.rint(values))
    if float(np.finfo(values.dtype).max) > MAX_INTEGER:
        is_whole &= abs(values) < float(MAX_INTEGER + 1)
    return is_whole


def _float32_columns(matrix: Matrix) -> Mask:
    """The columns that float32 holds exactly."""
    with np.errstate(over="ignore"):
        return _columns_where(matrix, entries(matrix).astype(np.float32) == entries(matrix))


def _widened_columns(matrix: Matrix) -> Indices:
    """The columns of doubles that are widened float32 values, and not just short numbers."""
    step = max(1, matrix.shape[0] // _SAMPLED_ROWS)
    # A few rows of a sparse matrix say too little about any one column.
    sample = matrix if sparse.issparse(matrix) else matrix[::step]
    candidates = np.flatnonzero(_float32_columns(sample))
    if len(candidates) == 0:
        return candidates
    values = entries(sample := sample[:, candidates])
    uses_last_bits = (values.astype(np.float32).view(np.uint32) & _LAST_BITS) != 0
    eighths = values * _SHORT_DENOMINATOR
    rounded = uses_last_bits & (eighths != np.rint(eighths))
    places = sample.indices[rounded] if sparse.issparse(sample) else np.nonzero(rounded)[1]
    places, _ = _distinct_cells(places, abs(values[rounded]))
    suspects = candidates[np.bincount(places, minlength=len(candidates)) >= _LEAST_ROUNDED_VALUES]
    return np.asarray(suspects[_float32_columns(matrix[:, suspects])])


def best_within(scores: Floats, errors: Floats, available: Mask) -> Mask:
    """In each row, the available actions whose score could be the highest, given its error."""
    least_best = np.where(available, scores - errors, -np.inf).max(axis=1, keepdims=True)
    return np.asarray(available & (scores + errors >= least_best))
