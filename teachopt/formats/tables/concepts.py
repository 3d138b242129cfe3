"""Tables with a row for each concept: of true and false, or of probabilities. Also bare pairs."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from teachopt.classes.concept_class import ConceptClass, require_class_within
from teachopt.core.errors import InputError
from teachopt.core.files import csv_text
from teachopt.core.labels import Label, in_order, listed
from teachopt.core.limits import MAX_CONCEPTS
from teachopt.core.matrices import Mask
from teachopt.formats.tables.cells import (
    MISSING,
    any_number,
    cell_labels,
    distinct_names,
    exact_number,
    is_number,
    key_of,
    text_labels,
    truth,
)
from teachopt.formats.tables.features import report_dropped
from teachopt.formats.tables.options import TableOptions, find_column, has_column
from teachopt.formats.tables.sheet import Sheet
from teachopt.formats.tables.table import Column, Table, is_unnamed
from teachopt.probabilistic.wsc import WSCLearner

_GRID_OPTIONS = ("features", "header", "names", "number_repeats")
_NAME_HEADERS = ("name", "names", "concept", "concepts", "id", "object", "label")
_TOTALS = ("total", "totals", "sum")
_SAY_HEADER = "say which with header=, or --header or --no-header"
_SAY_PAIRS = "if the rows are (object, attribute) pairs, use pairs=True, or --pairs"

_IsValue = Callable[[str], bool]
"""Says whether a cell looks like data, and not like a name."""


def read_concepts(sheet: Sheet, name: str, options: TableOptions) -> ConceptClass:
    options.refuse_all_but([*_GRID_OPTIONS, "many_valued", "missing"], "a concept table")
    if options.missing != "drop":
        sheet.require_rows_within(MAX_CONCEPTS, "concepts")
    table, concepts, columns = _grid(sheet, options, _is_mark)
    headers = [column.name for column in columns]
    wanted = options.many_valued or ()
    is_all = "all" in wanted and "all" not in headers
    split = range(len(headers)) if is_all else [find_column(headers, x) for x in wanted]
    require_class_within(0 if options.missing == "drop" else len(concepts), len(headers))
    plain = [column for place, column in enumerate(columns) if place not in split]
    blank_is_false = not any(truth(text) is False for column in plain for text in column.texts)

    complete = np.ones(len(concepts), bool)
    elements: list[str] = []
    members: list[Mask] = []
    for place, column in enumerate(columns):
        is_split = place in split
        if not is_split and not column.holds_truths:
            _refuse_other_column(column, len(table.columns))
        # In a many-valued column, a blank is just none of the values.
        blank = column.where("".__eq__) & (blank_is_false or is_split)
        missing = column.missing & ~blank
        if options.missing is None:
            remedy = "say what it means with missing=, or --missing: false, value or drop"
            column.refuse(missing, "is neither true nor false", remedy)
        elif options.missing == "drop":
            complete &= ~missing
        is_own_value = options.missing == "value" and missing.any()
        if is_split or is_own_value:
            column = column.spelled_alike()
            values = in_order(column.at(~blank & (is_own_value | ~missing)).texts)
            require_class_within(len(missing), len(elements) + len(values))
            code_of = {text: code for code, text in enumerate(column.texts)}
            elements += [f"{column.name}={text}" for text in values]
            members += [column.codes == code_of[text] for text in values]
        else:
            elements.append(str(column.name))
            members.append(column.where(truth))
    report_dropped(complete, "a missing cell")
    return ConceptClass.from_matrix(
        np.array(members, bool).reshape(len(members), len(complete)).T[complete],
        concepts=[concepts[row] for row in np.flatnonzero(complete).tolist()],
        domain=text_labels(elements),
        name=name,
    )


def _refuse_other_column(column: Column, width: int) -> None:
    remedy = (
        f"to make an element of each value, use many_valued=[{column.name!r}], or --many-valued; "
        "to leave the column out, use features=, or --features"
    )
    if width <= 3:
        remedy += f"; {_SAY_PAIRS}"
    column.at(~column.missing).truths(remedy=remedy)


def read_ground(sheet: Sheet, name: str, options: TableOptions) -> WSCLearner:
    options.refuse_all_but([*_GRID_OPTIONS, "replacement", "decimal"], "a ground distribution")
    if options.replacement is None:
        raise InputError(
            "say whether a witness may draw an element twice, with replacement=True or "
            "False (--replacement or --no-replacement on the command line)"
        )
    sheet.require_rows_within(MAX_CONCEPTS, "concepts")
    table, concepts, columns = _grid(sheet, options, _is_probability)
    require_class_within(len(concepts), len(columns))
    decimal = table.decimal_mark(columns)
    has_zeros = any(any_number(text) == 0 for column in columns for text in column.texts)
    ground = []
    for column in columns:
        if has_zeros:
            column.refuse(column.where("".__eq__), "", "other cells say 0, so write 0 here too")
        # A workbook's float prints with a point, whatever mark its text cells have.
        marks = [decimal if isinstance(value, str) else "." for value in column.values]
        values = list(map(exact_number, [text or "0" for text in column.texts], marks))
        is_wrong = np.array([value is None or value < 0 for value in values])
        column.refuse(is_wrong[column.codes], "is not a probability or a count")
        ground.append([values[code] for code in column.codes.tolist()])
    return WSCLearner(
        list(zip(*ground, strict=True)),
        replacement=options.replacement,
        concepts=concepts,
        domain=text_labels([str(column.name) for column in columns]),
        name=name,
    )


def read_pairs(sheet: Sheet, name: str, options: TableOptions) -> ConceptClass:
    """Each object is a concept. One with a blank attribute holds nothing."""
    options.refuse_all_but(["pairs", "header"], "a list of pairs")
    first = sheet.head[0]
    if options.header is None:
        raise InputError(f"line {first.line} could be a header or a pair; {_SAY_HEADER}")
    if not options.header and first.width == 1:
        raise InputError(
            f"line {first.line} could be a title or an empty concept; remove or move it"
        )
    start = next((place for place, row in enumerate(sheet.head) if row.width > 1), 0)
    columns = sheet.table(start, has_header=options.header).columns
    if len(columns) == 3 and _is_row_numbers(columns[0]):
        columns = columns[1:]
    if len(columns) != 2:
        raise InputError(
            f"line {sheet.head[start].line}: expected two cells, an object and an attribute"
        )
    objects, attributes = (column.spelled_alike() for column in columns)
    concepts, rows = objects.labels()
    require_class_within(len(concepts), len(attributes.texts))
    matrix = np.zeros((len(concepts), len(attributes.texts)), bool)
    matrix[rows, attributes.codes] = True
    return ConceptClass.from_matrix(
        matrix[:, list(map(bool, attributes.texts))],
        concepts=concepts,
        domain=text_labels(list(filter(None, attributes.texts))),
        name=name,
    )


def concepts_text(concepts: ConceptClass) -> str:
    if not concepts.domain:
        raise InputError("a table needs at least one element; write .json")
    return _grid_text(concepts.concepts, concepts.domain, concepts.matrix.astype(np.uint8).tolist())


def ground_text(learner: WSCLearner) -> str:
    if learner.to_dict().get("size_prior") is not None:
        raise InputError("a table cannot hold the learner's size_prior; write it as .json")
    # All 17 digits, so that a float reads back as the same float and not as a fraction.
    rows = [
        [f"{p:.16e}" if isinstance(p, float) else p for p in row] for row in learner.ground.tolist()
    ]
    return _grid_text(learner.concepts, learner.domain, rows)


def _grid_text(
    concepts: Sequence[Label], domain: Sequence[Label], rows: list[list[str | int | Fraction]]
) -> str:
    named = ([label, *row] for label, row in zip(cell_labels(concepts), rows, strict=True))
    return csv_text([["name", *cell_labels(domain)], *named])


def _is_mark(cell: str) -> bool:
    return truth(cell) is not None or cell.casefold() in MISSING


def _is_probability(cell: str) -> bool:
    return not cell or any(exact_number(cell, mark) is not None for mark in ".,")


def _grid(
    sheet: Sheet, options: TableOptions, is_value: _IsValue
) -> tuple[Table, Sequence[Label], list[Column]]:
    """The whole table, the concepts' labels, and the other columns that are wanted."""
    start, has_header = _first_row(sheet, options, is_value)
    table = sheet.table(start, has_header=has_header, decimal=options.decimal)
    columns = [c for c in table.columns if not (is_unnamed(c.name) and c.is_blank)]
    # pandas and R save row numbers before the names.
    numbered = None
    while len(columns) > 1 and options.names is not False and _is_row_numbers(columns[0]):
        numbered = columns.pop(0)
    naming = _naming_column(columns, options, is_value, is_numbered=numbered is not None)
    columns = [column for column in columns if column is not naming]
    if (naming := naming or numbered) is None:
        _refuse_blank_rows(columns)
    concepts = range(table.count) if naming is None else _names(naming, options, len(columns))

    if options.features is not None:
        headers = [column.name for column in columns]
        columns = [columns[find_column(headers, name)] for name in options.features]
    if not columns:
        raise InputError(
            "the table has no column for an element; check that its delimiter is a comma, "
            "semicolon, tab, bar or space"
        )
    for name, count in Counter(column.name for column in columns).items():
        if count > 1 or not name:
            problem = f"the column {name!r} appears twice" if name else "a column has no name"
            raise InputError(
                f"line {sheet.head[start].line}: {problem}; if it is not a header, use --no-header"
            )
    return table, concepts, columns


def _first_row(sheet: Sheet, options: TableOptions, is_value: _IsValue) -> tuple[int, bool]:
    """The place in the sheet's head at which the table begins, and whether that is a header."""
    start = sheet.below_title(is_value)
    if start and len(sheet.head[start].cells) == 1:
        start -= options.header is not False  # above one column, a lone word is its header
    has_header = _is_header(sheet, start, is_value) if options.header is None else options.header
    if has_header or not sheet.has_row_like_title(start, is_value):
        return start, has_header
    if options.header is None:
        raise InputError(
            f"line {sheet.head[start - 1].line} could be a title or an empty concept; remove a "
            "title, or keep a concept with header=False, or --no-header"
        )
    return 0, False


def _is_header(sheet: Sheet, start: int, is_value: _IsValue) -> bool:
    """Judged by the *heads*: this row's cells above the columns that hold only values."""
    line, top = sheet.head[start]
    below = [row.cells for row in sheet.head[start + 1 :] if len(row.cells) >= len(top)]
    if not below:
        return start + 1 < len(sheet.head) or not any(map(is_value, filter(None, top[1:])))
    columns = [set(cells) for cells in zip(*below, strict=False)]
    has_corner = is_unnamed(sheet.header(start)[0]) and (
        len(columns[0] - {""}) == len(below) or not all(map(is_value, columns[0]))
    )
    if has_corner or has_column(_NAME_HEADERS, top[0]):
        return True
    pairs = [(head, cells) for head, cells in zip(top, columns, strict=False) if head or any(cells)]
    of_values = [(head, cells) for head, cells in pairs if all(map(is_value, cells))]
    heads = [head for head, _ in of_values]
    values = set().union(*(cells for _, cells in of_values))
    are_digits = any(map(is_number, values))
    # A header such as x or y is a mark too, but not above digits.
    words = [
        head
        for head, cells in of_values
        if not is_value(head) or (head.isalpha() and len(head) == 1 and any(map(is_number, cells)))
    ]
    are_counted = heads in ([str(n) for n in range(x, x + max(len(heads), 2))] for x in (0, 1))
    if 2 * len(words) > len(heads) or (words and are_counted):
        return True
    # Elements may be called 0 and 1, or 3 and 11, or x and y. But no header repeats a cell.
    has_names = len(heads) < len(pairs)
    if is_value is _is_probability:
        is_doubtful = are_counted or (has_names and len(set(heads)) == len(heads) > 1)
    else:
        is_unlike = len(set(heads)) == len(heads) > 1 and not values.issuperset(heads)
        is_doubtful = are_counted or (is_unlike and not are_digits)
    if words or is_doubtful or not heads:
        raise InputError(
            f"line {line} could be a header or a concept; {_SAY_HEADER}"
            + ("" if heads else _no_values(top, len(pairs), is_value))
        )
    return False


def _no_values(top: Sequence[str], width: int, is_value: _IsValue) -> str:
    """A table without any column of values may well be of another kind."""
    if is_value is _is_probability:
        return ""
    return (
        f". No column under {listed(top, 4)} is true or false, so a concept table also needs "
        f"--many-valued{f'; {_SAY_PAIRS}' if width == 2 else ''}. For a table of choices, give "
        "--chosen; for rows with a class, give --label"
    )


def _is_row_numbers(column: Column) -> bool:
    return is_unnamed(column.name) and all(map(str.isdecimal, column.texts))


def _naming_column(
    columns: list[Column], options: TableOptions, is_value: _IsValue, *, is_numbered: bool
) -> Column | None:
    """The first if its header says so, or one headed `name`, or else the first of distinct words.

    `is_numbered` if row numbers stood before these columns, and can serve as names.
    """
    first = columns[0]
    asked = [*(options.features or ()), *(options.many_valued or ())]
    is_asked_for = has_column(asked, first.name)
    if options.names is False:
        return None
    headed = [column for column in columns if key_of(column.name) == "name"]
    if is_unnamed(first.name) or (has_column(_NAME_HEADERS, first.name) and not is_asked_for):
        return first
    if headed and (options.names or not all(map(is_value, headed[0].texts))):
        return headed[0]
    if options.names:
        return None if is_numbered and all(map(is_value, first.texts)) else first
    for column in (column for column in columns if not has_column(asked, column.name)):
        words = sum(not (is_value(text) or is_number(text)) for text in column.texts)
        # Names that come twice are refused later, with their own remedy.
        if words == len(column.cells) or (column is first and 2 * words > len(column.cells)):
            return column
    is_settled = is_asked_for or is_numbered or options.features is not None
    if not is_settled and _could_number_rows(first, len(columns), is_value):
        raise InputError(
            f"column {first.name!r} could hold names or values; "
            "say which with names=, or --names or --no-names"
        )
    return None


def _could_number_rows(column: Column, width: int, is_value: _IsValue) -> bool:
    """Distinct numbers that no concept holds, or that are in order in a ground distribution."""
    numbers = [number for number in map(any_number, column.texts) if number is not None]
    if len(numbers) < len(column.cells):
        return False
    if is_value is _is_mark:
        return not column.holds_truths
    is_telling = width > 2 and (len(numbers) > 2 or numbers[0] < 2)
    return is_telling and sorted(numbers) in (numbers, numbers[::-1])


def _names(column: Column, options: TableOptions, other_columns: int) -> list[Label]:
    cells = column.row_texts()
    if options.names is None and key_of(cells[-1]) in _TOTALS:
        raise InputError(
            f"line {column.lines[-1]} looks like a row of totals; remove it, or keep it as a "
            "concept with names=True, or --names"
        )
    try:
        return distinct_names(cells, column.lines, options.number_repeats)
    except InputError as error:
        if other_columns > 1:
            raise
        raise InputError(f"{error}; or {_SAY_PAIRS}") from None


def _refuse_blank_rows(columns: list[Column]) -> None:
    """Where blank cells are values and no row has a name, a blank row could be a concept."""
    lines = columns[0].lines
    gaps = lines[:-1][np.diff(lines) > 1]
    if len(gaps) and any("" in column.texts for column in columns):
        raise InputError(
            f"line {gaps[0] + 1} could be a blank row or an empty concept; "
            "remove it, or give the concepts names"
        )
