"""A linear classifier's predictions as an instance."""

from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError
from teachopt.core.labels import as_label, in_order, is_missing
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import append_column
from teachopt.problems.linear_instance import LinearInstance

_MOST_DENSE_CELLS = 20_000_000


def from_classifier(
    model: Any, X: Any, *, intercept: bool | None = None, name: str | None = None
) -> LinearInstance:
    """A state for each row of `X` and an action for each class.

    A lesson is then the fewest rows that pin down the predictions on all of `X`, for every
    learner that scores each class linearly.

    Parameters
    ----------
    model
        A fitted linear scikit-learn classifier, or a pipeline that ends in one; or the labels.
    X
        An array, a sparse matrix, or a DataFrame, whose index labels the states if it is unique.
    intercept
        Whether each class has a bias. The default follows the model, and is true for labels.

    Examples
    --------
    >>> from_classifier(["low", "low", "high"], [[1], [2], [5]]).actions
    ('high', 'low')
    """
    index = X.index if hasattr(X, "columns") and X.index.is_unique else None
    if hasattr(model, "predict"):
        model = getattr(model, "best_estimator_", model)
        while hasattr(model, "steps"):
            X, model = model[:-1].transform(X) if len(model.steps) > 1 else X, model[-1]
        if not (hasattr(model, "coef_") and hasattr(model, "classes_")):
            raise InputError(
                f"{type(model).__name__} is not a fitted linear classifier; fit it, or pass its "
                "predictions as plain labels"
            )
    rows = numeric_matrix(X, "X")
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"X must have shape (rows, features); got shape {rows.shape}")
    require_finite(rows, "X", lambda row: f"row {row}")
    labels, classes = _predictions(model, X, rows.shape[0])
    if getattr(model, "fit_intercept", True) if intercept is None else intercept:
        rows = append_column(rows, 1)

    count, width = len(classes), rows.shape[1]
    if sparse.issparse(rows) or rows.size * count * count > _MOST_DENSE_CELLS:
        cells = sparse.coo_array(rows)
        require_within(cells.nnz * count, MAX_ARRAY_CELLS, "nonzero features")
        action = np.arange(count)
        places = (
            (cells.row[:, None].astype(np.intp) * count + action).ravel(),
            (cells.col[:, None] + action * width).ravel(),
        )
        features = sparse.csr_array(
            (np.repeat(cells.data, count), places), shape=(len(labels) * count, count * width)
        )
    else:
        features = (np.eye(count, dtype=rows.dtype)[:, :, None] * rows[:, None, None]).reshape(
            len(labels), count, -1
        )
    place = {label: action for action, label in enumerate(classes)}
    return LinearInstance(
        features, [place[label] for label in labels], states=index, actions=classes, name=name
    )


def _predictions(model: Any, X: Any, count: int) -> tuple[list[Any], list[Any]]:
    try:
        predicted = model.predict(X) if hasattr(model, "predict") else model
    except ValueError as error:
        raise InputError(
            f"the model cannot predict on X: {' '.join(str(error).split())}"
        ) from error
    if np.shape(predicted) != (count,):
        raise InputError(
            f"expected one label for each of the {count} rows; got shape {np.shape(predicted)}"
        )
    labels = list(map(as_label, predicted))
    if missing := [row for row, label in enumerate(labels) if is_missing(label)]:
        raise InputError(f"the label of row {missing[0]} is missing")
    return labels, list(map(as_label, getattr(model, "classes_", in_order(set(labels)))))
