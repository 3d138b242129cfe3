"""From a wide table to a row for each state and action."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, Mask, Matrix
from teachopt.core.wording import MOST_LISTED
from teachopt.formats.tables.choice_rows import ChoiceRows
from teachopt.formats.tables.columns import Coded, Columns, common_type
from teachopt.formats.tables.options import (
    WIDE_OPTIONS,
    TableOptions,
    find_column,
    has_column,
    state_columns,
)
from teachopt.formats.tables.storage import stays_sparse
from teachopt.formats.tables.wide.headers import (
    SEPARATORS,
    Asked,
    Stems,
    could_join,
    key_of,
    split_headers,
)
from teachopt.formats.tables.wide.taken import Taken, read_taken

_LOG = logging.getLogger(__name__)
_IF_NO_ACTION = (
    "; to leave out the rows that choose it, list the others with actions=, or --actions, and add "
    "missing='drop', or --missing drop"
)


@dataclass(frozen=True, kw_only=True)
class _Layout:
    """`features[stem][action]` and `available[action]` are columns. A feature left out is 0."""

    actions: list[Label]
    place_of_taken: list[int]
    features: dict[str, dict[int, int]]
    available: dict[int, int]


def wide_rows(columns: Columns, options: TableOptions) -> ChoiceRows:
    replace(options, wide=False).refuse_all_but(WIDE_OPTIONS, "a wide table")
    if options.missing not in (None, "drop"):
        raise InputError("in a wide table, missing can only be 'drop'")
    taken = read_taken(columns, options)
    has_states = options.state is not None or has_column(columns.names, "state")
    naming = state_columns(columns.names, options) if has_states else []
    layout = _layout(columns.names, {*naming, *taken.columns}, taken, options)
    names = [
        _as_typed(stem, str(columns.names[min(by_action.values())]))
        for stem, by_action in layout.features.items()
    ]
    _report(columns.names, layout, names, {*naming, *taken.columns})

    rows, width = taken.rows, len(layout.actions)
    offered = np.ones((len(rows), width), bool)
    for action, column in layout.available.items():
        offered[:, action] = columns.truths(column)[rows]
    chosen = np.zeros_like(offered)
    chosen[:, layout.place_of_taken] = taken.chosen
    state_labels, state_codes = _states(columns, naming, rows)
    return ChoiceRows(
        states=(state_labels, np.repeat(state_codes, width)),
        actions=(layout.actions, np.tile(np.arange(width), len(rows))),
        chosen=chosen.ravel(),
        offered=offered.ravel(),
        features=list(layout.features),
        feature_names=names,
        values=_feature_values(columns, layout, rows, offered),
        locate=lambda row: columns.row_name(rows[row // width]),
    )


def _report(headers: Sequence[Label], layout: _Layout, names: list[str], used: set[int]) -> None:
    parts = [*layout.features.values(), layout.available]
    used = used.union(*(by_action.values() for by_action in parts))
    ignored = [name for column, name in enumerate(headers) if column not in used and name != ""]
    _LOG.info(
        "actions %s; features %s; %s",
        listed(layout.actions, MOST_LISTED),
        listed(names, MOST_LISTED),
        f"ignored columns {listed(ignored, MOST_LISTED)}" if ignored else "no column ignored",
    )


def _as_typed(stem: str, header: str) -> str:
    """The stem in the letter case that one of its columns gives it."""
    ends = (end for size in range(len(header)) for end in (header[:size], header[-size:]))
    return next((end for end in ends if end.casefold() == stem), stem)


def _states(columns: Columns, naming: list[int], rows: Indices) -> Coded:
    """Without a column to name them, states go by their row's number, from 0."""
    if not naming:
        numbers = range(len(rows)) if len(rows) == columns.count else rows.tolist()
        return numbers, np.arange(len(rows))
    labels, codes = columns.joint_labels(naming)
    kept, places = np.unique(codes[rows], return_inverse=True)
    return [labels[code] for code in kept.tolist()], places


def _feature_values(columns: Columns, layout: _Layout, kept: Indices, offered: Mask) -> Matrix:
    """A row for each state and offered action. The cells of the other actions are not read."""
    places = [
        (action, feature, column)
        for feature, by_action in enumerate(layout.features.values())
        for action, column in by_action.items()
    ]
    parts = columns.numbers([(column, kept[offered[:, action]]) for action, _, column in places])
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


def _layout(names: Sequence[Label], used: set[int], taken: Taken, options: TableOptions) -> _Layout:
    wanted = _wanted_features(options)
    asked = Asked(
        list(taken.actions),
        taken.are_all,
        None if wanted is None else list(map(key_of, wanted)),
        key_of(options.column("available")),
    )
    if wanted is None:
        used = used | _copies_of_choice(names, taken, options)
    headers = {column: str(name) for column, name in enumerate(names) if column not in used}
    stems = split_headers(headers, asked)
    if not stems:
        labels = list(taken.actions.values())
        raise InputError(
            f"no column is named for a feature and one of the actions {listed(labels)}, such as "
            f"'price.{labels[0]}'; if the headers call them otherwise, say how with actions=, "
            f"or as in --actions {labels[0]}=NAME"
        )
    available = {}
    if options.available is not None or "available" in stems:
        available = stems.pop(_find_stem(stems, options.column("available")))
    chosen_stems = stems if wanted is None else [_find_stem(stems, name) for name in wanted]
    features = {stem: stems[stem] for stem in chosen_stems}

    order = list(dict.fromkeys(key for by_action in features.values() for key in by_action))
    for key, label in taken.actions.items():
        if key not in order:
            hint = "" if taken.are_all else _IF_NO_ACTION
            raise InputError(f"the action {label!r} has no feature column{hint}")
    if taken.are_all:
        order = list(taken.actions)

    def by_place(by_action: dict[str, int]) -> dict[int, int]:
        return {order.index(key): column for key, column in by_action.items() if key in order}

    return _Layout(
        actions=[taken.actions.get(key, key) for key in order],
        place_of_taken=[order.index(key) for key in taken.actions],
        features={stem: by_place(by_action) for stem, by_action in features.items()},
        available=by_place(available),
    )


def _copies_of_choice(names: Sequence[Label], taken: Taken, options: TableOptions) -> set[int]:
    """Columns such as `choice_bus` beside `choice`, which would explain any choices."""
    stem = key_of(options.column("chosen"))
    keys = {column: key for column, key in enumerate(map(key_of, names)) if stem in key}
    return {c for c, key in keys.items() if any(could_join(key, stem, a) for a in taken.actions)}


def _wanted_features(options: TableOptions) -> Sequence[Label] | None:
    if options.features:
        return options.features
    return list(options.weights) if isinstance(options.weights, Mapping) else None


def _find_stem(stems: Stems, name: Label) -> str:
    """It may be given with the mark that joins it to the action."""
    known, key = list(stems), key_of(name)
    for spelling in (key, key.strip("".join(SEPARATORS))):
        if spelling in stems:
            return spelling
    return known[find_column(known, name)]
