"""The difference vectors behind the pictures of a lesson."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

import teachopt as to
from teachopt.cones.differences import Differences, differences
from teachopt.core.arguments import state_indices
from teachopt.core.labels import jsonable
from teachopt.core.matrices import Indices, Matrix
from teachopt.problems.linear_instance import LinearInstance, demonstrations, sub_instance
from teachopt.results.lesson import Lesson, states_seen, tolerance_of

LessonOrStates: TypeAlias = Lesson | Iterable[int | np.integer]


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
    if not isinstance(lesson, Lesson):
        return to.teach(instance, method="greedy").rays
    own = demonstrations(instance, state_indices(lesson.states, len(instance.states), "lesson"))
    same_labels = jsonable(own) == jsonable(lesson.demonstrations)
    if not same_labels or lesson.rays.shape[1] != instance.features.shape[-1]:
        raise to.InputError("the lesson is for another instance")
    if lesson.stats["stopped"] and len(lesson.rays) == 0:
        raise to.InputError("the lesson stopped before any extreme ray was known")
    return lesson.rays
