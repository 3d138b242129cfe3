"""A linear classifier's predictions as an instance."""

from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, in_order, is_missing
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Matrix, append_column
from teachopt.problems.linear_instance import LinearInstance

# Features with more cells than this are built sparse. A tuning value.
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
        model, X = _final_step(model, X)
    rows = numeric_matrix(X, "X")
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"X must have shape (rows, features); got shape {rows.shape}")
    require_finite(rows, "X", lambda row: f"row {row}")
    labels, classes = _predictions(model, X, rows.shape[0])
    if intercept is None:
        intercept = getattr(model, "fit_intercept", True)
    if intercept:
        rows = append_column(rows, 1)
    features = _block_features(rows, len(classes))
    action_of = {label: action for action, label in enumerate(classes)}
    policy = [action_of[label] for label in labels]
    return LinearInstance(features, policy, states=index, actions=classes, name=name)


def _final_step(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The linear classifier inside a search or a pipeline, and `X` as it reaches that step."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    while hasattr(estimator, "steps"):
        if len(estimator.steps) > 1:
            X = estimator[:-1].transform(X)
        estimator = estimator[-1]
    if not (hasattr(estimator, "coef_") and hasattr(estimator, "classes_")):
        raise InputError(
            f"{type(estimator).__name__} is not a fitted linear classifier; fit it, or pass its "
            "predictions as plain labels"
        )
    return estimator, X


def _block_features(rows: Matrix, class_count: int) -> Matrix:
    """φ(x, a) has a block of columns for each class: x in block a, and zeros in the others."""
    row_count, width = rows.shape
    if not sparse.issparse(rows) and rows.size * class_count**2 <= _MOST_DENSE_CELLS:
        in_block = np.eye(class_count, dtype=rows.dtype)[:, :, None]
        blocks = in_block * rows[:, None, None]  # (row, action, block, feature)
        return blocks.reshape(row_count, class_count, -1)
    cells = sparse.coo_array(rows)
    require_within(cells.nnz * class_count, MAX_ARRAY_CELLS, "nonzero features")
    actions = np.arange(class_count)
    feature_rows = (cells.row[:, None].astype(np.intp) * class_count + actions).ravel()
    feature_columns = (cells.col[:, None] + actions * width).ravel()
    return sparse.csr_array(
        (np.repeat(cells.data, class_count), (feature_rows, feature_columns)),
        shape=(row_count * class_count, class_count * width),
    )


def _predictions(source: Any, X: Any, count: int) -> tuple[list[Label], list[Label]]:
    """Each row's label, and the classes. `source` is a classifier, or the labels themselves."""
    try:
        predicted = source.predict(X) if hasattr(source, "predict") else source
    except ValueError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"the model cannot predict on X: {reason}") from error
    if np.shape(predicted) != (count,):
        raise InputError(
            f"expected one label for each of the {count} rows; got shape {np.shape(predicted)}"
        )
    labels = list(map(as_label, predicted))
    missing = [row for row, label in enumerate(labels) if is_missing(label)]
    if missing:
        raise InputError(f"the label of row {missing[0]} is missing")
    classes = getattr(source, "classes_", in_order(set(labels)))
    return labels, list(map(as_label, classes))
