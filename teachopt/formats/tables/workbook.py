"""A sheet of an Excel workbook as a table of text cells."""

import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any

from teachopt.core.errors import InputError, LimitError, TeachoptError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS, require_within
from teachopt.formats.tables.cells import EXACT_FLOAT_INTEGERS, TypedNumber
from teachopt.formats.tables.sheet_markup import Markup, Merged, asks_for_calculation, read_markup
from teachopt.formats.tables.sparse_cells import from_filled
from teachopt.formats.tables.table import Table

_Sheet = dict[int, dict[int, str]]
"""By line and by place in it, the cells that are not blank."""

# The rows of a sheet in Excel and in LibreOffice. openpyxl steps through the absent ones too.
_MOST_EMPTY_ROWS = 2**20


def read_sheet(data: bytes, sheet: str | None) -> Table:
    sheets = _load(data, sheet)
    if len(sheets) > 1:
        raise InputError(
            f"the sheets {listed(sheets)} all hold cells; pick one with sheet=, or --sheet"
        )
    cells, markup = next(iter(sheets.values()), ({}, Markup()))
    if markup.uncomputed is not None:
        raise InputError(
            f"cell {markup.uncomputed}: the formula has no saved result; "
            "open the workbook in a spreadsheet, recalculate it, and save it again"
        )
    if not cells:
        raise InputError("the workbook is empty")
    cells = _with_merged_cells(cells, markup.merged)
    width = 1 + max(map(max, cells.values()))
    rows = [from_filled(row, width) for row in cells.values()]
    blank_lines = [line + 1 for line, following in pairwise(cells) if following > line + 1]
    return Table(rows, list(cells), ",", blank_lines)


def _load(data: bytes, wanted: str | None) -> dict[str, tuple[_Sheet, Markup]]:
    """The wanted sheet, or else the visible ones, if they hold any cell."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            require_within(unpacked_bytes, MAX_FILE_BYTES, "bytes in the workbook")
            warnings.simplefilter("ignore")  # about styles, which do not matter here
            is_stale, found = asks_for_calculation(archive), {}
            for sheet, cells in _cells_of_each(_worksheets(data, wanted)):
                with archive.open(sheet._worksheet_path) as stream:  # noqa: SLF001
                    markup = read_markup(stream, is_stale=is_stale)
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


def _cells_of_each(sheets: list[Any]) -> Iterator[tuple[Any, _Sheet]]:
    count = 0
    for sheet in sheets:
        cells: _Sheet = {}
        sheet.reset_dimensions()  # the stated size is often wrong
        for line, values in _stored_rows(sheet.iter_rows(values_only=True)):
            count += len(values)
            require_within(count, MAX_SHEET_CELLS, "cells in the workbook")
            texts = ((place, _text(cell)) for place, cell in enumerate(values) if cell is not None)
            if row := {place: text for place, text in texts if text}:
                cells[line] = row
        yield sheet, cells


def _stored_rows(rows: Iterable[Sequence[object]]) -> Iterator[tuple[int, Sequence[object]]]:
    """The rows that have a cell, with their lines."""
    last = 0
    for line, values in enumerate(rows, 1):
        if values:
            last = line
            yield line, values
        elif line - last > _MOST_EMPTY_ROWS:
            raise LimitError(
                f"more than {_MOST_EMPTY_ROWS:,} empty rows follow line {last}, "
                "and no spreadsheet has so many; is the workbook damaged?"
            )


def _with_merged_cells(cells: _Sheet, ranges: list[Merged]) -> _Sheet:
    """A merged cell fills its range. A title that spans the table stays one cell."""
    titles = set(takewhile(lambda line: len(cells[line]) == 1, cells))
    if len(titles) == len(cells):
        titles = set()
    filled = [(lines, places) for lines, places in ranges if places[0] in cells.get(lines[0], ())]
    filled = [(lines, places) for lines, places in filled if lines[0] not in titles]
    if not filled:
        return cells
    area = sum(len(lines) * len(places) for lines, places in filled)
    require_within(area, MAX_SHEET_CELLS, "merged cells in the workbook")
    whole = {line: dict(row) for line, row in cells.items()}
    for lines, places in filled:
        for line in lines:
            whole.setdefault(line, {}).update(dict.fromkeys(places, cells[lines[0]][places[0]]))
    # A row that is merged with the one above from end to end is one tall row.
    kept = [line for line in sorted(whole) if line in cells or whole[line] != whole[line - 1]]
    return {line: dict(sorted(whole[line].items())) for line in kept}


def _text(value: object) -> str:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < EXACT_FLOAT_INTEGERS
        return str(int(value)) if is_whole else TypedNumber(value)
    return unicodedata.normalize("NFC", str(value).strip())
