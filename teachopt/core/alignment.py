"""Bringing a Series, a DataFrame or a mapping into the order of some labels.

An axis goes by label if it holds just those labels, and by position if it counts from 0. Any other
is refused, and so is one that could go both ways.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.frames import as_pandas
from teachopt.core.labels import Label, as_label, listed

Order = Iterable[Any] | None
"""The labels along an axis, or None if it has none to go by."""


def aligned(table: Any, name: str, rows: Order, columns: Order = None) -> Any:
    """A Series or DataFrame in this order. Anything else is returned as it is."""
    if not hasattr(table, "iloc"):
        table, rows = as_pandas(table), None  # other libraries' rows have no labels
    if hasattr(table, "iloc"):
        for axis, order in enumerate([rows, columns][: table.ndim]):
            is_in_order = hasattr(order, "get_loc") and table.axes[axis].equals(order)
            if order is not None and not is_in_order:
                table = table.take(places(table.axes[axis], order, name), axis=axis)
    return table


def places(given: Iterable[Any], order: Iterable[Any], name: str) -> Sequence[int]:
    """Where each label of `order` stands among those `given`."""
    labels, wanted = list(map(as_label, given)), list(map(as_label, order))
    if labels == wanted:
        return range(len(labels))
    place = {label: index for index, label in enumerate(labels)}
    is_match = len(labels) == len(wanted) == len(place) and place.keys() == set(wanted)
    # pandas numbers an axis from 0 by itself, so nobody may have meant those numbers as labels.
    if is_match and any(hasattr(axis, "get_loc") and _counts(axis) for axis in (given, order)):
        raise InputError(
            f"{name} has the labels {listed(labels, 3)}, to go with {listed(wanted, 3)}. They "
            "could be matched by label or by position; put them in one order, or pass an array"
        )
    if is_match:
        return [place[label] for label in wanted]
    if _counts(labels):
        return range(len(labels))
    if len(place) < len(labels):
        raise InputError(f"{name} repeats a label; to go by position, pass an array")
    missing = [label for label in wanted if label not in place]
    extra = sorted(place.keys() - set(wanted), key=place.__getitem__)
    faults = [f"no entry for {listed(missing)}"] * bool(missing)
    faults += [f"the other labels {listed(extra)}"] * bool(extra)
    raise InputError(
        f"{name} has {', and '.join(faults) or 'too few labels'}; give it one entry for "
        "each label, or pass an array to go by position"
    )


def with_labels(table: Any, name: str, rows: Order, columns: Order) -> tuple[Any, Order, Order]:
    """A table and the labels of its axes. A DataFrame brings those that are not given."""
    rows, columns = (list(x) if isinstance(x, Iterator) else x for x in (rows, columns))
    table = aligned(table, name, rows, columns)
    if not hasattr(table, "columns"):
        return table, rows, columns
    return (
        table,
        table.index if rows is None else rows,
        table.columns if columns is None else columns,
    )


def own_labels(tables: Iterable[Any], axis: int) -> list[Label] | None:
    """Those of the first table that has any along this axis."""
    for table in map(as_pandas, tables):
        if hasattr(table, "iloc") and axis < table.ndim and not _counts(table.axes[axis]):
            return list(map(as_label, table.axes[axis]))
    return None


def require_same_places(own: Order, names: Order, keyword: str) -> None:
    """New names for an axis go by position, so they may not be its own in another order."""
    place = {label: index for index, label in enumerate(() if own is None else own)}
    for index, name in enumerate(() if names is None else names):
        if isinstance(name, str) and place.get(name, index) != index:
            raise InputError(
                f"{keyword} has {name!r} in another place than the DataFrame does; "
                "put them in one order"
            )


def in_state_order(costs: Any, instance: object) -> Any:
    """A mapping or a Series of costs, which may also price states that the instance lacks."""
    if hasattr(costs, "columns"):
        raise InputError(
            "costs must be one column, not a table; pass a Series indexed by the states' labels"
        )
    is_mapping = isinstance(costs, Mapping)
    if not is_mapping and not hasattr(costs, "iloc"):
        return costs
    states: Sequence[Label] | None = getattr(instance, "states", None)
    if states is None:
        if is_mapping or not _counts(costs.index):
            raise InputError("costs by label need every state at once; pass a list in their order")
        return costs
    if is_mapping or (len(costs) > len(states) and costs.index.is_unique):
        by_label = {as_label(label): cost for label, cost in costs.items()}
        if missing := [state for state in states if state not in by_label]:
            raise InputError(f"costs has no entry for {listed(missing)}")
        return [by_label[state] for state in states]
    return aligned(costs, "costs", states)


def _counts(labels: Iterable[Any]) -> bool:
    return all(type(label) is int and label == place for place, label in enumerate(labels))
