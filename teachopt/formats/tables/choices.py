"""Choice tables: which columns play which role, and the instance that their rows make."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Mask, batches, dense
from teachopt.core.precision import DOUBLE_TOLERANCE, best_within, resolve_tolerance
from teachopt.formats.tables.cells import Locate, cell_labels
from teachopt.formats.tables.columns import Coded, Columns, TextColumns
from teachopt.formats.tables.options import TableOptions, find_column, has_column
from teachopt.formats.tables.table import Table, csv_text
from teachopt.formats.tables.wide import wide_layout
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows

ROLES = ("state", "action", "chosen")
OPTIONS = (*ROLES, "available", "features", "weights", "wide", "decimal")
_HEADER_ROWS = 50


@dataclass(frozen=True)
class Rows:
    """A row for each state and action. `values` has the features of the offered rows only."""

    states: Coded
    actions: Coded
    chosen: Mask
    offered: Mask
    features: Sequence[Any]
    values: NDArray[Any]
    locate: Locate


def read_choices(table: Table, name: str, options: TableOptions) -> LinearInstance:
    options.refuse_all_but(OPTIONS, "a choice table")
    return choices_from(
        TextColumns(table, header_row(table, options), options.decimal), options, name
    )


def looks_like_choices(table: Table, options: TableOptions) -> bool:
    if options.wide or any(getattr(options, key) is not None for key in (*ROLES, "weights")):
        return True
    found = max(_names_found(table, ROLES))
    return found == len(ROLES) or (found == 2 and table.rows[0][0].casefold() != "name")


def header_row(table: Table, options: TableOptions) -> int:
    """The first row that has the most of the wanted names; on a tie, the first that is widest."""
    found = _names_found(table, [options.column(role) for role in ROLES])
    return max(range(len(found)), key=lambda row: (found[row], sum(map(bool, table.rows[row]))))


def choices_from(columns: Columns, options: TableOptions, name: str) -> LinearInstance:
    return assemble(
        (_wide_rows if options.wide else _long_rows)(columns, options), options.weights, name
    )


def long_layout(names: Sequence[Any], options: TableOptions) -> tuple[dict[str, int], list[int]]:
    """The column of each role, and those of the features."""
    needed = [role for role in ROLES if role != "chosen" or options.weights is None]
    if missing := [role for role in needed if not has_column(names, options.column(role))]:
        raise InputError(
            f"{listed(map(options.column, missing))} not found among {listed(names, 12)}; "
            f"name the right ones with {', '.join(f'--{role}' for role in missing)}, or use --wide"
        )
    roles = {
        role: find_column(names, options.column(role))
        for role in (*ROLES, "available")
        if getattr(options, role) is not None or has_column(names, role)
    }
    wanted = options.features
    if wanted is None and isinstance(options.weights, Mapping):
        wanted = list(options.weights)
    if wanted is None:
        # A column without a name is empty, or the row number that pandas and R add.
        unused = {
            *roles.values(),
            *(c for c, name in enumerate(names) if str(name).casefold() in ("", "unnamed: 0")),
        }
        wanted = [name for column, name in enumerate(names) if column not in unused]
        for name in wanted:
            find_column([str(other).casefold() for other in wanted], str(name).casefold())
    if not wanted:
        raise InputError("the table has no feature columns after state, action and chosen")
    return roles, [find_column(names, name) for name in wanted]


def assemble(rows: Rows, weights: Any, name: str) -> LinearInstance:
    (state_labels, state), (action_labels, action) = rows.states, rows.actions
    shape = len(state_labels), len(action_labels)
    require_within(shape[0] * shape[1] * len(rows.features), MAX_ARRAY_CELLS, "cells in features")
    cell = state * shape[1] + action
    if len(repeats := np.flatnonzero(np.bincount(cell)[cell] > 1)):
        first, second = np.flatnonzero(cell == cell[repeats[0]])[:2].tolist()
        raise InputError(
            f"{rows.locate(second)} repeats {rows.locate(first)}: "
            f"state {state_labels[state[first]]!r}, action {action_labels[action[first]]!r}"
        )
    best, available = np.zeros((2, shape[0] * shape[1]), bool)
    best[cell], available[cell] = rows.chosen, rows.offered
    features = np.zeros((len(best), len(rows.features)), rows.values.dtype)
    features[cell if rows.offered.all() else cell[rows.offered]] = rows.values
    features, best, available = (
        features.reshape(*shape, -1),
        best.reshape(shape),
        available.reshape(shape),
    )
    if weights is not None:
        best = _highest_scoring(features, available, _in_feature_order(weights, rows.features))
    if len(undecided := np.flatnonzero(~best.any(axis=1)).tolist()):
        where = rows.locate(int(np.argmax(state == undecided[0])))
        raise InputError(f"{where}: no action is chosen in state {state_labels[undecided[0]]!r}")
    policy = best if best.sum() > len(best) else best.argmax(axis=1)
    return LinearInstance(
        features, policy, available=available, states=state_labels, actions=action_labels, name=name
    )


def choices_text(instance: LinearInstance) -> str:
    features = feature_rows(instance)
    require_within(np.prod(features.shape), MAX_ARRAY_CELLS, "cells in the table")
    states, actions = cell_labels(instance.states), cell_labels(instance.actions)
    best, offered = best_actions(instance).ravel(), np.flatnonzero(instance.available)

    def rows() -> Iterator[list[Any]]:
        yield [*ROLES, *(f"x{column + 1}" for column in range(features.shape[1]))]
        for part in batches(len(offered), features.shape[1]):
            values = dense(features[offered[part]])
            values = values.astype(np.int8) if values.dtype == bool else values
            for row, feature in zip(offered[part].tolist(), values.tolist(), strict=True):
                state, action = divmod(row, len(actions))
                yield [states[state], actions[action], int(best[row]), *feature]

    return csv_text(rows())


def _long_rows(columns: Columns, options: TableOptions) -> Rows:
    roles, features = long_layout(columns.names, options)
    offered = (
        columns.truths(roles["available"]) if "available" in roles else np.ones(columns.count, bool)
    )
    rows = np.flatnonzero(offered)
    try:
        values = _side_by_side(columns.numbers([(column, rows) for column in features]))
    except InputError as error:
        hint = (
            "" if options.features or "--" in str(error) else "; --features can leave a column out"
        )
        raise InputError(f"{error}{hint}") from None
    return Rows(
        columns.labels(roles["state"]),
        columns.labels(roles["action"]),
        offered if options.weights is not None else columns.truths(roles["chosen"]),
        offered,
        [columns.names[column] for column in features],
        values,
        columns.row_name,
    )


def _wide_rows(columns: Columns, options: TableOptions) -> Rows:
    replace(options, wide=False).refuse_all_but(set(OPTIONS) - {"action"}, "a wide table")
    count, taken = (
        columns.count,
        columns.labels(find_column(columns.names, options.column("chosen"))),
    )
    layout = wide_layout(columns.names, taken[0], options)
    width, offered = len(layout.actions), np.ones((count, len(layout.actions)), bool)
    for action, column in layout.available.items():
        offered[:, action] = columns.truths(column)
    cells = [
        (action, place, column)
        for place, by_action in enumerate(layout.features.values())
        for action, column in by_action.items()
    ]
    parts = columns.numbers(
        [(column, np.flatnonzero(offered[:, action])) for action, _, column in cells]
    )
    values = np.zeros((count, width, len(layout.features)), _common_type(parts))
    for (action, place, _), part in zip(cells, parts, strict=True):
        values[offered[:, action], action, place] = part
    states: Coded = range(count), np.arange(count)
    if options.state is not None or has_column(columns.names, "state"):
        states = columns.labels(find_column(columns.names, options.column("state")))
    return Rows(
        (states[0], np.repeat(states[1], width)),
        (layout.actions, np.tile(np.arange(width), count)),
        (np.array(layout.place_of_taken)[taken[1], None] == np.arange(width)).ravel(),
        offered.ravel(),
        list(layout.features),
        values[offered],
        lambda row: columns.row_name(row // width),
    )


def _common_type(parts: Sequence[NDArray[Any]]) -> Any:
    dtype = np.result_type(*parts)
    if dtype.kind != "f" or not any(
        p.dtype.kind in "iu" and abs(p).max(initial=0) > 2**53 for p in parts
    ):
        return dtype
    if all(((p == np.rint(p)) & (abs(p) < 2**62)).all() for p in parts):
        return np.int64
    raise InputError("integers above 2^53 would be rounded beside the floats; subtract an offset")


def _side_by_side(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.stack(parts, axis=1, dtype=_common_type(parts), casting="unsafe")


def _in_feature_order(weights: Any, features: Sequence[Any]) -> NDArray[Any]:
    if hasattr(weights, "items"):
        pairs = list(weights.items())
        names = [name for name, _ in pairs]
        if len(pairs) == len(features):
            weights = [pairs[find_column(names, feature)][1] for feature in features]
    if np.ndim(weights) != 1 or len(weights) != len(features):
        raise InputError(f"weights needs one number for each feature: {listed(features, 12)}")
    if not np.isfinite(ordered := numeric_array(weights, "weights").astype(float)).all():
        raise InputError("weights must be finite")
    return ordered


def _highest_scoring(features: NDArray[Any], available: Mask, weights: NDArray[Any]) -> Mask:
    """Scores that differ by no more than their rounding are tied."""
    errors = max(resolve_tolerance(features, None), DOUBLE_TOLERANCE) * (
        abs(features.astype(float)) @ abs(weights)
    )
    return best_within(features @ weights, errors, available)


def _names_found(table: Table, names: Sequence[Any]) -> list[int]:
    return [sum(has_column(row, name) for name in names) for row in table.rows[:_HEADER_ROWS]]
