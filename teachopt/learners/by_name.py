"""From what a user passes as `learner` to a learner on an instance."""

import ast
import difflib
from importlib.util import find_spec
from typing import Any, cast

from teachopt.core.errors import InputError, missing_extra
from teachopt.core.used_columns import used_columns
from teachopt.learners.classroom import Classroom
from teachopt.learners.learner import Learner, Task
from teachopt.learners.max_margin import MaxMargin
from teachopt.learners.nearest_neighbor import NearestNeighbor
from teachopt.learners.own_learner import OwnLearner
from teachopt.lessons.pool import Pool, narrowed_instance, narrowed_pool
from teachopt.solvers.run import Run

_BUILT_IN = (MaxMargin.text, NearestNeighbor.text)
_CHOICES = (
    "'max-margin', 'nearest-neighbor', a scikit-learn classifier, or an object with errors(shown)"
)
SEARCH_SEEDS = 8
"""How many seeds a random learner's lesson is chosen over."""


def resolved(learner: Any) -> Any:
    """The name of a learner of ours, a clone of scikit-learn's, the user's own, or a list."""
    if isinstance(learner, str) and learner.startswith("[") and learner.endswith("]"):
        learner = _members_in(learner)
    if isinstance(learner, list | tuple):
        members = list(map(resolved, learner))
        if not members or any(isinstance(member, list) for member in members):
            raise InputError("a list of learners must not be empty, or hold another list")
        return members if len(members) > 1 else members[0]
    if isinstance(learner, type):
        raise InputError(f"learner must be an object, not a class; write {learner.__name__}()")
    if _is_users_own(learner) or (isinstance(learner, str) and learner in _BUILT_IN):
        return learner
    if not isinstance(learner, str) and not hasattr(learner, "fit"):
        raise InputError(f"learner must be {_CHOICES}; got {learner!r:.60}")
    if isinstance(learner, str) and difflib.get_close_matches(learner, _BUILT_IN, cutoff=0.8):
        raise _unknown(learner, [])
    if find_spec("sklearn") is None:
        raise missing_extra(f"the learner {learner!r:.60}", "scikit-learn", "learn")
    from teachopt.learners import estimator

    if isinstance(learner, str):
        if not estimator.names_an_estimator(learner):
            raise _unknown(learner, estimator.classifier_names())
        learner = estimator.estimator_from(learner)
    return estimator.checked_clone(learner)


def _is_users_own(learner: object) -> bool:
    return callable(getattr(learner, "errors", None))


def _members_in(text: str) -> list[str]:
    """The texts in a classroom's. A comma inside brackets or quotes parts no members."""
    try:
        members = cast(ast.List, ast.parse(text, mode="eval").body).elts
    except (SyntaxError, AttributeError, ValueError, RecursionError, MemoryError):
        raise InputError(f"cannot read the list of learners {text!r:.200}") from None
    return [(ast.get_source_segment(text, member) or "").strip("'\"") for member in members]


def with_seed(learner: Any, seed: int) -> Any:
    """A resolved learner, with this seed wherever its own is unset."""
    if isinstance(learner, list):
        return [with_seed(member, seed) for member in learner]
    if isinstance(learner, str) or _is_users_own(learner):
        return learner
    from teachopt.learners.estimator import seeded_clone

    return seeded_clone(learner, seed)


def learner_on(task: Task, learner: Any, run: Run) -> Learner:
    """`learner` is as `resolved` returns it."""
    instance = task.instance
    if isinstance(learner, list):
        return Classroom([learner_on(task, member, run) for member in learner])
    if _is_users_own(learner):
        return OwnLearner(learner, task, run)
    if isinstance(learner, str) and learner == MaxMargin.text:
        if isinstance(instance, Pool):
            return MaxMargin(narrowed_pool(instance))
        return MaxMargin(narrowed_instance(instance, used_columns(instance.features)))
    if not isinstance(instance, Pool):
        raise InputError(
            "a LinearInstance takes only the learner 'max-margin', or one of your own; "
            "the others need a Pool(X, y)"
        )
    if isinstance(learner, str):
        return NearestNeighbor(narrowed_pool(instance))
    from teachopt.learners.estimator import Estimator

    return Estimator(learner, instance, range(run.seed, run.seed + SEARCH_SEEDS))


def _unknown(text: str, others: list[str]) -> InputError:
    name, names = text.partition("(")[0], [*_BUILT_IN, *others]
    begun = [other for other in names if name and other.lower().startswith(name.lower())]
    close = begun or difflib.get_close_matches(name, names, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    return InputError(f"unknown learner {text!r:.100}{hint}; choose {_CHOICES}")
