"""A linear classifier's predictions as an instance."""

from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.matrices import append_column
from teachopt.problems.classified import (
    block_features,
    checked_rows,
    labels_and_classes,
    row_labels,
)
from teachopt.problems.linear_instance import LinearInstance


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
    index = row_labels(X)
    if hasattr(model, "predict"):
        model, X = _final_step(model, X)
    rows = checked_rows(X)
    labels, classes = labels_and_classes(model, X, rows.shape[0])
    if intercept is None:
        intercept = getattr(model, "fit_intercept", True)
    if intercept:
        rows = append_column(rows, 1)
    features = block_features(rows, len(classes))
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
