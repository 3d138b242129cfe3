"""Which columns of a table of labelled rows are features, and which one names the rows."""

import re
import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from teachopt.core.errors import InputError
from teachopt.formats.tables.cells import is_number
from teachopt.formats.tables.columns import TextColumns
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.pool_header import column_named
from teachopt.formats.tables.sparse_cells import is_blank

# pandas and R leave the index's header blank, and pandas gives it a name when it reads it again.
_UNNAMED = re.compile(r"|unnamed: 0(\.\d+)?", re.IGNORECASE)
# Such as "id", "sample_id" and "PassengerId", but not "acid".
_ID_HEADER = re.compile(r"(?i:(.*[ _.-])?id|index|idx|row|rowid|rownames|no\.|#)|.*[a-z]I[dD]")
# Fewer rows may well count up by chance. A tuning value.
_LEAST_ROWS_NUMBERED = 10
# Longer runs of digits do not number rows, and int() refuses thousands of them.
_MOST_DIGITS = 18


class Layout(NamedTuple):
    label: int
    state: int | None
    features: list[int]


def pool_layout(columns: TextColumns, options: TableOptions) -> Layout:
    label = column_named(columns, options.label, options)
    state = None if options.state is None else column_named(columns, options.state, options)
    others = [column for column in range(len(columns.names)) if column not in (label, state)]
    if options.features is None:
        features = _default_features(columns, others)
    else:
        features = [column_named(columns, name, options) for name in options.features]
        others = [column for column in others if column not in features]
    if label == state or label in features:
        raise InputError(f"the label {options.label!r} cannot also be a feature or the state")
    if state is None:
        state = _naming_column(columns, others)
    if options.features is None:
        features = [column for column in features if column != state]
        _warn_of_ids(columns, features)
    if not features:
        raise InputError("the table has no feature columns beside the label")
    return Layout(label, state, features)


def may_name_rows(columns: TextColumns, column: int) -> bool:
    """Whether its header or its first cells are such that the layout depends on all its cells."""
    header = str(columns.names[column])
    is_headed = _ID_HEADER.fullmatch(header) is not None or header.casefold() == "name"
    return is_headed or _is_unnamed(columns, column) or _counts_up(columns.cells(column))


def _default_features(columns: TextColumns, others: list[int]) -> list[int]:
    """All but the empty columns without a header, and the index that leads the table."""
    features: list[int] = []
    for column in others:
        if not _is_unnamed(columns, column):
            features.append(column)
        elif features and not is_blank(columns.cells(column)):
            raise InputError(
                f"column {column + 1} has no header; name it, or leave it out with --features"
            )
    return features


def _naming_column(columns: TextColumns, others: list[int]) -> int | None:
    """An id, or else an index, if its cells tell the rows apart."""
    ids = [column for column in others if _is_id(columns, column) or _is_name(columns, column)]
    indices = [column for column in others if _is_unnamed(columns, column)]
    return next((column for column in ids + indices if _are_distinct(columns.cells(column))), None)


def _warn_of_ids(columns: TextColumns, features: list[int]) -> None:
    for column in features:
        cells = columns.cells(column)
        if _counts_up(cells) or (_is_id(columns, column) and is_number(cells[0])):
            warnings.warn(
                f"column {columns.names[column]!r} looks like an id, and is used as a feature; "
                "name the rows by it with --state, or say which columns to use with --features",
                stacklevel=2,
            )


def _is_unnamed(columns: TextColumns, column: int) -> bool:
    return _UNNAMED.fullmatch(str(columns.names[column])) is not None


def _is_id(columns: TextColumns, column: int) -> bool:
    header = str(columns.names[column])
    if not _ID_HEADER.fullmatch(header):
        return False
    # An "index" may also be something measured.
    is_measured = any(is_number(cell) and not cell.isdecimal() for cell in columns.cells(column))
    return header.casefold() == "id" or not is_measured


def _is_name(columns: TextColumns, column: int) -> bool:
    is_headed = str(columns.names[column]).casefold() == "name"
    return is_headed and not all(map(is_number, columns.cells(column)))


def _are_distinct(cells: Sequence[str]) -> bool:
    return "" not in cells and len(set(cells)) == len(cells)


def _counts_up(cells: Sequence[str]) -> bool:
    are_whole = all(cell.isdecimal() and len(cell) <= _MOST_DIGITS for cell in cells)
    if not are_whole or len(cells) < _LEAST_ROWS_NUMBERED:
        return False
    return all(int(one) + 1 == int(other) for one, other in pairwise(cells))
