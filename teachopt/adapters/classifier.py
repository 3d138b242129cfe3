"""A linear classifier's predictions as an instance."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from teachopt.core.alignment import require_same_places
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Matrix, append_column, entries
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

# By name, so that scikit-learn need not be imported. `coef_` does not tell: a multiclass SVC has
# it, and votes over pairs of classes; naive Bayes lacks it.
_LINEAR = {"LinearClassifierMixin", "MultinomialNB", "ComplementNB"}
_ONE_INSIDE = {"RFE", "SelfTrainingClassifier"}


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
    if is_model and (reason := _why_not_linear(model, rows)):
        raise InputError(
            f"{type(model).__name__} is not a fitted linear classifier: {reason}. Pass its "
            "predictions as plain labels, or teach one learner with Pool(X, model)"
        )
    width = rows.shape[1]
    labels, classes = labels_and_classes(model, X, rows.shape[0])
    if intercept is None:
        intercept = _has_intercept(model)
    if intercept:
        rows = append_column(rows, 1)
    action_of = {label: action for action, label in enumerate(classes)}
    return LinearInstance(
        block_features(rows, len(classes)),
        [action_of[label] for label in labels],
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
    estimator = _unwrapped(estimator)
    while hasattr(estimator, "steps"):
        if len(estimator.steps) > 1:
            with model_errors("transform X"):
                X = estimator[:-1].transform(X)
            names = _names_after(estimator[:-1], names, X)
        estimator = _unwrapped(estimator[-1])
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


def _unwrapped(model: Any) -> Any:
    """The model that predicts for a search, or for a frozen model."""
    if "FrozenEstimator" in _kinds(model):
        return _unwrapped(model.estimator)
    return _unwrapped(model.best_estimator_) if hasattr(model, "best_estimator_") else model


def _has_intercept(model: Any) -> bool:
    parts = _parts(model)
    return any(map(_has_intercept, parts)) if parts else getattr(model, "fit_intercept", True)


def _kinds(model: Any) -> set[str]:
    """Its scikit-learn classes."""
    return {kind.__name__ for kind in type(model).__mro__ if kind.__module__.startswith("sklearn.")}


def _parts(model: Any) -> list[Any]:
    """The models inside one that is linear if they are."""
    kinds = _kinds(model)
    if "OneVsRestClassifier" in kinds:
        return list(map(_unwrapped, model.estimators_))
    return [_unwrapped(model.estimator_)] if kinds & _ONE_INSIDE else []


def _why_not_linear(model: Any, rows: Matrix) -> str | None:
    kinds = _kinds(model)
    if not hasattr(model, "classes_"):
        return "it has no classes_, so fit it first"
    if "Pipeline" in kinds:
        return "it holds a pipeline, so move that pipeline's other steps in front of it"
    if parts := _parts(model):
        return next(filter(None, (_why_not_linear(part, rows) for part in parts)), None)
    if "BaseSVC" in kinds:
        if model.kernel != "linear":
            return f"its kernel is {model.kernel!r}"
        if len(model.classes_) > 2:
            return "with more than two classes it votes over their pairs, unlike LinearSVC"
        return None
    if "BernoulliNB" in kinds:
        is_binary = ((entries(rows) == 0) | (entries(rows) == 1)).all()
        is_unchanged = model.binarize is None or (is_binary and 0 <= model.binarize < 1)
        return None if is_unchanged else "it binarizes X, so do that first"
    if "NearestCentroid" in kinds:
        return None if model.metric == "euclidean" else f"its metric is {model.metric!r}"
    is_foreign = not type(model).__module__.startswith("sklearn.")
    if kinds & _LINEAR or (is_foreign and hasattr(model, "coef_")):
        return None
    return f"{type(model).__name__} does not score each class linearly"
