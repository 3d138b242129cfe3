"""Choice tables. A long one, which is also what we write, has a row for each state and action."""

from itertools import chain

import numpy as np

from teachopt.core.arrays import common_type
from teachopt.core.errors import InputError
from teachopt.core.files import csv_text
from teachopt.core.labels import listed
from teachopt.core.matrices import Mask
from teachopt.formats.tables.cells import cell_labels, key_of, truth
from teachopt.formats.tables.choice_rows import ChoiceRows, instance_from_rows
from teachopt.formats.tables.features import (
    AVAILABILITY_HEADER,
    availability_error,
    cells_of,
    headers_of,
    looks_like_id,
    names_of,
    other_columns,
)
from teachopt.formats.tables.options import TableOptions, find_column, has_column, state_names
from teachopt.formats.tables.sheet import Sheet
from teachopt.formats.tables.table import Column, Table, joint_labels
from teachopt.formats.tables.wide import wide_rows
from teachopt.lessons.linear_instance import LinearInstance, best_actions, feature_rows

_ROLES = ["state", "action", "chosen"]
_OPTIONS = (*_ROLES, "available", "features", "weights", "decimal")


def looks_like_choices(sheet: Sheet, options: TableOptions) -> bool:
    choice_only = options.state, options.action, options.chosen, options.weights, options.actions
    if options.wide or any(option is not None for option in choice_only):
        return True
    header = sheet.head[sheet.header_with(_ROLES)].cells
    found = sum(has_column(header, role) for role in _ROLES)
    # With one role missing it is a faulty choice table, unless it begins like a concept table.
    return found == len(_ROLES) or (found == len(_ROLES) - 1 and key_of(header[0]) != "name")


def read_choices(sheet: Sheet, name: str, options: TableOptions) -> LinearInstance:
    naming = [options.column("state"), *state_names((), options)]
    labelled = [*naming, options.column("chosen" if options.wide else "action")]
    table = sheet.table(
        sheet.header_with([*labelled, options.column("chosen")]),
        decimal=options.decimal,
        is_text=lambda header: has_column(labelled, header),
    )
    return choices_from(table, options, name)


def choices_from(table: Table, options: TableOptions, name: str) -> LinearInstance:
    rows = wide_rows(table, options) if options.wide else _long_rows(table, options)
    return instance_from_rows(rows, options.weights, name)


def _long_rows(table: Table, options: TableOptions) -> ChoiceRows:
    if options.actions is not None:
        raise InputError("actions= is only for a wide table; add wide=True, or --wide")
    options.refuse_all_but(_OPTIONS, "a choice table")
    _require_roles(table, options)
    naming = [find_column(table.names, name) for name in state_names(table.names, options)]
    roles = {
        role: find_column(table.names, options.column(role))
        for role in ("action", "chosen", "available")
        if getattr(options, role) is not None or has_column(table.names, role)
    }
    offered = np.ones(table.count, bool)
    if "available" in roles:
        offered = table.columns[roles["available"]].truths()
    chosen = offered
    if options.weights is None:
        chosen = table.columns[roles["chosen"]].truths(blank_is_false=True)
    if options.wanted_features is None:
        features = _default_features(table, [*naming, *roles.values()], chosen)
    else:
        features = [table.columns[find_column(table.names, x)] for x in options.wanted_features]
    if not features:
        raise InputError("the table has no feature columns after state, action and chosen")
    try:
        parts = table.numbers([column.at(offered) for column in features])
    except InputError as error:
        hint = "" if options.features or "--" in str(error) else "; --features can leave it out"
        raise InputError(f"{error}{hint}") from None

    action = table.columns[roles["action"]]
    states = joint_labels([table.columns[place].spelled_alike(action.codes) for place in naming])
    headers = [column.name for column in features]
    return ChoiceRows(
        states=states,
        actions=action.spelled_alike(states[1]).labels(),
        chosen=chosen,
        offered=offered,
        features=headers,
        feature_names=names_of(headers),
        values=np.stack(parts, axis=1, dtype=common_type(parts), casting="unsafe"),
        locate=action.row_name,
    )


def _require_roles(table: Table, options: TableOptions) -> None:
    needed = ("action", "chosen") if options.weights is None else ("action",)
    missing = [role for role in needed if not has_column(table.names, options.column(role))]
    if not any(has_column(table.names, name) for name in state_names(table.names, options)):
        missing.insert(0, "state")
    if missing:
        pool = ". If each row is an example with its class, name that column with --label"
        raise InputError(
            f"{listed(map(options.column, missing))} not found among {listed(table.names, 12)}; "
            f"name the right ones with {', '.join(f'--{role}' for role in missing)}, or use --wide"
            f"{pool if 'action' in missing else ''}"
        )


def _default_features(table: Table, used: list[int], chosen: Mask) -> list[Column]:
    """All the other columns, unless one of them looks like something else."""
    features = [table.columns[place] for place in other_columns(table.columns, used)]
    keys = [str(column.name).casefold() for column in features]
    if len(set(keys)) < len(keys):
        raise InputError(f"the column {max(keys, key=keys.count)!r} appears twice")
    is_ours = table.names[: len(_ROLES)] == _ROLES
    for column in features:
        if looks_like_id(column, is_ours=is_ours):
            raise InputError(
                f"the column {column.name!r} looks like an id; list the features with "
                "features=, or --features"
            )
        if AVAILABILITY_HEADER.fullmatch(str(column.name)) and column.holds_truths:
            marked = column.where(truth)
            if not is_ours or (marked[chosen].all() and not marked.all()):
                raise availability_error(column.name)
    return features


def choices_text(instance: LinearInstance) -> str:
    features = feature_rows(instance)
    states, actions = cell_labels(instance.states), cell_labels(instance.actions)
    best = best_actions(instance)
    header = [*_ROLES, *headers_of(instance.feature_names, features.shape[1], _ROLES)]
    offered = np.flatnonzero(instance.available)
    pairs = (divmod(row, len(actions)) for row in offered.tolist())
    rows = (
        [states[state], actions[action], int(best[state, action]), *cells]
        for (state, action), cells in zip(pairs, cells_of(features, offered), strict=True)
    )
    return csv_text(chain([header], rows))
