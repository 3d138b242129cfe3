"""Numbers, truth values and labels, as people type them."""

import re
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_plain, spreadsheet_safe
from teachopt.core.labels import Label
from teachopt.core.matrices import Indices
from teachopt.lessons.feature_names import made_distinct

Cell = TypeVar("Cell", bound=Hashable)

MISSING = frozenset(["", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"])
"""What people, R, pandas, databases and spreadsheets write for a value that nobody knows."""

_TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y", "x", "✓", "✔", "+"], True),
    **dict.fromkeys(["false", "f", "no", "n", "o", "-", "−", "."], False),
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
_WITHOUT_GROUPING = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
# An integer that prints back as the same text, and fits in 64 bits.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
# int() refuses more than 4300 digits, and a long exponent would make a huge Fraction.
_RATIO = re.compile(r"\s*-?\d{1,4000}\s*/\s*0*[1-9]\d{0,4000}\s*")
_DECIMAL = re.compile(r"[+-]?(\d{1,4000}\.?\d{0,4000}|\.\d{1,4000})([eE][+-]?\d{1,3})?")
_IN_SINGLE_QUOTES = re.compile(r"'[^']*'")
# Well past the largest float, which has 309 digits, and well short of what int() refuses.
_LONGEST_INTEGER = 400
# A number with this many digits is a float that was printed, and carries its rounding.
_FLOAT_DIGITS = 15


def key_of(text: object) -> str:
    """What is left of a name once letter case and spacing are set aside."""
    return " ".join(str(text).casefold().split())


def coded(cells: Sequence[Cell]) -> tuple[list[Cell], Indices]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    place = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    return list(place), np.fromiter(map(place.__getitem__, cells), np.intp, len(cells))


def truth(cell: str) -> bool | None:
    """A word or a mark, or 1, 0 or −1 in any notation. A blank is none of them."""
    if cell.casefold() in _TRUTHS:
        return _TRUTHS[cell.casefold()]
    value = any_number(cell)
    return value == 1 if value in (1, 0, -1) else None


def clashing_marks(cells: Sequence[str]) -> list[str]:
    """Two marks with one meaning, such as n and f, or 0 and -1, must stand for more than that."""
    marks = {cell.casefold() for cell in cells if len(cell) == 1 and cell.isalpha()}
    marks |= {f"{value:g}" for value in map(any_number, cells) if value in (0, -1)} - {"-0"}
    return sorted(marks) if len(set(map(truth, marks))) < len(marks) else []


def decimal_marks(cell: str) -> list[str]:
    """The decimal marks with which this cell is a number. `1,250` has both."""
    plain = cell.translate(_TYPOGRAPHY).rstrip("% ")
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(plain)]


def number(cell: str, decimal: str) -> float | None:
    """An int if the cell is written as one, and None if it is no number."""
    plain = _plain_number(cell, decimal)
    if plain is None:
        return None
    is_integer = len(plain) < _LONGEST_INTEGER and plain.lstrip("+-").isdecimal()
    return int(plain) if is_integer else float(plain)


def any_number(cell: str) -> float | None:
    """With a decimal point, or else with a decimal comma."""
    value = number(cell, ".")
    return number(cell, ",") if value is None else value


def is_number(cell: str) -> bool:
    return any_number(cell) is not None


def exact_number(cell: str, decimal: str) -> Fraction | float | None:
    """A cell such as 3, 0.25, 1/3 or 20% as a Fraction. A printed float stays a float."""
    if _RATIO.fullmatch(cell):
        return Fraction(cell.replace(" ", ""))
    plain = _plain_number(cell.removesuffix("%").strip(), decimal)
    if plain is None or not _DECIMAL.fullmatch(plain):
        return None
    mantissa = plain.lower().partition("e")[0]
    significant_digits = mantissa.replace(".", "").lstrip("+-0")
    was_float = ("." in mantissa or "e-" in plain) and len(significant_digits) >= _FLOAT_DIGITS
    value = float(plain) if was_float else Fraction(plain)
    return value / 100 if cell.endswith("%") else value


def _plain_number(cell: str, decimal: str) -> str | None:
    """The cell as Python writes numbers, or None if it is not one."""
    plain = cell if cell.isascii() else cell.translate(_TYPOGRAPHY)
    is_valid = _NUMBER[decimal].fullmatch(plain)
    return plain.translate(_WITHOUT_GROUPING[decimal]) if is_valid else None


def text_labels(cells: Sequence[str]) -> list[Label]:
    """Integers if every cell is plainly one, and otherwise the text itself."""
    if all(map(_WHOLE.fullmatch, cells)):
        return [int(cell) for cell in cells]
    return list(plain_texts(cells))


def plain_texts(cells: Sequence[str]) -> Sequence[str]:
    """Without the apostrophes that keep formulas from running. Single quotes are not those."""
    are_quoted = all(map(_IN_SINGLE_QUOTES.fullmatch, cells))
    if are_quoted and any(spreadsheet_safe(cell[1:-1]) == cell[1:-1] for cell in cells):
        return cells
    return [spreadsheet_plain(cell) for cell in cells]


def distinct_names(cells: Sequence[str], lines: Iterable[int], number_repeats: bool) -> list[Label]:
    """The cells as labels. With `number_repeats`, a second "frog" becomes "frog (2)"."""
    if "" not in cells and len(set(cells)) == len(cells):
        return text_labels(cells)
    line_of: dict[str, int] = {}
    for cell, line in zip(cells, lines, strict=True):
        if not cell:
            raise InputError(f"line {line}: the name is blank")
        if line_of.setdefault(cell, line) != line and not number_repeats:
            raise InputError(
                f"line {line}: the name {cell!r} is also on line {line_of[cell]}; "
                "number_repeats=True, or --number-repeats, keeps both"
            )
    return text_labels(list(map(str, made_distinct(cells))))


def cell_labels(labels: Sequence[Label], remedy: str = "write .json to keep them") -> list[str]:
    """Labels as the text of cells, which must still tell them apart."""
    texts = [str(label) for label in labels]
    stripped = {text.strip() for text in texts}
    if "" in stripped or len(stripped) < len(texts):
        raise InputError(f"some labels are blank, or equal as text; {remedy}")
    return texts
