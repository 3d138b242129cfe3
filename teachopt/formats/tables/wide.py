"""The header of a wide table: a column for each feature and action, such as `price.bus`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.formats.tables.options import TableOptions, find_column

_SEPARATORS = (".", "_", " ", "-", ":", "")


@dataclass(frozen=True)
class WideLayout:
    """`features[stem][action]` and `available[action]` are columns. A feature left out is 0."""

    actions: list[Label]
    place_of_taken: list[int]
    features: dict[str, dict[int, int]]
    available: dict[int, int]


def wide_layout(names: Sequence[Any], taken: Sequence[Label], options: TableOptions) -> WideLayout:
    """Of the ways to join a stem and an action, take the one that explains the most columns."""
    texts, keys = [str(name) for name in names], [str(action).casefold() for action in taken]
    readings = [_split(texts, keys, mark, first) for mark in _SEPARATORS for first in (False, True)]
    stems = max(
        readings, key=lambda found: sum(key in keys for row in found.values() for key in row)
    )
    if not stems:
        raise InputError(
            f"no column is named for a feature and one of the chosen actions {listed(taken)}, "
            f"such as 'price.{taken[0]}'"
        )
    available = {}
    if options.available is not None or "available" in stems:
        available = stems.pop(list(stems)[find_column(list(stems), options.column("available"))])
    wanted = options.features or (
        list(options.weights) if hasattr(options.weights, "items") else list(stems)
    )
    stems = {
        stem: stems[stem]
        for stem in (list(stems)[find_column(list(stems), name)] for name in wanted)
    }
    order = list(dict.fromkeys(key for row in stems.values() for key in row))
    if unknown := [action for action, key in zip(taken, keys, strict=True) if key not in order]:
        raise InputError(f"the chosen action {unknown[0]!r} has no feature column")
    labels = dict(zip(keys, taken, strict=True))
    return WideLayout(
        [labels.get(key, key) for key in order],
        [order.index(key) for key in keys],
        {
            stem: {order.index(key): column for key, column in row.items()}
            for stem, row in stems.items()
        },
        {order.index(key): column for key, column in available.items() if key in order},
    )


def _split(
    names: Sequence[str], keys: Sequence[str], mark: str, action_first: bool
) -> dict[str, dict[str, int]]:
    """Stem → action → column. An action that nobody chose is found through its stem."""
    step = -1 if action_first else 1
    turned, actions = [name.casefold()[::step] for name in names], [key[::step] for key in keys]
    stems: dict[str, None] = {}
    for name in turned:
        endings = [
            action for action in actions if name.endswith(mark + action) and name != mark + action
        ]
        if endings:
            stems[name[: -len(mark + max(endings, key=len))]] = None
    found: dict[str, dict[str, int]] = {}
    for column, name in enumerate(turned):
        if starts := [
            stem for stem in stems if name.startswith(stem + mark) and name != stem + mark
        ]:
            stem = max(starts, key=len)
            row, action = found.setdefault(stem[::step], {}), name[len(stem + mark) :][::step]
            if row.setdefault(action, column) != column:
                raise InputError(f"the column {names[column]!r} appears twice")
    return found
