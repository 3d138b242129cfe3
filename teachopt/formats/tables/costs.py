"""A table of costs: one column of them, and perhaps one that names each state."""

from dataclasses import dataclass, replace

from teachopt.core.contents import ZIP_MARK, decode
from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.formats.tables.cells import is_number, key_of
from teachopt.formats.tables.options import find_column, has_column
from teachopt.formats.tables.sheet import Sheet, TextSheet
from teachopt.formats.tables.table import Column, Table
from teachopt.formats.tables.workbook import WorkbookSheet

_COST_HEADERS = ("cost", "costs")
_STATE_HEADERS = ("state", "states", "label", "name", "id", "index")


@dataclass(frozen=True)
class CostTable:
    """`states` has the text that names each row's state, and `lines` each row's line."""

    costs: list[float]
    states: list[str] | None
    lines: list[int]


def read_costs(data: bytes, decimal: str | None, encoding: str | None) -> CostTable:
    is_workbook = data.startswith(ZIP_MARK)
    sheet = WorkbookSheet(data, None) if is_workbook else _text_sheet(decode(data, encoding))
    table = _table(sheet, decimal)
    cost = _headed(table, _COST_HEADERS) or table.columns[-1]
    if has_column(_STATE_HEADERS, cost.name):
        raise InputError(f"there is no column 'cost' among {listed(table.names)}")
    # A feature may be yes or no, but a cost may not.
    cost.refuse(~cost.where(is_number), "is not a number")
    (costs,) = table.numbers([cost])
    cost.refuse(costs < 0, "is negative, which a cost cannot be")
    states = None
    if (state := _headed(table, _STATE_HEADERS) or _only_other(table, cost)) is not None:
        labels, codes = state.labels()
        states = [str(labels[code]) for code in codes.tolist()]
    return CostTable(costs.tolist(), states, cost.lines.tolist())


def _text_sheet(text: str) -> Sheet:
    """Under a header of one cell, a comma in a number is no delimiter."""
    sheet = TextSheet(text)
    is_lone = any(len(cells) == 1 and key_of(cells[0]) in _COST_HEADERS for _, cells in sheet.head)
    return TextSheet(text, "|") if is_lone and sheet.delimiter in ", " else sheet


def _table(sheet: Sheet, decimal: str | None) -> Table:
    """Below a row with the word `cost`. Without one, the table has one column or two."""
    for start, row in enumerate(sheet.head):
        if any(has_column(row.cells, name) for name in _COST_HEADERS):
            return sheet.table(start, decimal=decimal)
    width = max(row.width for row in sheet.head)
    start = sheet.below_title(is_number) if width > 1 else 0
    top = list(sheet.head[start].cells[:width])
    is_unnamed_series = top == ["", "0"]
    if width <= 2 and (is_unnamed_series or not (top[-1][:1].isdigit() or is_number(top[-1]))):
        return sheet.table(start, decimal=decimal)
    could_be_decimals = sheet.delimiter == "," and all(map(is_number, top))
    if width > 2 or (width == 2 and could_be_decimals):
        line = sheet.head[start].line
        raise InputError(f"line {line}: give the table a header, such as 'cost' or 'state,cost'")
    table = sheet.table(start, has_header=False, decimal=decimal)
    return replace(table, columns=[*table.columns[:-1], replace(table.columns[-1], name="cost")])


def _headed(table: Table, names: tuple[str, ...]) -> Column | None:
    found = (find_column(table.names, name) for name in names if has_column(table.names, name))
    return next((table.columns[place] for place in found), None)


def _only_other(table: Table, cost: Column) -> Column | None:
    others = [c for c in table.columns if c is not cost and (c.name or not c.is_blank)]
    if len(others) > 1:
        raise InputError(
            f"none of the columns {listed(table.names)} is headed 'state'; "
            "rename the one that names the states"
        )
    return others[0] if others else None
