"""The differences between the feature rows of an instance, as a cone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_DENSE_WEIGHT, MAX_DIFFERENCES, require_within
from teachopt.core.matrices import (
    Indices,
    Mask,
    Matrix,
    entries,
    row_max,
    take_rows,
    times_columns,
)
from teachopt.core.precision import DOUBLE_TOLERANCE, Precision, column_precision
from teachopt.geometry.cone import (
    Cone,
    coarse_rows,
    error_shares,
    in_best_storage,
    row_batches,
    scaled_cone,
)
from teachopt.lessons.linear_instance import LinearInstance, best_actions, feature_rows

# A short float's default tolerance is 2ε, but storing a number rounds it by at most ε/2. So an
# offset that two features share is charged (ε/2) / 2ε of the tolerance, and their difference all
# of it.
_OFFSET_SHARE = 0.25


@dataclass(frozen=True)
class Differences:
    """φ(s, best) − φ(s, other) for every state, with the feature rows each came from.

    Attributes
    ----------
    precision
        How far each feature was trusted.
    coarse
        The rows whose noise must not decide a ray. There are none if the user gave a tolerance.
    """

    cone: Cone
    state: Indices
    best: Indices
    other: Indices
    precision: Precision
    coarse: Mask

    def refusal(self, instance: LinearInstance, row: int) -> InputError:
        """For a row that is a ray or not, depending on whether its rounding is allowed for."""
        state = instance.states[self.state[row]]
        return self.precision.refusal(f"whether a difference of state {state!r} is an extreme ray")


def differences(
    instance: LinearInstance,
    tolerance: float | None,
    dropped: Sequence[int] = (),
    check: Callable[[], None] = lambda: None,
) -> Differences:
    """Each best action against each worse one, in every state but the `dropped`.

    `check` is called between batches, and may raise to stop the work.
    """
    best = best_actions(instance)
    worse = instance.available & ~best
    worse[list(dropped)] = False
    count = int(best.sum(axis=1) @ worse.sum(axis=1))
    require_within(count, MAX_DIFFERENCES, "difference vectors")
    states, actions = np.nonzero(best)
    pair, other = np.nonzero(worse[states])
    return pair_differences(instance, states[pair], actions[pair], other, tolerance, check)


def pair_differences(
    instance: LinearInstance,
    state: Indices,
    action: Indices,
    other: Indices,
    tolerance: float | None,
    check: Callable[[], None] = lambda: None,
) -> Differences:
    """φ(state, action) − φ(state, other), for each of these triples."""
    features = in_best_storage(feature_rows(instance))
    if not sparse.issparse(features):
        require_within(
            len(state) * features.shape[1], MAX_ARRAY_CELLS, "cells in difference vectors"
        )
    elif features.shape[1] > features.nnz:
        require_within(
            features.shape[1], MAX_DENSE_WEIGHT, "features, each of which needs a weight"
        )
    first_row = state * len(instance.actions)
    precision = column_precision(features, tolerance)
    pairs = _Pairs(features, first_row + action, first_row + other, check)
    cone, erased = _subtract(pairs, precision, tolerance)
    coarse = np.zeros(len(cone), bool)
    if tolerance is None and not cone.exact:
        coarse = coarse_rows(cone, precision) | erased
        if len(zero := np.flatnonzero(cone.row_scale == 0)):
            # A zero difference is coarse if only its allowance made it zero.
            as_given = pair_differences(instance, state[zero], action[zero], other[zero], 0, check)
            coarse[zero] = as_given.cone.row_scale > 0
    return Differences(cone, state, action, other, precision, coarse)


@dataclass(frozen=True)
class _Pairs:
    """Rows of `features` to subtract."""

    features: Matrix
    high: Indices
    low: Indices
    check: Callable[[], None]

    def sides(self, dtype: type) -> Iterator[tuple[Matrix, Matrix]]:
        """In batches, since each step on them makes a copy. There is always at least one."""
        features = self.features
        for part in list(row_batches(features, len(self.high))) or [slice(0)]:
            self.check()
            high, low = take_rows(features, self.high[part]), take_rows(features, self.low[part])
            yield high.astype(dtype, copy=False), low.astype(dtype, copy=False)


class _Stack:
    """Batches of rows that make one matrix. Dense ones go straight to their place in it."""

    def __init__(self, count: int) -> None:
        self.parts: list[Matrix] = []
        self._count, self._filled = count, 0
        self._dense: Matrix = None

    def append(self, part: Matrix) -> None:
        if not sparse.issparse(part):
            if self._dense is None:
                self._dense = np.empty((self._count, part.shape[1]), part.dtype)
            place = self._dense[self._filled : self._filled + len(part)]
            place[:] = part
            part = place
        self._filled += part.shape[0]
        self.parts.append(part)

    def whole(self) -> Matrix:
        """The matrix. The parts are let go, to free them."""
        parts, self.parts = self.parts, []
        if self._dense is not None:
            return self._dense
        return parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr")


def _subtract(pairs: _Pairs, precision: Precision, tolerance: float | None) -> tuple[Cone, Mask]:
    """The cone of high − low, where an entry may be off by its error times |high| + |low|.

    An offset costs nothing in whole numbers or in numbers taken as given, since a subtraction
    rounds only its result. By default it costs less in short floats.
    The mask has the rows in which a short float's entry was within its allowance, and became zero.
    """
    no_rows = np.zeros(len(pairs.high), bool)
    raws, magnitudes = _Stack(len(no_rows)), _Stack(len(no_rows))
    whole = precision.errors == 0
    if whole.all():
        for high, low in pairs.sides(np.int64):
            raws.append(high - low)
        return scaled_cone(raws.whole()), no_rows
    dtype = np.float64 if pairs.features.dtype.kind == "f" else np.int64
    short = (precision.errors > DOUBLE_TOLERANCE) & (tolerance is None)
    free = whole | (tolerance == 0)
    if is_discounted := free.any() or short.any():
        charged = np.select([free, short], [0, _OFFSET_SHARE], 1)
        shares = error_shares(precision)
        of_magnitude, of_difference = shares * charged, shares * (1 - charged)

    erased, fraction_differs = [], not whole.any()
    for high, low in pairs.sides(dtype):
        raw = high - low
        fraction_differs = fraction_differs or bool(entries(times_columns(raw, ~whole)).any())
        size, magnitude = abs(raw), abs(high).astype(np.float64, copy=False) + abs(low)
        if is_discounted:
            # The offset is magnitude − |raw|.
            magnitude = times_columns(magnitude, of_magnitude) + times_columns(size, of_difference)
        significant = size > precision.error * magnitude
        raws.append(_where(significant, raw))
        magnitudes.append(_where(significant, magnitude))
        if short.any():
            erased.append(row_max(raw - raws.parts[-1]) > 0)
    if fraction_differs:
        cone = scaled_cone(raws.whole(), precision, magnitudes.parts)
        return cone, np.concatenate(erased) if erased else no_rows

    # Subtract again in integers, since floats round past 2⁵³.
    exact = _Stack(len(no_rows))
    for sides in pairs.sides(dtype):
        high, low = (times_columns(side, whole).astype(np.int64) for side in sides)
        exact.append(high - low)
    return scaled_cone(exact.whole()), no_rows


def _where(mask: Matrix, values: Matrix) -> Matrix:
    """Floats, with zeros elsewhere. Unlike `np.where`, a product keeps a matrix sparse."""
    # A sparse product holds on to twice its room, until it is copied.
    return (values * mask).astype(np.float64, copy=sparse.issparse(values))
