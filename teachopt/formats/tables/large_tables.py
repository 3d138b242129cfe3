"""A large, plain long table, parsed by pandas. Anything unusual is left to `parse_table`.

The two cannot be one. pandas does not say on which line a row stood, and it pads a short row
with blanks; our messages and our guesses about titles and headers need both. Nor does it read
numbers as people type them. The csv module allows all that, but makes a Python string of every
cell, which is several times slower. So `parse_table` defines what a table means and reads the
head of this one, and pandas only takes the rows that both would read alike.
"""

import io
import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.formats.tables.cells import (
    EXACT_FLOAT_INTEGERS,
    coded,
    decimal_mark,
    text_labels,
    truths,
)
from teachopt.formats.tables.choices import choices_from, header_row, looks_like_choices
from teachopt.formats.tables.columns import ArrayColumns, Coded
from teachopt.formats.tables.long import long_layout
from teachopt.formats.tables.options import CHOICE_OPTIONS, TableOptions
from teachopt.formats.tables.table import parse_table
from teachopt.problems.linear_instance import LinearInstance

# Tuning values: how much text shows a table's layout, and how many such heads make it large.
HEAD_CHARACTERS = 2**16
_LEAST_HEADS = 4
# pandas's fastest conversion is exact only up to 15 digits.
_MANY_DIGITS = re.compile(r"[0-9.]{17}|[0-9][eE][-+]?[0-9]")
# Every feature is parsed as a float, which may have rounded an integer near that limit.
_LARGEST_FEATURE = EXACT_FLOAT_INTEGERS // 2


class _UnusualTableError(ValueError):
    """pandas might read this table differently from `parse_table`."""


def read_large_table(
    text: str, name: str, kind: str | None, options: TableOptions
) -> LinearInstance | None:
    """None if the file is small, is another kind, or holds anything that might be misread."""
    is_small = len(text) < _LEAST_HEADS * HEAD_CHARACTERS
    if is_small or options.wide or kind not in (None, "policy"):
        return None
    try:
        options.refuse_all_but(CHOICE_OPTIONS, "a choice table")
        return choices_from(_parse_columns(text, kind, options), options, name)
    except (ValueError, IndexError):
        # Bad input too: `parse_table` meets it again, and can name the line.
        return None


class _ParsedColumns(ArrayColumns):
    """Columns from pandas, whose text is cleaned as `parse_table` would clean it."""

    def labels(self, column: int) -> Coded:
        distinct, codes = self._coded_cells(column)
        if "" in distinct:
            raise InputError("a label is blank")
        return text_labels(distinct), codes

    def truths(self, column: int) -> Mask:
        distinct, codes = self._coded_cells(column)
        return np.asarray(truths(distinct, str)[codes])

    def _coded_cells(self, column: int) -> tuple[list[str], Indices]:
        import pandas as pd

        codes, uniques = pd.factorize(self._arrays[column])
        distinct = uniques.tolist()
        joined = "".join(distinct)
        if '"' in joined:
            raise _UnusualTableError("the parsers differ on stray quotation marks")
        is_clean = joined.isascii() and joined.isprintable() and " " not in joined
        if is_clean:
            return distinct, codes
        distinct, merged = coded([unicodedata.normalize("NFC", cell.strip()) for cell in distinct])
        return distinct, merged[codes]


def _parse_columns(text: str, kind: str | None, options: TableOptions) -> _ParsedColumns:
    head = parse_table(text[: text.rfind("\n", 0, HEAD_CHARACTERS) + 1])
    if head.delimiter == " ":
        raise _UnusualTableError("the columns are aligned by spaces")
    if kind is None and not looks_like_choices(head, options):
        raise _UnusualTableError("this is no table of choices")
    header = header_row(head, options)
    names = head.rows[header]
    roles, features = long_layout(names, options)
    if set(features) & set(roles.values()):
        raise _UnusualTableError("a column is needed both as text and as numbers")

    sample = head.after(header).columns(len(names))
    mark = options.decimal or decimal_mark(
        [(sample[column], str) for column in features], head.delimiter, default=""
    )
    # Among semicolons, a point past the sample could still be a thousands mark.
    may_group_thousands = not mark and head.delimiter == ";" and "." in text
    if mark == "," or may_group_thousands:
        raise _UnusualTableError("the decimal mark may be a comma")

    start = _line_start(text, head.lines[header + 1])
    arrays = _parse_rows(text, start, head.delimiter, len(names), features)
    for column in features:
        arrays[column] = _feature_column(arrays[column], may_be_integers=not mark)
    return _ParsedColumns(zip(names, arrays, strict=True))


def _line_start(text: str, line: int) -> int:
    start = 0
    for _ in range(line - 1):
        start = text.index("\n", start) + 1
    return start


def _parse_rows(
    text: str, start: int, delimiter: str, width: int, features: Collection[int]
) -> list[NDArray[Any]]:
    """The columns of `text[start:]`: floats for the features, and strings for the others."""
    import pandas as pd

    stream = io.BytesIO(text.encode())
    stream.seek(len(text[:start].encode()))
    frame = pd.read_csv(
        stream,
        sep=delimiter,
        header=None,
        dtype={column: float if column in features else object for column in range(width)},
        na_filter=False,
        float_precision="round_trip" if _MANY_DIGITS.search(text, start, HEAD_CHARACTERS) else None,
    )
    arrays = [frame[column].to_numpy() for column in frame.columns]
    if len(arrays) != width:
        raise _UnusualTableError("the rows are not as wide as the header")

    # A short row that pandas padded ends in a blank, as a full row may. It lacks a delimiter.
    if arrays[-1].dtype == object and (arrays[-1] == "").any():
        quoted = sum("".join(array).count(delimiter) for array in arrays if array.dtype == object)
        if text.count(delimiter, start) - quoted != len(frame) * (width - 1):
            raise _UnusualTableError("a row is short")
    return arrays


def _feature_column(values: Floats, *, may_be_integers: bool) -> NDArray[Any]:
    is_exact = max(values.max(), -values.min()) < _LARGEST_FEATURE
    if not is_exact:
        raise _UnusualTableError("a number is huge, or is NaN")
    if may_be_integers and (values == np.rint(values)).all():
        return values.astype(np.int64)
    return values
