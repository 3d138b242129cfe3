"""From a row for each state and action to an instance, whatever the file's layout was."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Floats, Indices, Mask, Matrix, dense, entries, take_rows
from teachopt.core.precision import DOUBLE_TOLERANCE, column_precision
from teachopt.formats.tables.features import stays_sparse
from teachopt.formats.tables.options import Weights, find_column
from teachopt.formats.tables.table import Coded
from teachopt.lessons.linear_instance import LinearInstance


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
    values: Matrix
    locate: Callable[[int], str]
    """Names a row, for an error."""


def instance_from_rows(rows: ChoiceRows, weights: Weights | None, name: str) -> LinearInstance:
    """With `weights`, the actions that score highest replace the chosen ones."""
    state_labels, state = rows.states
    action_labels, action = rows.actions
    shape = len(state_labels), len(action_labels)
    _require_room_for_pairs(shape, len(state))
    pair = state * len(action_labels) + action
    _require_distinct_pairs(rows, pair)

    offered = pair[rows.offered]
    if weights is None:
        best = pair[rows.chosen]
    else:
        ordered = _in_feature_order(weights, rows.features)
        best = _highest_scoring(rows.values, offered, shape[1], ordered)
    _require_a_choice_in_each_state(rows, best // shape[1])

    has_ties = len(best) > shape[0]
    return LinearInstance(
        _features(rows.values, offered, shape),
        _marked(best, shape) if has_ties else np.sort(best) % shape[1],
        available=_marked(offered, shape),
        states=state_labels,
        actions=action_labels,
        feature_names=rows.feature_names,
        name=name,
    )


def _require_room_for_pairs(shape: tuple[int, int], rows: int) -> None:
    """An instance has a place for each action in each state, even where its features are sparse."""
    try:
        pairs = f"pairs of {shape[0]:,} states and {shape[1]:,} actions"
        require_within(shape[0] * shape[1], MAX_ARRAY_CELLS, pairs)
    except LimitError as error:
        raise LimitError(
            f"{error}. Only {rows:,} of these pairs are in the table; if each state has its own "
            "actions, number them from 1 within each state"
        ) from None


def _features(values: Matrix, pair: Indices, shape: tuple[int, int]) -> Matrix:
    """The rows' values by state and action, with zero for a pair that has no row."""
    pairs, width = shape[0] * shape[1], values.shape[1]
    if stays_sparse(entries(values).size, pairs * width, values.dtype):
        cells = sparse.coo_array(values)
        # SciPy keeps the indices' type, and stores one for every pair.
        places = pair[cells.row].astype(np.int32), cells.col.astype(np.int32)
        return sparse.csr_array((cells.data, places), shape=(pairs, width))
    require_within(pairs * width, MAX_ARRAY_CELLS, "cells in features")
    features = np.zeros((pairs, width), values.dtype)
    features[pair] = dense(values)
    return features.reshape(*shape, width)


def _marked(pair: Indices, shape: tuple[int, int]) -> Mask:
    mask = np.zeros(shape, bool)
    mask.reshape(-1)[pair] = True
    return mask


def _require_distinct_pairs(rows: ChoiceRows, pair: Indices) -> None:
    ordered = np.sort(pair)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated) == 0:
        return
    first, second = np.flatnonzero(pair == pair[np.isin(pair, repeated).argmax()])[:2].tolist()
    state, action = (labels[codes[first]] for labels, codes in (rows.states, rows.actions))
    raise InputError(
        f"{rows.locate(second)} repeats {rows.locate(first)}: state {state!r}, action {action!r}"
    )


def _require_a_choice_in_each_state(rows: ChoiceRows, decided: Indices) -> None:
    choices = np.bincount(decided, minlength=len(rows.states[0]))
    undecided = np.flatnonzero(choices == 0).tolist()
    if undecided:
        labels, state = rows.states
        where = rows.locate(int(np.argmax(state == undecided[0])))
        raise InputError(f"{where}: no action is chosen in state {labels[undecided[0]]!r}")


def _in_feature_order(weights: Any, features: Sequence[Label]) -> Floats:
    if isinstance(weights, Mapping):
        names, values = list(weights.keys()), list(weights.values())
        fits = len(names) == len(features)
        weights = [values[find_column(names, feature)] for feature in features] if fits else []
    ordered = numeric_array(weights, "weights").astype(float)
    if ordered.shape != (len(features),):
        raise InputError(f"weights needs one number for each feature: {listed(features, 12)}")
    if not np.isfinite(ordered).all():
        raise InputError("weights must be finite")
    return ordered


def _highest_scoring(values: Matrix, pair: Indices, actions: int, weights: Floats) -> Indices:
    """The best pairs of each state. Scores that differ by no more than their rounding are tied."""
    if len(pair) == 0:
        return pair
    order = np.argsort(pair)
    values, pair = take_rows(values, order), pair[order]
    _, first, state = np.unique(pair // actions, return_index=True, return_inverse=True)
    precision = column_precision(values, None)
    # Whole numbers subtract exactly, so an offset that a state's actions share makes no tie.
    values = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    values = values - take_rows(values, first[state]) * (precision.errors == 0)
    terms = values.astype(np.float64) * weights
    scores, sizes = terms.sum(axis=1), abs(terms)
    errors = sizes @ np.maximum(precision.errors, DOUBLE_TOLERANCE)
    could_be_highest = scores + errors >= np.maximum.reduceat(scores - errors, first)[state]
    return np.asarray(pair[could_be_highest])
