"""From a file's rows to a table: the delimiter, a title, the header, and pandas for the cells.

The csv module only looks at the first rows, and counts lines and cells where a file is irregular.
pandas cannot do that: it does not say on which line a row stood, and it pads a short row.
"""

import csv
import io
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teachopt.core.contents import lines_of
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices
from teachopt.core.wording import count_of
from teachopt.formats.tables.cells import decimal_marks, is_number, key_of, truth
from teachopt.formats.tables.table import Column, Table

HEAD_ROWS = 200
"""So many rows show a file's delimiter, its title and its header."""
# A comma also marks decimals and thousands, so it is the last resort among equals.
_DELIMITERS = ("\t", ";", "|", ",", " ")
# Labels hold spaces far more often than spaces separate cells. A tuning value.
_SPACE_HANDICAP = 3
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_PRINTED_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")

Body = tuple[list[NDArray[Any]], Indices]
"""The cells by column, and the line of each row."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not blank."""
        return next((p + 1 for p in reversed(range(len(self.cells))) if self.cells[p]), 0)


class Sheet(ABC):
    """Rows of cells, of which `head` has the first that are not blank."""

    head: list[Row]
    delimiter: str | None = None

    @abstractmethod
    def _body(self, first: int, width: int, header: list[str] | None, typed: set[int]) -> Body:
        """From the line `first` on, without blank rows and repeats of the header.

        The `typed` columns may come as numbers.
        """

    @abstractmethod
    def require_rows_within(self, limit: int, what: str) -> None:
        """Refuse a sheet that is far too long, before its cells are read."""

    def header_with(self, names: Iterable[Label]) -> int:
        """The place in `head` of the first row that has the most of these names.

        Only the first full row may hold numbers: any later one that does is data.
        """
        wanted = set(map(key_of, names))
        widths = [row.width for row in self.head]
        ((usual, _),) = Counter(reversed(widths)).most_common(1)
        full = (row for row in self.head if row.width >= usual and all(row.cells[1 : row.width]))
        first = self.head.index(next(full, self.head[0]))

        def merit(place: int) -> tuple[int, bool]:
            cells = self.head[place].cells
            if place != first and (widths[place] == 1 or any(map(is_number, cells))):
                return -1, False
            return len(wanted.intersection(map(key_of, cells))), widths[place] >= usual

        return max(range(len(widths)), key=merit)

    def below_title(self, is_value: Callable[[str], bool]) -> int:
        """The place in `head` of the first row that is no comment and no line of prose."""
        # Reversed, so that on a tie the lower rows decide.
        ((width, _),) = Counter(len(row.cells) for row in reversed(self.head)).most_common(1)
        # A title with a comma in it makes two cells, which stand out only in a wider table.
        most_cells = 2 if max(row.width for row in self.head) > 3 else 1

        def is_title(row: Row) -> bool:
            is_comment = row.cells[0].startswith("#") and len(row.cells) != width
            has_value = any(map(is_value, filter(None, row.cells)))
            return is_comment or (row.width <= most_cells and not has_value)

        return next((place for place, row in enumerate(self.head) if not is_title(row)), 0)

    def has_row_like_title(self, start: int, is_value: Callable[[str], bool]) -> bool:
        """Whether what stands above `start` could be a name and blanks, where rows have names."""
        above, first = self.head[start - 1].cells, self.head[start].cells
        return start > 0 and len(above) == len(first) > 1 and not is_value(first[0])

    def header(self, start: int) -> list[str]:
        """The names in this row of `head`. R writes no cell above its column of row names."""
        top, below = self.head[start], self.head[start + 1 :]
        are_longer = all(len(row.cells) == len(top.cells) + 1 for row in below)
        lacks_corner = are_longer and any(row.cells[-1] for row in below)
        return [""] * lacks_corner + list(top.cells[: top.width])

    def table(
        self,
        start: int,
        *,
        has_header: bool = True,
        decimal: str | None = None,
        is_text: Callable[[str], bool] = lambda _: True,
    ) -> Table:
        """From this row of `head` on. Without a header, the columns are called 1, 2, 3…

        A column whose name passes `is_text` keeps its spelling. The others may be typed by pandas,
        which is several times faster.
        """
        rows = self.head[start + has_header :]
        if not rows:
            raise InputError("the table has a header and no rows")
        header = self.header(start) if has_header else None
        names = header or [str(place + 1) for place in range(len(rows[0].cells))]
        samples = {
            place: [cell for row in rows for cell in row.cells[place : place + 1]]
            for place, name in enumerate(names)
            if self.delimiter is not None and not is_text(name)
        }
        typed = {place for place in samples if all(map(_PRINTED_NUMBER.fullmatch, samples[place]))}
        if any(decimal_marks(cell) == ["."] for place in typed for cell in samples[place]):
            decimal = decimal or "."
        # A row that equals a header such as 0, 1 is data, and not the header again.
        if header and all(is_number(name) or truth(name) is not None for name in header):
            header = None
        arrays, lines = self._body(rows[0].line, len(names), header, typed)
        if not all(_is_exact(arrays[place], decimal) for place in typed):
            arrays, lines = self._body(rows[0].line, len(names), header, set())
        if len(lines) == 0:
            raise InputError("the table has a header and no rows")
        columns = [Column(name, cells, lines) for name, cells in zip(names, arrays, strict=True)]
        while not has_header and columns[-1].is_blank:
            columns.pop()
        return Table(columns, decimal, self.delimiter)


def _is_exact(cells: NDArray[Any], decimal: str | None) -> bool:
    """Whether pandas has given the numbers that the text would, or has left it as text."""
    if cells.dtype == object:
        return all(isinstance(cell, str) for cell in cells)
    if cells.dtype == np.float64:
        return decimal == "." and bool((abs(cells) < EXACT_INTEGER_LIMIT).all())
    return bool(cells.dtype == np.int64)


def ragged_row(line: int, cells: int, width: int) -> InputError:
    return InputError(f"line {line} has {count_of(cells, 'cell')}, and the others have {width}")


class TextSheet(Sheet):
    """Delimited text. The delimiter is the one that cuts the first rows most evenly."""

    delimiter: str

    def __init__(self, text: str, delimiter: str | None = None) -> None:
        # An accent may be stored with its letter or after it, even within one file.
        text = unicodedata.normalize("NFC", text)
        if hint := _EXCEL_HINT.match(text):
            # Its line feed stays, so that lines keep their numbers.
            delimiter, text = hint[1], text[hint.end() - 1 :]
        self.delimiter = delimiter or max(_DELIMITERS, key=lambda mark: _evenness(text, mark))
        self._text = "".join(_lines(text, " ")) if self.delimiter == " " else text
        self.head = list(_head(text, self.delimiter))
        if not self.head:
            raise InputError("the file is empty")

    def require_rows_within(self, limit: int, what: str) -> None:
        if self._text.count("\n") > limit + HEAD_ROWS:
            rows = _rows(lines_of(self._text), self.delimiter)
            for row, _ in islice(rows, limit + HEAD_ROWS, None):
                require_within(limit + 1, limit, f"{what} before line {row.line}")

    def _body(self, first: int, width: int, header: list[str] | None, typed: set[int]) -> Body:
        start = sum(map(len, islice(lines_of(self._text), first - 1)))
        text = self._text[start:]
        data = text.encode()
        lines = first + _filled_lines(data)
        require_within(len(lines) * width, MAX_ARRAY_CELLS, f"cells in {len(lines):,} rows")
        with suppress(ValueError):  # `_regular_rows` names the cause
            arrays = self._parsed(data, width, typed)
            if len(arrays[0]) == len(lines) and self._is_regular(data, arrays, width, header):
                return arrays[:width], lines
        rows = dict(self._regular_rows(text, first, width, header))
        if not rows:
            raise InputError("the table has a header and no rows")
        data = "".join(rows.values()).encode()
        return self._parsed(data, width, typed, usecols=range(width)), np.array(list(rows))

    def _is_regular(
        self, data: bytes, arrays: list[NDArray[Any]], width: int, header: list[str] | None
    ) -> bool:
        """Whether no row can have been short, long, blank, or the header again."""
        if len(arrays) < width or any((surplus != "").any() for surplus in arrays[width:]):
            return False
        last = arrays[-1]
        if last.dtype == object and (last == "").any():
            # pandas pads a short row with blanks, so only the number of delimiters shows one.
            delimiters = data.count(self.delimiter.encode())
            if b'"' in data or delimiters != len(last) * (len(arrays) - 1):
                return False
        numbers = [place for place in range(width) if arrays[place].dtype != object]
        if numbers:
            return not (header and all(is_number(header[place]) for place in numbers))
        ends = [("", ""), (header[0], header[-1])] if header else [("", "")]
        return not any(((arrays[0] == a) & (arrays[width - 1] == b)).any() for a, b in ends)

    def _regular_rows(
        self, text: str, first: int, width: int, header: list[str] | None
    ) -> Iterator[tuple[int, str]]:
        """The line and the text of each row of data."""
        for (line, cells), row_text in _rows(lines_of(text), self.delimiter, first):
            if header and list(filter(None, cells)) == list(filter(None, header)):
                continue
            if len(cells) < width or any(cells[width:]):
                raise ragged_row(line, len(cells), width)
            yield line, row_text

    def _parsed(
        self, data: bytes, width: int, typed: Collection[int], usecols: range | None = None
    ) -> list[NDArray[Any]]:
        import pandas as pd

        frame = pd.read_csv(
            io.BytesIO(data),
            sep=self.delimiter,
            header=None,
            usecols=usecols,
            dtype={place: object for place in range(width) if place not in typed},
            na_filter=False,
            skipinitialspace=True,
            low_memory=not typed,  # or one column could be typed in several ways
        )
        return [column.to_numpy() for _, column in frame.items()]


def _filled_lines(data: bytes) -> Indices:
    """The lines that are not empty, counted from 0."""
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return np.flatnonzero(np.diff(ends, prepend=-1, append=len(data)) > 1)


def _lines(text: str, delimiter: str) -> Iterator[str]:
    if delimiter != " ":
        return lines_of(text)
    return (line.strip().replace("\t", " ") + "\n" for line in lines_of(text))


def _rows(lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[tuple[Row, str]]:
    """Each row that is not blank, and its text."""
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        for record in csv.reader(take(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1 or taken[0].count('"') % 2:
                # Only a quotation mark that closes properly may carry a cell over several lines.
                list(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
            if any(cells := [cell.strip() for cell in record]):
                yield Row(first, cells), "".join(taken)
            first += len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"line {first}: a quotation mark is left open ({error})") from error


def _head(text: str, delimiter: str) -> Iterator[Row]:
    return (row for row, _ in islice(_rows(_lines(text, delimiter), delimiter), HEAD_ROWS))


def _evenness(text: str, delimiter: str) -> float:
    """The share of the first rows that this delimiter cuts into the same number of cells."""
    widths = []
    with suppress(InputError):  # the rows before a fault still show the delimiter
        for row in _head(text, delimiter):
            widths.append(len(row.cells))
    counts = Counter(width for width in widths if width > 1)
    share = max(counts.values(), default=0) / max(len(widths), 1)
    return share / _SPACE_HANDICAP if delimiter == " " else share
