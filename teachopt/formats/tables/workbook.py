"""A sheet of an Excel workbook as a table of text cells."""

import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from teachopt.core.errors import InputError, LimitError, TeachoptError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS, require_within
from teachopt.formats.tables.cells import EXACT_FLOAT_INTEGERS
from teachopt.formats.tables.sparse_cells import from_filled
from teachopt.formats.tables.table import Table

_Sheet = dict[int, dict[int, str]]
"""By line and by place in it, the cells that are not blank."""

# The rows of a sheet in Excel and in LibreOffice. openpyxl steps through the absent ones too.
_MOST_EMPTY_ROWS = 2**20


def read_sheet(data: bytes, sheet: str | None) -> Table:
    results, formulas = _load(data, sheet)
    if not formulas:
        raise InputError("the workbook is empty")
    if len(formulas) > 1:
        raise InputError(
            f"the sheets {listed(formulas)} all hold cells; pick one with sheet=, or --sheet"
        )
    (title,) = formulas
    computed = results.get(title, {})
    _require_saved_results(formulas[title], computed)
    if not computed:
        raise InputError("the workbook is empty")
    width = 1 + max(map(max, computed.values()))
    rows = [from_filled(row, width) for row in computed.values()]
    blank_lines = [line + 1 for line, following in pairwise(computed) if following > line + 1]
    return Table(rows, list(computed), ",", blank_lines)


def _load(data: bytes, sheet: str | None) -> tuple[dict[str, _Sheet], dict[str, _Sheet]]:
    """The sheets by title, twice: the cells with the saved results of formulas; the formulas."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
        require_within(unpacked_bytes, MAX_FILE_BYTES, "bytes in the workbook")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles, which do not matter here
            return _sheets(data, sheet, data_only=True), _sheets(data, sheet, data_only=False)
    except TeachoptError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML and zip readers raise
        raise InputError(f"the workbook is truncated or damaged ({error})") from error


def _require_saved_results(written: _Sheet, computed: _Sheet) -> None:
    for line, row in written.items():
        for column, formula in row.items():
            has_result = column in computed.get(line, ())
            may_give_blank = '""' in formula
            if not has_result and not may_give_blank:
                raise InputError(
                    f"line {line}, cell {column + 1}: the formula has no saved result; "
                    "open the workbook in a spreadsheet and save it again"
                )


def _sheets(data: bytes, wanted: str | None, *, data_only: bool) -> dict[str, _Sheet]:
    """The wanted sheet, or else the visible ones, if they hold any cell."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
    if wanted is None:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.title == wanted]
        if not sheets:
            raise InputError(
                f"there is no sheet {wanted!r}; the sheets are {listed(book.sheetnames)}"
            )
    found: dict[str, _Sheet] = {}
    cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # the stated size is often wrong
        for line, values in _stored_rows(sheet.iter_rows(values_only=True)):
            cells += len(values)
            require_within(cells, MAX_SHEET_CELLS, "cells in the workbook")
            texts = ((place, _text(cell)) for place, cell in enumerate(values) if cell is not None)
            if row := {place: text for place, text in texts if text}:
                lines = found.setdefault(sheet.title, {})
                if kept := row if data_only else _formulas(row):
                    lines[line] = kept
    return found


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


def _formulas(row: dict[int, str]) -> dict[int, str]:
    return {place: text for place, text in row.items() if text.startswith("=")}


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOAT_INTEGERS:
        value = int(value)
    return unicodedata.normalize("NFC", str(value).strip())
