"""Finding a row outside the cone of the shown rows, and a weight that errs on it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from teachopt.core.matrices import Floats, Indices, Mask, Matrix, column_max, dense, row_max
from teachopt.geometry.cone import Cone, product_error
from teachopt.geometry.lp import Membership
from teachopt.geometry.proofs import (
    Integers,
    Outside,
    as_floats,
    over_common_denominator,
    solve_gram,
)
from teachopt.solvers.run import Run

LENIENCE = 2.0
"""The factor on noise for confirming that a row is implied.

A lesson may rest on two steps that each used up the tolerance: a merge, then a combination.
"""
STRICTNESS = 1 / LENIENCE
"""The factor for refuting that it is not. Between the two, either claim stands."""

_MOST_SHARED_SUPPORT = 16
# These steer which rows are tried, and never decide one.
_LONGEST_PAUSE = 256
_WORTH_AN_EXACT_CHECK = 1e-9


class ShownCone:
    """The cone of the shown rows, which come first in `cone`."""

    def __init__(
        self, cone: Cone, shown: Mask, interior: Floats, run: Run, lenience: float = LENIENCE
    ) -> None:
        self._cone = replace(cone, noise=lenience * cone.noise)
        self._shown, self._interior, self._run = shown, interior, run

    def first_outside(self) -> tuple[int, Outside] | None:
        """A row that the shown ones do not imply, and a weight that shows it."""
        return next(((int(rows[0]), weight) for rows, weight in self._escapes()), None)

    def all_outside(self) -> Indices:
        """Every row that the shown ones do not imply."""
        return np.concatenate([np.zeros(0, np.intp), *(rows for rows, _ in self._escapes())])

    def _escapes(self) -> Iterator[tuple[Indices, Outside]]:
        """The rows outside, in groups, each with a weight that shows it."""
        cone, run = self._cone, self._run
        waiting = np.flatnonzero(~self._shown)
        is_zero = cone.row_scale[waiting] == 0
        if is_zero.any():
            yield waiting[is_zero], Outside(np.zeros(cone.width))
            waiting = waiting[~is_zero]
        waiting = waiting[~self._has_shown_twin(waiting)]
        if len(waiting) == 0:
            return
        membership = Membership(cone, self._shown, self._interior, np.zeros(0, np.intp), run)
        total, until_next_try, pause = len(waiting), 0, 1
        while len(waiting):
            run.report(total - len(waiting), total)
            row, waiting = int(waiting[0]), waiting[1:]
            answer = membership.decide(row)
            if isinstance(answer, Outside):
                errs = self._surely_negative(answer, waiting)
                yield np.append(row, waiting[errs]), answer
                waiting = waiting[~errs]
                continue
            # One support often holds many rows; try it less often while it does not.
            until_next_try -= 1
            is_small = 0 < len(answer.support) <= _MOST_SHARED_SUPPORT
            if until_next_try <= 0 and is_small and len(waiting):
                held = self._held_by(answer.support, waiting)
                waiting = waiting[~held]
                paid_off = held.sum() > len(waiting) / 1000
                until_next_try = pause = 1 if paid_off else min(2 * pause, _LONGEST_PAUSE)

    def _surely_negative(self, weight: Outside, rows: Indices) -> Mask:
        cone = self._cone
        if weight.integers is not None and not cone.exact:
            # Such a weight clears the shown rows by less than their noise.
            return np.zeros(len(rows), bool)
        # The second error is room for a weight that was rounded from integers.
        errors = 2 * product_error(cone, weight.weight)
        return np.asarray(cone.unit @ weight.weight < -errors)[rows]

    def _has_shown_twin(self, rows: Indices) -> Mask:
        """Which rows equal a shown one up to noise. A random projection finds the candidates."""
        cone, shown = self._cone, np.flatnonzero(self._shown)
        if cone.exact or len(shown) == 0 or len(rows) == 0:
            return np.zeros(len(rows), bool)
        projected = cone.unit @ self._run.random.standard_normal((cone.width, 3))
        reach = 10 * cone.width * cone.noise.max()
        distances, nearest = KDTree(projected[shown]).query(
            projected[rows], distance_upper_bound=reach
        )
        twins = shown[np.where(np.isfinite(distances), nearest, 0)]
        gaps = row_max(cone.unit[rows] - cone.unit[twins])
        return np.asarray(gaps <= cone.noise[rows] + cone.noise[twins])

    def _held_by(self, support: Indices, rows: Indices) -> Mask:
        """Which rows are non-negative combinations of the support."""
        cone = self._cone
        corners, targets = dense(cone.unit[support]), cone.unit[rows]
        weights = np.maximum(targets @ np.linalg.pinv(corners), 0)
        spanned = (
            sparse.csr_array(weights) @ cone.unit[support]
            if sparse.issparse(targets)
            else weights @ corners
        )
        gaps = row_max(targets - spanned)
        if not cone.exact:
            return np.asarray(gaps <= cone.noise[rows] + weights @ cone.noise[support])
        held = np.asarray(gaps < _WORTH_AN_EXACT_CHECK)
        basis, wholes = cone.integers(support), cone.integers(rows[held])
        numerators, denominator = solve_gram(basis, wholes, self._run)
        exact = (numerators @ basis == denominator * wholes).all(axis=1)
        held[held] = exact & (numerators >= 0).all(axis=1)
        return held


def erring_weights(
    cone: Cone, shown: Mask, target: int, separator: Outside, interior: Outside
) -> Floats | Integers:
    """Weights in the user's units that are positive on every shown row, and not on the target."""
    # A feature that never differs can only cost digits in the user's own scores.
    weights = _erring(cone, shown, target, separator, interior)
    return np.where(column_max(cone.raw) > 0, weights, 0 * weights)


def _erring(
    cone: Cone, shown: Mask, target: int, separator: Outside, interior: Outside
) -> Floats | Integers:
    rows = np.append(np.flatnonzero(shown), target)
    if cone.row_scale[target] == 0:
        separator = interior
    weights = separator.weight / cone.column_scale
    if _plainly_errs(cone.raw[rows], weights, cone.rounding):
        return np.asarray(weights)

    # The separator is zero on some shown rows. A little of the interior weight lifts them.
    flat, lift = _integers(cone, separator), _integers(cone, interior)
    vector = cone.integers(rows[-1:])[0]
    room = [Fraction(-vector @ flat, vector @ lift)] if vector @ lift > 0 else []
    balanced = Fraction(max(abs(flat).max(), 1), max(abs(lift).max(), 1))
    share = min([*room, 2 * balanced]) / 2
    exact = flat * share.denominator + lift * share.numerator
    if not cone.exact:
        return np.asarray(as_floats(exact) / cone.column_scale)
    exact //= math.gcd(*exact) or 1
    rounded = as_floats(exact)
    return rounded if _plainly_errs(cone.raw[rows], rounded, cone.rounding) else exact


def _plainly_errs(rows: Matrix, weights: Floats, rounding: float) -> bool:
    """Whether the signs come out right in floating point, in any order of summation."""
    products, error = rows @ weights, rounding * (abs(rows) @ abs(weights))
    return bool((products[:-1] > error[:-1]).all() and products[-1] <= -error[-1])


def _integers(cone: Cone, weight: Outside) -> Integers:
    if weight.integers is not None:
        return weight.integers
    pairs = zip(weight.weight.tolist(), cone.integer_scale.tolist(), strict=True)
    fractions = [Fraction(value) / Fraction(scale) for value, scale in pairs]
    return np.array(over_common_denominator(fractions)[0], dtype=object)
