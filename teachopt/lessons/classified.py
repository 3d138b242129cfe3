"""Rows with a class each, as a linear learner sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.alignment import aligned
from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError, LimitError
from teachopt.core.frames import as_pandas
from teachopt.core.labels import Label, as_label, in_order, is_missing
from teachopt.core.limits import (
    LEAST_ROWS_PER_CLASS,
    MAX_ARRAY_CELLS,
    MAX_CELLS_OF_RARE_CLASSES,
    require_within,
)
from teachopt.core.matrices import Matrix
from teachopt.lessons.feature_names import made_distinct

# Features with more cells than this are built sparse. A tuning value.
_MOST_DENSE_CELLS = 20_000_000


def checked_rows(X: object) -> Matrix:
    rows = numeric_matrix(as_pandas(X), "X")
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"X must have shape (rows, features); got shape {rows.shape}")
    require_finite(rows, "X", lambda row: f"row {row}")
    return rows


def row_labels(X: Any) -> Any:
    """A DataFrame's index, if it tells the rows apart."""
    return X.index if hasattr(X, "iloc") and X.index.is_unique else None


def column_names(X: Any) -> list[Label] | None:
    """A DataFrame's columns."""
    X = as_pandas(X)
    return made_distinct(map(as_label, X.columns)) if hasattr(X, "columns") else None


def block_features(rows: Matrix, class_count: int) -> Matrix:
    """φ(x, a) has a block of columns for each class: x in block a, and zeros in the others."""
    row_count, width = rows.shape
    if not sparse.issparse(rows) and rows.size * class_count**2 <= _MOST_DENSE_CELLS:
        in_block = np.eye(class_count, dtype=rows.dtype)[:, :, None]
        blocks = in_block * rows[:, None, None]  # (row, action, block, feature)
        return blocks.reshape(row_count, class_count, -1)
    rows = sparse.csr_array(rows)
    _require_few_classes(row_count, rows.nnz, class_count)
    require_within(rows.nnz * class_count, MAX_ARRAY_CELLS, "nonzero features")
    require_within(width * class_count, MAX_ARRAY_CELLS, "columns of X times classes")
    copies = rows[np.repeat(np.arange(row_count), class_count)]
    # Those two limits keep every index within an int32.
    block_starts = np.tile(np.arange(class_count, dtype=np.int32) * width, row_count)
    columns = np.repeat(block_starts, np.diff(copies.indptr))
    columns += copies.indices
    return sparse.csr_array(
        (copies.data, columns, copies.indptr.astype(np.int32)),
        shape=(row_count * class_count, class_count * width),
    )


def _require_few_classes(row_count: int, nonzeros: int, class_count: int) -> None:
    """Every row is repeated for every class, so a class for each row takes quadratic memory."""
    is_large = max(nonzeros, row_count) * class_count > MAX_CELLS_OF_RARE_CLASSES
    if is_large and row_count < LEAST_ROWS_PER_CLASS * class_count:
        raise LimitError(
            f"{row_count:,} rows have {class_count:,} different labels, which look like "
            "measurements or identifiers; cut them into classes. At this size the limit is one "
            f"class for every {LEAST_ROWS_PER_CLASS} rows"
        )


@contextmanager
def model_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each model refuses in its own way
        reason = " ".join(str(error).split())
        raise InputError(f"the model cannot {doing}: {reason}") from error


def labels_and_classes(source: Any, X: Any, count: int) -> tuple[list[Label], list[Label]]:
    """Each row's label, and the classes. `source` is a classifier, or the labels themselves."""
    with model_errors("predict on X"):
        predicted = source.predict(X) if hasattr(source, "predict") else source
    predicted = aligned(predicted, "y", X.index if hasattr(X, "iloc") else None)
    if np.shape(predicted) != (count,):
        raise InputError(
            f"expected one label for each row, and X has {count}; got shape {np.shape(predicted)}"
        )
    labels = list(map(as_label, predicted))
    missing = [row for row, label in enumerate(labels) if is_missing(label)]
    if missing:
        raise InputError(f"the label of row {missing[0]} is missing")
    classes = getattr(source, "classes_", in_order(set(labels)))
    return labels, list(map(as_label, classes))
