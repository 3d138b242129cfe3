"""A table of labelled rows, as a `Pool`."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.files import spreadsheet_plain
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Indices, Mask, Matrix, batches, dense, entries
from teachopt.formats.tables.cells import (
    EXACT_FLOAT_INTEGERS,
    TRUTHS,
    cell_labels,
    coded,
    is_number,
    plain_number,
)
from teachopt.formats.tables.columns import TextColumns, common_type
from teachopt.formats.tables.feature_headers import headers_of, names_of
from teachopt.formats.tables.grid import distinct_names
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.pool_header import column_named, headed_table
from teachopt.formats.tables.pool_layout import Layout, pool_layout
from teachopt.formats.tables.sparse_cells import distinct_cells
from teachopt.formats.tables.storage import stays_sparse
from teachopt.formats.tables.table import Table, csv_text
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.pool import Pool, numeric_rows

_OPTIONS = (
    *("label", "state", "features", "many_valued", "missing"),
    *("header", "number_repeats", "decimal"),
)
# What people, R, pandas, databases and spreadsheets write for a value that nobody knows.
_MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "#N/A"])
# So many of a column's distinct values show whether it is text. A tuning value.
_SAMPLED_VALUES = 500
_LEADING_ZERO = re.compile(r"0\d")
_WRITTEN_STATE, _WRITTEN_LABEL = "id", "label"


def read_pool_table(table: Table, name: str, options: TableOptions) -> Pool:
    require_pool_options(options)
    return pool_from(TextColumns(headed_table(table, options), 0, options.decimal), options, name)


def require_pool_options(options: TableOptions) -> None:
    options.refuse_all_but(_OPTIONS, "a table of labelled rows")
    if options.missing == "false":
        raise InputError("in a table of labelled rows, missing is 'drop' or 'value'")


def pool_from(columns: TextColumns, options: TableOptions, name: str) -> Pool:
    layout = pool_layout(columns, options)
    rows = _rows_kept(columns, layout, options)
    labels = _labels(columns, layout.label, rows)
    categories = _category_columns(columns, layout.features, options)
    values, names = _features(columns, layout.features, categories, rows)
    return Pool(
        values,
        labels,
        states=_states(columns, layout.state, rows, options),
        feature_names=names,
        name=name,
    )


def pool_text(pool: Pool) -> str:
    try:
        features = numeric_rows(pool)
    except InputError:
        raise InputError(
            "only a Pool of numbers can be written; save one with text or gaps as a DataFrame"
        ) from None
    count, width = features.shape
    require_within(count * width, MAX_ARRAY_CELLS, "cells in the table")
    states = cell_labels(pool.states, "make them distinct as text")
    classes = cell_labels(pool.classes, "make them distinct as text")
    class_text = dict(zip(pool.classes, classes, strict=True))
    headers = headers_of(pool.feature_names, width, roles=(_WRITTEN_STATE, _WRITTEN_LABEL))

    def rows() -> Iterator[list[object]]:
        yield [_WRITTEN_STATE, *headers, _WRITTEN_LABEL]
        for part in batches(count, width):
            values = dense(features[part])
            if values.dtype == bool:
                values = values.astype(np.int8)
            for state, row, label in zip(states[part], values.tolist(), pool.y[part], strict=True):
                yield [state, *row, class_text[label]]

    return csv_text(rows())


def _category_columns(columns: TextColumns, features: list[int], options: TableOptions) -> set[int]:
    """Those that `many_valued` names. Any other column of text is refused."""
    texts = [column for column in features if _is_text(columns.cells(column))]
    if options.many_valued == ("all",):
        return set(texts)
    named = {column_named(columns, name, options) for name in options.many_valued or ()}
    if unused := sorted(named.difference(features)):
        raise InputError(f"the many-valued column {columns.names[unused[0]]!r} is not a feature")
    if refused := [columns.names[column] for column in texts if column not in named]:
        raise InputError(
            f"there is text in {listed(refused)}, and features must be numbers; --many-valued all "
            "makes a 0/1 feature of each value, --features says which columns to use, and --state "
            "names the rows by one"
        )
    return named


def _is_text(cells: Sequence[str]) -> bool:
    """Mostly words, and not those of yes and no. A stray word is reported with its line instead."""
    known = [cell for cell in distinct_cells(cells) if cell not in _MISSING]
    sample = known[:_SAMPLED_VALUES]
    if 2 * sum(map(is_number, sample)) >= len(sample):
        return False
    words = {cell.casefold() for cell in known if not is_number(cell)}
    # Each of x and y stands for true, but beside one another they are categories.
    are_truths = words <= TRUTHS.keys() and len({TRUTHS[word] for word in words}) == len(words)
    return not are_truths


def _is_known(columns: TextColumns, column: int) -> Mask:
    if column in columns.parsed:
        return np.ones(columns.count, bool)
    cells = columns.cells(column)
    return ~np.fromiter(map(_MISSING.__contains__, cells), bool, len(cells))


def _rows_kept(columns: TextColumns, layout: Layout, options: TableOptions) -> Indices:
    kept = np.ones(columns.count, bool)
    for column in (layout.label, *layout.features):
        cells = columns.cells(column)
        if options.missing == "value":
            is_blank_label = column == layout.label and "" in cells
            if is_blank_label:
                raise InputError(f"{columns.cell_name(cells.index(''), column)}: the cell is blank")
            continue
        kept &= _is_known(columns, column)
        if options.missing is None and not kept.all():
            raise _missing_cell(columns, int(kept.argmin()), column, column == layout.label)
        if not kept.any():
            raise InputError("every row has a missing cell; --features can leave a column out")
    return np.flatnonzero(kept)


def _missing_cell(columns: TextColumns, row: int, column: int, is_label: bool) -> InputError:
    cell = columns.cells(column)[row]
    found = f"{cell!r} is a missing value" if cell else "the cell is blank"
    remedy = "--missing drop leaves out such rows"
    if not is_label:
        remedy += ", and --missing value keeps them, for a learner that takes NaN"
    elif cell:
        remedy += ", and --missing value makes it a class"
    return InputError(f"{columns.cell_name(row, column)}: {found}; {remedy}")


def _features(
    columns: TextColumns, features: list[int], categories: set[int], rows: Indices
) -> tuple[Matrix, list[Label]]:
    require_within(len(rows) * len(features), MAX_ARRAY_CELLS, "cells in X")
    known = {
        column: _is_known(columns, column)[rows] for column in features if column not in categories
    }
    parsed = columns.numbers([(column, rows[mask]) for column, mask in known.items()])
    numbers = dict(zip(known, parsed, strict=True))
    parts: list[Matrix] = []
    names: list[Label] = []
    headers = names_of([columns.names[column] for column in features])
    for column, header in zip(features, headers, strict=True):
        if column in categories:
            values, codes = coded(_cells_at(columns, column, rows))
            ones = np.ones(len(rows), np.int8)
            parts.append(sparse.csr_array((ones, codes, np.arange(len(rows) + 1))))
            names += [f"{header}={spreadsheet_plain(value)}" for value in values]
        else:
            parts.append(_with_gaps(numbers[column], known[column]))
            names.append(header)
    return _side_by_side(parts, len(names)), made_distinct(names)


def _side_by_side(parts: list[Matrix], width: int) -> Matrix:
    """Each part is a column of numbers, or the sparse 0/1 columns of a category."""
    count = parts[0].shape[0]
    dtype = common_type([entries(part) for part in parts])
    blocks = (part.astype(dtype, copy=False).reshape(count, -1) for part in parts)
    if stays_sparse(count * len(parts), count * width, dtype):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    require_within(count * width, MAX_ARRAY_CELLS, "cells in X")
    return np.hstack(list(map(dense, blocks)))


def _with_gaps(values: NDArray[Any], known: Mask) -> NDArray[Any]:
    if known.all():
        return values
    spread = np.full(len(known), np.nan)
    spread[known] = values
    return spread


def _labels(columns: TextColumns, column: int, rows: Indices) -> NDArray[Any]:
    """Integers if each is a whole number, even one saved as 1.0; and otherwise text."""
    distinct, codes = coded(_cells_at(columns, column, rows))
    classes: Sequence[Label] = [spreadsheet_plain(cell) for cell in distinct]
    numbers = [number for number in map(_class_number, distinct) if number is not None]
    if len(numbers) < len(distinct):
        _warn_of_spellings(distinct)
    elif fractions := [number for number in numbers if not number.is_integer()]:
        raise InputError(
            f"column {columns.names[column]!r} must hold classes, and {fractions[0]} is a "
            "measurement; name another label, or cut the numbers into classes such as low and high"
        )
    else:
        classes = [int(number) for number in numbers]
    return np.fromiter(classes, object)[codes]


def _class_number(cell: str) -> float | None:
    """None for a word, and for a code such as 007 that a number would not keep."""
    plain = plain_number(cell, ".") or plain_number(cell, ",")
    if plain is None or _LEADING_ZERO.match(plain) or abs(float(plain)) >= EXACT_FLOAT_INTEGERS:
        return None
    return float(plain)


def _warn_of_spellings(classes: Sequence[str]) -> None:
    first: dict[str, str] = {}
    for text in classes:
        if (other := first.setdefault(text.casefold(), text)) != text:
            warnings.warn(f"{other!r} and {text!r} are read as different classes", stacklevel=2)
            return


def _states(
    columns: TextColumns, column: int | None, rows: Indices, options: TableOptions
) -> Sequence[Label] | None:
    """Unnamed rows keep their numbers, even if others were dropped."""
    if column is None:
        return None if len(rows) == columns.count else rows.tolist()
    lines = [columns.lines[row] for row in rows.tolist()]
    return distinct_names(_cells_at(columns, column, rows), lines, options.number_repeats)


def _cells_at(columns: TextColumns, column: int, rows: Indices) -> list[str]:
    return list(map(columns.cells(column).__getitem__, rows.tolist()))
