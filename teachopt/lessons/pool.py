"""Labelled rows, from which a few are chosen to teach one learner."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.alignment import require_same_places
from teachopt.core.arrays import numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.frames import as_pandas
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, checked_labels
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, Matrix, append_column, entries
from teachopt.core.used_columns import UsedColumns, used_columns
from teachopt.lessons.classified import (
    block_features,
    checked_rows,
    column_names,
    labels_and_classes,
    row_labels,
)
from teachopt.lessons.feature_names import block_names
from teachopt.lessons.linear_instance import LinearInstance, require_linear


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
