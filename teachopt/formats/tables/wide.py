"""A wide table of choices: a row for each state, and columns such as `price.bus`.

Such a column's name joins a *stem*, which names the feature, and an action.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Mask, Matrix
from teachopt.formats.tables.choice_rows import ChoiceRows
from teachopt.formats.tables.columns import Coded, Columns, common_type
from teachopt.formats.tables.options import CHOICE_OPTIONS, TableOptions, find_column, has_column
from teachopt.formats.tables.storage import stays_sparse

_SEPARATORS = (".", "_", " ", "-", ":", "")

_Stems = dict[str, dict[str, int]]
"""Stem → action → column, with the names in lower case."""


@dataclass(frozen=True, kw_only=True)
class _Layout:
    """`features[stem][action]` and `available[action]` are columns. A feature left out is 0."""

    actions: list[Label]
    place_of_taken: list[int]
    features: dict[str, dict[int, int]]
    available: dict[int, int]


def wide_rows(columns: Columns, options: TableOptions) -> ChoiceRows:
    replace(options, wide=False).refuse_all_but(set(CHOICE_OPTIONS) - {"action"}, "a wide table")
    taken, taken_codes = columns.labels(find_column(columns.names, options.column("chosen")))
    layout = _layout(columns.names, taken, options)
    width = len(layout.actions)
    offered = np.ones((columns.count, width), bool)
    for action, column in layout.available.items():
        offered[:, action] = columns.truths(column)
    values = _feature_values(columns, layout, offered)
    state_labels, state_codes = _states(columns, options)
    chosen_action = np.array(layout.place_of_taken)[taken_codes]
    return ChoiceRows(
        states=(state_labels, np.repeat(state_codes, width)),
        actions=(layout.actions, np.tile(np.arange(width), columns.count)),
        chosen=(chosen_action[:, None] == np.arange(width)).ravel(),
        offered=offered.ravel(),
        features=list(layout.features),
        feature_names=[
            _as_typed(stem, str(columns.names[min(by_action.values())]))
            for stem, by_action in layout.features.items()
        ],
        values=values,
        locate=lambda row: columns.row_name(row // width),
    )


def _as_typed(stem: str, header: str) -> str:
    """The stem in the letter case that one of its columns gives it."""
    ends = (end for size in range(len(header)) for end in (header[:size], header[-size:]))
    return next((end for end in ends if end.casefold() == stem), stem)


def _states(columns: Columns, options: TableOptions) -> Coded:
    if options.state is None and not has_column(columns.names, "state"):
        return range(columns.count), np.arange(columns.count)
    return columns.labels(find_column(columns.names, options.column("state")))


def _feature_values(columns: Columns, layout: _Layout, offered: Mask) -> Matrix:
    """A row for each state and offered action. The cells of the other actions are not read."""
    places = [
        (action, feature, column)
        for feature, by_action in enumerate(layout.features.values())
        for action, column in by_action.items()
    ]
    parts = columns.numbers(
        [(column, np.flatnonzero(offered[:, action])) for action, _, column in places]
    )
    shape, dtype = (int(offered.sum()), len(layout.features)), common_type(parts)
    row_of = offered.cumsum().reshape(offered.shape) - 1
    rows = [row_of[offered[:, action], action] for action, _, _ in places]
    features = [feature for _, feature, _ in places]
    if stays_sparse(sum(map(len, parts)), shape[0] * shape[1], dtype):
        cells = np.concatenate(parts, dtype=dtype, casting="unsafe")
        where = np.concatenate(rows), np.repeat(features, list(map(len, parts)))
        return sparse.csr_array((cells, where), shape=shape)
    require_within(shape[0] * shape[1], MAX_ARRAY_CELLS, "cells in features")
    values = np.zeros(shape, dtype)
    for row, feature, part in zip(rows, features, parts, strict=True):
        values[row, feature] = part
    return values


def _layout(names: Sequence[Label], taken: Sequence[Label], options: TableOptions) -> _Layout:
    """`taken` holds the actions that someone chose. The header may name others too."""
    keys = [str(action).casefold() for action in taken]
    stems = _best_split([str(name) for name in names], keys)
    if not stems:
        raise InputError(
            f"no column is named for a feature and one of the chosen actions {listed(taken)}, "
            f"such as 'price.{taken[0]}'"
        )
    available = {}
    if options.available is not None or "available" in stems:
        available = stems.pop(_find_stem(stems, options.column("available")))
    features = {stem: stems[stem] for stem in _wanted_stems(stems, options)}

    order = list(dict.fromkeys(key for by_action in features.values() for key in by_action))
    unknown = [action for action, key in zip(taken, keys, strict=True) if key not in order]
    if unknown:
        raise InputError(f"the chosen action {unknown[0]!r} has no feature column")

    def by_place(by_action: dict[str, int]) -> dict[int, int]:
        return {order.index(key): column for key, column in by_action.items() if key in order}

    labels = dict(zip(keys, taken, strict=True))
    return _Layout(
        actions=[labels.get(key, key) for key in order],
        place_of_taken=[order.index(key) for key in keys],
        features={stem: by_place(by_action) for stem, by_action in features.items()},
        available=by_place(available),
    )


def _wanted_stems(stems: _Stems, options: TableOptions) -> list[str]:
    wanted: Sequence[Label]
    if options.features:
        wanted = options.features
    elif isinstance(options.weights, Mapping):
        wanted = list(options.weights)
    else:
        wanted = list(stems)
    return [_find_stem(stems, name) for name in wanted]


def _find_stem(stems: _Stems, name: Label) -> str:
    known = list(stems)
    return known[find_column(known, name)]


def _best_split(names: Sequence[str], taken: Sequence[str]) -> _Stems:
    """Of the ways to join a stem and an action, take the one that explains the most columns."""

    def explained(stems: _Stems) -> int:
        return sum(action in taken for by_action in stems.values() for action in by_action)

    splits = [
        _split(names, taken, separator, action_first)
        for separator in _SEPARATORS
        for action_first in (False, True)
    ]
    return max(splits, key=explained)


def _split(
    names: Sequence[str], taken: Sequence[str], separator: str, action_first: bool
) -> _Stems:
    """An action that nobody chose is found through its stem."""

    def oriented(text: str) -> str:
        """Read backwards, a name with its action first has it last."""
        return text[::-1] if action_first else text

    keys = [oriented(name.casefold()) for name in names]
    endings = [separator + oriented(action) for action in taken]
    stems = set()
    for key in keys:
        fitting = [ending for ending in endings if key.endswith(ending) and key != ending]
        if fitting:
            stems.add(key[: -max(map(len, fitting))])

    found: _Stems = {}
    for column, key in enumerate(keys):
        fitting = [s for s in stems if key.startswith(s + separator) and key != s + separator]
        if not fitting:
            continue
        stem = max(fitting, key=len)
        action = oriented(key.removeprefix(stem + separator))
        by_action = found.setdefault(oriented(stem), {})
        if action in by_action:
            raise InputError(f"the column {names[column]!r} appears twice")
        by_action[action] = column
    return found
