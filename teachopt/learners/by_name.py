"""From what a user passes as `learner` to a learner on an instance."""

import difflib
from importlib.util import find_spec
from typing import Any

from teachopt.core.errors import InputError, missing_extra
from teachopt.core.used_columns import used_columns
from teachopt.learners.base import Learner
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.nearest_neighbor import NearestNeighbor
from teachopt.learners.task import Labelled
from teachopt.problems.pool import Pool, narrowed_instance, narrowed_pool

_BUILT_IN = (MaxMargin.text, NearestNeighbor.text)
_CHOICES = "'max-margin', 'nearest-neighbor', or a scikit-learn classifier"


def resolved(learner: Any, seed: int) -> Any:
    """The name of a learner of ours, or a seeded clone of scikit-learn's."""
    if isinstance(learner, str) and learner in _BUILT_IN:
        return learner
    if isinstance(learner, type):
        raise InputError(f"learner must be an object, not a class; write {learner.__name__}()")
    if not isinstance(learner, str) and not hasattr(learner, "fit"):
        raise InputError(f"learner must be {_CHOICES}; got {learner!r:.60}")
    if isinstance(learner, str) and difflib.get_close_matches(learner, _BUILT_IN, cutoff=0.8):
        raise _unknown(learner, [])
    if find_spec("sklearn") is None:
        raise missing_extra(f"the learner {learner!r:.60}", "scikit-learn", "learn")
    from teachopt.learners.estimator import seeded_clone
    from teachopt.learners.estimator_text import (
        classifier_names,
        estimator_from,
        names_an_estimator,
    )

    if isinstance(learner, str):
        if not names_an_estimator(learner):
            raise _unknown(learner, classifier_names())
        learner = estimator_from(learner)
    return seeded_clone(learner, seed)


def learner_on(instance: Labelled, learner: Any) -> Learner:
    """`learner` is as `resolved` returns it."""
    if isinstance(learner, str) and learner == MaxMargin.text:
        if isinstance(instance, Pool):
            return MaxMargin(narrowed_pool(instance))
        return MaxMargin(narrowed_instance(instance, used_columns(instance.features)))
    if not isinstance(instance, Pool):
        raise InputError(
            "a LinearInstance takes only the learner 'max-margin'; the others need a Pool(X, y)"
        )
    if isinstance(learner, str):
        return NearestNeighbor(narrowed_pool(instance))
    from teachopt.learners.estimator import Estimator

    return Estimator(learner, instance)


def _unknown(text: str, others: list[str]) -> InputError:
    name, names = text.partition("(")[0], [*_BUILT_IN, *others]
    begun = [other for other in names if name and other.lower().startswith(name.lower())]
    close = begun or difflib.get_close_matches(name, names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown learner {text!r:.100}{hint}; choose {_CHOICES}")
