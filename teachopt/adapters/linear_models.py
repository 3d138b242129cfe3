"""Which scikit-learn classifiers give each class a linear score, and predict the highest."""

from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.matrices import Matrix, entries

# By name, so that scikit-learn need not be imported. `coef_` does not tell: a multiclass SVC has
# it, and votes over pairs of classes; naive Bayes lacks it.
_LINEAR = {"LinearClassifierMixin", "MultinomialNB", "ComplementNB"}
_ONE_INSIDE = {"RFE", "SelfTrainingClassifier"}


def unwrapped(model: Any) -> Any:
    """The model that predicts for a search, or for a frozen model."""
    while True:
        if "FrozenEstimator" in _kinds(model):
            model = model.estimator
        elif hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        else:
            return model


def require_linear_model(model: Any, rows: Matrix) -> None:
    if (reason := _why_not_linear(model, rows)) is not None:
        raise InputError(
            f"{type(model).__name__} is not a fitted linear classifier: {reason}. Pass its "
            "predictions as plain labels, or teach one learner with Pool(X, model)"
        )


def has_intercept(model: Any) -> bool:
    parts = _parts(model)
    return any(map(has_intercept, parts)) if parts else getattr(model, "fit_intercept", True)


def _kinds(model: Any) -> set[str]:
    """Its scikit-learn classes."""
    return {kind.__name__ for kind in type(model).__mro__ if kind.__module__.startswith("sklearn.")}


def _parts(model: Any) -> list[Any]:
    """The models inside one that is linear if they are."""
    kinds = _kinds(model)
    if "OneVsRestClassifier" in kinds:
        return list(map(unwrapped, model.estimators_))
    return [unwrapped(model.estimator_)] if kinds & _ONE_INSIDE else []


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
