"""Burmeister's format for formal contexts: objects are concepts, and attributes elements."""

import re

import numpy as np

from teachopt.core.errors import InputError
from teachopt.formats.tables.cells import cell_labels
from teachopt.formats.tables.grid import distinct_names
from teachopt.formats.tables.options import TableOptions
from teachopt.problems.concept_class import ConceptClass, require_class_within

_COUNT = re.compile(r"[0-9]{1,18}")
_STRAY = re.compile(r"[^Xx.]")


def looks_like_cxt(text: str) -> bool:
    return re.match(r"\s*B[ \t]*\n.*\n?\s*\d+\s*\n\s*\d+\s*\n", text) is not None


def read_cxt(text: str, name: str, options: TableOptions) -> ConceptClass:
    options.refuse_all_but(["number_repeats"], "a .cxt file")
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    if len(lines) < 3 or lines[0][1].upper() != "B":
        raise InputError("a .cxt file begins with B, the number of objects and that of attributes")
    # Line 2 may name the context, even with a number; the count of lines then tells.
    readings = [
        (start, int(lines[start][1]), int(lines[start + 1][1]))
        for start in (1, 2)
        if start + 1 < len(lines)
        and all(_COUNT.fullmatch(line) for _, line in lines[start : start + 2])
    ]
    if not readings:
        raise InputError(f"line {lines[1][0]}: expected the numbers of objects and of attributes")
    start, count, width = max(readings, key=lambda r: r[0] + 2 + 2 * r[1] + r[2] == len(lines))
    require_class_within(count, width)
    rest, expected = lines[start + 2 :], count + width + count * bool(width)
    if len(rest) != expected:
        raise InputError(
            f"{count} objects and {width} attributes need {expected} lines after line "
            f"{lines[start + 1][0]}, and the file has {len(rest)}; is it cut, or a name blank?"
        )
    rows = rest[count + width :]
    for number, row in rows:
        if stray := _STRAY.search(row):
            raise InputError(
                f"line {number}, cell {stray.start() + 1}: {stray[0]!r} is neither X nor a dot"
            )
        if len(row) != width:
            raise InputError(
                f"line {number} has {len(row)} cells, and there are {width} attributes"
            )
    cells = np.frombuffer("".join(row for _, row in rows).encode(), np.uint8).reshape(count, width)
    concepts, domain = (
        distinct_names([line for _, line in part], [n for n, _ in part], options.number_repeats)
        for part in (rest[:count], rest[count : count + width])
    )
    name = lines[1][1] if start == 2 else name
    return ConceptClass.from_matrix(cells != ord("."), concepts=concepts, domain=domain, name=name)


def cxt_text(concepts: ConceptClass) -> str:
    names = [*cell_labels(concepts.concepts), *cell_labels(concepts.domain)]
    if any(len(name.splitlines()) > 1 for name in names):
        raise InputError("a .cxt file cannot hold a label with a line break; write .json or .csv")
    rows = [row.tobytes().decode() for row in np.where(concepts.matrix, b"X", b".")]
    return "\n".join(["B", "", *map(str, concepts.matrix.shape), "", *names, *rows, ""])
