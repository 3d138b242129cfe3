"""The difference vectors of an instance, and how far each may be from its true value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone, error_shares, in_best_storage, scaled_cone, times_columns
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_DENSE_WEIGHT, MAX_DIFFERENCES, require_within
from teachopt.core.matrices import Indices, Matrix, entries, take_rows
from teachopt.core.precision import DOUBLE_TOLERANCE, Precision
from teachopt.problems.narrowed_instance import feature_precision
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows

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
    guessed
        The columns of float64 that were taken for widened float32. Usually there are none.
    """

    cone: Cone
    state: Indices
    best: Indices
    other: Indices
    precision: Precision
    guessed: tuple[int, ...]


def differences(
    instance: LinearInstance, tolerance: float | None, dropped: Sequence[int] = ()
) -> Differences:
    """Each best action against each worse one, in every state but the `dropped`."""
    best = best_actions(instance)
    worse = instance.available & ~best
    worse[list(dropped)] = False
    count = int(best.sum(axis=1) @ worse.sum(axis=1))
    require_within(count, MAX_DIFFERENCES, "difference vectors")
    states, actions = np.nonzero(best)
    pair, other = np.nonzero(worse[states])
    return pair_differences(instance, states[pair], actions[pair], other, tolerance)


def pair_differences(
    instance: LinearInstance,
    state: Indices,
    action: Indices,
    other: Indices,
    tolerance: float | None,
) -> Differences:
    """φ(state, action) − φ(state, other), for each of these triples."""
    features = in_best_storage(feature_rows(instance))
    if not sparse.issparse(features):
        require_within(
            len(state) * features.shape[1], MAX_ARRAY_CELLS, "cells in difference vectors"
        )
    elif features.shape[1] > features.nnz:
        require_within(features.shape[1], MAX_DENSE_WEIGHT, "features, each of which needs a weight")
    first_row = state * len(instance.actions)
    precision = feature_precision(instance, features, tolerance)
    high, low = take_rows(features, first_row + action), take_rows(features, first_row + other)
    cone = _subtract(high, low, precision, is_default=tolerance is None)
    return Differences(cone, state, action, other, precision, precision.guessed)


def _subtract(high: Matrix, low: Matrix, precision: Precision, *, is_default: bool) -> Cone:
    """The cone of high − low, where an entry may be off by its error times |high| + |low|.

    An offset costs nothing in whole numbers, and by default costs less in short floats.
    """
    whole = precision.errors == 0
    dtype = np.int64 if whole.all() or high.dtype.kind != "f" else np.float64
    high, low = high.astype(dtype, copy=False), low.astype(dtype, copy=False)
    raw = high - low
    if whole.all():
        return scaled_cone(raw)
    if whole.any() and not entries(times_columns(raw, ~whole)).any():
        # No fraction differs. Subtract again in integers, since floats round past 2⁵³.
        high, low = (times_columns(side, whole).astype(np.int64) for side in (high, low))
        return scaled_cone(high - low)

    magnitude = abs(high).astype(np.float64, copy=False) + abs(low)
    short = (precision.errors > DOUBLE_TOLERANCE) & is_default
    if whole.any() or short.any():
        # The offset is magnitude − |raw|.
        charged = np.select([whole, short], [0, _OFFSET_SHARE], 1)
        shares = error_shares(precision)
        magnitude = times_columns(magnitude, shares * charged)
        magnitude += times_columns(abs(raw), shares * (1 - charged))
    significant = abs(raw) > precision.error * magnitude
    # Unlike `np.where`, a product keeps a matrix sparse.
    return scaled_cone((raw * significant).astype(np.float64), precision, magnitude * significant)
