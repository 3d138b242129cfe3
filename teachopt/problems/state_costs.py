"""Costs that are given by the states' labels."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, listed


def in_state_order(costs: Any, instance: object) -> Any:
    """A mapping or a Series, aligned by the labels. Anything else is in that order already."""
    is_series = hasattr(costs, "iloc") and costs.ndim == 1
    if hasattr(costs, "columns"):
        raise InputError(
            "costs must be one column, not a table; pass a Series indexed by the states' labels"
        )
    if not is_series and not isinstance(costs, Mapping):
        return costs
    keys = [as_label(key) for key in (costs.index if is_series else costs)]
    is_counting = is_series and keys == list(range(len(keys)))
    states: Sequence[Label] | None = getattr(instance, "states", None)
    if states is None:
        if is_counting:
            return costs
        raise InputError("costs by label need every state at once; pass a list in their order")
    if is_series and _goes_by_position(keys, states):
        if not is_counting and not isinstance(states, range):
            _warn(f"holds {listed(keys, 3)}, not the states' labels, so costs go by position")
        return costs
    by_label = dict(zip(keys, costs.tolist() if is_series else costs.values(), strict=True))
    if len(by_label) < len(keys):
        raise InputError("the index of costs repeats a label")
    if missing := [state for state in states if state not in by_label]:
        raise InputError(f"costs has no entry for the states labelled {listed(missing)}")
    if is_counting and keys != list(states):
        _warn("counts from 0, and is taken for the states' labels; for their order, pass a list")
    return [by_label[state] for state in states]


def _warn(problem: str) -> None:
    warnings.warn(f"the index of costs {problem}", stacklevel=4)


def _goes_by_position(keys: list[Label], states: Sequence[Label]) -> bool:
    """An index of row numbers may overlap the labels by chance, and one of names does not."""
    spelled, wanted = ([str(label).strip().casefold() for label in x] for x in (keys, states))
    if spelled != wanted and set(spelled) == set(wanted):
        return False  # the labels in another order, if perhaps of another type or case
    shared = set(keys).intersection(states)
    is_numbering = all(type(key) is int for key in keys)
    return len(keys) == len(states) > len(shared) and (is_numbering or not shared)
