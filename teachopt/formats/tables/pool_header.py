"""The header of a table of labelled rows, which the label's name helps to find."""

from collections.abc import Sequence

from teachopt.core.errors import InputError
from teachopt.formats.tables.cells import is_number
from teachopt.formats.tables.columns import TextColumns
from teachopt.formats.tables.headers import lacks_corner, without_titles
from teachopt.formats.tables.options import TableOptions, find_column, has_column
from teachopt.formats.tables.table import Table, used_width
from teachopt.problems.feature_names import default_name

# The header is looked for among this many rows, and compared with as many below it.
_HEADER_ROWS = 50
_NO_HEADER = "header=False, or --no-header, and give the label's column by its number, from 1"


def headed_table(table: Table, options: TableOptions) -> Table:
    """With the header as its first row. Where the file has none, the columns are x1, x2…"""
    if options.header is False:
        table = without_titles(table, is_number)
        names = [default_name(column) for column in range(max(map(used_width, table.rows)))]
        return Table([names, *table.rows], [0, *table.lines], table.delimiter)
    start = _header_row(table, options)
    top, body = table.rows[start], table.rows[start + 1 :]
    if lacks_corner(top, body) and any(row[-1] for row in body):
        top = ["", *top]
    return Table([top, *body], table.lines[start:], table.delimiter)


def column_named(columns: TextColumns, name: object, options: TableOptions) -> int:
    """Without a header, a column also goes by its number."""
    if options.header is False and str(name).isdecimal():
        name = f"x{name}"
    return find_column(columns.names, name)


def _header_row(table: Table, options: TableOptions) -> int:
    titles = len(table.rows) - len(without_titles(table, is_number).rows)
    width = max(map(used_width, table.rows[:_HEADER_ROWS]))
    for place in range(titles, min(titles + _HEADER_ROWS, len(table.rows))):
        row = table.rows[place]
        like_data = _cells_like_data(row, table.rows[place + 1 : place + _HEADER_ROWS])
        if has_column(row, options.label):
            could_be_data = like_data[find_column(row, options.label)] and sum(like_data) > 1
            if options.header or not could_be_data:
                return place
            if place == titles:
                raise InputError(
                    f"line {table.lines[place]} could be a header or a row; say header=True, or "
                    f"--header; or else {_NO_HEADER}"
                )
        is_past_header = 2 * sum(like_data) > width
        if is_past_header:
            if place == titles and not options.header:
                raise InputError(
                    f"there is no column {options.label!r}, and line {table.lines[place]} looks "
                    f"like data; if the table has no header, say {_NO_HEADER}"
                )
            break
    return titles


def _cells_like_data(row: Sequence[str], below: list[Sequence[str]]) -> list[bool]:
    """Which cells are numbers, or come again further down their column."""
    others = [other for other in below if other != row and len(other) == len(row)]
    return [
        cell != "" and (is_number(cell) or any(other[place] == cell for other in others))
        for place, cell in enumerate(row)
    ]
