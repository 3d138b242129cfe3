"""A run's row, and the CSV file that keeps the rows through a kill or a spreadsheet."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from teachopt.core.arguments import one_of
from teachopt.core.contents import decode, naming, read_bytes
from teachopt.core.errors import InputError
from teachopt.core.files import append_bytes, csv_text, replacing, spreadsheet_plain
from teachopt.formats.tables.cells import number, truth
from teachopt.formats.tables.sheet import TextSheet
from teachopt.solvers.outcome import SOLVER_ERROR

PROVED = ("optimal", "infeasible", "unbounded")
"""The statuses that claim to settle a problem."""
ANSWERS = (*PROVED, "feasible", "unknown")
FAILURES = ("unsupported", "error", "killed")


class Key(NamedTuple):
    """Two runs with the same key are the same run."""

    problem: str
    model: str
    solver: str
    time_limit: float
    seed: int
    repeat: int


@dataclass(frozen=True, kw_only=True)
class Row:
    """The columns of the results, in order. docs/formats.md says what each holds."""

    problem: str
    solver: str
    status: str
    objective: float | None = None
    bound: float | None = None
    correct: bool | None = None
    load_seconds: float | None = None
    solve_seconds: float | None = None
    nodes: int | None = None
    peak_mb: float | None = None
    cpu_seconds: float | None = None
    gap: float | None = None
    repeat: int
    time_limit: float
    seed: int
    note: str = ""
    model: str
    versions: str = ""
    machine: str = ""

    def __post_init__(self) -> None:
        gap = None
        if self.objective is not None and self.bound is not None:
            size = max(abs(self.objective), abs(self.bound))
            gap = round(abs(self.objective - self.bound) / size, 9) if size > SOLVER_ERROR else 0.0
        vars(self).update(gap=gap)

    @property
    def key(self) -> Key:
        return Key(self.problem, self.model, self.solver, self.time_limit, self.seed, self.repeat)

    @property
    def is_wrong(self) -> bool:
        return self.correct is False

    @property
    def is_solved(self) -> bool:
        is_in_time = self.solve_seconds is not None and self.solve_seconds <= self.time_limit
        return self.status in PROVED and bool(self.correct) and is_in_time


COLUMNS = tuple(field.name for field in fields(Row))


_NEW = ("cpu_seconds", "gap")
_FIRST_COLUMNS = tuple(name for name in COLUMNS if name not in _NEW)
"""Those of version 1 of the file."""
_REAL = ("objective", "bound", "load_seconds", "solve_seconds", "peak_mb", "time_limit", *_NEW)
_WHOLE = ("nodes", "repeat", "seed")
_REQUIRED = (*Key._fields, "status")


def line(cells: Iterable[object]) -> bytes:
    return csv_text([cells]).encode()


def read_rows(path: Path) -> dict[Key, Row]:
    """Any other kind of file is refused, and so is kept."""
    with naming(path):
        if path.exists() and not path.is_file():
            raise InputError("results must be a regular file, not a folder, pipe or device")
        if not path.exists() or path.stat().st_size == 0:
            return {}
        sheet = TextSheet(decode(_without_torn_line(read_bytes(path))))
        return {row.key: row for row in _rows(sheet)}


def _without_torn_line(data: bytes) -> bytes:
    """A whole line that only lacks its line feed stays. Our last cell is always in quotes."""
    header = next((h for h in (COLUMNS, _FIRST_COLUMNS) if data.startswith(line(h))), None)
    if header is None:
        return data
    ended, _, last = data.rpartition(b"\n")
    try:
        cells = next(csv.reader([last.decode(errors="replace")], strict=True))
    except csv.Error:
        return ended
    return data if any(cells[len(header) - 1 :]) else ended


def _rows(sheet: TextSheet) -> list[Row]:
    header = [name.lower() for name in sheet.header(0)]
    _require_our_columns(header)
    if len(sheet.head) == 1:
        return []
    table = sheet.table(0)
    decimal = table.decimal_mark([table.columns[header.index(n)] for n in _REAL if n in header])
    rows = zip(*(column.row_texts() for column in table.columns), strict=True)
    return [
        _row(dict(zip(header, cells, strict=True)), decimal, line)
        for cells, line in zip(rows, table.columns[0].lines.tolist(), strict=True)
    ]


def _require_our_columns(header: list[str]) -> None:
    if missing := [name for name in _FIRST_COLUMNS if name not in header]:
        raise InputError(
            f"this is not a benchmark's results, as its first row has no column {missing[0]!r}; "
            "choose another file"
        )
    for place, name in enumerate(header):
        if name not in COLUMNS or name in header[:place]:
            raise InputError(f"resuming would lose the added column {name!r}; move it to a copy")


def _row(cells: Mapping[str, str], decimal: str, line: int) -> Row:
    values = {}
    for column, cell in cells.items():
        where = f"line {line}, column {column!r}"
        if cell:
            values[column] = _value(column, cell, decimal, where)
        elif column in _REQUIRED:
            raise InputError(f"{where} is blank; mend or delete that line")
    return Row(**values)


def _value(column: str, cell: str, decimal: str, where: str) -> Any:
    if column == "correct":
        if truth(cell) is None:
            raise InputError(
                f"{where}: {cell!r} is neither true nor false; mend or delete that line"
            )
        return truth(cell)
    if column == "status":
        return one_of(cell.lower(), ANSWERS + FAILURES, f"status on {where}")
    if column == "time_limit" and cell.lower() == "inf":
        return math.inf
    if column not in _REAL + _WHOLE:
        return spreadsheet_plain(cell)
    value = number(cell, decimal)
    if value is None or (column in _WHOLE and value % 1 != 0):
        kind = "a whole number" if column in _WHOLE else "a number"
        raise InputError(f"{where}: {cell!r} is not {kind}; mend or delete that line")
    return float(value) if column in _REAL else int(value)


class Ledger:
    """A row is on the disk before `add` returns. Without a path, rows stay in memory.

    A file of version 1 gains the new columns with its first new row.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.rows = {} if path is None else read_rows(path)
        stored = read_bytes(path) if path is not None and self.rows else b""
        self._is_version_1 = stored.startswith(line(_FIRST_COLUMNS))
        if path is not None and not self._is_version_1:
            # This drops a line that a kill cut short, and shows early that the file is writable.
            _write(path, self.rows.values())

    def add(self, row: Row) -> None:
        self.rows[row.key] = row
        if self._path is not None and self._is_version_1:
            _write(self._path, self.rows.values())
            self._is_version_1 = False
        elif self._path is not None:
            append_bytes(self._path, line(astuple(row)))

    def revise(self, rows: Sequence[Row]) -> None:
        """Replace rows whose verdict has changed."""
        revised = {row.key: row for row in rows}
        self.rows.update(revised)
        if revised and self._path is not None:
            _write(self._path, (read_rows(self._path) | revised).values())


def _write(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as stream:
        stream.writelines([line(COLUMNS), *(line(astuple(row)) for row in rows)])
