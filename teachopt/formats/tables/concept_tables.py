"""Concept classes as tables: a row for each concept, and a column for each element."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import in_order, listed
from teachopt.core.matrices import Mask
from teachopt.formats.tables.cells import (
    TRUTHS,
    Locate,
    cell_labels,
    coded,
    plain_number,
    text_labels,
)
from teachopt.formats.tables.grid import read_grid
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.formats.tables.table import Table, csv_text
from teachopt.problems.concept_class import ConceptClass, require_class_within

_MARKS = {**TRUTHS, "+": True, "+1": True, **dict.fromkeys(["-", ".", "-1", "-1.0", "o"], False)}
_MISSING = {"?", "na", "n/a", "#n/a", "nan", "null"}
_PROSE_HEADERS = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
_OPTIONS = ("features", "header", "names", "number_repeats", "many_valued", "missing")


def read_concept_table(table: Table, name: str, options: TableOptions) -> ConceptClass:
    options.refuse_all_but(_OPTIONS, "a concept table")
    grid = read_grid(
        table, options, lambda cell: _mark(cell) is not None or cell.casefold() in _MISSING
    )
    if not grid.columns:
        raise InputError("the table has no column for an element; is its delimiter unusual?")
    wanted = options.many_valued or ()
    forced = (
        range(len(grid.headers))
        if "all" in wanted and "all" not in grid.headers
        else [find_column(grid.headers, column) for column in wanted]
    )
    complete = np.ones(len(grid.lines), bool)
    elements: list[str] = []
    columns: list[Mask] = []
    for place, (header, cells) in enumerate(zip(grid.headers, grid.columns, strict=True)):
        values, codes = coded(cells)
        absent = np.array([value.casefold() in _MISSING for value in values])
        if absent.any() and options.missing is None:
            cell = values[int(absent.argmax())]
            raise InputError(
                f"{grid.locate(place)(cells.index(cell))}: {cell!r} is neither true nor false; "
                "say what it means with missing=, or --missing: false, value or drop"
            )
        if options.missing == "drop":
            complete &= ~absent[codes]
        counted = [
            v
            for v, gone in zip(values, absent, strict=True)
            if not gone or options.missing == "value"
        ]
        is_many = place in forced or (options.missing == "value" and absent.any())
        if is_many or _is_many_valued(header, cells, counted, grid.locate(place)):
            shown = in_order(value for value in counted if value)
            require_class_within(len(cells), len(elements) + len(shown))
            elements += [f"{header}={value}" for value in shown]
            columns += [codes == values.index(value) for value in shown]
        else:
            elements.append(header)
            columns.append(np.array([bool(_mark(value)) for value in values])[codes])
    return ConceptClass.from_matrix(
        np.array(columns, bool).reshape(len(columns), len(complete)).T[complete],
        concepts=[grid.concepts[row] for row in np.flatnonzero(complete).tolist()],
        domain=text_labels(elements),
        name=name,
    )


def concept_table_text(concepts: ConceptClass) -> str:
    if not concepts.domain:
        raise InputError("a table needs at least one element; write .json")
    rows = zip(
        cell_labels(concepts.concepts), concepts.matrix.astype(np.uint8).tolist(), strict=True
    )
    return csv_text(
        [["name", *cell_labels(concepts.domain)], *([label, *row] for label, row in rows)]
    )


def _mark(cell: str) -> bool | None:
    """True or false, also as a number in any notation."""
    if cell.casefold() in _MARKS:
        return _MARKS[cell.casefold()]
    number = plain_number(cell, ".") or plain_number(cell, ",")
    return {1.0: True, 0.0: False}.get(float(number)) if number else None


def _is_many_valued(header: str, cells: Sequence[str], values: list[str], locate: Locate) -> bool:
    """A column of mostly other values is many-valued. A few among true and false are slips."""
    counts = Counter(cells)
    others = [value for value in values if _mark(value) is None]
    remedy = f"if the column is many-valued, use many_valued=[{header!r}] or --many-valued"
    if not others:
        letters = {value.casefold() for value in values if len(value) == 1 and value.isalpha()}
        letters |= {"0", "-1"} & set(values)
        if len({_MARKS[letter] for letter in letters}) < len(letters):
            raise InputError(
                f"column {header!r} mixes the marks {listed(sorted(letters))}; {remedy}"
            )
        return False
    if 2 * sum(counts[value] for value in others) <= len(cells):
        where = locate(cells.index(others[0]))
        raise InputError(f"{where}: {others[0]!r:.40} is neither true nor false; {remedy}")
    if header.casefold() in _PROSE_HEADERS or (len(cells) > 10 and 2 * len(values) > len(cells)):
        raise InputError(
            f"column {header!r} looks like names, notes or "
            f"measurements; choose the columns with features= or --features, or {remedy}"
        )
    return True
