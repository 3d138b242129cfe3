"""Labelled rows, from which a few are chosen to teach one learner."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.alignment import aligned, require_same_places
from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError, LimitError
from teachopt.core.frames import as_pandas
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, as_label, checked_labels, in_order, is_missing
from teachopt.core.limits import (
    LEAST_ROWS_PER_CLASS,
    MAX_ARRAY_CELLS,
    MAX_CELLS_OF_RARE_CLASSES,
    require_within,
)
from teachopt.core.matrices import Indices, Matrix, append_column, distinct_rows, entries, take_rows
from teachopt.core.used_columns import UsedColumns, used_columns
from teachopt.lessons.feature_names import block_names, made_distinct
from teachopt.lessons.linear_instance import LinearInstance, best_actions, require_linear


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Pool(ReadOnlyArrays):
    """Rows and their labels. Each row is a state, and a lesson is a few of them.

    Parameters
    ----------
    X
        An array, a sparse matrix or a DataFrame. For a scikit-learn pipeline that takes them, it
        may also have text or missing values, or be a list of texts.
    y
        The class of each row; or any fitted model, whose predictions they then are.
    states
        Distinct labels for the rows. The default is a DataFrame's index, or else 0, 1, 2…
    feature_names
        The default is a DataFrame's columns.
    name
        Shown in results.

    Examples
    --------
    >>> Pool([[1.0], [2.0], [5.0]], ["low", "low", "high"])
    Pool(rows=3, classes=2, features=1)
    """

    X: Any
    y: NDArray[Any]
    classes: Sequence[Label]
    states: Sequence[Label]
    feature_names: Sequence[Label] | None
    name: str
    _class_of: Indices

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        states: Iterable[object] | None = None,
        feature_names: Iterable[object] | None = None,
        name: str | None = None,
    ) -> None:
        rows = _own_copy(as_pandas(X))
        count = rows.shape[0]
        labels, known = labels_and_classes(y, X, count)
        present = set(labels)
        classes = [label for label in known if label in present]
        _require_classes(classes, present)
        place = {label: index for index, label in enumerate(classes)}
        class_of = np.array([place[label] for label in labels], np.intp)
        if feature_names is None and hasattr(rows, "columns") and rows.columns.is_unique:
            feature_names = rows.columns
        # The dataclass is frozen, so its fields are set through the instance's dictionary.
        vars(self).update(
            X=rows,
            y=read_only(_as_array(classes)[class_of]),
            classes=tuple(classes),
            states=checked_labels(row_labels(X) if states is None else states, count, "states"),
            feature_names=None
            if feature_names is None
            else checked_labels(feature_names, _width(rows), "feature_names"),
            name="" if name is None else str(name),
            _class_of=read_only(class_of),
        )
        require_same_places(row_labels(X), self.states, "states")
        require_same_places(column_names(rows), self.feature_names, "feature_names")

    @cached_property
    def _numbers(self) -> Matrix:
        return checked_rows(self.X)

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return (
            f"Pool({name}rows={len(self.states)}, classes={len(self.classes)}, "
            f"features={_width(self.X)})"
        )


def class_indices(pool: Pool) -> Indices:
    """Each row's place among the classes."""
    return pool._class_of  # noqa: SLF001


def class_of_rows(instance: "Pool | LinearInstance") -> Indices:
    """In a `LinearInstance`, a state's class is its first best action."""
    if isinstance(instance, Pool):
        return class_indices(instance)
    return np.asarray(best_actions(instance).argmax(axis=1))


def clashing_rows(pool: Pool, rows: Indices) -> list[Indices]:
    """Among these rows, each group of equal ones that has more than one class."""
    try:
        _, group = distinct_rows(take_rows(numeric_rows(pool), rows))
    except InputError:
        import pandas as pd

        cells = pd.DataFrame(rows_at(pool.X, rows)).astype(str)
        group = pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]
    pairs = np.unique(np.column_stack([group, class_indices(pool)[rows]]), axis=0)
    is_mixed = np.bincount(pairs[:, 0])[group] > 1
    order = np.argsort(group[is_mixed], kind="stable")
    starts = np.flatnonzero(np.diff(group[is_mixed][order])) + 1
    return np.split(rows[is_mixed][order], starts) if is_mixed.any() else []


def numeric_rows(pool: Pool) -> Matrix:
    """`X` as finite numbers, or an `InputError` that says where it is not."""
    try:
        return pool._numbers  # noqa: SLF001
    except InputError as error:
        raise InputError(f"{error}. Only a scikit-learn pipeline can take other rows") from None


def rows_at(rows: Any, indices: Indices) -> Any:
    """Some rows of a pool's `X`, in the same form."""
    return rows.iloc[indices] if hasattr(rows, "iloc") else rows[indices]


def sub_pool(pool: Pool, indices: Indices) -> Pool:
    """Only these rows, with all the classes."""
    part = copy(pool)
    vars(part).pop("_numbers", None)
    vars(part).update(
        X=rows_at(pool.X, indices),
        y=pool.y[indices],
        states=tuple(pool.states[row] for row in indices.tolist()),
        _class_of=class_indices(pool)[indices],
    )
    return part


def narrowed_instance(instance: LinearInstance, columns: UsedColumns | None) -> LinearInstance:
    """With only these columns, if they are given. The others are empty, and change no lesson."""
    if columns is None:
        return instance
    narrow = copy(instance)
    vars(narrow).update(features=columns.narrow(instance.features), feature_names=None)
    return narrow


def narrowed_pool(pool: Pool) -> Pool:
    """Without the empty columns of a wide sparse `X`. They change no distance and no margin."""
    columns = used_columns(pool.X)
    if columns is None:
        return pool
    narrow = copy(pool)
    rows = columns.narrow(numeric_rows(pool))
    vars(narrow).update(X=rows, _numbers=rows, feature_names=None)
    return narrow


def as_linear_instance(pool: Pool) -> LinearInstance:
    """The pool for learners that give each class a linear score, with a bias."""
    features = block_features(append_column(numeric_rows(pool), 1), len(pool.classes))
    names = block_names(pool.feature_names, _width(pool.X), pool.classes, bias=True)
    return LinearInstance(
        features,
        class_indices(pool),
        states=pool.states,
        actions=pool.classes,
        feature_names=names,
        name=pool.name,
    )


def linear_view(instance: LinearInstance | Pool, function: str) -> LinearInstance:
    """What a function of the linear family works on, or an `InputError` that names the function."""
    if isinstance(instance, Pool):
        return as_linear_instance(instance)
    require_linear(instance, function)
    return instance


def _own_copy(X: Any) -> Any:
    if sparse.issparse(X):
        rows = numeric_matrix(X, "X")
        read_only(entries(rows))
    elif hasattr(X, "iloc"):
        rows = X.copy()
    else:
        rows = read_only(_array_of(X))
    is_texts = rows.ndim == 1 and all(isinstance(row, str) for row in rows)
    if 0 in rows.shape or not (rows.ndim == 2 or is_texts):
        raise InputError(f"X must have shape (rows, features), or be texts; got shape {rows.shape}")
    return rows


def _array_of(X: Any) -> NDArray[Any]:
    if np.ma.is_masked(X):
        raise InputError("X has masked entries; fill them in first")
    if isinstance(X, list | tuple) and any(isinstance(row, str) for row in X):
        # An array of strings would give each text the room of the longest.
        return np.fromiter(X, object)
    try:
        array = np.asarray(X)
    except ValueError:
        raise InputError("X must be a rectangular array; its rows differ in length") from None
    require_within(array.size, MAX_ARRAY_CELLS, "cells in X")
    # Beside text, NumPy has turned the numbers into text too.
    return np.array(X, object) if array.dtype.kind == "U" else np.array(array, order="C")


def _width(rows: Any) -> int:
    return int(rows.shape[1]) if rows.ndim == 2 else 1


def _require_classes(classes: Sequence[Label], labels: set[Label]) -> None:
    if unknown := labels.difference(classes):
        raise InputError(f"the model predicts {unknown.pop()!r}, which is not among its classes_")
    for label in classes:
        if isinstance(label, float) and not label.is_integer():
            raise InputError(
                f"y must hold classes, and {label} is a measurement or a probability; "
                "cut such numbers into classes, or write them as text"
            )


def _as_array(classes: Sequence[Label]) -> NDArray[Any]:
    """With the dtype that scikit-learn expects, where the labels are of one plain type."""
    kinds = set(map(type, classes))
    is_plain = len(kinds) == 1 and kinds <= {bool, int, float}
    return np.array(classes) if is_plain else np.fromiter(classes, object)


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
