"""Rows of text cells from a delimited file, and the CSV that we write."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_safe
from teachopt.core.wording import count_of

# A comma also marks decimals and thousands, so it is the last resort among equals.
_DELIMITERS = ("\t", ";", "|", ",", " ")
_SNIFFED_ROWS = 200
_SNIFFED_CHARACTERS = 2**20
# Labels hold spaces far more often than spaces separate cells. A tuning value.
_SPACE_HANDICAP = 3
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """The rows that are not blank, with stripped cells, and the line of each."""

    rows: list[list[str]]
    lines: list[int]
    delimiter: str
    blank_lines: Sequence[int] = ()
    """The lines that have delimiters and nothing else."""

    def after(self, header: int, *, repeats: bool = True) -> "Table":
        """The rows below a header, without the `repeats` of it that joined files have."""
        names = self.rows[header] if repeats else None
        kept = [row for row in range(header + 1, len(self.rows)) if self.rows[row] != names]
        return Table([self.rows[i] for i in kept], [self.lines[i] for i in kept], self.delimiter)

    def columns(self, width: int) -> list[Sequence[str]]:
        """The first `width` columns. Any cell past them must be blank."""
        for row, line in zip(self.rows, self.lines, strict=True):
            if len(row) < width or (len(row) > width and any(row[width:])):
                raise InputError(
                    f"line {line} has {count_of(len(row), 'cell')}, and the others have {width}"
                )
        return list(islice(zip(*self.rows, strict=False), width))


def parse_table(text: str) -> Table:
    # An accent may be stored with its letter or after it, even within one file.
    text = unicodedata.normalize("NFC", text)
    if hint := _EXCEL_HINT.match(text):
        delimiter = hint[1]
        text = text[hint.end() - 1 :]  # its line feed stays, so that lines keep their numbers
    else:
        sample = text[:_SNIFFED_CHARACTERS]
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    rows, lines, blank_lines = [], [], []
    for line, row in _records(text, delimiter):
        if any(row):
            rows.append(row)
            lines.append(line)
        else:
            blank_lines.append(line)
    if not rows:
        raise InputError("the file is empty")
    return Table(rows, lines, delimiter, blank_lines)


def used_width(row: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text stays text, even when it begins like a formula."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return stream.getvalue()


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that has a cell or a delimiter, with the line on which it starts."""
    lines: Iterable[str] = io.StringIO(text)
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            row = [cell.strip() for cell in record]
            if len(row) > 1 or any(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from error


def _regularity(text: str, delimiter: str) -> float:
    """The share of rows that this delimiter cuts into the same number of cells."""
    try:
        widths = [len(row) for _, row in islice(_records(text, delimiter), _SNIFFED_ROWS)]
    except InputError:
        return 0.0
    counts = Counter(width for width in widths if width > 1)
    share = max(counts.values(), default=0) / max(len(widths), 1)
    return share / _SPACE_HANDICAP if delimiter == " " else share
