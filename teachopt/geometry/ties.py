"""Ties as equalities: a demonstration also shows that its best actions score equally.

Let E hold the differences between best actions, and D those of a best action less another. A
learner that has seen the states S keeps a weight with E_S·w = 0 and D_S·w > 0. If E_S does not span
E, some such weight breaks a tie. If it does, the learner is an ordinary one on D modulo that span.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.errors import InputError, LimitError
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_INTEGER, require_within
from teachopt.core.matrices import Floats, Indices, Mask, dense
from teachopt.core.precision import COARSE_NOISE
from teachopt.geometry.cone import Cone, product_error, scaled_cone
from teachopt.geometry.differences import Differences, differences, pair_differences
from teachopt.geometry.proofs import Integers
from teachopt.lessons.linear_instance import LinearInstance, best_actions, shows_equal_ties


@dataclass(frozen=True)
class Ties:
    """The `equal` differences that are not zero, and the `strict` ones, in the same units."""

    equal: Differences
    strict: Differences
    state_count: int
    has_tolerance: bool

    def given(self, states: Mask) -> "Quotient":
        return Quotient(self, states)

    @cached_property
    def all_given(self) -> "Quotient":
        return self.given(np.ones(self.state_count, bool))

    def require_fine(self, noise: Floats) -> None:
        if not self.has_tolerance and (noise > COARSE_NOISE).any():
            raise self.equal.precision.refusal("what follows from the ties between best actions")


def ties_of(instance: LinearInstance, strict: Differences, tolerance: float | None) -> Ties | None:
    """None unless the instance has `equal_ties`, and some tied actions differ in their features."""
    if not shows_equal_ties(instance):
        return None
    others = best_actions(instance).copy()
    first = others.argmax(axis=1)
    others[np.arange(len(first)), first] = False
    state, other = np.nonzero(others)
    sides = (strict.state, state), (strict.best, first[state]), (strict.other, other)
    states, high, low = map(np.concatenate, sides)
    both = pair_differences(instance, states, high, low, tolerance)
    count, width = len(strict.state), both.cone.width
    equal = count + np.flatnonzero((both.cone.row_scale > 0)[count:] | both.coarse[count:])
    if len(equal) == 0:
        return None
    require_within((len(states) + width) * width, MAX_ARRAY_CELLS, "cells in tied differences")
    ties = Ties(
        _rows(both, equal), _rows(both, np.arange(count)), len(first), tolerance is not None
    )
    ties.require_fine(both.coarse.astype(float))
    return ties


def refuse_ties(instance: object, what: str, tolerance: float | None = None) -> None:
    """For all that cannot take equalities into account."""
    if not isinstance(instance, LinearInstance) or not shows_equal_ties(instance):
        return
    if ties_of(instance, differences(instance, tolerance), tolerance):
        raise InputError(
            f"{what} does not work where tied best actions are shown to be equal (equal_ties); "
            "teach every state, or build the instance with ties='first'"
        )


def _rows(found: Differences, rows: Indices) -> Differences:
    sides = found.state[rows], found.best[rows], found.other[rows]
    return Differences(
        found.cone.rows(rows).densified(), *sides, found.precision, found.coarse[rows]
    )


class Quotient:
    """All differences, modulo the equalities of some states. They keep their width.

    A weight for them stands for the weight `lifted`, which keeps those equalities, and has the
    same signs on the true differences.
    """

    def __init__(self, ties: Ties, states: Mask) -> None:
        self._ties, self._is_known = ties, states[ties.equal.state]
        known = ties.equal.cone.rows(np.flatnonzero(self._is_known))
        self._span = _ExactSpan(known) if known.exact else _FloatSpan(known)
        self.rank = self._span.rank

    @cached_property
    def found(self) -> Differences:
        """The strict differences."""
        cone = self._span.reduced(self._ties.strict.cone)
        self._ties.require_fine(cone.noise)
        return replace(self._ties.strict, cone=cone)

    @cached_property
    def _open(self) -> tuple[Indices, Cone]:
        """What is left of the equalities that do not follow, after their rows in `Ties.equal`."""
        cone = self._span.reduced(self._ties.equal.cone)
        rows = np.flatnonzero((cone.row_scale > 0) & ~self._is_known)
        return rows, cone.rows(rows)

    @property
    def open_states(self) -> Mask:
        """Those where a weight that keeps the known equalities can still break a tie."""
        ties = self._ties
        is_open = np.bincount(ties.equal.state[self._open[0]], minlength=ties.state_count) > 0
        if is_open.any() != (self.rank < ties.all_given.rank):
            raise ties.equal.precision.refusal("which ties between best actions follow from others")
        return is_open

    def broken_by(self, weights: Floats) -> Mask:
        """The open states in which these weights surely break a tie."""
        rows, cone = self._open
        weight = weights * cone.column_scale
        states = self._ties.equal.state[rows[abs(cone.unit @ weight) > product_error(cone, weight)]]
        return np.bincount(states, minlength=self._ties.state_count) > 0

    def gain(self, states: Indices) -> int:
        """How much the equalities of these states would add to the rank."""
        rows, cone = self._open
        own = np.flatnonzero(np.isin(self._ties.equal.state[rows], states))
        return len(own) if len(own) <= 1 else max(self._span.rank_of(cone.rows(own)), 1)

    def lifted(self, weights: NDArray[Any]) -> NDArray[Any]:
        return self._span.lifted(weights)

    def breaking_a_tie(self, fitting: Floats, seen: Mask, state: int) -> tuple[Floats, int]:
        """Tilt weights that fit the `seen` states, until they break a tie in this open one.

        Also gives an action there that no longer ties with the first best one.
        """
        rows, cone = self._open
        place = int((self._ties.equal.state[rows] == state).argmax())
        tie, found = cone.raw[place].astype(float), self.found
        tilt = math.copysign(1, tie @ fitting) * cone.unit[place] / cone.column_scale
        shown = found.cone.raw[seen[found.state]].astype(float)
        slopes = abs(shown @ tilt)
        room = ((shown @ fitting)[slopes > 0] / slopes[slopes > 0]).min(initial=2)
        return self.lifted(fitting + room / 2 * tilt), int(self._ties.equal.other[rows[place]])


class _FloatSpan:
    """Each row is divided by its uncertainty. No singular value then moves by more than √cells."""

    def __init__(self, known: Cone) -> None:
        self._scale, self._error = known.column_scale, math.sqrt(known.unit.size)
        _, values, vectors = np.linalg.svd(self._weighted(known), full_matrices=False)
        self.rank = int((values > self._error).sum())
        self._values, self._basis = values[: self.rank], vectors[: self.rank]

    @staticmethod
    def _weighted(cone: Cone) -> Floats:
        return np.asarray(cone.unit / cone.uncertainty[:, None])

    def rank_of(self, cone: Cone) -> int:
        return int(np.linalg.matrix_rank(self._weighted(cone), tol=math.sqrt(cone.unit.size)))

    def reduced(self, cone: Cone) -> Cone:
        """A row's noise grows by that of the multiples of known rows that are taken from it."""
        along = cone.unit @ self._basis.T
        rest = cone.unit - along @ self._basis
        noise = math.sqrt(cone.width) * cone.uncertainty
        noise += self._error * np.linalg.norm(along / self._values, axis=1)
        rest[abs(rest) <= noise[:, None]] = 0
        sizes = abs(rest).max(axis=1)
        divisors = np.where(sizes > 0, sizes, 1)
        raw = rest * cone.row_scale[:, None] * self._scale
        # Setting entries to zero may double their error.
        noise = 2 * noise / divisors
        return Cone(raw, rest / divisors[:, None], noise, self._scale, sizes * cone.row_scale)

    def lifted(self, weights: Floats) -> Floats:
        scaled = weights * self._scale
        return np.asarray((scaled - scaled @ self._basis.T @ self._basis) / self._scale)


class _ExactSpan:
    def __init__(self, known: Cone) -> None:
        table = np.vstack([known.raw, np.eye(known.width, dtype=int)]).astype(object)
        self.rank, self._multiple, table = _eliminated(table, len(known))
        self._projection = table[len(known) :]
        """That multiple of a projection onto the weights that keep the known equalities."""

    def rank_of(self, cone: Cone) -> int:
        return _eliminated(cone.raw.astype(object), len(cone))[0]

    def reduced(self, cone: Cone) -> Cone:
        rest = dense(cone.raw).astype(object) @ self._projection
        rest //= np.maximum(np.gcd.reduce(rest, axis=1, keepdims=True, initial=0), 1)
        if abs(rest).max(initial=0) > MAX_INTEGER:
            raise LimitError(
                "the ties lead to integers that are too large to decide exactly; "
                "pass tolerance=1e-14 to decide in floats"
            )
        return scaled_cone(rest.astype(np.int64))

    def lifted(self, weights: NDArray[Any]) -> NDArray[Any]:
        if weights.dtype == object:
            return np.asarray(self._projection @ weights)
        return np.asarray((self._projection / self._multiple).astype(float) @ weights)


def _eliminated(table: Integers, count: int) -> tuple[int, int, Integers]:
    """Clear the first `count` rows by column operations, as Bareiss does, with no fractions.

    Gives their rank, the factor by which the table has grown, and the table.
    """
    rank, pivot = 0, 1
    for row in range(count):
        if len(columns := np.flatnonzero(table[row])):
            column = columns[abs(table[row, columns]).argmin()]
            entries = table[row] if table[row, column] > 0 else -table[row]
            table = (table * entries[column] - np.outer(table[:, column], entries)) // pivot
            rank, pivot = rank + 1, entries[column]
    return rank, pivot, table
