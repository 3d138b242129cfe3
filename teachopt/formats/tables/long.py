"""A long table of choices: a row for each state and action."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.matrices import Indices
from teachopt.formats.tables.choice_rows import ChoiceRows
from teachopt.formats.tables.columns import Columns, common_type
from teachopt.formats.tables.feature_headers import UNNAMED, names_of
from teachopt.formats.tables.options import (
    TableOptions,
    find_column,
    has_column,
    state_columns,
    state_names,
)

_LABEL_HINT = ". If each row is an example with its class, name that column with --label"


def long_rows(columns: Columns, options: TableOptions) -> ChoiceRows:
    naming, roles, features = long_layout(columns.names, options)
    if "available" in roles:
        offered = columns.truths(roles["available"])
    else:
        offered = np.ones(columns.count, bool)
    values = _feature_values(columns, features, np.flatnonzero(offered), options)
    headers = [columns.names[column] for column in features]
    return ChoiceRows(
        states=columns.joint_labels(naming),
        actions=columns.labels(roles["action"]),
        chosen=columns.truths(roles["chosen"]) if options.weights is None else offered,
        offered=offered,
        features=headers,
        feature_names=names_of(headers),
        values=values,
        locate=columns.row_name,
    )


def long_layout(
    names: Sequence[Label], options: TableOptions
) -> tuple[list[int], dict[str, int], list[int]]:
    """The columns that name the state, that of each other role, and those of the features."""
    needed = ("action", "chosen") if options.weights is None else ("action",)
    missing = [role for role in needed if not has_column(names, options.column(role))]
    if not any(has_column(names, name) for name in state_names(names, options)):
        missing.insert(0, "state")
    if missing:
        may_be_a_pool = "action" in missing
        hint = _LABEL_HINT if may_be_a_pool else ""
        raise InputError(
            f"{listed(map(options.column, missing))} not found among {listed(names, 12)}; "
            f"name the right ones with {', '.join(f'--{role}' for role in missing)}, or use --wide"
            f"{hint}"
        )
    naming = state_columns(names, options)
    roles = {
        role: find_column(names, options.column(role))
        for role in ("action", "chosen", "available")
        if getattr(options, role) is not None or has_column(names, role)
    }
    if options.features is not None:
        wanted = options.features
    elif isinstance(options.weights, Mapping):
        wanted = list(options.weights)
    else:
        wanted = _other_names(names, [*naming, *roles.values()])
    if not wanted:
        raise InputError("the table has no feature columns after state, action and chosen")
    return naming, roles, [find_column(names, name) for name in wanted]


def _other_names(names: Sequence[Label], used: Collection[int]) -> list[Label]:
    others = [
        name
        for column, name in enumerate(names)
        if column not in used and str(name).casefold() not in UNNAMED
    ]
    keys = [str(name).casefold() for name in others]
    for key in keys:
        find_column(keys, key)  # refuses two names that differ only in case
    return others


def _feature_values(
    columns: Columns, features: list[int], rows: Indices, options: TableOptions
) -> NDArray[Any]:
    try:
        parts = columns.numbers([(column, rows) for column in features])
        return np.stack(parts, axis=1, dtype=common_type(parts), casting="unsafe")
    except InputError as error:
        names_a_remedy = "--" in str(error)
        hint = "" if options.features or names_a_remedy else "; --features can leave a column out"
        raise InputError(f"{error}{hint}") from None
