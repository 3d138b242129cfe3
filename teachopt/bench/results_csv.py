"""The results file's lines: as we write them, and as a kill or a spreadsheet leaves them."""

import csv
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from teachopt.bench.rows import ANSWERS, COLUMNS, FAILURES, Key, Row
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_plain
from teachopt.formats.contents import decode, naming, read_bytes
from teachopt.formats.tables.cells import Locate, decimal_mark, plain_number, truths
from teachopt.formats.tables.table import Table, csv_text, parse_table, used_width

_REAL = ("objective", "bound", "load_seconds", "solve_seconds", "peak_mb", "time_limit")
_WHOLE = ("nodes", "repeat", "seed")
_REQUIRED = (*Key._fields, "status")


def line(cells: Iterable[object]) -> bytes:
    return csv_text([cells]).encode()


def read_rows(path: Path) -> dict[Key, Row]:
    """Any other kind of file is refused, and so is kept."""
    with naming(path):
        if path.exists() and not path.is_file():
            raise InputError("results need a regular file")
        if not path.exists() or path.stat().st_size == 0:
            return {}
        table = parse_table(decode(_without_torn_line(read_bytes(path))))
        return {row.key: row for row in _rows(table)}


def _without_torn_line(data: bytes) -> bytes:
    """A whole line that only lacks its line feed stays. Our last cell is always in quotes."""
    if not data.startswith(line(COLUMNS)):
        return data
    ended, _, last = data.rpartition(b"\n")
    try:
        cells = next(csv.reader([last.decode(errors="replace")], strict=True))
    except csv.Error:
        return ended
    return data if used_width(cells) >= len(COLUMNS) else ended


def _rows(table: Table) -> list[Row]:
    header = [name.lower() for name in table.rows[0][: used_width(table.rows[0])]]
    _require_our_columns(header)
    body = table.after(0)
    if not body.rows:
        return []
    columns = dict(zip(header, body.columns(len(header)), strict=True))

    def locate(column: str) -> Locate:
        return lambda row: f"line {body.lines[row]}, column {column!r}"

    decimal = decimal_mark([(columns[name], locate(name)) for name in _REAL], table.delimiter)
    return [
        _row(dict(zip(header, cells, strict=False)), decimal, number)
        for cells, number in zip(body.rows, body.lines, strict=True)
    ]


def _require_our_columns(header: list[str]) -> None:
    if missing := [name for name in COLUMNS if name not in header]:
        raise InputError(
            f"this is not a benchmark's results, as its first row has no column {missing[0]!r}; "
            "choose another file"
        )
    for place, name in enumerate(header):
        if name not in COLUMNS or name in header[:place]:
            raise InputError(f"resuming would lose the added column {name!r}; move it to a copy")


def _row(cells: Mapping[str, str], decimal: str, number: int) -> Row:
    values = {}
    for column, cell in cells.items():
        where = f"line {number}, column {column!r}"
        if cell:
            values[column] = _value(column, cell, decimal, where)
        elif column in _REQUIRED:
            raise InputError(f"{where} is blank; mend or delete that line")
    return Row(**values)


def _value(column: str, cell: str, decimal: str, where: str) -> Any:
    if column == "correct":
        return bool(truths([cell], lambda _: where)[0])
    if column == "status":
        return one_of(cell.lower(), ANSWERS + FAILURES, f"status on {where}")
    if column == "time_limit" and cell.lower() == "inf":
        return math.inf
    if column not in _REAL + _WHOLE:
        return spreadsheet_plain(cell)
    plain = plain_number(cell, decimal)
    if plain is None or (column in _WHOLE and not float(plain).is_integer()):
        kind = "a whole number" if column in _WHOLE else "a number"
        raise InputError(f"{where}: {cell!r} is not {kind}; mend or delete that line")
    if column in _REAL:
        return float(plain)
    return int(plain) if plain.isdecimal() else int(float(plain))
