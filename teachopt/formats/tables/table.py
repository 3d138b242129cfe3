"""Rows of text cells from a delimited file, and the CSV that we write."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_safe
from teachopt.core.limits import MAX_CONCEPTS
from teachopt.core.wording import count_of
from teachopt.formats.lines import lines_of
from teachopt.formats.tables.sparse_cells import (
    LEAST_SPARSE_LENGTH,
    SparseCells,
    filled_cells,
    is_blank,
    is_mostly_blank,
    transposed,
)

# A comma also marks decimals and thousands, so it is the last resort among equals.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SNIFFED_ROWS = 200
_SNIFFED_CHARACTERS = 2**20
# Labels hold spaces far more often than spaces separate cells. A tuning value.
_SPACE_HANDICAP = 3
# The lowest limit on rows, with room for titles and headers.
_FIRST_CHECKED_ROW = MAX_CONCEPTS + 1000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """The rows that are not blank, with stripped cells, and the line of each."""

    rows: list[Sequence[str]]
    lines: list[int]
    delimiter: str
    blank_lines: Sequence[int] = ()
    """The first of each run of lines that have delimiters and nothing else."""

    def after(self, header: int, *, repeats: bool = True) -> "Table":
        """The rows below a header, without the `repeats` of it that joined files have."""
        names = self.rows[header] if repeats else None
        kept = [row for row in range(header + 1, len(self.rows)) if self.rows[row] != names]
        return Table([self.rows[i] for i in kept], [self.lines[i] for i in kept], self.delimiter)

    def columns(self, width: int) -> list[Sequence[str]]:
        """The first `width` columns. Any cell past them must be blank."""
        for row, line in zip(self.rows, self.lines, strict=True):
            if len(row) < width or (len(row) > width and used_width(row) > width):
                raise InputError(
                    f"line {line} has {count_of(len(row), 'cell')}, and the others have {width}"
                )
        if SparseCells in set(map(type, self.rows)):
            return transposed(self.rows, width)
        return list(islice(zip(*self.rows, strict=False), width))


def parse_table(text: str, check: Callable[[Table], None] = lambda _: None) -> Table:
    """`check` may refuse the rows so far: once they are many, and each time that they double."""
    # An accent may be stored with its letter or after it, even within one file.
    text = unicodedata.normalize("NFC", text)
    if hint := _EXCEL_HINT.match(text):
        delimiter = hint[1]
        text = text[hint.end() - 1 :]  # its line feed stays, so that lines keep their numbers
    else:
        sample = text[:_SNIFFED_CHARACTERS]
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    rows: list[Sequence[str]] = []
    lines, blank_lines = [], []
    next_check, was_blank = _FIRST_CHECKED_ROW, False
    for line, row in _records(text, delimiter):
        if is_blank(row):
            if not was_blank:
                blank_lines.append(line)
            was_blank = True
            continue
        was_blank = False
        rows.append(row)
        lines.append(line)
        if len(rows) == next_check:
            check(Table(rows, lines, delimiter))
            next_check *= 2
    if not rows:
        raise InputError("the file is empty")
    return Table(rows, lines, delimiter, blank_lines)


def used_width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return max((place + 1 for place, _ in filled_cells(row)), default=0)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text stays text, even when it begins like a formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return stream.getvalue()


def _records(text: str, delimiter: str) -> Iterator[tuple[int, Sequence[str]]]:
    """Each row that has a cell or a delimiter, with the line on which it starts."""
    lines = lines_of(text)
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            is_short = len(record) < LEAST_SPARSE_LENGTH
            row = list(map(str.strip, record)) if is_short else _long_row(record)
            if len(row) > 1 or any(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from error


def _long_row(record: list[str]) -> Sequence[str]:
    if not is_mostly_blank(len(record) - record.count(""), len(record)):
        return list(map(str.strip, record))
    filled = {place: text for place, cell in filled_cells(record) if (text := cell.strip())}
    return SparseCells(filled, len(record))


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that this delimiter cuts into the same number of cells."""
    try:
        widths = [len(row) for _, row in islice(_records(text, delimiter), _SNIFFED_ROWS)]
    except InputError:
        return 0.0
    counts = Counter(width for width in widths if width > 1)
    share = max(counts.values(), default=0) / max(len(widths), 1)
    return share / _SPACE_HANDICAP if delimiter == " " else share
