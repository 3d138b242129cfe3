"""A table of costs: one column of them, and perhaps one that names each state."""

from dataclasses import dataclass

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.formats.contents import ZIP_MARK, decode
from teachopt.formats.tables.cells import is_number
from teachopt.formats.tables.columns import TextColumns
from teachopt.formats.tables.headers import without_titles
from teachopt.formats.tables.options import find_column, has_column
from teachopt.formats.tables.table import Table, parse_table, used_width
from teachopt.formats.tables.workbook import read_sheet

_COST_HEADERS = ("cost", "costs")
_STATE_HEADERS = ("state", "states", "label", "name", "id", "index")


@dataclass(frozen=True)
class CostTable:
    """`states` has the text that names each row's state, and `lines` each row's line."""

    costs: list[float]
    states: list[str] | None
    lines: list[int]


def read_cost_table(data: bytes, decimal: str | None) -> CostTable:
    table = _headed(read_sheet(data, None) if data.startswith(ZIP_MARK) else _parsed(decode(data)))
    columns = TextColumns(table, 0, decimal)
    cost = _cost_column(columns)
    for row, cell in enumerate(columns.cells(cost)):
        # A feature may be yes or no, but a cost may not.
        if not is_number(cell):
            raise InputError(f"{columns.cell_name(row, cost)}: {cell!r:.40} is not a number")
    (costs,) = columns.numbers([(cost, np.arange(columns.count))])
    if (costs < 0).any():
        raise InputError(
            f"{columns.cell_name(int(costs.argmin()), cost)}: a cost cannot be negative"
        )
    state = _state_column(columns, cost)
    states = None
    if state is not None:
        labels, codes = columns.labels(state)
        states = [str(labels[code]) for code in codes.tolist()]
    return CostTable(costs.tolist(), states, list(columns.lines))


def _parsed(text: str) -> Table:
    """Under a header of one cell, a comma in a number is no delimiter."""
    table = parse_table(text)
    has_lone_header = any(len(row) == 1 and _is_cost_header(row[0]) for row in table.rows)
    if has_lone_header and table.delimiter in ", " and not text.startswith("sep="):
        shifted = parse_table(f"sep=|\n{text}")
        return Table(shifted.rows, [line - 1 for line in shifted.lines], shifted.delimiter)
    return table


def _is_cost_header(cell: str) -> bool:
    return cell.casefold() in _COST_HEADERS


def _headed(table: Table) -> Table:
    """With a header as its first row: its own, or one that is made up."""
    start = next((i for i, row in enumerate(table.rows) if any(map(_is_cost_header, row))), None)
    if start is not None:
        return Table(table.rows[start:], table.lines[start:], table.delimiter)
    width = max(map(used_width, table.rows))
    if width > 1:
        table = without_titles(table, is_number)
    top = table.rows[0][:width]
    is_unnamed_series = list(top) == ["", "0"]
    is_header = is_unnamed_series or (not top[-1][:1].isdigit() and not is_number(top[-1]))
    if width <= 2 and is_header:
        return table
    if len(table.rows) == 1 and all(map(is_number, top)):
        rows = [["cost"], *([cell] for cell in top)]
        return Table([*rows], table.lines * len(rows), table.delimiter)
    could_be_decimals = table.delimiter == "," and all(map(is_number, top))
    if width > 2 or (width == 2 and could_be_decimals):
        raise InputError(
            f"line {table.lines[0]}: give the table a header, such as 'cost' or 'state,cost'"
        )
    return Table([["state", "cost"][-width:], *table.rows], [0, *table.lines], table.delimiter)


def _cost_column(columns: TextColumns) -> int:
    named = [name for name in _COST_HEADERS if has_column(columns.names, name)]
    if named:
        return find_column(columns.names, named[0])
    if has_column(_STATE_HEADERS, columns.names[-1]):
        raise InputError(f"there is no column 'cost' among {listed(columns.names)}")
    return len(columns.names) - 1


def _state_column(columns: TextColumns, cost: int) -> int | None:
    """A column with no header is a state's only where there is no other."""
    named = [name for name in _STATE_HEADERS if has_column(columns.names, name)]
    if named:
        return find_column(columns.names, named[0])
    others = [column for column in range(len(columns.names)) if column != cost]
    others = [column for column in others if columns.names[column] or any(columns.cells(column))]
    if len(others) > 1:
        raise InputError(
            f"none of the columns {listed(columns.names)} is headed 'state'; "
            "rename the one that names the states"
        )
    return others[0] if others else None
