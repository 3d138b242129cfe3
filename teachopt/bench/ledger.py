"""The rows so far, and the CSV file that keeps them through a kill."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path

from teachopt.bench.results_csv import line, read_rows
from teachopt.bench.rows import COLUMNS, Key, Row
from teachopt.core.files import append_bytes, replacing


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
        if self._path is not None:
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
