"""A sheet of an Excel workbook as a table of text cells."""

import io
import unicodedata
import warnings
import zipfile

from teachopt.core.errors import InputError, TeachoptError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS, require_within
from teachopt.formats.tables.cells import EXACT_FLOAT_INTEGERS
from teachopt.formats.tables.table import Table, used_width

_Sheet = dict[int, list[str]]
"""The cells of each line that is not blank."""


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
    width = max(map(len, computed.values()))
    rows = [row + [""] * (width - len(row)) for row in computed.values()]
    blank_lines = [line for line in range(min(computed), max(computed)) if line not in computed]
    return Table(rows, list(computed), ",", blank_lines)


def _load(data: bytes, sheet: str | None) -> tuple[dict[str, _Sheet], dict[str, _Sheet]]:
    """The sheets by title, twice: with the saved results of formulas, and with the formulas."""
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
        results = computed.get(line, [])
        for column, cell in enumerate(row):
            if not cell.startswith("="):
                continue
            has_result = column < len(results) and results[column] != ""
            may_give_blank = '""' in cell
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
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells += len(values) + 1  # an empty row takes time too
            require_within(cells, MAX_SHEET_CELLS, "cells in the workbook")
            row = list(map(_text, values))
            if any(row):
                found.setdefault(sheet.title, {})[line] = row[: used_width(row)]
    return found


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < EXACT_FLOAT_INTEGERS:
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())
