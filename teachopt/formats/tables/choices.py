"""Choice tables, long or wide: recognizing, reading and writing them."""

from collections.abc import Iterator, Sequence

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import batches, dense
from teachopt.formats.tables.cells import cell_labels
from teachopt.formats.tables.choice_rows import instance_from_rows
from teachopt.formats.tables.columns import Columns, TextColumns
from teachopt.formats.tables.feature_headers import headers_of
from teachopt.formats.tables.long import long_rows
from teachopt.formats.tables.options import (
    CHOICE_OPTIONS,
    ROLES,
    TableOptions,
    has_column,
    state_names,
)
from teachopt.formats.tables.table import Table, csv_text, used_width
from teachopt.formats.tables.wide.rows import wide_rows
from teachopt.problems.linear_instance import LinearInstance, best_actions, feature_rows

# The header is looked for among this many rows.
_HEADER_ROWS = 50


def looks_like_choices(table: Table, options: TableOptions) -> bool:
    choice_only = options.state, options.action, options.chosen, options.weights, options.actions
    if options.wide or any(option is not None for option in choice_only):
        return True
    found = max(_names_found(table, ROLES))
    # With one role missing it is a faulty choice table, unless it begins like a concept table.
    begins_with_names = table.rows[0][0].casefold() == "name"
    return found == len(ROLES) or (found == len(ROLES) - 1 and not begins_with_names)


def read_choices(table: Table, name: str, options: TableOptions) -> LinearInstance:
    columns = TextColumns(table, header_row(table, options), options.decimal)
    return choices_from(columns, options, name)


def choices_from(columns: Columns, options: TableOptions, name: str) -> LinearInstance:
    if options.actions is not None and not options.wide:
        raise InputError("actions applies to a wide table; add wide=True, or --wide")
    if not options.wide:
        options.refuse_all_but(CHOICE_OPTIONS, "a choice table")
    rows = wide_rows(columns, options) if options.wide else long_rows(columns, options)
    return instance_from_rows(rows, options.weights, name)


def header_row(table: Table, options: TableOptions) -> int:
    """The first row that has the most of the wanted names; on a tie, the first that is widest."""
    wanted = {*map(options.column, ROLES), *state_names((), options)}
    found = _names_found(table, list(wanted))
    if not any(found) and not options.wide:
        # An error will list this row, and pandas leaves a header's first cell blank.
        return max(range(len(found)), key=lambda row: used_width(table.rows[row]))
    return max(range(len(found)), key=lambda row: (found[row], sum(map(bool, table.rows[row]))))


def _names_found(table: Table, names: Sequence[Label]) -> list[int]:
    """How many of the names each of the first rows holds."""
    return [sum(has_column(row, name) for name in names) for row in table.rows[:_HEADER_ROWS]]


def choices_text(instance: LinearInstance) -> str:
    features = feature_rows(instance)
    states, actions = cell_labels(instance.states), cell_labels(instance.actions)
    best = best_actions(instance).ravel()
    offered = np.flatnonzero(instance.available)
    require_within(len(offered) * features.shape[1], MAX_ARRAY_CELLS, "cells in the table")

    def rows() -> Iterator[list[object]]:
        yield [*ROLES, *headers_of(instance.feature_names, features.shape[1])]
        for part in batches(len(offered), features.shape[1]):
            values = dense(features[offered[part]])
            if values.dtype == bool:
                values = values.astype(np.int8)
            for row, feature in zip(offered[part].tolist(), values.tolist(), strict=True):
                state, action = divmod(row, len(actions))
                yield [states[state], actions[action], int(best[row]), *feature]

    return csv_text(rows())
