"""Numbers, truth values and labels, as people type them."""

import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_plain
from teachopt.core.labels import Label
from teachopt.core.matrices import Indices, Mask
from teachopt.formats.tables.sparse_cells import SparseCells, distinct_cells

Cell = TypeVar("Cell", bound=Hashable)

Locate = Callable[[int], str]
"""Says where a row's cell is, for an error message."""

EXACT_FLOAT_INTEGERS = 2**53
"""A float has 53 significant bits, so it holds every integer up to this one."""

TRUTHS = {
    **dict.fromkeys(
        ["1", "1.0", "1,0", "1.00", "1,00", "true", "t", "yes", "y", "x", "✓", "✔"], True
    ),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "0,00", "false", "f", "no", "n", ""], False),
    # What spreadsheets write in other languages.
    **dict.fromkeys(["wahr", "vrai", "verdadero", "vero", "waar"], True),
    **dict.fromkeys(["falsch", "faux", "falso", "onwaar"], False),
}
# Typeset and full-width signs, and the narrow spaces that group digits.
_TYPOGRAPHY = str.maketrans("−’\u00a0\u202f\u2009．，－", "-'   .,-")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
# An integer that prints back as the same text, and fits in 64 bits.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
# A float holds such a number as it is, so a column of them skips the slower, general reading.
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")
# int() refuses more than 4300 digits, and a long exponent would make a huge Fraction.
_RATIO = re.compile(r"\s*-?\d{1,4000}\s*/\s*0*[1-9]\d{0,4000}\s*")
_DECIMAL = re.compile(r"[+-]?(\d{1,4000}\.?\d{0,4000}|\.\d{1,4000})([eE][+-]?\d{1,3})?")
# Well past the largest float, which has 309 digits, and well short of what int() refuses.
_LONGEST_INTEGER = 400
# A number with this many digits is a float that was printed, and carries its rounding.
_FLOAT_DIGITS = 15


class TypedNumber(str):
    """The text of a workbook's cell that holds a number, which no decimal mark may change."""

    __slots__ = ()


def markless(cells: Sequence[str]) -> Sequence[str]:
    """With each typed number spelled so that it has no mark to misread: 1.125 as 1125e-3."""
    if TypedNumber not in set(map(type, cells)):
        return cells
    return [_without_mark(cell) if isinstance(cell, TypedNumber) else cell for cell in cells]


def _without_mark(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    whole, _, fraction = mantissa.partition(".")
    return f"{whole}{fraction}e{int(exponent or 0) - len(fraction)}" if fraction else text


def coded(cells: Sequence[Cell]) -> tuple[list[Cell], Indices]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    place = {cell: index for index, cell in enumerate(distinct_cells(cells))}
    if isinstance(cells, SparseCells):
        codes = np.full(len(cells), place[""], np.intp)
        codes[list(cells.filled)] = [place[cell] for cell in cells.filled.values()]
        return list(place), codes
    return list(place), np.fromiter(map(place.__getitem__, cells), np.intp, len(cells))


def text_labels(cells: Sequence[str]) -> list[Label]:
    """Integers if every cell is plainly one, and otherwise the text itself."""
    if all(map(_WHOLE.fullmatch, cells)):
        return [int(cell) for cell in cells]
    if "'" in "".join(cells):
        return [spreadsheet_plain(cell) for cell in cells]
    return list(cells)


def cell_labels(labels: Sequence[Label], remedy: str = "write .json to keep them") -> list[str]:
    """Labels as the text of cells, which must still tell them apart."""
    texts = [str(label) for label in labels]
    stripped = {text.strip() for text in texts}
    if "" in stripped or len(stripped) < len(texts):
        raise InputError(f"some labels are blank, or equal as text; {remedy}")
    return texts


def truths(cells: Sequence[str], locate: Locate) -> Mask:
    distinct, codes = coded(cells)
    meanings = [truth(cell) for cell in distinct]
    for cell, meaning in zip(distinct, meanings, strict=True):
        if meaning is None:
            raise InputError(
                f"{locate(cells.index(cell))}: {cell!r:.40} is neither true nor false; "
                "use 1/0, yes/no, TRUE/FALSE, or X and blank"
            )
    return np.array(meanings, bool)[codes]


def truth(cell: str) -> bool | None:
    """A word or a mark, or 1 or 0 in any notation."""
    if cell.casefold() in TRUTHS:
        return TRUTHS[cell.casefold()]
    number = plain_number(cell, ".") or plain_number(cell, ",")
    return {1.0: True, 0.0: False}.get(float(number)) if number else None


def decimal_mark(
    columns: Sequence[tuple[Sequence[str], Locate]], delimiter: str, default: str = "."
) -> str:
    """Point or comma, from the first cell that can be read only one way."""
    ambiguous = None
    for cells, locate in columns:
        for cell in distinct_cells(cells):
            if "." not in cell and "," not in cell:
                continue
            plain = cell.translate(_TYPOGRAPHY).rstrip("% ")
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(plain)]
            if len(marks) == 1:
                return marks[0]
            # Semicolons come from the countries where 1.234 is a whole number.
            may_group_thousands = "," in cell or delimiter == ";"
            if marks and may_group_thousands and ambiguous is None:
                ambiguous = f"{locate(cells.index(cell))}: {cell!r}"
    if ambiguous:
        raise InputError(
            f"{ambiguous} could hold a decimal mark or a thousands mark; "
            "settle it with decimal='.' or decimal=',' (--decimal on the command line)"
        )
    return default


def numbers(cells: Sequence[str], decimal: str, locate: Locate) -> NDArray[Any]:
    """Integers if every cell is one, otherwise floats. True and false count as 1 and 0."""
    distinct, codes = coded(cells)
    if decimal == "." and all(map(_PLAIN.fullmatch, distinct)) and "." in "".join(distinct):
        return np.array(list(map(float, distinct)))[codes]
    values = [_number(cell, decimal) for cell in distinct]
    if None in values:
        cell = distinct[values.index(None)]
        found = f"{cell!r:.40} is not a number" if cell else "the cell is blank"
        other_mark = "." if decimal == "," else ","
        hint = f" with the decimal mark {decimal!r}" if _number(cell, other_mark) else ""
        raise InputError(f"{locate(cells.index(cell))}: {found}{hint}")
    return np.asarray(numeric_array(np.array(values, dtype=object), "features")[codes])


def plain_number(cell: str, decimal: str) -> str | None:
    """The cell as Python writes numbers, or None if it is not one."""
    plain = cell.translate(_TYPOGRAPHY)
    if not _NUMBER[decimal].fullmatch(plain):
        return None
    grouping = r"[, ']" if decimal == "." else r"[. ']"
    return re.sub(grouping, "", plain).replace(",", ".")


def is_plain_number(cell: str) -> bool:
    """As programs print numbers."""
    return _PLAIN.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    plain = cell.translate(_TYPOGRAPHY)
    return any(pattern.fullmatch(plain) for pattern in _NUMBER.values())


def exact_number(cell: str, decimal: str) -> Fraction | float | None:
    """A cell such as 3, 0.25, 1/3 or 20% as a Fraction. A printed float stays a float."""
    if _RATIO.fullmatch(cell):
        return Fraction(cell.replace(" ", ""))
    plain = plain_number(cell.removesuffix("%").strip(), decimal)
    if plain is None or not _DECIMAL.fullmatch(plain):
        return None
    mantissa = plain.lower().partition("e")[0]
    significant_digits = mantissa.replace(".", "").lstrip("+-0")
    was_float = ("." in mantissa or "e-" in plain) and len(significant_digits) >= _FLOAT_DIGITS
    value = float(plain) if was_float else Fraction(plain)
    return value / 100 if cell.endswith("%") else value


def _number(cell: str, decimal: str) -> float | None:
    plain = plain_number(cell, decimal)
    if plain is None:
        is_truth_value = cell != "" and cell.casefold() in TRUTHS
        return int(TRUTHS[cell.casefold()]) if is_truth_value else None
    is_integer = len(plain) < _LONGEST_INTEGER and plain.lstrip("+-").isdecimal()
    return int(plain) if is_integer else float(plain)
