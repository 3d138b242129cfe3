"""The difference vectors of an instance, and how far each may be from its true value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone, in_best_storage, scaled_cone
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_DIFFERENCES, require_within
from teachopt.core.matrices import (
    Indices,
    entries,
    take_rows,
)
from teachopt.core.precision import DOUBLE_TOLERANCE, resolve_tolerance, whole_columns
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows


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
    features = in_best_storage(feature_rows(instance))
    if not sparse.issparse(features):
        require_within(
            len(state) * features.shape[1], MAX_ARRAY_CELLS, "cells in difference vectors"
        )
    error = resolve_tolerance(features, tolerance)
    dtype = np.float64 if error and features.dtype.kind == "f" else np.int64
    first_row = state * len(instance.actions)
    high = take_rows(features, first_row + action).astype(dtype, copy=False)
    low = take_rows(features, first_row + other).astype(dtype, copy=False)
    raw = high - low
    if not error:
        return Differences(scaled_cone(raw), state, action, other)

    magnitude = abs(high).astype(np.float64, copy=False) + abs(low)
    if tolerance is None and error > DOUBLE_TOLERANCE:
        # In a short float an offset costs real digits, so it is charged only its own rounding.
        magnitude = magnitude / 4 + abs(raw) * 0.75
    elif tolerance is None and (whole := whole_columns(features)).any():
        if not entries(raw * ~whole).any():
            return Differences(scaled_cone(raw.astype(np.int64)), state, action, other)
        # Integers subtract exactly, however large their shared offset.
        magnitude = magnitude * ~whole + abs(raw) * whole
    significant = abs(raw) > error * magnitude
    raw, magnitude = (raw * significant).astype(np.float64), magnitude * significant
    return Differences(scaled_cone(raw, error, magnitude), state, action, other)
