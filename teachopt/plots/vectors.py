"""The difference vectors behind the pictures of a lesson."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

import teachopt as to
from teachopt.cones.cone import Differences, differences
from teachopt.core.arguments import state_indices
from teachopt.core.labels import jsonable
from teachopt.core.matrices import Indices, Matrix
from teachopt.problems.linear_instance import LinearInstance, demonstrations, sub_instance
from teachopt.problems.pool import Pool, class_indices
from teachopt.results.lesson import Lesson, learner_text, states_seen, tolerance_of

LessonOrStates: TypeAlias = Lesson | Iterable[int | np.integer]
_ANOTHER = "the lesson is for another instance"


def states_of(instance: LinearInstance, lesson: LessonOrStates) -> Indices:
    return np.array(states_seen(lesson, len(instance.states)), np.intp)


def differences_of(
    instance: LinearInstance, lesson: LessonOrStates | None, states: Indices
) -> Differences:
    """The differences of at least one state. In the result, `states[i]` is state i."""
    whole = len(states) == len(instance.states)
    return differences(instance if whole else sub_instance(instance, states), tolerance_of(lesson))


def rays_of(instance: LinearInstance, lesson: LessonOrStates | None) -> Matrix:
    """The extreme rays that a `Lesson` has found, or else those of the instance."""
    if isinstance(lesson, Lesson):
        require_own_lesson(instance, lesson)
    # A named learner's lesson is found without them.
    if not isinstance(lesson, Lesson) or learner_text(lesson) is not None:
        return to.teach(instance, method="greedy").rays
    if lesson.rays.shape[1] != instance.features.shape[-1]:
        raise to.InputError(_ANOTHER)
    if lesson.stats["stopped"] and len(lesson.rays) == 0:
        raise to.InputError("the lesson stopped before any extreme ray was known")
    return lesson.rays


def require_own_lesson(instance: LinearInstance | Pool, lesson: Lesson) -> None:
    if max(lesson.states, default=0) >= len(instance.states):
        raise to.InputError(_ANOTHER)
    states = state_indices(lesson.states, len(instance.states), "lesson")
    if isinstance(instance, Pool):
        class_of = class_indices(instance)
        own = tuple((instance.states[row], instance.classes[class_of[row]]) for row in states)
    else:
        own = demonstrations(instance, states)
    if jsonable(own) != jsonable(lesson.demonstrations):
        raise to.InputError(_ANOTHER)
