"""Carrying results between the user's features and those of a `NarrowedInstance`."""

from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.limits import MAX_CERTIFICATE_CELLS, MAX_DENSE_WEIGHT
from teachopt.core.matrices import dense
from teachopt.core.verdict import Verdict
from teachopt.problems.linear_instance import LinearInstance
from teachopt.problems.narrowed_instance import NarrowedInstance, narrowed
from teachopt.results.counterexamples import ErringWeights
from teachopt.results.lesson import Certificate, Lesson, stored_rays, with_rays


def widened_lesson(lesson: Lesson, instance: LinearInstance) -> Lesson:
    if not isinstance(instance, NarrowedInstance):
        return lesson
    columns, found = instance.columns, lesson.certificate
    certificate = None
    if found is not None and len(found.prices) * columns.width <= MAX_CERTIFICATE_CELLS:
        certificate = Certificate(dense(columns.widen(found.weights)), found.prices)
    return with_rays(replace(lesson, certificate=certificate), columns.widen(stored_rays(lesson)))


def narrowed_together(instance: LinearInstance, answer: object) -> tuple[LinearInstance, object]:
    """An instance, and anyone's answer to it."""
    if not isinstance(answer, Lesson):
        return narrowed(instance), answer
    rays, given = stored_rays(answer), answer.certificate
    vectors = [rays] if rays.shape != (0, 0) else []
    has_weights = given is not None and given.weights.size > 0
    if given is not None and has_weights:
        vectors.append(given.weights)
    if any(one.shape[1:] != instance.features.shape[-1:] for one in vectors):
        # The check refuses it, and must quote the user's own widths.
        return instance, answer
    instance = narrowed(instance, *vectors)
    if not isinstance(instance, NarrowedInstance):
        return instance, answer
    if given is not None and has_weights:
        certificate = Certificate(instance.columns.narrow(given.weights), given.prices)
        answer = replace(answer, certificate=certificate)
    if rays.shape != (0, 0):
        answer = with_rays(answer, instance.columns.narrow(rays))
    return instance, answer


def widened_verdict(verdict: Verdict, instance: LinearInstance) -> Verdict:
    found = verdict.counterexample
    if not isinstance(instance, NarrowedInstance) or not isinstance(found, ErringWeights):
        return verdict
    columns = instance.columns
    if columns.width > MAX_DENSE_WEIGHT:
        pairs = zip(columns.indices.tolist(), found.weights.tolist(), strict=True)
        weights: Any = {column: weight for column, weight in pairs if weight}
    else:
        weights = np.zeros(columns.width, found.weights.dtype)
        weights[columns.indices] = found.weights
    return replace(verdict, counterexample=replace(found, weights=weights))
