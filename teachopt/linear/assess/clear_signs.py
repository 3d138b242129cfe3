"""A wrong weight whose errors do not depend on how its products are summed."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from teachopt.cones.proofs import Integers, over_common_denominator
from teachopt.core.matrices import EPSILON, Floats, Mask, column_max
from teachopt.linear.problem import TeachingProblem
from teachopt.problems.linear_instance import feature_rows

Weights: TypeAlias = Floats | Integers


def with_clear_signs(
    problem: TeachingProblem, weights: Weights, shown: Mask, wrong: int
) -> Weights:
    """Weights that still fit the `shown` directions and err on direction `wrong`.

    They are floats whose sign on every difference is beyond rounding, or failing that Python
    integers. Only where inexact features leave no such room do the weights come back as given.
    """
    if weights.dtype == object:
        return weights
    floats = np.asarray(weights, float)
    if _has_clear_signs(problem, floats):
        return floats
    moved = _between_zeros(problem, floats, wrong)
    products = problem.directions.cone.raw @ moved
    is_counterexample = (products[shown] > 0).all() and products[wrong] < 0
    if is_counterexample and _has_clear_signs(problem, moved):
        return moved
    if not problem.differences.cone.exact:
        return floats
    numerators, _ = over_common_denominator([Fraction(weight) for weight in floats.tolist()])
    return np.array(numerators, dtype=object)


def _has_clear_signs(problem: TeachingProblem, weights: Floats) -> bool:
    """Whether each sign is the same in any order of summing, for scores and for differences."""
    instance, found = problem.instance, problem.differences
    rows = feature_rows(instance).astype(float, copy=False)
    scores = (rows @ weights).reshape(instance.available.shape)
    sizes = (abs(rows) @ abs(weights)).reshape(instance.available.shape)
    best, other = (found.state, found.best), (found.state, found.other)
    margins = scores[best] - scores[other]
    # One allowance for our arithmetic, and one for the reader's.
    errors = 2 * _rounding(rows.shape[1]) * (sizes[best] + sizes[other])
    signs = np.sign(found.cone.raw @ weights)
    return bool((signs * margins > errors).all())


def _rounding(width: int) -> float:
    """The relative error of a margin: a rounding for each term, a conversion and a subtraction."""
    return (width + 2) * EPSILON / 2


def _between_zeros(problem: TeachingProblem, weights: Floats, wrong: int) -> Floats:
    """Move toward a weight that fits everything, and stop where no product is near zero.

    On the way each product rises, so it passes zero at most once. The stop is in the middle of
    the widest gap between two such steps, before the one that would put direction `wrong` right.
    """
    cone = problem.directions.cone
    # A feature that never differs keeps its weight of zero.
    lift = np.where(column_max(cone.raw) > 0, problem.directions.interior / cone.column_scale, 0)
    products, slopes = cone.raw @ weights, cone.raw @ lift
    zero_at = np.divide(-products, slopes, out=np.zeros(len(cone)), where=slopes > 0)
    last = zero_at[wrong]
    steps = np.sort(np.append(zero_at[(zero_at > 0) & (zero_at < last)], [0, last]))
    widest = np.diff(steps).argmax()
    return np.asarray(weights + (steps[widest] + steps[widest + 1]) / 2 * lift)
