"""A table with a row for each concept: finding its header and its column of names."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.formats.tables.cells import Locate, text_labels
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.formats.tables.table import Table, used_width

_NAME_HEADERS = {"", "unnamed: 0", "name", "names", "concept", "concepts", "id", "object", "label"}
_SAMPLED_ROWS = 500


@dataclass(frozen=True)
class Grid:
    """The cells that remain, by column."""

    concepts: Sequence[Label]
    headers: list[str]
    columns: list[Sequence[str]]
    lines: list[int]

    def locate(self, column: int) -> Locate:
        return lambda row: f"line {self.lines[row]}, column {self.headers[column]!r}"


def read_grid(table: Table, options: TableOptions, is_value: Callable[[str], bool]) -> Grid:
    """`is_value` says whether a cell looks like data, and not like a label."""
    hollow, table = table.hollow, _without_titles(table, is_value)
    has_header = options.header if options.header is not None else _has_header(table, is_value)
    body, headers, columns = _split_header(table, has_header, is_value)
    headers, columns = _names_first(headers, columns, options, is_value)
    has_names = options.names
    if has_names is None:
        has_names = headers[0].casefold() in _NAME_HEADERS or _look_like_names(columns[0], is_value)
        if (
            not has_names
            and has_header
            and len(columns) > 2
            and _could_be_names(columns[0], is_value)
        ):
            raise InputError(
                f"column {headers[0]!r} could hold names or values; "
                "say which with names=, or --names or --no-names"
            )
    concepts: Sequence[Label] = range(len(body.rows))
    if has_names:
        if options.names is None and columns[0][-1].casefold() in ("total", "totals", "sum"):
            raise InputError(
                f"line {body.lines[-1]} looks like a row of totals; remove it, or keep it as a "
                "concept with names=True, or --names"
            )
        concepts = distinct_names(columns[0], body.lines, options.number_repeats)
        headers, columns = headers[1:], columns[1:]
    elif any("" in column for column in columns):
        for line in hollow:
            if table.lines[0] < line < table.lines[-1]:
                raise InputError(
                    f"line {line} could be a blank row or an empty concept; "
                    "remove it, or give the concepts names"
                )

    return Grid(concepts, *_wanted(headers, columns, options, table.lines[0]), body.lines)


def _split_header(
    table: Table, has_header: bool, is_value: Callable[[str], bool]
) -> tuple[Table, list[str], list[Sequence[str]]]:
    """The rows of data, and their headers and columns."""
    body = (
        table.after(0, repeats=_is_plain_header(table.rows[0], is_value)) if has_header else table
    )
    if not body.rows:
        raise InputError("the table has a header and no rows")
    top, width = table.rows[0], len(table.rows[0])
    if (
        has_header
        and all(len(row) == width + 1 for row in body.rows)
        and any(row[-1] for row in body.rows)
    ):
        top, width = ["", *top], width + 1  # R leaves out the corner cell
    columns = body.columns(used_width(top) if has_header else width)
    if not has_header:
        columns = columns[: max(map(used_width, body.rows))]
    headers = top[: len(columns)] if has_header else [str(n + 1) for n in range(len(columns))]
    return body, headers, columns


def _names_first(
    headers: list[str],
    columns: list[Sequence[str]],
    options: TableOptions,
    is_value: Callable[[str], bool],
) -> tuple[list[str], list[Sequence[str]]]:
    # A DataFrame saved with its index has row numbers before the names.
    if len(headers) > 2 and not headers[0] and headers[1].casefold() in _NAME_HEADERS - {""}:
        headers, columns = headers[1:], columns[1:]
    keys = [header.casefold() for header in headers]
    if options.names is not False and keys[0] not in _NAME_HEADERS and "name" in keys:
        place = keys.index("name")
        if options.names or _look_like_names(columns[place], is_value):
            headers, columns = (
                [headers[place], *headers[:place], *headers[place + 1 :]],
                [columns[place], *columns[:place], *columns[place + 1 :]],
            )
    return headers, columns


def _wanted(
    headers: list[str], columns: list[Sequence[str]], options: TableOptions, line: int
) -> tuple[list[str], list[Sequence[str]]]:
    kept = [place for place, name in enumerate(headers) if name or any(columns[place])]
    if options.features is not None:
        kept = [find_column(headers, name) for name in options.features]
    headers, columns = [headers[place] for place in kept], [columns[place] for place in kept]
    for name, count in Counter(headers).items():
        if count > 1 or not name:
            problem = f"the column {name!r} appears twice" if name else "a column has no name"
            raise InputError(f"line {line}: {problem}; if it is not a header, use --no-header")
    return headers, columns


def distinct_names(cells: Sequence[str], lines: Sequence[int], number_repeats: bool) -> list[Label]:
    first: dict[str, int] = {}
    taken, uses = set(cells), Counter[str]()
    for cell, line in zip(cells, lines, strict=True):
        if not cell:
            raise InputError(f"line {line}: the name is blank")
        if cell in first and not number_repeats:
            raise InputError(
                f"line {line}: the name {cell!r} is also on line {first[cell]}; "
                "number_repeats=True, or --number-repeats, keeps both"
            )
        name = cell
        while cell in first and name in taken:
            uses[cell] += 1
            name = f"{cell} ({uses[cell] + 1})"
        taken.add(name)
        first[name] = line
    return text_labels(list(first))


def _without_titles(table: Table, is_value: Callable[[str], bool]) -> Table:
    """Drop the comments and lines of prose above a table."""
    width = Counter(map(len, table.rows[:_SAMPLED_ROWS][::-1])).most_common(1)[0][0]

    def is_prose(row: Sequence[str]) -> bool:
        if row[0].startswith("#") and len(row) != width:
            return True
        return used_width(row) <= (2 if width > 3 else 1) and not any(
            map(is_value, filter(None, row))
        )

    start = next((place for place, row in enumerate(table.rows[:-1]) if not is_prose(row)), 0)
    rest = Table(table.rows[start:], table.lines[start:], table.delimiter)
    # Without a header below it, a full-width row with a lone name is an empty concept.
    is_data = start and len(table.rows[0]) == width and not _has_header(rest, is_value)
    return table if is_data else rest


def _has_header(table: Table, is_value: Callable[[str], bool]) -> bool:
    top, body = table.rows[0], table.rows[1:_SAMPLED_ROWS]
    if not body:
        return not any(map(is_value, filter(None, top[1:])))
    if top[0].casefold() in _NAME_HEADERS - {""} or all(len(row) == len(top) + 1 for row in body):
        return True
    columns = [
        set(column) for column in zip(*(row for row in body if len(row) >= len(top)), strict=False)
    ]
    if not columns or (not top[0] and "" not in columns[0]):
        return True
    pairs = list(zip(top, columns, strict=False))
    plain = [cell for cell, column in pairs if all(map(is_value, column))]
    if not plain:
        return not any(cell in column for cell, column in pairs)
    values, distinct = sum(map(is_value, plain)), len(set(plain)) == len(plain)
    marks = {cell for _, column in pairs for cell in column}
    if values < len(plain) and _count_upward(plain):
        return True
    if _numbers_are_data(is_value):  # and could as well name an element
        unclear = values == len(plain) > 1 and (_count_upward(plain) or (distinct and plain != top))
    else:
        unclear = top == ["0", "1"]
    # Headers such as x and y look like marks, but are not the marks that the rows use.
    if (
        values == len(plain)
        and distinct
        and all(map(str.isalpha, plain))
        and not marks >= set(plain)
    ):
        if any(mark.isdigit() for mark in marks):
            return True
        unclear = len(plain) > 1
    if unclear or (2 * values == len(plain) and any(cell[:1].isdigit() for cell in plain)):
        raise InputError(
            f"line {table.lines[0]} could be a header or a concept; "
            "say which with header=, or --header or --no-header"
        )
    return 2 * values <= len(plain) or (values < len(plain) and all(map(str.isalpha, plain)))


def _count_upward(cells: Sequence[str]) -> bool:
    """As the headers of numbered elements do."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
        return False
    return all(int(one) < int(other) for one, other in pairwise(cells))


def _is_plain_header(row: Sequence[str], is_value: Callable[[str], bool]) -> bool:
    return not all(map(is_value, row))


def _could_be_names(cells: Sequence[str], is_value: Callable[[str], bool]) -> bool:
    """Numbers in order, where numbers are data too."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    in_order = sorted(set(numbers)) in (numbers, numbers[::-1])
    return _numbers_are_data(is_value) and in_order and (len(numbers) > 2 or numbers[0] < 2)


def _look_like_names(cells: Sequence[str], is_value: Callable[[str], bool]) -> bool:
    return 2 * sum(not is_value(cell) for cell in set(cells)) > len(cells) - (len(cells) > 2)


def _numbers_are_data(is_value: Callable[[str], bool]) -> bool:
    """As in a ground distribution. A concept table has only 0 and 1."""
    return is_value("2")
