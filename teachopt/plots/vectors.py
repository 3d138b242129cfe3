"""The difference vectors behind the pictures of a lesson."""

from typing import Any

import numpy as np

import teachopt as to
from teachopt.data.arguments import state_indices
from teachopt.data.cone import Differences, differences
from teachopt.data.linear_instance import LinearInstance, of_states
from teachopt.data.matrices import Floats, Indices, dense


def states_of(instance: LinearInstance, lesson: Any) -> Indices:
    """The states that the learner sees: those of a `Lesson` with any shown before, or indices."""
    if isinstance(lesson, to.Lesson):
        lesson = [*lesson.states, *lesson.question.get("shown", ())]
    return np.array(state_indices(lesson, len(instance.states), "lesson"), np.intp)


def differences_of(instance: LinearInstance, lesson: Any, states: Indices) -> Differences:
    """Of these states, of which there must be one. They are counted from 0."""
    tolerance = lesson.question.get("tolerance") if isinstance(lesson, to.Lesson) else None
    whole = len(states) == len(instance.states)
    return differences(instance if whole else of_states(instance, states), tolerance)


def rays_of(instance: LinearInstance, lesson: Any) -> Floats:
    if not isinstance(lesson, to.Lesson):
        lesson = to.teach(instance, method="greedy")
    if lesson.rays.shape[1] != instance.features.shape[-1]:
        raise to.InputError("the lesson is for another instance: the number of features differs")
    return np.asarray(dense(lesson.rays), float)
