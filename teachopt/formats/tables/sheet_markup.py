"""What openpyxl's streaming reader does not tell of a sheet: merged cells, and stale formulas."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.etree import ElementTree


class Merged(NamedTuple):
    """A range: its lines from 1, and its places in a line from 0."""

    lines: range
    places: range


@dataclass
class Markup:
    """`uncomputed` is the first cell, such as "D2", whose formula was never computed."""

    merged: list[Merged] = field(default_factory=list)
    uncomputed: str | None = None


def asks_for_calculation(archive: zipfile.ZipFile) -> bool:
    """Libraries that write formulas set this flag. A spreadsheet clears it once it has computed."""
    books = [name for name in archive.namelist() if re.search(r"workbook\d*\.xml$", name)]
    settings = (part for name in books for part in ElementTree.fromstring(archive.read(name)))
    return any(part.get("fullCalcOnLoad") in ("1", "true") for part in settings)


def read_markup(stream: IO[bytes], *, is_stale: bool) -> Markup:
    """In a stale workbook, a column of formulas that all give 0 or nothing holds placeholders."""
    markup = Markup()
    first_in_column: dict[str, str] = {}
    computed_columns = set()
    for tag, element in _elements(stream):
        if tag == "mergeCell":
            markup.merged.append(_merged(element.attrib["ref"]))
        elif tag == "c" and len(element) and element[0].tag.endswith("}f"):
            cell, result = element.get("r", "?"), element.findtext("{*}v")
            column = cell.rstrip("0123456789")
            is_empty_text = result == "" and element.get("t") == "str"
            if not result and not is_empty_text:
                markup.uncomputed = markup.uncomputed or cell
            first_in_column.setdefault(column, cell)
            if not is_stale or result not in ("", "0"):
                computed_columns.add(column)
    placeholders = (cell for c, cell in first_in_column.items() if c not in computed_columns)
    markup.uncomputed = markup.uncomputed or next(placeholders, None)
    return markup


def _elements(stream: IO[bytes]) -> Iterator[tuple[str, ElementTree.Element]]:
    for _, element in ElementTree.iterparse(stream):
        tag = element.tag.rpartition("}")[2]
        yield tag, element
        if tag == "row":
            element.clear()


def _merged(reference: str) -> Merged:
    from openpyxl.worksheet.cell_range import CellRange

    cells = CellRange(reference)
    return Merged(range(cells.min_row, cells.max_row + 1), range(cells.min_col - 1, cells.max_col))
