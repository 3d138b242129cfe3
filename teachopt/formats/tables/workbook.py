"""A sheet of an Excel workbook as a table of text cells."""

import io
import unicodedata
import warnings
import zipfile
from typing import Any

from teachopt.core.errors import InputError, TeachoptError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS, require_within
from teachopt.formats.contents import ZIP_MARK
from teachopt.formats.tables.table import Table, used_width


def looks_like_workbook(data: bytes) -> bool:
    return data.startswith(ZIP_MARK) and b"xl/workbook" in data


def read_sheet(data: bytes, sheet: str | None) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            require_within(
                sum(i.file_size for i in archive.infolist()),
                MAX_FILE_BYTES,
                "bytes in the workbook",
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles, which do not matter here
            values, formulas = (_sheets(data, sheet, data_only) for data_only in (True, False))
    except TeachoptError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML and zip readers raise
        raise InputError(f"the workbook is truncated or damaged ({error})") from error
    if len(formulas) != 1:
        problem = f"the sheets {listed(formulas)} all hold cells; pick one with sheet=, or --sheet"
        raise InputError(problem if formulas else "the workbook is empty")
    ((title, written),) = formulas.items()
    computed = values.get(title, {})
    for line, row in written.items():
        for column, cell in enumerate(row):
            if (
                cell.startswith("=")
                and not any(computed.get(line, [])[column : column + 1])
                and '""' not in cell
            ):
                raise InputError(
                    f"line {line}, cell {column + 1}: the formula has no saved result; "
                    "open the workbook in a spreadsheet and save it again"
                )
    width = max(map(len, computed.values()))
    rows = [row + [""] * (width - len(row)) for row in computed.values()]
    hollow = [line for line in range(min(computed), max(computed)) if line not in computed]
    return Table(rows, list(computed), ",", hollow)


def _sheets(data: bytes, wanted: str | None, data_only: bool) -> dict[str, dict[int, list[str]]]:
    """Title → line → cells, without what is blank."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
    sheets = [
        s
        for s in book.worksheets
        if s.title == wanted or (wanted is None and s.sheet_state == "visible")
    ]
    if wanted is not None and not sheets:
        raise InputError(f"there is no sheet {wanted!r}; the sheets are {listed(book.sheetnames)}")
    found: dict[str, dict[int, list[str]]] = {}
    cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # the stated size is often wrong
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            require_within(
                cells := cells + len(values) + 1, MAX_SHEET_CELLS, "cells in the workbook"
            )
            if any(row := list(map(_text, values))):
                found.setdefault(sheet.title, {})[line] = row[: used_width(row)]
    return found


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())
