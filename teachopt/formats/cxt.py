"""Burmeister's format for formal contexts: objects are concepts, and attributes elements."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from teachopt.classes.concept_class import ConceptClass, require_class_within
from teachopt.core.contents import lines_of
from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Mask
from teachopt.core.wording import count_of
from teachopt.formats.tables.cells import cell_labels, distinct_names
from teachopt.formats.tables.options import TableOptions

_COUNT = re.compile(r"[0-9]{1,18}")
_HEAD_LINES = 4  # B, perhaps a name, and the two counts
_STRAY = re.compile(r"[^Xx.]")


class _Line(NamedTuple):
    number: int
    text: str


def looks_like_cxt(text: str) -> bool:
    return re.match(r"\s*B[ \t]*\n.*\n?\s*\d+\s*\n\s*\d+\s*\n", text) is not None


def read_cxt(text: str, name: str, options: TableOptions) -> ConceptClass:
    options.refuse_all_but(["number_repeats"], "a .cxt file")
    lines = list(islice(_filled_lines(text), _HEAD_LINES))
    if len(lines) < 3 or lines[0].text.upper() != "B":
        raise InputError("a .cxt file begins with B, then the numbers of objects and attributes")
    total = sum(map(bool, map(str.strip, lines_of(text))))
    start, count, width = _find_counts(lines, total)
    require_class_within(count, width)
    found = total - (start + 2)
    row_count = count if width else 0  # rows without cells are blank lines
    expected = count + width + row_count
    if found != expected:
        raise InputError(
            f"{count_of(count, 'object')} and {count_of(width, 'attribute')} need "
            f"{count_of(expected, 'line')} after line {lines[start + 1].number}, and the file has "
            f"{found}; check that the file is complete, and that no name is blank"
        )
    body = list(islice(_filled_lines(text), start + 2, None))
    has_name = start == 2
    return ConceptClass.from_matrix(
        _crosses(body[count + width :], count, width),
        concepts=_labels(body[:count], options),
        domain=_labels(body[count : count + width], options),
        name=lines[1].text if has_name else name,
    )


def _filled_lines(text: str) -> Iterator[_Line]:
    stripped = map(str.strip, lines_of(text))
    return (_Line(number, line) for number, line in enumerate(stripped, 1) if line)


def _find_counts(lines: list[_Line], total: int) -> tuple[int, int, int]:
    """Where the two counts start, then the number of objects and that of attributes."""
    # The line after B may name the context, even with a number; the count of lines then tells.
    readings = []
    for start in (1, 2):
        pair = [line.text for line in lines[start : start + 2]]
        if len(pair) == 2 and all(map(_COUNT.fullmatch, pair)):
            count, width = map(int, pair)
            if total - (start + 2) == 2 * count + width:
                return start, count, width
            readings.append((start, count, width))
    if not readings:
        raise InputError(
            f"line {lines[1].number}: expected the numbers of objects and of attributes"
        )
    return readings[0]


def _crosses(rows: list[_Line], count: int, width: int) -> Mask:
    for number, row in rows:
        if stray := _STRAY.search(row):
            raise InputError(
                f"line {number}, cell {stray.start() + 1}: {stray[0]!r} is neither X nor a dot"
            )
        if len(row) != width:
            raise InputError(
                f"line {number} has {count_of(len(row), 'cell')}, "
                f"for {count_of(width, 'attribute')}"
            )
    cells = np.frombuffer("".join(row.text for row in rows).encode(), np.uint8)
    return np.asarray(cells.reshape(count, width) != ord("."))


def _labels(lines: list[_Line], options: TableOptions) -> list[Label]:
    names = [line.text for line in lines]
    return distinct_names(names, [line.number for line in lines], options.number_repeats)


def cxt_text(concepts: ConceptClass) -> str:
    names = [*cell_labels(concepts.concepts), *cell_labels(concepts.domain)]
    if any(len(name.splitlines()) > 1 for name in names):
        raise InputError("a .cxt file cannot hold a label with a line break; write .json or .csv")
    rows = [row.tobytes().decode() for row in np.where(concepts.matrix, b"X", b".")]
    return "\n".join(["B", "", *map(str, concepts.matrix.shape), "", *names, *rows, ""])
