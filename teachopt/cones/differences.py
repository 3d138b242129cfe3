"""The difference vectors of an instance, and how far each may be from its true value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone, in_best_storage, scaled_cone
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_DIFFERENCES, require_within
from teachopt.core.matrices import Indices, Mask, Matrix, entries, take_rows
from teachopt.core.precision import DOUBLE_TOLERANCE, resolve_tolerance, whole_columns
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows

# A short float's default tolerance is 2ε, but storing a number rounds it by at most ε/2. So an
# offset that two features share is charged (ε/2) / 2ε of the tolerance, and their difference all
# of it.
_OFFSET_SHARE = 0.25


@dataclass(frozen=True)
class Differences:
    """φ(s, best) − φ(s, other) for every state, with the feature rows each came from."""

    cone: Cone
    state: Indices
    best: Indices
    other: Indices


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
    first_row = state * len(instance.actions)
    cone = _subtract_rows(features, first_row + action, first_row + other, tolerance)
    return Differences(cone, state, action, other)


def _subtract_rows(
    features: Matrix, high_rows: Indices, low_rows: Indices, tolerance: float | None
) -> Cone:
    """The cone of high − low, where an entry may be off by the tolerance times |high| + |low|.

    The default tolerance charges less for an offset in short floats, and none in integers.
    """
    error = resolve_tolerance(features, tolerance)
    is_exact = error == 0
    dtype = np.int64 if is_exact or features.dtype.kind != "f" else np.float64
    high = take_rows(features, high_rows).astype(dtype, copy=False)
    low = take_rows(features, low_rows).astype(dtype, copy=False)
    raw = high - low
    if is_exact:
        return scaled_cone(raw)

    magnitude = abs(high).astype(np.float64, copy=False) + abs(low)
    if tolerance is None:
        is_short_float = error > DOUBLE_TOLERANCE
        if is_short_float:
            # The offset is magnitude − |raw|.
            magnitude = magnitude * _OFFSET_SHARE + abs(raw) * (1 - _OFFSET_SHARE)
        elif (whole := whole_columns(features)).any():
            fractions_differ = entries(_keep(raw, ~whole)).any()
            if not fractions_differ:
                return scaled_cone(raw.astype(np.int64))
            # Integers subtract exactly, however large their shared offset.
            magnitude = _keep(magnitude, ~whole) + _keep(abs(raw), whole)
    significant = abs(raw) > error * magnitude
    raw = _keep(raw, significant).astype(np.float64)
    magnitude = _keep(magnitude, significant)
    return scaled_cone(raw, error, magnitude)


def _keep(matrix: Matrix, where: Mask | Matrix) -> Matrix:
    """Zero all but these columns or cells. Unlike `np.where`, a product keeps a matrix sparse."""
    return matrix * where
