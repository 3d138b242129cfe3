"""Named columns, as text cells or as arrays, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, is_missing
from teachopt.core.limits import MAX_INTEGER
from teachopt.core.matrices import Indices, Mask
from teachopt.formats.tables.cells import (
    EXACT_FLOAT_INTEGERS,
    Locate,
    coded,
    decimal_mark,
    markless,
    numbers,
    text_labels,
    truths,
)
from teachopt.formats.tables.table import Table, used_width

Coded = tuple[Sequence[Label], Indices]
"""Distinct labels in order of appearance, and each row's place among them."""


class Columns(ABC):
    names: Sequence[Label]
    count: int

    @abstractmethod
    def row_name(self, row: int) -> str: ...

    @abstractmethod
    def labels(self, column: int, *, blank_is_none: bool = False) -> Coded:
        """A blank cell is refused, unless it is to have the label None."""

    @abstractmethod
    def truths(self, column: int) -> Mask: ...

    @abstractmethod
    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        """For each (column, rows), those cells as numbers."""

    def joint_labels(self, columns: Sequence[int]) -> Coded:
        """Of several columns, each label is a tuple."""
        parts = [self.labels(column) for column in columns]
        if len(parts) == 1:
            return parts[0]
        distinct, codes = coded(list(zip(*(codes.tolist() for _, codes in parts), strict=True)))
        names = [labels for labels, _ in parts]
        return [tuple(map(getitem, names, places)) for places in distinct], codes

    def cell_name(self, row: int, column: int) -> str:
        return f"{self.row_name(row)}, column {self.names[column]!r}"

    def locate(self, column: int, rows: Indices | None = None) -> Locate:
        """Names the cells of a column, or of those `rows` of it."""
        return lambda row: self.cell_name(row if rows is None else rows[row], column)


class TextColumns(Columns):
    parsed: Collection[int] = ()
    """Columns that are known to hold only plain numbers. `cells` gives just their first rows."""

    def __init__(self, table: Table, header: int, decimal: str | None) -> None:
        self.names = table.rows[header][: used_width(table.rows[header])]
        self._body = table.after(header)
        self._decimal = decimal
        if not self._body.rows:
            raise InputError("the table has a header and no rows")
        self._cells = self._body.columns(len(self.names))
        self.count = len(self._body.rows)
        self.lines: Sequence[int] = self._body.lines

    def cells(self, column: int) -> Sequence[str]:
        return self._cells[column]

    def row_name(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def labels(self, column: int, *, blank_is_none: bool = False) -> Coded:
        distinct, codes = coded(self._cells[column])
        if "" in distinct and blank_is_none:
            labels = iter(text_labels(list(filter(None, distinct))))
            return [next(labels) if cell else None for cell in distinct], codes
        if "" in distinct:
            row = self._cells[column].index("")
            raise InputError(f"{self.cell_name(row, column)}: the cell is blank")
        return text_labels(distinct), codes

    def truths(self, column: int) -> Mask:
        return truths(self._cells[column], self.locate(column))

    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        parts = [
            (
                markless([self._cells[column][row] for row in rows.tolist()]),
                self.locate(column, rows),
            )
            for column, rows in wanted
        ]
        decimal = self._decimal or decimal_mark(parts, self._body.delimiter)
        return [numbers(cells, decimal, locate) for cells, locate in parts]


class ArrayColumns(Columns):
    def __init__(self, pairs: Iterable[tuple[Label, object]]) -> None:
        pairs = list(pairs)
        self.names = [name for name, _ in pairs]
        self._arrays = [_as_array(values) for _, values in pairs]
        if len({len(array) for array in self._arrays}) != 1 or len(self._arrays[0]) == 0:
            raise InputError("the table needs rows, and columns of one length")
        self.count = len(self._arrays[0])

    def row_name(self, row: int) -> str:
        return f"row {row}"

    def labels(self, column: int, *, blank_is_none: bool = False) -> Coded:
        distinct, codes = coded(self._arrays[column].tolist())
        for place, label in enumerate(distinct):
            if is_missing(label) and blank_is_none:
                distinct[place] = None
            elif is_missing(label):
                where = self._locate_codes(column, codes)(place)
                raise InputError(f"{where}: the cell is missing")
        return [x if type(x) in (str, int) else as_label(x) for x in distinct], codes

    def truths(self, column: int) -> Mask:
        distinct, codes = coded(self._arrays[column].tolist())
        texts = ["" if is_missing(cell) else str(cell).strip() for cell in distinct]
        return truths(texts, self._locate_codes(column, codes))[codes]

    def numbers(self, wanted: Sequence[tuple[int, Indices]]) -> list[NDArray[Any]]:
        parts = []
        for column, rows in wanted:
            array = self._arrays[column]
            cells = array if len(rows) == len(array) else array[rows]
            part = numeric_array(cells, f"column {self.names[column]!r}")
            finite = np.isfinite(part)
            if not finite.all():
                where = self.cell_name(rows[finite.argmin()], column)
                raise InputError(f"{where}: missing or infinite")
            parts.append(part)
        return parts

    def _locate_codes(self, column: int, codes: Indices) -> Locate:
        """Names the first cell that holds each distinct value."""
        return lambda code: self.cell_name(int(np.argmax(codes == code)), column)


def common_type(parts: Sequence[NDArray[Any]]) -> np.dtype[Any]:
    """A dtype that holds all these columns without rounding an integer."""
    dtype = np.result_type(*parts)
    if dtype.kind != "f" or not any(map(_has_large_integers, parts)):
        return dtype
    if all(map(_is_whole_and_in_range, parts)):
        return np.dtype(np.int64)
    raise InputError("integers above 2^53 would be rounded beside the floats; subtract an offset")


def _has_large_integers(part: NDArray[Any]) -> bool:
    return part.dtype.kind in "iu" and abs(part).max(initial=0) > EXACT_FLOAT_INTEGERS


def _is_whole_and_in_range(part: NDArray[Any]) -> bool:
    # As a float, MAX_INTEGER itself would round up.
    return bool(((part == np.rint(part)) & (abs(part) < MAX_INTEGER + 1)).all())


def _as_array(values: object) -> NDArray[Any]:
    # NumPy would turn dates and durations into integers, so they stay objects.
    if hasattr(values, "dtype") and getattr(values.dtype, "kind", "O") not in "mM":
        return np.asarray(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"a column must be a list of values; got {values!r:.40}")
    return np.fromiter(values, object)
