"""From a row for each state and action to an instance, whatever the file's layout was."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE, best_within, column_precision
from teachopt.formats.tables.cells import Locate
from teachopt.formats.tables.columns import Coded
from teachopt.formats.tables.options import Weights, find_column
from teachopt.problems.linear_instance import LinearInstance


@dataclass(frozen=True, kw_only=True)
class ChoiceRows:
    """A row for each state and action. `values` has the features of the offered rows only."""

    states: Coded
    actions: Coded
    chosen: Mask
    offered: Mask
    features: Sequence[Label]
    """As options such as `weights` call them."""
    feature_names: Sequence[Label]
    values: NDArray[Any]
    locate: Locate


def instance_from_rows(rows: ChoiceRows, weights: Weights | None, name: str) -> LinearInstance:
    """With `weights`, the actions that score highest replace the chosen ones."""
    state_labels, state = rows.states
    action_labels, action = rows.actions
    shape = len(state_labels), len(action_labels)
    require_within(shape[0] * shape[1] * len(rows.features), MAX_ARRAY_CELLS, "cells in features")
    pair = state * len(action_labels) + action
    _require_distinct_pairs(rows, pair)

    available = _spread(rows.offered, pair, shape)
    features = _spread(rows.values, pair if rows.offered.all() else pair[rows.offered], shape)
    if weights is None:
        best = _spread(rows.chosen, pair, shape)
    else:
        best = _highest_scoring(features, available, _in_feature_order(weights, rows.features))
    _require_a_choice_in_each_state(rows, best)

    has_ties = best.sum() > len(best)
    policy = best if has_ties else best.argmax(axis=1)
    return LinearInstance(
        features,
        policy,
        available=available,
        states=state_labels,
        actions=action_labels,
        feature_names=rows.feature_names,
        name=name,
    )


def _spread(values: NDArray[Any], pair: Indices, shape: tuple[int, int]) -> NDArray[Any]:
    """The rows' values by state and action, with zero for a pair that has no row."""
    spread = np.zeros((shape[0] * shape[1], *values.shape[1:]), values.dtype)
    spread[pair] = values
    return spread.reshape(*shape, *values.shape[1:])


def _require_distinct_pairs(rows: ChoiceRows, pair: Indices) -> None:
    repeated = np.flatnonzero(np.bincount(pair)[pair] > 1)
    if len(repeated) == 0:
        return
    first, second = np.flatnonzero(pair == pair[repeated[0]])[:2].tolist()
    state, action = (labels[codes[first]] for labels, codes in (rows.states, rows.actions))
    raise InputError(
        f"{rows.locate(second)} repeats {rows.locate(first)}: state {state!r}, action {action!r}"
    )


def _require_a_choice_in_each_state(rows: ChoiceRows, best: Mask) -> None:
    undecided = np.flatnonzero(~best.any(axis=1)).tolist()
    if undecided:
        labels, state = rows.states
        where = rows.locate(int(np.argmax(state == undecided[0])))
        raise InputError(f"{where}: no action is chosen in state {labels[undecided[0]]!r}")


def _in_feature_order(weights: Any, features: Sequence[Label]) -> Floats:
    if isinstance(weights, Mapping) and len(weights) == len(features):
        names, values = list(weights.keys()), list(weights.values())
        weights = [values[find_column(names, feature)] for feature in features]
    if np.ndim(weights) != 1 or len(weights) != len(features):
        raise InputError(f"weights needs one number for each feature: {listed(features, 12)}")
    ordered = numeric_array(weights, "weights").astype(float)
    if not np.isfinite(ordered).all():
        raise InputError("weights must be finite")
    return ordered


def _highest_scoring(features: NDArray[Any], available: Mask, weights: Floats) -> Mask:
    """Scores that differ by no more than their rounding are tied."""
    precision = column_precision(features.reshape(-1, len(weights)), None)
    # Whole numbers subtract exactly, so an offset that a state's actions share makes no tie.
    values = features.astype(np.float64 if features.dtype.kind == "f" else np.int64)
    first = values[np.arange(len(values)), available.argmax(axis=1), None]
    values -= first * (precision.errors == 0)
    terms: Floats = values.astype(np.float64) * weights
    scores, sizes = terms.sum(axis=2), abs(terms)
    best = best_within(scores, sizes @ np.maximum(precision.errors, DOUBLE_TOLERANCE), available)
    if precision.guessed:
        as_given = best_within(scores, DOUBLE_TOLERANCE * sizes.sum(axis=2), available)
        if (best != as_given).any():
            warnings.warn(f"{precision.describe()}, which ties some scores", stacklevel=2)
    return best
