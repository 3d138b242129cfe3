"""A table with a row for each concept: its header, its names and its other columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.formats.tables.cells import Locate, text_labels
from teachopt.formats.tables.headers import (
    NAME_HEADERS,
    IsValue,
    could_be_row_numbers,
    has_header,
    lacks_corner,
    look_like_names,
    without_titles,
)
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.formats.tables.pairs import PAIRS_REMEDY
from teachopt.formats.tables.sparse_cells import is_blank
from teachopt.formats.tables.table import Table, used_width

_TOTALS = ("total", "totals", "sum")


@dataclass(frozen=True)
class Grid:
    """The cells that remain, by column. `is_numbered` if the rows have numbers for names."""

    concepts: Sequence[Label]
    headers: list[str]
    columns: list[Sequence[str]]
    lines: list[int]
    is_numbered: bool

    @property
    def extent(self) -> str:
        """For an error. The last column is where a stray cell would show."""
        return (
            f"{len(self.lines):,} rows of {len(self.headers):,} columns, up to {self.headers[-1]!r}"
        )

    def locate(self, column: int) -> Locate:
        return lambda row: f"line {self.lines[row]}, column {self.headers[column]!r}"


class _Column(NamedTuple):
    header: str
    cells: Sequence[str]


def read_grid(table: Table, options: TableOptions, is_value: IsValue) -> Grid:
    blank_lines = table.blank_lines
    table = without_titles(table, is_value)
    headed = has_header(table, is_value) if options.header is None else options.header
    if headed:
        lines, columns = _below_header(table, is_value)
    else:
        lines, columns = table.lines, _numbered_columns(table)
    columns = _names_first(columns, options, is_value)

    named = _has_names(columns, headed, is_value) if options.names is None else options.names
    has_row_numbers = not columns[0].header and all(map(str.isdecimal, columns[0].cells))
    is_numbered = not named or (options.names is None and has_row_numbers)
    concepts: Sequence[Label]
    if named:
        if len(columns) == 2 and not all(map(is_value, columns[1].cells)):
            _refuse_pairs(columns[0].cells, lines, options)
        concepts = _concept_names(columns[0].cells, lines, options)
        columns = columns[1:]
    else:
        _refuse_blank_rows(table, blank_lines, columns)
        concepts = range(len(lines))

    columns = _wanted(columns, options)
    headers = [column.header for column in columns]
    _require_distinct_headers(headers, table.lines[0])
    return Grid(concepts, headers, [column.cells for column in columns], lines, is_numbered)


def distinct_names(cells: Sequence[str], lines: Sequence[int], number_repeats: bool) -> list[Label]:
    """The cells as labels. With `number_repeats`, a second "frog" becomes "frog (2)"."""
    line_of: dict[str, int] = {}
    taken = set(cells)
    repeats: Counter[str] = Counter()
    for cell, line in zip(cells, lines, strict=True):
        if not cell:
            raise InputError(f"line {line}: the name is blank")
        name = cell
        if cell in line_of:
            if not number_repeats:
                raise InputError(
                    f"line {line}: the name {cell!r} is also on line {line_of[cell]}; "
                    "number_repeats=True, or --number-repeats, keeps both"
                )
            while name in taken:
                repeats[cell] += 1
                name = f"{cell} ({repeats[cell] + 1})"
            taken.add(name)
        line_of[name] = line
    return text_labels(list(line_of))


def rows_below_header(table: Table, is_value: IsValue) -> Table:
    # A row that equals a header such as 0, 1 is data, and not the header again.
    return table.after(0, repeats=not all(map(is_value, table.rows[0])))


def _below_header(table: Table, is_value: IsValue) -> tuple[list[int], list[_Column]]:
    """The lines of the data, and their columns."""
    top, body = table.rows[0], rows_below_header(table, is_value)
    if not body.rows:
        raise InputError("the table has a header and no rows")
    if lacks_corner(top, body.rows) and any(row[-1] for row in body.rows):
        top = ["", *top]
    return body.lines, list(map(_Column, top, body.columns(used_width(top))))


def _numbered_columns(table: Table) -> list[_Column]:
    columns = table.columns(len(table.rows[0]))
    width = max(map(used_width, table.rows))
    return [_Column(str(number), cells) for number, cells in enumerate(columns[:width], 1)]


def _names_first(columns: list[_Column], options: TableOptions, is_value: IsValue) -> list[_Column]:
    """Bring a column that is headed as the names to the front."""
    # A DataFrame saved with its index has row numbers before the names.
    if len(columns) > 2 and not columns[0].header and columns[1].header.casefold() in NAME_HEADERS:
        columns = columns[1:]
    keys = [column.header.casefold() for column in columns]
    if options.names is False or _is_headed_as_names(columns[0]) or "name" not in keys:
        return columns
    place = keys.index("name")
    if options.names or look_like_names(columns[place].cells, is_value):
        return [columns[place], *columns[:place], *columns[place + 1 :]]
    return columns


def _is_headed_as_names(column: _Column) -> bool:
    return not column.header or column.header.casefold() in NAME_HEADERS


def _has_names(columns: list[_Column], headed: bool, is_value: IsValue) -> bool:
    first = columns[0]
    if _is_headed_as_names(first) or look_like_names(first.cells, is_value):
        return True
    if headed and len(columns) > 2 and could_be_row_numbers(first.cells, is_value):
        raise InputError(
            f"column {first.header!r} could hold names or values; "
            "say which with names=, or --names or --no-names"
        )
    return False


def _concept_names(cells: Sequence[str], lines: list[int], options: TableOptions) -> list[Label]:
    if options.names is None and cells[-1].casefold() in _TOTALS:
        raise InputError(
            f"line {lines[-1]} looks like a row of totals; remove it, or keep it as a "
            "concept with names=True, or --names"
        )
    return distinct_names(cells, lines, options.number_repeats)


def _refuse_pairs(cells: Sequence[str], lines: list[int], options: TableOptions) -> None:
    """Names that repeat, beside one column of words."""
    try:
        distinct_names(cells, lines, options.number_repeats)
    except InputError as error:
        raise InputError(f"{error}; or {PAIRS_REMEDY}") from None


def _refuse_blank_rows(table: Table, blank_lines: Sequence[int], columns: list[_Column]) -> None:
    """Where blank cells are values and no row has a name, a blank row could be a concept."""
    inside = [line for line in blank_lines if table.lines[0] < line < table.lines[-1]]
    if inside and any("" in column.cells for column in columns):
        raise InputError(
            f"line {inside[0]} could be a blank row or an empty concept; "
            "remove it, or give the concepts names"
        )


def _wanted(columns: list[_Column], options: TableOptions) -> list[_Column]:
    if options.features is None:
        return [column for column in columns if column.header or not is_blank(column.cells)]
    headers = [column.header for column in columns]
    return [columns[find_column(headers, name)] for name in options.features]


def _require_distinct_headers(headers: list[str], line: int) -> None:
    for name, count in Counter(headers).items():
        if count > 1 or not name:
            problem = f"the column {name!r} appears twice" if name else "a column has no name"
            raise InputError(f"line {line}: {problem}; if it is not a header, use --no-header")
