"""A table of labelled rows, as a `Pool`."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arrays import common_type
from teachopt.core.errors import InputError
from teachopt.core.files import csv_text
from teachopt.core.labels import Label, listed
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Mask, Matrix, dense, entries
from teachopt.formats.tables.cells import (
    any_number,
    cell_labels,
    distinct_names,
    is_number,
    key_of,
    plain_texts,
)
from teachopt.formats.tables.features import (
    ID_HEADER,
    INDEX_HEADER,
    cells_of,
    counts_rows,
    headers_of,
    is_headed_as_id,
    looks_like_id,
    names_of,
    other_columns,
    report_dropped,
    stays_sparse,
)
from teachopt.formats.tables.options import TableOptions, find_column, has_column
from teachopt.formats.tables.sheet import Sheet
from teachopt.formats.tables.table import Column, Table, holds_truth_words, is_unnamed
from teachopt.lessons.feature_names import made_distinct
from teachopt.lessons.pool import Pool, numeric_rows

_OPTIONS = (
    *("label", "state", "features", "many_valued", "missing"),
    *("header", "number_repeats", "decimal"),
)
_LEADING_ZERO = re.compile(r"[+-]?0\d")
_WRITTEN_STATE, _WRITTEN_LABEL = "id", "label"
_NO_HEADER = "header=False, or --no-header, and give the label's column by its number, from 1"


def read_pool(sheet: Sheet, name: str, options: TableOptions) -> Pool:
    options.refuse_all_but(_OPTIONS, "a table of labelled rows")
    if options.missing == "false":
        raise InputError("in a table of labelled rows, missing can only be 'drop' or 'value'")
    table = _table(sheet, options)
    label = _find(table, options.label, options)
    # The files that we write have this frame, and hold just what their Pool held.
    ends = table.names[0], table.names[label], label
    is_ours = ends == (_WRITTEN_STATE, _WRITTEN_LABEL, len(table.names) - 1)
    state, features = _state_and_features(table, label, options, is_ours=is_ours)
    classes = table.columns[label]
    kept = _rows_kept(classes, [table.columns[place] for place in features], options)
    values, names = _features(table, features, kept, options)
    states: Sequence[Label] | None = None if kept.all() else np.flatnonzero(kept).tolist()
    if state is not None:
        naming = table.columns[state].at(kept)
        states = distinct_names(naming.row_texts(), naming.lines, options.number_repeats)
    return Pool(
        values,
        _classes(classes.at(kept), is_ours=is_ours),
        states=states,
        feature_names=names,
        name=name,
    )


def pool_text(pool: Pool) -> str:
    try:
        features = numeric_rows(pool)
    except InputError:
        raise InputError(
            "only a Pool of numbers can be written; if it has text or missing values, use pandas"
        ) from None
    count, width = features.shape
    states = cell_labels(pool.states, "make them distinct as text")
    classes = cell_labels(pool.classes, "make them distinct as text")
    class_text = dict(zip(pool.classes, classes, strict=True))
    headers = headers_of(pool.feature_names, width, (_WRITTEN_STATE, _WRITTEN_LABEL))
    named = zip(states, cells_of(features, np.arange(count)), pool.y, strict=True)
    rows = ([state, *cells, class_text[label]] for state, cells, label in named)
    return csv_text(chain([[_WRITTEN_STATE, *headers, _WRITTEN_LABEL]], rows))


def _table(sheet: Sheet, options: TableOptions) -> Table:
    """Where the file has no header, the columns are x1, x2…"""
    labelled = [options.label, options.state, "name", *(options.many_valued or ())]

    def is_text(header: str) -> bool:
        is_named = has_column(labelled, header) or has_column(labelled, f"x{header}")
        return is_named or is_unnamed(header) or ID_HEADER.fullmatch(header) is not None

    if options.header is False:
        start = sheet.below_title(is_number)
        start = 0 if sheet.has_row_like_title(start, is_number) else start
        table = sheet.table(start, has_header=False, decimal=options.decimal, is_text=is_text)
        return replace(table, columns=[replace(c, name=f"x{c.name}") for c in table.columns])
    start = sheet.header_with([options.label])
    line, cells = sheet.head[start]
    if options.header is None and sum(map(is_number, cells)) > 1:
        if not has_column(cells, options.label):
            raise InputError(
                f"there is no column {options.label!r}, and line {line} looks like data; if the "
                f"table has no header, say {_NO_HEADER}"
            )
        if is_number(str(options.label)):
            raise InputError(
                f"line {line} could be a header or a row; say header=True, or --header; or else "
                f"{_NO_HEADER}"
            )
    return sheet.table(start, decimal=options.decimal, is_text=is_text)


def _find(table: Table, name: Label, options: TableOptions) -> int:
    """Without a header, a column also goes by its number."""
    is_numbered = options.header is False and str(name).isdecimal()
    return find_column(table.names, f"x{name}" if is_numbered else name)


def _state_and_features(
    table: Table, label: int, options: TableOptions, *, is_ours: bool
) -> tuple[int | None, list[int]]:
    """The column that names the rows, if there is one, and those of the features."""
    state = None if options.state is None else _find(table, options.state, options)
    features = [_find(table, name, options) for name in options.features or ()]
    if label == state or label in features:
        raise InputError(f"the label {options.label!r} cannot also be a feature or the state")
    if state is None:
        state = _naming_column(table, [label, *features], may_repeat=options.number_repeats)
    if options.features is None:
        features = other_columns(table.columns, [label] if state is None else [label, state])
        for column in (table.columns[place] for place in features):
            is_split = has_column(options.many_valued or (), column.name)
            if not is_split and looks_like_id(column, is_ours=is_ours):
                raise InputError(
                    f"the column {column.name!r} looks like an id; name the rows by it with "
                    "state=, or --state, or list the features with features=, or --features"
                )
    if not features:
        raise InputError("the table has no feature columns besides the label")
    return state, features


def _naming_column(table: Table, used: list[int], *, may_repeat: bool) -> int | None:
    """An id or a name, or else the index that leads the table, if its cells tell the rows apart."""
    free = {place: column for place, column in enumerate(table.columns) if place not in used}
    candidates = [place for place, column in free.items() if _is_id_or_name(column)]
    candidates += takewhile(lambda place: is_unnamed(free[place].name), free)
    for place in candidates:
        column = free[place]
        if not column.is_blank and (may_repeat or len(set(column.texts) - {""}) == table.count):
            return place
    return None


def _is_id_or_name(column: Column) -> bool:
    if INDEX_HEADER.fullmatch(str(column.name)):
        return counts_rows(column) and column.texts[0] in ("0", "1")
    if key_of(column.name) == "name":
        return not all(map(is_number, column.texts))
    return is_headed_as_id(column)


def _rows_kept(classes: Column, features: list[Column], options: TableOptions) -> Mask:
    kept = np.ones(len(classes.cells), bool)
    remedy = "--missing drop leaves out such rows"
    if options.missing == "drop":
        for gaps in (classes.missing, *map(_gaps, features)):
            kept &= ~gaps
        _require_every_class(classes, features, kept)
        report_dropped(kept, "a missing cell")
        return kept
    classes.refuse(classes.where("".__eq__), "is not a class", remedy)
    if options.missing is None:
        remedy += (
            ", and --missing value keeps them: as a class, or as NaN for a learner that takes it"
        )
        classes.refuse(classes.missing, "is a missing value", remedy)
        for column in features:
            column.refuse(_gaps(column), "is a missing value", remedy)
    return kept


def _gaps(feature: Column) -> Mask:
    """Its missing cells. Beside marks such as X, a blank is false."""
    return feature.missing & (not holds_truth_words(feature))


def _require_every_class(classes: Column, features: list[Column], kept: Mask) -> None:
    lost = np.setdiff1d(classes.codes[~classes.missing], classes.codes[kept])
    if len(lost):
        rows = classes.codes == lost[0]
        gaps = max(features, key=lambda column: int(_gaps(column)[rows].sum()))
        raise InputError(
            f"every row of the class {classes.texts[lost[0]]!r} has a missing cell, most often in "
            f"the column {gaps.name!r}; leave that column out with features=, or --features"
        )


def _features(
    table: Table, features: list[int], kept: Mask, options: TableOptions
) -> tuple[Matrix, list[Label]]:
    """A column of numbers is one feature. A many-valued one has a 0/1 feature for each value."""
    columns = {place: table.columns[place].at(kept) for place in features}
    known = {place: column.at(~_gaps(column)) for place, column in columns.items()}
    split = _many_valued(table, known, options)
    measured = [place for place in features if place not in split]
    numbers = dict(zip(measured, table.numbers([known[p] for p in measured]), strict=True))
    parts: list[Matrix] = []
    names: list[Label] = []
    headers = names_of([table.names[place] for place in features])
    for place, header in zip(features, headers, strict=True):
        if place in split:
            column = columns[place].spelled_alike()
            ones = np.ones(len(column.cells), np.int8)
            parts.append(sparse.csr_array((ones, column.codes, np.arange(len(ones) + 1))))
            names += [f"{header}={text}" for text in plain_texts(column.texts)]
        else:
            parts.append(_with_gaps(numbers[place], _gaps(columns[place])))
            names.append(header)
    return _side_by_side(parts, len(names)), made_distinct(names)


def _many_valued(table: Table, known: dict[int, Column], options: TableOptions) -> set[int]:
    """The columns that `many_valued` names. Any other column of text is refused."""
    texts = [
        place
        for place, column in known.items()
        if not (column.is_typed or all(map(is_number, column.texts)) or holds_truth_words(column))
    ]
    if options.many_valued == ("all",):
        # A word among fractions is a slip in a column of measurements, and no category.
        split = {p for p in texts if not any((any_number(x) or 0) % 1 for x in known[p].texts)}
    else:
        split = {_find(table, name, options) for name in options.many_valued or ()}
    if unused := sorted(split.difference(known)):
        raise InputError(f"the many-valued column {table.names[unused[0]]!r} is not a feature")
    if refused := [known[place] for place in texts if place not in split]:
        refused[0].refuse(
            ~refused[0].where(is_number),
            f"is not a number. There is text in {listed(column.name for column in refused)}; "
            "--many-valued makes a 0/1 feature of each value, --features says which columns to "
            "use, and --state names the rows by one",
        )
    return split


def _with_gaps(values: NDArray[Any], missing: Mask) -> NDArray[Any]:
    if not missing.any():
        return values
    spread = np.full(len(missing), np.nan, common_type([values, np.array([np.nan])]))
    spread[~missing] = values
    return spread


def _side_by_side(parts: list[Matrix], width: int) -> Matrix:
    """Each part is a column of numbers, or the sparse 0/1 columns of a category."""
    count = parts[0].shape[0]
    dtype = common_type([entries(part) for part in parts])
    blocks = (part.astype(dtype, copy=False).reshape(count, -1) for part in parts)
    if stays_sparse(count * len(parts), count * width, dtype):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    require_within(count * width, MAX_ARRAY_CELLS, "cells in X")
    return np.hstack(list(map(dense, blocks)))


def _classes(column: Column, *, is_ours: bool) -> NDArray[Any]:
    """Integers if each is a whole number, even one saved as 1.0; and otherwise text."""
    if not is_ours:
        column = column.spelled_alike()
    elif column.has_near_twins:
        # A stored Pool may truly have such classes, and must open.
        warnings.warn(f"some classes of {column.name!r} differ only in spelling", stacklevel=2)
    classes: Sequence[Label] = plain_texts(column.texts)
    numbers = [number for number in map(_class_number, column.texts) if number is not None]
    if len(numbers) == len(classes):
        if fractions := [number for number in numbers if number % 1]:
            raise InputError(
                f"column {column.name!r} must hold classes, and {fractions[0]} is a measurement; "
                "name another label, or cut the numbers into classes such as low and high"
            )
        classes = [int(number) for number in numbers]
    return np.fromiter(classes, object)[column.codes]


def _class_number(cell: str) -> float | None:
    """None for a word, and for a code such as 007 that a number would not keep."""
    number = any_number(cell)
    is_code = number is None or _LEADING_ZERO.match(cell) or abs(number) >= EXACT_INTEGER_LIMIT
    return None if is_code else number
