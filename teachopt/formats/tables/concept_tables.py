"""Concept classes as tables: a row for each concept, and a column for each element."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import in_order, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, MAX_CONCEPTS, require_within
from teachopt.core.matrices import Mask
from teachopt.formats.tables.cells import (
    TRUTHS,
    Locate,
    cell_labels,
    coded,
    text_labels,
    truth,
)
from teachopt.formats.tables.grid import Grid, read_grid, rows_below_header
from teachopt.formats.tables.headers import without_titles
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.formats.tables.pairs import PAIRS_REMEDY
from teachopt.formats.tables.sparse_cells import distinct_cells
from teachopt.formats.tables.table import Table, csv_text
from teachopt.problems.concept_class import ConceptClass, require_class_within

_MARKS = {**TRUTHS, "+": True, "+1": True, **dict.fromkeys(["-", ".", "-1", "-1.0", "o"], False)}
_MISSING = {"?", "na", "n/a", "#n/a", "nan", "null"}
_PROSE_HEADERS = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
# A column with more rows than this, most of them different, is no category. A tuning value.
_FEW_ROWS = 10
_OPTIONS = ("features", "header", "names", "number_repeats", "many_valued", "missing")


def read_concept_table(table: Table, name: str, options: TableOptions) -> ConceptClass:
    options.refuse_all_but(_OPTIONS, "a concept table")
    grid = read_grid(table, options, _is_value)
    if not grid.columns:
        raise InputError("the table has no column for an element; is its delimiter unusual?")
    if options.many_valued is None and _could_be_pairs(grid, options):
        raise InputError(
            f"this could be a list of pairs; {PAIRS_REMEDY}. If each row is a concept, use "
            "many_valued='all', or --many-valued all"
        )
    declared = _declared_many_valued(grid, options)
    least_cells = len(grid.lines) * (len(grid.columns) - len(declared))
    require_within(least_cells, MAX_ARRAY_CELLS, f"cells in {grid.extent}")
    complete = np.ones(len(grid.lines), bool)
    elements: list[str] = []
    columns: list[Mask] = []
    for place, (header, cells) in enumerate(zip(grid.headers, grid.columns, strict=True)):
        values, codes = coded(cells)
        missing = _missing_values(values, cells, grid.locate(place), options)
        if options.missing == "drop":
            complete &= ~missing[codes]
        missing_is_a_value = options.missing == "value" and missing.any()
        counted = values if missing_is_a_value else list(compress(values, ~missing))
        if (
            place in declared
            or missing_is_a_value
            or _is_many_valued(header, cells, counted, grid.locate(place))
        ):
            shown = in_order(value for value in counted if value)
            require_class_within(len(cells), len(elements) + len(shown))
            elements += [f"{header}={value}" for value in shown]
            code_of = {value: code for code, value in enumerate(values)}
            columns += [codes == code_of[value] for value in shown]
        else:
            elements.append(header)
            columns.append(np.array([bool(_mark(value)) for value in values])[codes])
    matrix = np.array(columns, bool).reshape(len(columns), len(complete)).T
    columns.clear()
    return ConceptClass.from_matrix(
        matrix if complete.all() else matrix[complete],
        concepts=[grid.concepts[row] for row in np.flatnonzero(complete).tolist()],
        domain=text_labels(elements),
        name=name,
    )


def require_room_for_concepts(beginning: Table, options: TableOptions) -> None:
    """Refuse a table whose first rows already hold too many concepts."""
    rows = rows_below_header(without_titles(beginning, _is_value), _is_value).rows
    if options.missing == "drop":
        rows = [row for row in rows if _MISSING.isdisjoint(map(str.casefold, distinct_cells(row)))]
    require_within(len(rows), MAX_CONCEPTS, f"concepts up to line {beginning.lines[-1]}")


def concept_table_text(concepts: ConceptClass) -> str:
    if not concepts.domain:
        raise InputError("a table needs at least one element; write .json")
    rows = zip(
        cell_labels(concepts.concepts), concepts.matrix.astype(np.uint8).tolist(), strict=True
    )
    return csv_text(
        [["name", *cell_labels(concepts.domain)], *([label, *row] for label, row in rows)]
    )


def _could_be_pairs(grid: Grid, options: TableOptions) -> bool:
    """Two columns that are not true and false, of which the first repeats itself."""
    is_plain = options.features is None and grid.is_numbered
    if not is_plain or len(grid.columns) != 2:
        return False
    objects, attributes = map(distinct_cells, grid.columns)
    has_words = not all(map(_is_value, objects)) and not all(map(_is_value, attributes))
    return has_words and len(objects) < len(grid.lines)


def _declared_many_valued(grid: Grid, options: TableOptions) -> Sequence[int]:
    wanted = options.many_valued or ()
    if "all" in wanted and "all" not in grid.headers:
        return range(len(grid.headers))
    return [find_column(grid.headers, column) for column in wanted]


def _missing_values(
    values: list[str], cells: Sequence[str], locate: Locate, options: TableOptions
) -> Mask:
    """Which of a column's distinct values are like `?`. The user must say what those mean."""
    missing = np.array([value.casefold() in _MISSING for value in values])
    if missing.any() and options.missing is None:
        cell = values[int(missing.argmax())]
        raise InputError(
            f"{locate(cells.index(cell))}: {cell!r} is neither true nor false; "
            "say what it means with missing=, or --missing: false, value or drop"
        )
    return missing


def _is_value(cell: str) -> bool:
    return _mark(cell) is not None or cell.casefold() in _MISSING


def _mark(cell: str) -> bool | None:
    return _MARKS[cell.casefold()] if cell.casefold() in _MARKS else truth(cell)


def _is_many_valued(header: str, cells: Sequence[str], values: list[str], locate: Locate) -> bool:
    """A column of mostly other values is many-valued. A few among true and false are slips."""
    others = [value for value in values if _mark(value) is None]
    remedy = f"if the column is many-valued, use many_valued=[{header!r}] or --many-valued"
    if not others:
        # Two marks with one meaning, such as n and f, or 0 and -1, must stand for more than that.
        marks = {value.casefold() for value in values if len(value) == 1 and value.isalpha()}
        marks |= {"0", "-1"} & set(values)
        meanings = {_MARKS[mark] for mark in marks}
        if len(meanings) < len(marks):
            raise InputError(f"column {header!r} mixes the marks {listed(sorted(marks))}; {remedy}")
        return False
    counts = Counter(cells)
    mostly_others = 2 * sum(counts[value] for value in others) > len(cells)
    if not mostly_others:
        where = locate(cells.index(others[0]))
        raise InputError(f"{where}: {others[0]!r:.40} is neither true nor false; {remedy}")
    mostly_distinct = len(cells) > _FEW_ROWS and 2 * len(values) > len(cells)
    if header.casefold() in _PROSE_HEADERS or mostly_distinct:
        raise InputError(
            f"column {header!r} looks like names, notes or "
            f"measurements; choose the columns with features= or --features, or {remedy}"
        )
    return True
