"""A sheet of an Excel workbook."""

import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from teachopt.core.errors import InputError, LimitError, TeachoptError
from teachopt.core.labels import listed
from teachopt.core.limits import (
    EXACT_INTEGER_LIMIT,
    MAX_ARRAY_CELLS,
    MAX_FILE_BYTES,
    MAX_SHEET_CELLS,
    require_within,
)
from teachopt.formats.tables.sheet import HEAD_ROWS, Body, Row, Sheet, ragged_row

_Cells = dict[int, dict[int, str | float]]
"""By line and by place in it, the cells that are not blank. A float needs no decimal mark."""

# The rows of a sheet in Excel and in LibreOffice. openpyxl steps through the absent ones too.
_MOST_EMPTY_ROWS = 2**20


class _Markup(NamedTuple):
    """What openpyxl's streaming reader does not tell: ranges such as A1:C1, and cells like D2."""

    merged: list[str]
    uncomputed: list[str]


class WorkbookSheet(Sheet):
    """The named sheet, or else the only visible one that holds any cell."""

    def __init__(self, data: bytes, name: str | None) -> None:
        sheets = _load(data, name)
        if len(sheets) > 1:
            raise InputError(
                f"the sheets {listed(sheets)} all hold cells; pick one with sheet=, or --sheet"
            )
        if not sheets:
            raise InputError("the workbook is empty")
        ((cells, markup),) = sheets.values()
        if markup.uncomputed:
            raise InputError(
                f"cell {markup.uncomputed[0]}: the formula has no saved result; "
                "open the workbook in a spreadsheet, recalculate it, and save it again"
            )
        cells = _with_merged_cells(cells, markup.merged)
        # A table need not begin in column A.
        margin = min(map(min, cells.values()))
        self._cells = {
            line: {place - margin: cell for place, cell in row.items()} if margin else row
            for line, row in cells.items()
        }
        width = 1 + max(map(max, self._cells.values()))
        self.head = [
            Row(line, [str(row.get(place, "")) for place in range(width)])
            for line, row in islice(self._cells.items(), HEAD_ROWS)
        ]

    def require_rows_within(self, limit: int, what: str) -> None:
        """Its cells have been read, and were counted then."""

    def _body(self, first: int, width: int, header: list[str] | None, typed: set[int]) -> Body:
        again = {place: name for place, name in enumerate(header or ()) if name}
        rows = {line: row for line, row in self._cells.items() if line >= first and row != again}
        for line, row in rows.items():
            if max(row) >= width:
                raise ragged_row(line, max(row) + 1, width)
        used = set().union(*rows.values())
        require_within(len(rows) * len(used), MAX_ARRAY_CELLS, "cells in the table")
        # The empty columns share one array, so that a far-off header costs no memory.
        arrays = [np.full(len(rows), "", object)] * width
        for place in used:
            arrays[place] = np.array([row.get(place, "") for row in rows.values()], object)
        return arrays, np.array(list(rows), np.intp)


def _load(data: bytes, wanted: str | None) -> dict[str, tuple[_Cells, _Markup]]:
    """The wanted sheet, or else the visible ones, if they hold any cell."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            require_within(unpacked_bytes, MAX_FILE_BYTES, "bytes in the workbook")
            warnings.simplefilter("ignore")  # about styles, which do not matter here
            is_stale, found = _asks_for_calculation(archive), {}
            for sheet, cells in _cells_of_each(_worksheets(data, wanted)):
                with archive.open(sheet._worksheet_path) as stream:  # noqa: SLF001
                    markup = _markup(stream, is_stale=is_stale)
                if cells or markup.uncomputed:
                    found[sheet.title] = cells, markup
            return found
    except TeachoptError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML and zip readers raise
        raise InputError(f"the workbook is truncated or damaged ({error})") from error


def _worksheets(data: bytes, wanted: str | None) -> list[Any]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    if wanted is None:
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets = [sheet for sheet in book.worksheets if sheet.title == wanted]
    if not sheets:
        raise InputError(f"there is no sheet {wanted!r}; the sheets are {listed(book.sheetnames)}")
    return sheets


def _cells_of_each(sheets: list[Any]) -> Iterator[tuple[Any, _Cells]]:
    count = 0
    for sheet in sheets:
        cells: _Cells = {}
        last = 0
        sheet.reset_dimensions()  # the stated size is often wrong
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            last = line if values else last
            if line - last > _MOST_EMPTY_ROWS:
                raise LimitError(
                    f"more than {_MOST_EMPTY_ROWS:,} empty rows follow line {last}, "
                    "and no spreadsheet has so many; is the workbook damaged?"
                )
            count += len(values)
            require_within(count, MAX_SHEET_CELLS, "cells in the workbook")
            found = ((place, _cell(x)) for place, x in enumerate(values) if x is not None)
            if row := {place: cell for place, cell in found if cell != ""}:
                cells[line] = row
        yield sheet, cells


def _cell(value: object) -> str | float:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < EXACT_INTEGER_LIMIT
        return str(int(value)) if is_whole else value
    return unicodedata.normalize("NFC", str(value).strip())


def _asks_for_calculation(archive: zipfile.ZipFile) -> bool:
    """Libraries that write formulas set this flag. A spreadsheet clears it once it has computed."""
    books = [name for name in archive.namelist() if re.search(r"workbook\d*\.xml$", name)]
    settings = (part for name in books for part in ElementTree.fromstring(archive.read(name)))
    return any(part.get("fullCalcOnLoad") in ("1", "true") for part in settings)


def _markup(stream: IO[bytes], *, is_stale: bool) -> _Markup:
    """In a stale workbook, a formula that gives 0 or nothing may only hold a placeholder."""
    markup = _Markup([], [])
    for _, element in ElementTree.iterparse(stream):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            markup.merged.append(element.attrib["ref"])
        elif tag == "c" and len(element) and element[0].tag.endswith("}f"):
            result = element.findtext("{*}v")
            has_result = bool(result) or (result == "" and element.get("t") == "str")
            if not has_result or (is_stale and result in ("", "0")):
                markup.uncomputed.append(element.get("r", "?"))
        elif tag == "row":
            element.clear()
    return markup


def _with_merged_cells(cells: _Cells, references: list[str]) -> _Cells:
    """A merged cell fills its range. A title that spans the table stays one cell."""
    from openpyxl.worksheet.cell_range import CellRange

    titles = set(takewhile(lambda line: len(cells[line]) == 1, cells))
    if len(titles) == len(cells):
        titles = set()
    filled = [
        (range(area.min_row, area.max_row + 1), range(area.min_col - 1, area.max_col))
        for area in map(CellRange, references)
        if area.min_row not in titles and area.min_col - 1 in cells.get(area.min_row, ())
    ]
    if not filled:
        return cells
    size = sum(len(lines) * len(places) for lines, places in filled)
    require_within(size, MAX_SHEET_CELLS, "merged cells in the workbook")
    whole = {line: dict(row) for line, row in cells.items()}
    for lines, places in filled:
        for line in lines:
            whole.setdefault(line, {}).update(dict.fromkeys(places, cells[lines[0]][places[0]]))
    # A row that is merged with the one above from end to end is one tall row.
    kept = [line for line in sorted(whole) if line in cells or whole[line] != whole[line - 1]]
    return {line: whole[line] for line in kept}
