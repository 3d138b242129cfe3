"""A table of choices as an instance."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.frames import as_pandas
from teachopt.core.labels import Label
from teachopt.formats.by_suffix import read
from teachopt.formats.tables.choices import choices_from
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import Table
from teachopt.lessons.linear_instance import LinearInstance


def from_choices(
    table: Any,
    *,
    state: Label | list[Label] = None,
    action: Label = None,
    chosen: Label = None,
    features: Sequence[Label] | None = None,
    available: Label = None,
    weights: Sequence[float] | Mapping[Any, float] | None = None,
    wide: bool = False,
    actions: Iterable[Label] | Mapping[Any, Label] | None = None,
    missing: str | None = None,
    **reading: Any,
) -> LinearInstance:
    """An instance from a long table (a row a state and action) or a wide one (a row a state).

    Parameters
    ----------
    table
        A DataFrame, a mapping from column name to values, or a file, which may be SVMlight.
    state, action, chosen, available
        Column names. They default to these very words. Choice sets may differ between states.
        `state` may list several columns, and a state's label is then a tuple.
    features
        Column names. The default is all the others.
    weights
        One for each feature. The actions that score highest replace the observed choices.
    wide
        `chosen` names the action taken, and a feature has a column for each action, such as
        `price.bus` and `price.car`. `features` and `available` then give those stems, and
        `chosen` may be the stem of true-or-false columns.
    actions
        For a wide table: all the actions, or a mapping from each chosen value to the action's name
        in the headers. The default is the actions that were chosen.
    missing
        For a wide table, "drop" leaves out the rows whose choice is blank or not among `actions`.
    **reading
        `decimal` for numbers that are text, and for a file the other keywords of `read`.

    Examples
    --------
    >>> trips = {"id": [1, 1, 2], "mode": ["bus", "car", "bus"], "took": [0, 1, 1], "x": [2, 9, 3]}
    >>> from_choices(trips, state="id", action="mode", chosen="took").available.tolist()
    [[True, True], [True, False]]
    """
    options: dict[str, Any] = {
        "state": state,
        "action": action,
        "chosen": chosen,
        "features": features,
        "available": available,
        "weights": weights,
        "wide": bool(wide),
        "actions": actions,
        "missing": missing,
    }
    if isinstance(table, str | os.PathLike):
        instance = read(table, kind="policy", **options, **reading)
        if not isinstance(instance, LinearInstance):
            raise InputError(f"{table} is not a table of choices")
        return instance
    decimal = reading.pop("decimal", None)
    if reading:
        raise InputError(f"{next(iter(reading))} applies only to a file")
    table = as_pandas(table)
    if not hasattr(table, "items"):
        raise InputError(
            f"table must be a DataFrame, a mapping or a path; got {type(table).__name__}"
        )
    return choices_from(Table.of(table, decimal), TableOptions(decimal=decimal, **options), "")
