"""Named columns, as text cells or as arrays, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, is_missing
from teachopt.core.matrices import Indices, Mask
from teachopt.formats.tables.cells import Locate, coded, decimal_mark, numbers, text_labels, truths
from teachopt.formats.tables.table import Table, used_width

Coded = tuple[Sequence[Label], Indices]
"""Distinct labels in order of appearance, and each row's place among them."""


class Columns(ABC):
    names: Sequence[Any]
    count: int

    @abstractmethod
    def row_name(self, row: int) -> str: ...

    @abstractmethod
    def labels(self, column: int) -> Coded: ...

    @abstractmethod
    def truths(self, column: int) -> Mask: ...

    @abstractmethod
    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        """For each (column, rows), those cells as numbers."""

    def locate(self, column: int, rows: Any = None) -> Locate:
        return lambda row: (
            f"{self.row_name(row if rows is None else rows[row])}, column {self.names[column]!r}"
        )


class TextColumns(Columns):
    def __init__(self, table: Table, header: int, decimal: str | None) -> None:
        self.names = table.rows[header][: used_width(table.rows[header])]
        self._body, self._decimal = table.after(header), decimal
        if not self._body.rows:
            raise InputError("the table has a header and no rows")
        self._cells, self.count = self._body.columns(len(self.names)), len(self._body.rows)

    def row_name(self, row: int) -> str:
        return f"line {self._body.lines[row]}"

    def labels(self, column: int) -> Coded:
        distinct, codes = coded(self._cells[column])
        if "" in distinct:
            raise InputError(
                f"{self.locate(column)(self._cells[column].index(''))}: the cell is blank"
            )
        return text_labels(distinct), codes

    def truths(self, column: int) -> Mask:
        return truths(self._cells[column], self.locate(column))

    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        parts = [
            ([self._cells[c][row] for row in rows.tolist()], self.locate(c, rows))
            for c, rows in wanted
        ]
        decimal = self._decimal or decimal_mark(parts, self._body.delimiter)
        return [numbers(cells, decimal, locate) for cells, locate in parts]


class ArrayColumns(Columns):
    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        pairs = list(pairs)
        self.names = [name for name, _ in pairs]
        self._arrays = [_as_array(values) for _, values in pairs]
        if len({len(array) for array in self._arrays}) != 1 or len(self._arrays[0]) == 0:
            raise InputError("the table needs rows, and columns of one length")
        self.count = len(self._arrays[0])

    def row_name(self, row: int) -> str:
        return f"row {row}"

    def labels(self, column: int) -> Coded:
        distinct, codes = coded(self._arrays[column].tolist())
        for place, label in enumerate(distinct):
            if is_missing(label):
                raise InputError(
                    f"{self.locate(column)(int(np.argmax(codes == place)))}: the cell is missing"
                )
        return [x if type(x) in (str, int) else as_label(x) for x in distinct], codes

    def truths(self, column: int) -> Mask:
        distinct, codes = coded(self._arrays[column].tolist())
        texts = ["" if is_missing(cell) else str(cell).strip() for cell in distinct]
        return truths(texts, lambda place: self.locate(column)(int(np.argmax(codes == place))))[
            codes
        ]

    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        parts = []
        for column, rows in wanted:
            array = self._arrays[column]
            part = numeric_array(
                array if len(rows) == len(array) else array[rows], f"column {self.names[column]!r}"
            )
            if not (finite := np.isfinite(part)).all():
                raise InputError(
                    f"{self.locate(column, rows)(int(finite.argmin()))}: missing or infinite"
                )
            parts.append(part)
        return parts


def _as_array(values: Any) -> NDArray[Any]:
    if hasattr(values, "dtype") and getattr(values.dtype, "kind", "O") not in "mM":
        return np.asarray(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"a column must be a list of values; got {values!r:.40}")
    return np.fromiter(values, object)
