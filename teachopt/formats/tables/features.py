"""Which columns are features, what they are called, and how their numbers are stored.

We write a name that would not read back as itself in JSON, as in `feature 2: "state"`.
"""

import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_plain
from teachopt.core.labels import Label, as_label, jsonable
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, Mask, Matrix, batches, dense
from teachopt.core.wording import count_of
from teachopt.formats.tables.cells import any_number, key_of
from teachopt.formats.tables.table import Column, is_unnamed
from teachopt.lessons.feature_names import default_name, made_distinct

# Such as "id", "sample_id" and "PassengerId", but not "acid".
ID_HEADER = re.compile(r"(?i:(.*[ _.-])?id|rowid|rownames|no\.|#)|.*[a-z]I[dD]")
# These may as well head a measurement.
INDEX_HEADER = re.compile(r"index|idx|row", re.IGNORECASE)
AVAILABILITY_HEADER = re.compile(r"(.*[ _.-]|is)?(av|avail|available|availability|offered)", re.I)
_SPELLED_OUT = re.compile(r"feature \d+: (.+)")

# Tuning values. Fewer rows may well count up by chance.
_LEAST_ROWS_NUMBERED = 10
# An array is what users expect, so it is given up only past half a GiB of floats.
_MOST_CELLS_ALWAYS_DENSE = 2**26
# A sparse entry takes up to twice the room of a dense one, and is slower to work with.
_LEAST_DENSE_SHARE = 0.25


def other_columns(columns: Sequence[Column], used: Collection[int]) -> list[int]:
    """All but the `used` ones, the empty ones without a header, and a leading index."""
    others = []
    has_begun = False
    for place, column in enumerate(columns):
        has_begun = has_begun or not is_unnamed(column.name)
        if place in used or not has_begun:
            continue
        if not is_unnamed(column.name):
            others.append(place)
        elif not column.is_blank:
            raise InputError(
                f"column {place + 1} has no header; name it, or leave it out with --features"
            )
    return others


def counts_rows(column: Column) -> bool:
    """Whether each cell is a whole number, and one more than the cell above."""
    if column.is_typed:
        return column.cells.dtype.kind in "iu" and bool((np.diff(column.cells) == 1).all())
    start = any_number(column.texts[0])
    if not isinstance(start, int) or len(column.texts) < len(column.cells):
        return False
    return all(any_number(text) == start + row for row, text in enumerate(column.texts))


def is_headed_as_id(column: Column) -> bool:
    """Fractions under such a header are measurements, as in "refractive index"."""
    header = str(column.name)
    if not (ID_HEADER.fullmatch(header) or INDEX_HEADER.fullmatch(header)):
        return False
    numbers = (any_number(text) or 0 for text in column.texts)
    return key_of(header) == "id" or not any(number % 1 for number in numbers)


def looks_like_id(column: Column, *, is_ours: bool) -> bool:
    """A file in our own layout must open whatever its features are, so it needs two signs."""
    if is_ours:
        if not ID_HEADER.fullmatch(str(column.name)) or not is_headed_as_id(column):
            return False
        numbers = [any_number(text) or 0 for text in column.texts]
        return len(numbers) == len(column.cells) > 1 and numbers == sorted(numbers)
    is_long = len(column.cells) >= _LEAST_ROWS_NUMBERED
    return is_headed_as_id(column) or (is_long and counts_rows(column))


def availability_error(name: Label) -> InputError:
    return InputError(
        f"{name!r} looks like it says which actions were on offer; if so, name it with "
        "available=, or --available. Otherwise list the features with features=, or --features"
    )


def report_dropped(kept: Mask, reason: str) -> None:
    """Tell a user who asked for missing="drop" how many rows went."""
    if not kept.any():
        raise InputError(f"every row has {reason}, so none is left")
    if not kept.all():
        dropped = count_of(int((~kept).sum()), "row")
        warnings.warn(f"left out {dropped} of {len(kept)}, for {reason}", stacklevel=2)


def stays_sparse(listed: int, cells: int, dtype: np.dtype[Any]) -> bool:
    """Whether an array of so many `cells` would be large, and mostly zeros that no file lists."""
    if dtype == np.float16:  # SciPy has no such matrices
        return False
    return cells > _MOST_CELLS_ALWAYS_DENSE and listed < _LEAST_DENSE_SHARE * cells


def headers_of(names: Sequence[Label] | None, count: int, roles: Sequence[str]) -> list[str]:
    """`roles` are the headers of the table's other columns."""
    if names is None:
        return [default_name(column) for column in range(count)]
    uses = Counter([*roles, *map(key_of, names)])
    return [
        name
        if isinstance(name, str) and uses[key_of(name)] == 1 and _reads_back(name)
        else f"feature {column + 1}: {json.dumps(jsonable(name))}"
        for column, name in enumerate(names)
    ]


def cells_of(features: Matrix, rows: Indices) -> Iterator[list[float]]:
    """The numbers to write for each of these rows, with 1 and 0 for true and false."""
    require_within(len(rows) * features.shape[1], MAX_ARRAY_CELLS, "cells in the table")
    for part in batches(len(rows), features.shape[1]):
        values = dense(features[rows[part]])
        yield from (values.astype(np.int8) if values.dtype == bool else values).tolist()


def names_of(headers: Sequence[Label]) -> list[Label]:
    return made_distinct(map(_name_of, headers))


def _reads_back(name: str) -> bool:
    is_clean = name.isprintable() and name == unicodedata.normalize("NFC", name.strip())
    patterns = _SPELLED_OUT, ID_HEADER, INDEX_HEADER, AVAILABILITY_HEADER
    return is_clean and not is_unnamed(name) and not any(p.fullmatch(name) for p in patterns)


def _name_of(header: Label) -> Label:
    if not isinstance(header, str):
        return as_label(header)
    if spelled := _SPELLED_OUT.fullmatch(header):
        try:
            return as_label(json.loads(spelled[1]))
        except (ValueError, RecursionError):
            return header
    return spreadsheet_plain(header)
