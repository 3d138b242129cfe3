"""Carrying results between all the features of a wide sparse instance and those that it uses."""

from dataclasses import replace
from typing import Any

import numpy as np

from teachopt.core.limits import MAX_CERTIFICATE_CELLS, MAX_DENSE_WEIGHT
from teachopt.core.matrices import dense
from teachopt.core.used_columns import UsedColumns, used_columns
from teachopt.core.verdict import Verdict
from teachopt.lessons.lesson import Certificate, ErringWeights, Lesson, stored_rays, with_rays
from teachopt.lessons.linear_instance import LinearInstance


def widened_lesson(lesson: Lesson, columns: UsedColumns | None) -> Lesson:
    if columns is None:
        return lesson
    found = lesson.certificate
    certificate = None
    if found is not None and len(found.prices) * columns.width <= MAX_CERTIFICATE_CELLS:
        certificate = Certificate(dense(columns.widen(found.weights)), found.prices)
    return with_rays(replace(lesson, certificate=certificate), columns.widen(stored_rays(lesson)))


def columns_to_check(instance: LinearInstance, answer: object) -> UsedColumns | None:
    """Those that the instance uses, or anyone's answer to it. None stands for all."""
    vectors = []
    if isinstance(answer, Lesson):
        if (rays := stored_rays(answer)).shape != (0, 0):
            vectors.append(rays)
        if answer.certificate is not None and answer.certificate.weights.size:
            vectors.append(answer.certificate.weights)
    if any(one.shape[1:] != instance.features.shape[-1:] for one in vectors):
        # The check refuses it, and must quote the user's own widths.
        return None
    return used_columns(instance.features, *vectors)


def narrowed_answer(answer: object, columns: UsedColumns | None) -> object:
    if columns is None or not isinstance(answer, Lesson):
        return answer
    rays, given = stored_rays(answer), answer.certificate
    if given is not None and given.weights.size:
        answer = replace(
            answer, certificate=Certificate(columns.narrow(given.weights), given.prices)
        )
    return answer if rays.shape == (0, 0) else with_rays(answer, columns.narrow(rays))


def widened_verdict(verdict: Verdict, columns: UsedColumns | None) -> Verdict:
    found = verdict.counterexample
    if columns is None or not isinstance(found, ErringWeights):
        return verdict
    if columns.width > MAX_DENSE_WEIGHT:
        pairs = zip(columns.indices.tolist(), found.weights.tolist(), strict=True)
        weights: Any = {column: weight for column, weight in pairs if weight}
    else:
        weights = np.zeros(columns.width, found.weights.dtype)
        weights[columns.indices] = found.weights
    return replace(verdict, counterexample=replace(found, weights=weights))
