"""The rows so far, and the CSV file that keeps them through a kill."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from teachopt.bench.rows import ANSWERS, COLUMNS, FAILURES, Key, Row
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.files import replacing, spreadsheet_plain, spreadsheet_safe

_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("objective", "bound", "load_seconds", "solve_seconds", "peak_mb"), float),
    "time_limit": float,
    **dict.fromkeys(("nodes", "repeat", "seed"), int),
    "correct": lambda text: one_of(text.lower(), ("true", "false"), "value of correct") == "true",
    "status": lambda text: one_of(text, ANSWERS + FAILURES, "status"),
}
_MAY_BE_EMPTY = set(COLUMNS) - {*Key._fields, "status"}


class Ledger:
    """A row is on the disk before `add` returns. Without a path, rows stay in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.rows: dict[Key, Row] = {}
        if path is not None:
            self.rows = read_rows(path)
            # This drops a line that a kill cut short, and shows early that the file is writable.
            _write(path, self.rows.values())

    def add(self, row: Row) -> None:
        self.rows[row.key] = row
        if self._path is None:
            return
        try:
            with self._path.open("ab") as stream:
                stream.write(_line(astuple(row)))
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from error

    def revise(self, rows: Sequence[Row]) -> None:
        """Replace rows whose verdict has changed."""
        revised = {row.key: row for row in rows}
        self.rows.update(revised)
        if revised and self._path is not None:
            _write(self._path, (read_rows(self._path) | revised).values())


def read_rows(path: Path) -> dict[Key, Row]:
    """A row counts once its line has ended. Any other kind of file is refused, and so is kept."""
    if not path.exists():
        return {}
    if not path.is_file():
        raise InputError(f"cannot keep results in {path}: it is not a regular file")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if _line(COLUMNS).startswith(data):
        return {}
    header, *lines = data.decode("utf-8-sig", errors="replace").split("\n")
    if header.replace('"', "").strip() != ",".join(COLUMNS):
        raise InputError(f"{path} does not hold a benchmark's results; choose another file")
    rows = {}
    for number, line in enumerate(lines[:-1], 2):
        if not line.strip():
            continue
        try:
            row = _parsed(next(csv.reader([line])))
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {number}: {error}; mend or delete that line") from error
        rows[row.key] = row
    return rows


def _parsed(cells: Sequence[str]) -> Row:
    if len(cells) != len(COLUMNS):
        raise ValueError(f"expected {len(COLUMNS)} cells, got {len(cells)}")
    values = {
        column: _PARSERS.get(column, spreadsheet_plain)(cell)
        for column, cell in zip(COLUMNS, cells, strict=True)
        if cell or column not in _MAY_BE_EMPTY
    }
    return Row(**values)


def _write(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as stream:
        stream.writelines([_line(COLUMNS), *(_line(astuple(row)) for row in rows)])


def _line(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    safe = (spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells)
    csv.writer(text, lineterminator="\n").writerow(safe)
    return text.getvalue().encode()
