"""Guessing which rows of a grid are titles or a header, and whether a column holds names.

A *value* is a cell that looks like data. Any other cell is a *label*.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, pairwise

from teachopt.core.errors import InputError
from teachopt.formats.tables.table import Table, used_width

IsValue = Callable[[str], bool]
"""Says whether a cell looks like data, and not like a label."""

NAME_HEADERS = {"unnamed: 0", "name", "names", "concept", "concepts", "id", "object", "label"}
"""What people and pandas write above a column of names."""

_SAMPLED_ROWS = 500
# Longer runs of digits do not number anything, and int() refuses thousands of them.
_MOST_DIGITS = 18


def without_titles(table: Table, is_value: IsValue) -> Table:
    """Drop the comments and lines of prose above a table."""
    # Reversed, so that on a tie the lower rows decide.
    widths = Counter(map(len, reversed(table.rows[:_SAMPLED_ROWS])))
    width = widths.most_common(1)[0][0]
    # A title with a comma in it makes two cells, which stand out only in a wider table.
    most_title_cells = 2 if width > 3 else 1

    def is_title(row: Sequence[str]) -> bool:
        is_comment = row[0].startswith("#") and len(row) != width
        return is_comment or (used_width(row) <= most_title_cells and not _has_value(row, is_value))

    start = next((place for place, row in enumerate(table.rows[:-1]) if not is_title(row)), 0)
    rest = Table(table.rows[start:], table.lines[start:], table.delimiter)
    # Without a header below it, a full-width row with a lone name is an empty concept.
    if start > 0 and len(table.rows[0]) == width and not has_header(rest, is_value):
        return table
    return rest


def has_header(table: Table, is_value: IsValue) -> bool:
    """Whether the first row is a header. Where it could as well be data, the user must say."""
    verdict = _is_header(table.rows[0], table.rows[1:_SAMPLED_ROWS], is_value)
    if verdict is None:
        raise InputError(
            f"line {table.lines[0]} could be a header or a concept; "
            "say which with header=, or --header or --no-header"
        )
    return verdict


def _is_header(top: Sequence[str], body: list[Sequence[str]], is_value: IsValue) -> bool | None:
    """None if it is ambiguous."""
    if not body:
        return not _has_value(top[1:], is_value)
    if top[0].casefold() in NAME_HEADERS or lacks_corner(top, body):
        return True
    full_rows = [row for row in body if len(row) >= len(top)]
    if not full_rows:
        return True
    columns = [set(cells) for cells in islice(zip(*full_rows, strict=False), len(top))]
    only_corner_is_blank = top[0] == "" and "" not in columns[0]
    if only_corner_is_blank:
        return True

    # The best evidence is what stands at the head of the columns that hold only values.
    pairs = list(zip(top, columns, strict=True))
    heads = [cell for cell, column in pairs if all(map(is_value, column))]
    if not heads:
        recurs_below = any(cell in column for cell, column in pairs)
        return not recurs_below
    if all(map(is_value, heads)):
        return _values_are_header(heads, top, set().union(*columns), is_value)
    return _labels_are_header(heads, is_value)


def _labels_are_header(heads: list[str], is_value: IsValue) -> bool | None:
    """Some heads are labels. They make a header, or are slips in a row of data."""
    if _count_upward(heads):
        return True
    values = sum(map(is_value, heads))
    labels = len(heads) - values
    if labels == values and any(cell[:1].isdigit() for cell in heads):
        return None
    return labels >= values or all(map(str.isalpha, heads))


def _values_are_header(
    heads: list[str], top: Sequence[str], cells_below: set[str], is_value: IsValue
) -> bool | None:
    """Every head looks like a value, and yet elements may be called x and y, or 1, 2 and 3."""
    are_several = len(heads) > 1
    are_distinct = len(set(heads)) == len(heads)
    # Headers such as x and y look like marks, but are not the marks that the rows use.
    are_other_letters = all(map(str.isalpha, heads)) and not cells_below.issuperset(heads)
    if are_distinct and are_other_letters:
        if any(map(str.isdigit, cells_below)):
            return True
        could_be_header = are_several
    elif _numbers_are_values(is_value):
        has_label_column = heads != top
        could_be_header = _count_upward(heads) or (
            are_several and are_distinct and has_label_column
        )
    else:
        could_be_header = top == ["0", "1"]
    return None if could_be_header else False


def lacks_corner(top: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """R writes no header cell above the names."""
    return all(len(row) == len(top) + 1 for row in body)


def look_like_names(cells: Sequence[str], is_value: IsValue) -> bool:
    """At least half of the cells are distinct labels; of just one or two, all are."""
    labels = sum(not is_value(cell) for cell in set(cells))
    if len(cells) <= 2:
        return labels == len(cells)
    return 2 * labels >= len(cells)


def could_be_row_numbers(cells: Sequence[str], is_value: IsValue) -> bool:
    """Numbers in order, where numbers are data too."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    strictly_monotone = sorted(set(numbers)) in (numbers, numbers[::-1])
    # Any two numbers are in order, so those must also start as a numbering does.
    is_telling = len(numbers) > 2 or numbers[0] < 2
    return _numbers_are_values(is_value) and strictly_monotone and is_telling


def _has_value(cells: Sequence[str], is_value: IsValue) -> bool:
    return any(is_value(cell) for cell in cells if cell)


def _count_upward(cells: Sequence[str]) -> bool:
    """As the headers of numbered elements do."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) <= _MOST_DIGITS for cell in cells):
        return False
    return all(int(one) < int(other) for one, other in pairwise(cells))


def _numbers_are_values(is_value: IsValue) -> bool:
    """As in a ground distribution. A concept table has only 0 and 1."""
    return is_value("2")
