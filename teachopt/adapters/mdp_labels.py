"""An MDP's arrays that carry labels, brought to the order of the states and actions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.frames import as_pandas
from teachopt.core.labels import Label, as_label, checked_labels, listed

Order = Sequence[Label] | None
"""The labels along an axis, if it has any."""


class Axes:
    """The labels of the states and actions, as far as the user has given them."""

    def __init__(
        self, transitions: Any, states: Iterable[object] | None, actions: Iterable[object] | None
    ) -> None:
        self.states: Order = None if states is None else checked_labels(states, None, "states")
        self.actions: Order = None if actions is None else checked_labels(actions, None, "actions")
        self._keys: list[Any] | None = None
        if isinstance(transitions, Mapping):
            self._keys = _keys_in_order(transitions, self.actions)
            self.actions = self.actions or checked_labels(self._keys, None, "actions")

    def by_action(self, table: Any) -> Any:
        """Transitions or rewards: a matrix for each action, or a column for each."""
        if not isinstance(table, Mapping):
            return self.by_state(table, self.actions)
        if self._keys is None or table.keys() != set(self._keys):
            raise InputError(
                "rewards may be a mapping only if transitions is one, with the same actions"
            )
        return {key: self.by_state(table[key], self.states) for key in self._keys}

    def by_state(self, table: Any, columns: Order = None) -> Any:
        """A Series or DataFrame. Anything else is returned as it is."""
        table = as_pandas(table)
        if not hasattr(table, "iloc"):
            return table
        for axis, order in enumerate([self.states, columns][: table.ndim]):
            table = _aligned(table, axis, order)
        return table


def _keys_in_order(matrices: Mapping[Any, Any], actions: Order) -> list[Any]:
    """Keys that are the actions, or their indices, say which matrix is whose."""
    by_label = {as_label(key): key for key in matrices}
    for order in (actions, range(len(matrices))):
        if order is not None and set(order) == by_label.keys():
            return [by_label[label] for label in order]
    if actions is not None and not by_label.keys().isdisjoint(actions):
        raise InputError(
            f"transitions is for the actions {listed(by_label)}, but actions has {listed(actions)}"
        )
    return list(matrices)


def _aligned(table: Any, axis: int, order: Order) -> Any:
    """Only an axis that holds just those labels moves. One that counts from 0 is pandas's own."""
    labels = list(map(as_label, table.axes[axis]))
    if order is None or labels == list(range(len(labels))):
        return table
    if len(labels) != len(order) or set(labels) != set(order):
        return table
    place = {label: place for place, label in enumerate(labels)}
    return table.take([place[label] for label in order], axis=axis)
