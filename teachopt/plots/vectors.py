"""The difference vectors behind the pictures of a lesson."""

from typing import Any

import numpy as np

import teachopt as to
from teachopt.cones.differences import Differences, differences
from teachopt.core.arguments import state_indices
from teachopt.core.labels import jsonable
from teachopt.core.matrices import Indices, Matrix
from teachopt.problems.linear_instance import LinearInstance, demonstrations, of_states
from teachopt.results.lesson import states_seen, tolerance_of


def states_of(instance: LinearInstance, lesson: Any) -> Indices:
    return np.array(states_seen(lesson, len(instance.states)), np.intp)


def differences_of(instance: LinearInstance, lesson: Any, states: Indices) -> Differences:
    """Of these states, of which there must be one. They are counted from 0."""
    whole = len(states) == len(instance.states)
    return differences(instance if whole else of_states(instance, states), tolerance_of(lesson))


def rays_of(instance: LinearInstance, lesson: Any) -> Matrix:
    if not isinstance(lesson, to.Lesson):
        return to.teach(instance, method="greedy").rays
    own = demonstrations(instance, state_indices(lesson.states, len(instance.states), "lesson"))
    same_labels = jsonable(own) == jsonable(lesson.demonstrations)
    if not same_labels or lesson.rays.shape[1] != instance.features.shape[-1]:
        raise to.InputError("the lesson is for another instance")
    if lesson.stats["stopped"] and len(lesson.rays) == 0:
        raise to.InputError("the lesson stopped before any extreme ray was known")
    return lesson.rays
