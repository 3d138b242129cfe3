"""The long table: a row for each state and action."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.data.labels import Label, listed
from teachopt.data.limits import MAX_ARRAY_CELLS, require_within
from teachopt.data.linear_instance import LinearInstance, best_actions, feature_rows
from teachopt.data.matrices import Indices, Mask, batches, dense
from teachopt.errors import InputError
from teachopt.formats.cells import (
    Locate,
    cell_labels,
    coded,
    decimal_mark,
    numbers,
    text_labels,
    truths,
)
from teachopt.formats.options import TableOptions
from teachopt.formats.table import Table, csv_text, used_width

ROLES = ("state", "action", "chosen")
_HEADER_ROWS = 50


def read_choices(table: Table, name: str, options: TableOptions) -> LinearInstance:
    options.refuse_all_but(["decimal"], "a choice table")
    header = _header_row(table)
    names = table.rows[header][: used_width(table.rows[header])]
    keys = [cell.casefold() for cell in names]
    repeated, count = Counter(keys).most_common(1)[0]
    if count > 1:
        raise InputError(f"line {table.lines[header]}: the column {repeated!r} appears twice")
    body = table.after(header)
    if not body.rows:
        raise InputError("the table has a header and no rows")
    cells = dict(zip(keys, body.columns(len(names)), strict=True))

    def locate(key: str, rows: Sequence[int] = range(len(body.rows))) -> Locate:
        return lambda row: f"line {body.lines[rows[row]]}, column {names[keys.index(key)]!r}"

    # A first column without a name is the row number that pandas and R add.
    row_numbers = keys[:1] if keys[0] in ("", "unnamed: 0") else []
    features = [key for key in keys if key not in (*ROLES, "available", *row_numbers)]
    features = [key for key in features if key or any(cells[key])]
    if not features:
        raise InputError("the table has no feature columns after state, action and chosen")
    offered = np.ones(len(body.rows), bool)
    if "available" in cells:
        offered = truths(cells["available"], locate("available"))
    rows = np.flatnonzero(offered).tolist()
    columns = [([cells[key][row] for row in rows], locate(key, rows)) for key in features]
    decimal = options.decimal or decimal_mark(columns, table.delimiter)
    values = np.column_stack([numbers(column, decimal, where) for column, where in columns])

    labelled = []
    for key in ("state", "action"):
        distinct, codes = coded(cells[key])
        if "" in distinct:
            raise InputError(f"{locate(key)(cells[key].index(''))}: the cell is blank")
        labelled.append((text_labels(distinct), codes))
    chosen = truths(cells["chosen"], locate("chosen"))
    return assemble(
        labelled[0],
        labelled[1],
        chosen,
        offered,
        values,
        name,
        lambda row: f"line {body.lines[row]}",
    )


def assemble(
    states: tuple[Sequence[Label], Indices],
    actions: tuple[Sequence[Label], Indices],
    chosen: Mask,
    offered: Mask,
    values: NDArray[Any],
    name: str,
    locate: Locate,
) -> LinearInstance:
    """An instance from a table's rows. `values` has the features of the offered rows."""
    (state_labels, state), (action_labels, action) = states, actions
    shape = len(state_labels), len(action_labels)
    require_within(shape[0] * shape[1] * values.shape[1], MAX_ARRAY_CELLS, "cells in features")
    cell = state * shape[1] + action
    if len(repeats := np.flatnonzero(np.bincount(cell)[cell] > 1)):
        first, second = np.flatnonzero(cell == cell[repeats[0]])[:2]
        raise InputError(
            f"{locate(second)} repeats {locate(first)}: state {state_labels[state[first]]!r}, "
            f"action {action_labels[action[first]]!r}"
        )
    best, available = np.zeros((2, *shape), bool)
    best[state, action], available[state, action] = chosen, offered
    if len(undecided := np.flatnonzero(~best.any(axis=1))):
        first = int(np.argmax(state == undecided[0]))
        raise InputError(
            f"{locate(first)}: no action is chosen in state {state_labels[undecided[0]]!r}"
        )
    features = np.zeros((shape[0] * shape[1], values.shape[1]), values.dtype)
    features[cell[offered]] = values
    return LinearInstance(
        features.reshape(*shape, -1),
        best if best.sum() > len(best) else best.argmax(axis=1),
        available=available,
        states=state_labels,
        actions=action_labels,
        name=name,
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


def looks_like_choices(table: Table) -> bool:
    found = _roles_found(table)
    return max(found) == len(ROLES) or (max(found) == 2 and table.rows[0][0].casefold() != "name")


def _roles_found(table: Table) -> list[int]:
    return [
        sum(role in map(str.casefold, row) for role in ROLES) for row in table.rows[:_HEADER_ROWS]
    ]


def _header_row(table: Table) -> int:
    found = _roles_found(table)
    if max(found) < len(ROLES):
        nearest = table.rows[found.index(max(found))]
        missing = [role for role in ROLES if role not in map(str.casefold, nearest)]
        raise InputError(
            f"expected the columns state, action, chosen, then features; {listed(missing)} "
            f"not found among {listed(cell[:30] for cell in nearest)}"
        )
    return found.index(len(ROLES))
