"""Which action was taken in each row: from a column that names it, or one column for each."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.matrices import Indices, Mask
from teachopt.core.wording import count_of
from teachopt.formats.tables.cells import plain_number, text_labels
from teachopt.formats.tables.columns import Columns
from teachopt.formats.tables.options import TableOptions, find_column, has_column
from teachopt.formats.tables.wide.headers import SEPARATORS, key_of

# A longer number is no code of an action, and could take long to spell out.
_MOST_DIGITS = 18


@dataclass(frozen=True)
class Taken:
    """`chosen[i, a]` says whether row `rows[i]` took action a.

    Attributes
    ----------
    actions
        By their names in the headers, in lower case: their labels.
    are_all
        Whether there is no other action.
    columns
        Those that hold the choice.
    """

    actions: dict[str, Label]
    are_all: bool
    rows: Indices
    chosen: Mask
    columns: list[int]


def read_taken(columns: Columns, options: TableOptions) -> Taken:
    name = options.column("chosen")
    if not has_column(columns.names, name) and len(marks := _one_hot(columns, options)) > 1:
        chosen = np.column_stack([columns.truths(column) for column in marks.values()])
        actions = {key_of(label): label for label in marks}
        rows = np.arange(columns.count)
        if options.missing == "drop":
            rows = _kept_rows(chosen.sum(axis=1) > 0)
        are_all = options.actions is not None
        return Taken(actions, are_all, rows, chosen[rows], list(marks.values()))
    return _from_one_column(columns, find_column(columns.names, name), options)


def _one_hot(columns: Columns, options: TableOptions) -> dict[Label, int]:
    """Each action's column, among those such as `picked_bus` or `bus_picked`."""
    stem = key_of(options.column("chosen"))
    headers = [str(name) for name in columns.names]
    last = {h[len(stem) :]: c for c, h in enumerate(headers) if key_of(h).startswith(stem)}
    first = {h[: -len(stem)]: c for c, h in enumerate(headers) if key_of(h).endswith(stem)}
    rests = max(last, first, key=len)
    names = text_labels([rest.strip("".join(SEPARATORS)) for rest in rests])
    found = dict(zip(names, rests.values(), strict=True))
    if options.actions is None or not found:
        return found
    return {action: found[names[find_column(names, action)]] for action in _named(options).values()}


def _named(options: TableOptions) -> dict[str, Label]:
    """Each value that the choice may have → the action."""
    actions = options.actions
    assert actions is not None
    pairs = actions.items() if isinstance(actions, Mapping) else zip(actions, actions, strict=True)
    return {key_of(_whole(code)): action for code, action in pairs}


def _from_one_column(columns: Columns, column: int, options: TableOptions) -> Taken:
    rows = np.arange(columns.count)
    values, codes = columns.labels(column, blank_is_none=options.missing == "drop")
    if options.actions is None:
        actions: list[Label] = [_as_in_headers(value, columns) for value in values]
        known = [action for action in actions if action is not None]
    else:
        named = _named(options)
        actions, known = [named.get(key_of(_whole(v))) for v in values], list(named.values())
    labels = {key_of(action): action for action in known}
    places = {key: place for place, key in enumerate(labels)}
    place = np.array([-1 if a is None else places[key_of(a)] for a in actions])[codes]
    if (place < 0).any():
        if options.missing != "drop":
            row = int(place.argmin())
            raise InputError(
                f"{columns.cell_name(row, column)}: {values[codes[row]]!r} is not among the "
                f"choices {listed(_named(options))}; add it to the actions, or leave such rows "
                "out with missing='drop', or --missing drop"
            )
        rows = _kept_rows(place >= 0)
    chosen = place[rows, None] == np.arange(len(labels))
    return Taken(labels, options.actions is not None, rows, chosen, [column])


def _kept_rows(has_choice: Mask) -> Indices:
    if not has_choice.any():
        raise InputError("no row chooses one of the actions")
    if dropped := int((~has_choice).sum()):
        warnings.warn(f"left out {count_of(dropped, 'row')} with no known choice", stacklevel=2)
    return np.flatnonzero(has_choice)


def _as_in_headers(value: Label, columns: Columns) -> Label:
    """A choice saved as 1.0 is the action 1, unless the headers spell it so too."""
    whole, key = _whole(value), key_of(value)
    if key_of(whole) == key:
        return value
    keys = map(key_of, columns.names)
    return value if any(h.startswith(key) or h.endswith(key) for h in keys) else whole


def _whole(value: Label) -> Label:
    """The integer that a value such as 1.0 or "1,00" is, or else the value."""
    text = str(value).strip()
    plain = plain_number(text, "," if "," in text else ".")
    if plain is None or len(plain) > _MOST_DIGITS or abs(float(plain)) >= 10**_MOST_DIGITS:
        return value
    number = Decimal(plain)
    return int(number) if number == int(number) else value
