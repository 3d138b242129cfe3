"""Pairwise comparisons as an instance."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from teachopt.adapters.mdp_layouts import interleaved
from teachopt.core.alignment import aligned, require_same_places
from teachopt.core.arrays import common_type, numeric_matrix, require_finite
from teachopt.core.errors import InputError
from teachopt.core.frames import as_pandas
from teachopt.core.matrices import Matrix, entries
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import column_names, row_labels


def from_preferences(
    better: Any,
    worse: Any,
    *,
    states: Iterable[object] | None = None,
    feature_names: Iterable[object] | None = None,
    name: str | None = None,
) -> LinearInstance:
    """A state for each comparison, in which the action "better" is preferred to "worse".

    A lesson is then the fewest comparisons that settle all the others, for every learner that
    scores items linearly.

    Parameters
    ----------
    better, worse
        (n, d) arrays, sparse matrices or DataFrames. Row i of `better` beats row i of `worse`.
        The columns of two DataFrames are matched by name.
    states
        Labels for the comparisons. The default is the index that two DataFrames share, or else
        the pairs of their indices, as long as those labels differ.
    feature_names
        In the order of `better`'s columns. The default is a DataFrame's columns.

    Examples
    --------
    >>> from_preferences([[2, 30], [5, 20]], [[9, 25], [2, 60]], feature_names=["price", "minutes"])
    LinearInstance(states=2, actions=2, features=2)
    """
    if states is None:
        states = _comparison_labels(better, worse)
    better = as_pandas(better)
    worse = aligned(worse, "worse", None, getattr(better, "columns", None))
    winners, losers = _items(better, "better"), _items(worse, "worse")
    if winners.shape != losers.shape:
        raise InputError(
            "better and worse need the same shape, with a row for each comparison; "
            f"got {winners.shape} and {losers.shape}"
        )
    dtype = common_type([entries(winners), entries(losers)])
    own_names = column_names(better) or column_names(worse)
    instance = LinearInstance(
        interleaved([winners.astype(dtype, copy=False), losers.astype(dtype, copy=False)]),
        np.zeros(winners.shape[0], np.intp),
        states=states,
        actions=("better", "worse"),
        feature_names=own_names if feature_names is None else feature_names,
        name=name,
    )
    require_same_places(own_names, instance.feature_names, "feature_names")
    return instance


def _items(values: object, side: str) -> Matrix:
    items = numeric_matrix(values, side)
    if items.ndim != 2 or 0 in items.shape:
        raise InputError(f"{side} must have shape (comparisons, features); got shape {items.shape}")
    require_finite(items, side, lambda row: f"row {row}")
    return items


def _comparison_labels(better: Any, worse: Any) -> Any:
    if not (hasattr(better, "iloc") and hasattr(worse, "iloc")) or len(better) != len(worse):
        return None
    if better.index.equals(worse.index):
        return row_labels(better)
    # Were these the labels of items, each would win once and lose once, which no score allows.
    if better.index.is_unique and set(better.index) == set(worse.index):
        raise InputError(
            "better and worse have the same index in different orders; pass "
            "worse.loc[better.index] to match them by it, or give states to match them by position"
        )
    pairs = list(zip(better.index, worse.index, strict=True))
    return pairs if len(set(pairs)) == len(pairs) else None
