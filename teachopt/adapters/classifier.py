"""A linear classifier's predictions as an instance."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from teachopt.adapters.linear_models import has_intercept, require_linear_model, unwrapped
from teachopt.core.alignment import require_same_places
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import append_column
from teachopt.lessons.feature_names import block_names, checked_names, default_name
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import (
    block_features,
    checked_rows,
    column_names,
    labels_and_classes,
    model_errors,
    row_labels,
)


def from_classifier(
    model: Any,
    X: Any,
    *,
    intercept: bool | None = None,
    feature_names: Iterable[object] | None = None,
    name: str | None = None,
) -> LinearInstance:
    """A state for each row of `X` and an action for each class.

    A lesson is then the fewest rows that pin down the predictions on all of `X`, for every
    learner that scores each class linearly.

    Parameters
    ----------
    model
        A fitted linear scikit-learn classifier, or a pipeline or search that ends in one; or the
        labels.
    X
        An array, a sparse matrix, or a DataFrame, whose index labels the states if it is unique.
    intercept
        Whether each class has a bias. The default follows the model, and is true for labels.
    feature_names
        For the columns of `X`; by default a DataFrame's. A pipeline's steps may rename them. The
        instance has each name once for each class, as in "setosa: width" and "setosa: (bias)".

    Examples
    --------
    >>> from_classifier(["low", "low", "high"], [[1], [2], [5]]).actions
    ('high', 'low')
    """
    index = row_labels(X)
    names = _given_names(model, X, feature_names)
    is_model = hasattr(model, "predict") or hasattr(model, "fit")
    if is_model:
        model, X, names = _final_step(model, X, names)
    rows = checked_rows(X)
    if is_model:
        require_linear_model(model, rows)
    width = rows.shape[1]
    labels, classes = labels_and_classes(model, X, rows.shape[0])
    if intercept is None:
        intercept = has_intercept(model)
    if intercept:
        rows = append_column(rows, 1)
    features = block_features(rows, len(classes))
    action_of = {label: action for action, label in enumerate(classes)}
    policy = [action_of[label] for label in labels]
    return LinearInstance(
        features,
        policy,
        states=index,
        actions=classes,
        feature_names=block_names(names, width, classes, bias=bool(intercept)),
        name=name,
    )


def _given_names(model: Any, X: Any, names: Iterable[object] | None) -> Sequence[Label] | None:
    """Of the columns of `X`. An array has those that the model was fitted with."""
    if names is not None:
        is_texts = isinstance(X, list | tuple) and any(isinstance(row, str) for row in X)
        shape: Sequence[int] = () if is_texts else np.shape(X)
        if len(shape) != 2:
            raise InputError("feature_names is for the columns of X, and X is not a table")
        checked = checked_names(names, shape[1])
        require_same_places(column_names(X), checked, "feature_names")
        return checked
    fitted = list(getattr(model, "feature_names_in_", ()))
    return column_names(X) or fitted or None


def _final_step(
    estimator: Any, X: Any, names: Sequence[Label] | None
) -> tuple[Any, Any, Sequence[Label] | None]:
    """The classifier in a search or a pipeline, and `X` with its names at that step."""
    estimator = unwrapped(estimator)
    while hasattr(estimator, "steps"):
        if len(estimator.steps) > 1:
            with model_errors("transform X"):
                X = estimator[:-1].transform(X)
            names = _names_after(estimator[:-1], names, X)
        estimator = unwrapped(estimator[-1])
    return estimator, X, names


def _names_after(steps: Any, names: Sequence[Label] | None, output: Any) -> Sequence[Label] | None:
    """What these steps call the columns of their output, or None if they cannot say."""
    given = None if names is None else [str(name) for name in names]
    # A step that was fitted with names accepts no others.
    if hasattr(steps, "feature_names_in_"):
        given = None
    elif given is None and hasattr(steps, "n_features_in_"):
        given = [default_name(column) for column in range(steps.n_features_in_)]
    try:
        found = steps.get_feature_names_out(given).tolist()
    except (AttributeError, ValueError):
        return column_names(output)
    return found if (len(found),) == np.shape(output)[1:] else column_names(output)
