"""A large, plain long table or pool, parsed by pandas. Anything unusual is left to `parse_table`.

The two cannot be one. pandas does not say on which line a row stood, and it pads a short row
with blanks; our messages and our guesses about titles and headers need both. Nor does it read
numbers as people type them. The csv module allows all that, but makes a Python string of every
cell, which is several times slower. So `parse_table` defines what a table means and reads the
head of this one, and pandas only takes the rows that both would read alike.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.errors import InputError
from teachopt.core.matrices import Indices, Mask
from teachopt.formats.tables.cells import (
    decimal_mark,
    is_number,
    is_plain_number,
    numbers,
    text_labels,
    truths,
)
from teachopt.formats.tables.choice_rows import instance_from_rows
from teachopt.formats.tables.choices import header_row, looks_like_choices
from teachopt.formats.tables.columns import ArrayColumns, Coded, TextColumns
from teachopt.formats.tables.long import long_layout, long_rows
from teachopt.formats.tables.options import CHOICE_OPTIONS, TableOptions
from teachopt.formats.tables.pandas_rows import (
    UnusualTableError,
    coded_cells,
    feature_column,
    line_start,
    parse_rows,
)
from teachopt.formats.tables.pool_header import column_named, headed_table
from teachopt.formats.tables.pool_layout import may_name_rows
from teachopt.formats.tables.pool_tables import pool_from, require_pool_options
from teachopt.formats.tables.table import Table, parse_table
from teachopt.problems.linear_instance import LinearInstance
from teachopt.problems.pool import Pool

# Tuning values: how much text shows a table's layout, and how many such heads make it large.
HEAD_CHARACTERS = 2**16
_LEAST_HEADS = 4
# A pool's header is guessed from the rows below it, and no guess looks further than this.
POOL_HEAD_LINES = 600


def read_large_table(
    text: str, name: str, kind: str | None, options: TableOptions
) -> LinearInstance | Pool | None:
    """None if the file is small, is another kind, or holds anything that might be misread."""
    is_small = len(text) < _LEAST_HEADS * HEAD_CHARACTERS
    if is_small or options.wide or options.pairs or kind not in (None, "policy"):
        return None
    if options.label is not None:
        return _read_pool(text, name, options)
    return _read_choices(text, name, kind, options)


def _read_choices(
    text: str, name: str, kind: str | None, options: TableOptions
) -> LinearInstance | None:
    try:
        options.refuse_all_but(CHOICE_OPTIONS, "a choice table")
        columns = _choice_columns(text, kind, options)
        rows = long_rows(columns, options)
    except (ValueError, IndexError):
        # Bad input too: `parse_table` meets it again, and can name the line.
        return None
    try:
        return instance_from_rows(rows, options.weights, name)
    except InputError:
        if columns.lines is None:
            return None
        raise


def _read_pool(text: str, name: str, options: TableOptions) -> Pool | None:
    require_pool_options(options)
    try:
        columns = _PoolColumns(_head(text, line_start(text, POOL_HEAD_LINES)), text, options)
    except (ValueError, IndexError):
        return None
    try:
        return pool_from(columns, options, name)
    except UnusualTableError:
        return None
    except InputError:
        if not columns.knows_lines:
            return None
        raise


class _ChoiceColumns(ArrayColumns):
    """A long table's columns from pandas."""

    def __init__(
        self, names: Sequence[str], arrays: list[NDArray[Any]], lines: range | None
    ) -> None:
        super().__init__(zip(names, arrays, strict=True))
        self.lines = lines

    def row_name(self, row: int) -> str:
        return super().row_name(row) if self.lines is None else f"line {self.lines[row]}"

    def labels(self, column: int, *, blank_is_none: bool = False) -> Coded:
        distinct, codes = coded_cells(self._arrays[column])
        if "" in distinct:
            raise InputError("a label is blank")
        return text_labels(distinct), codes

    def truths(self, column: int) -> Mask:
        distinct, codes = coded_cells(self._arrays[column])
        return np.asarray(truths(distinct, str)[codes])


def _choice_columns(text: str, kind: str | None, options: TableOptions) -> _ChoiceColumns:
    head = _head(text, text.rfind("\n", 0, HEAD_CHARACTERS) + 1)
    if kind is None and not looks_like_choices(head, options):
        raise UnusualTableError("this is no table of choices")
    header = header_row(head, options)
    names = head.rows[header]
    naming, roles, features = long_layout(names, options)
    if set(features) & {*naming, *roles.values()}:
        raise UnusualTableError("a column is needed both as text and as numbers")

    sample = head.after(header).columns(len(names))
    mark = options.decimal or decimal_mark(
        [(sample[column], str) for column in features], head.delimiter, default=""
    )
    _require_decimal_points(mark, head.delimiter, text)
    first_line = head.lines[header + 1]
    arrays, lines = parse_rows(text, first_line, head.delimiter, len(names), features)
    for column in features:
        arrays[column] = feature_column(arrays[column], may_be_integers=not mark)
    return _ChoiceColumns(names, arrays, lines)


class _PoolColumns(TextColumns):
    """The head's columns, continued by pandas as numbers or as text."""

    def __init__(self, head: Table, text: str, options: TableOptions) -> None:
        super().__init__(headed_table(head, options), 0, options.decimal)
        self._text = text
        self.parsed = _plain_columns(self, options)
        arrays, lines = parse_rows(
            text, self.lines[0], head.delimiter, len(self.names), self.parsed
        )
        self.count = len(arrays[0])
        self.knows_lines = lines is not None
        self.lines = range(self.count) if lines is None else lines
        self._numbers = {}
        for column, array in enumerate(arrays):
            if column in self.parsed:
                are_integers = all(cell.lstrip("+-").isdecimal() for cell in self._cells[column])
                self._numbers[column] = feature_column(array, may_be_integers=are_integers)
            else:
                distinct, codes = coded_cells(array)
                self._cells[column] = np.array(distinct, object)[codes].tolist()
        may_repeat_header = all(
            is_number(str(name)) if column in self.parsed else name in self._cells[column]
            for column, name in enumerate(self.names)
        )
        if may_repeat_header:
            raise UnusualTableError("a row may be the header again")

    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        texts = {}
        for column, rows in wanted:
            cells = self._cells[column]
            texts[column] = [cells[row] for row in rows[rows < len(cells)].tolist()]
        delimiter = self._body.delimiter
        try:
            located = [(cells, str) for cells in texts.values()]
            mark = self._decimal or decimal_mark(located, delimiter, default="")
            _require_decimal_points(mark, delimiter, self._text)
            return [
                self._numbers[column][rows]
                if column in self.parsed
                else numbers(texts[column], ".", str)
                for column, rows in wanted
            ]
        except InputError as error:
            raise UnusualTableError("a cell past the head may settle the decimal mark") from error


def _plain_columns(head: TextColumns, options: TableOptions) -> set[int]:
    """Those that begin with plain numbers, and whose text does not matter."""
    as_text = [options.label, *([] if options.state is None else [options.state])]
    if options.many_valued != ("all",):
        as_text += options.many_valued or ()
    named = {column_named(head, name, options) for name in as_text}
    parsed = {
        column
        for column in range(len(head.names))
        if column not in named
        and not may_name_rows(head, column)
        and all(map(is_plain_number, head.cells(column)))
    }
    if not parsed:
        # Nor would anything show a blank row, which `parse_table` leaves out.
        raise UnusualTableError("no column holds plain numbers")
    return parsed


def _head(text: str, end: int) -> Table:
    head = parse_table(text[:end])
    if head.delimiter == " ":
        raise UnusualTableError("the columns are aligned by spaces")
    return head


def _require_decimal_points(mark: str, delimiter: str, text: str) -> None:
    # Among semicolons, a point past the head could still be a thousands mark.
    may_group_thousands = not mark and delimiter == ";" and "." in text
    if mark == "," or may_group_thousands:
        raise UnusualTableError("the decimal mark may be a comma")
