"""The `index:value` pairs of a file's lines, gathered into a sparse matrix."""

import math
from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, MAX_INTEGER, require_within
from teachopt.core.matrices import Matrix
from teachopt.formats.contents import lines_of
from teachopt.formats.tables.options import find_column

COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
"""A pattern for blank lines and comments."""


def numbered_fields(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that is more than a comment, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        if fields := line.partition("#")[0].split():
            yield number, fields


def finite_number(text: str) -> float | None:
    """An int where a float might round it."""
    try:
        value = float(text)
    except ValueError:
        return None
    if abs(value) < EXACT_INTEGER_LIMIT:
        return value
    if not math.isfinite(value):
        return None
    return int(text) if text.lstrip("+-").isdecimal() else value


class IndexedRows:
    """Memory goes to the pairs that are listed, however large their indices are."""

    def __init__(self) -> None:
        self._column_of: dict[int, int] = {}
        self._columns = array("q")
        self._values = array("d")
        self._starts = array("q", [0])
        self._lines = array("q")
        # By their place among the values, the integers that a float might round.
        self._large: dict[int, int] = {}

    def add(self, pairs: list[str], line: int) -> None:
        known, seen = self._column_of, set()
        for pair in pairs:
            index, value = _pair(pair, line)
            if index in seen:
                raise InputError(f"line {line}: index {index} comes twice")
            seen.add(index)
            if isinstance(value, int):
                self._large[len(self._values)] = value
            self._columns.append(known.setdefault(index, len(known)))
            self._values.append(value)
        self._starts.append(len(self._values))
        self._lines.append(line)
        require_within(len(self._values), MAX_ARRAY_CELLS, "listed features, so far")

    def matrix(self, wanted: Sequence[Label] | None) -> tuple[list[int], Matrix]:
        """The wanted indices, or else all that are listed, in order; and a column for each."""
        indices = sorted(self._column_of)
        if wanted is not None:
            numbers = (str(feature).removeprefix("x") for feature in wanted)
            indices = [indices[find_column(indices, number)] for number in numbers]
        columns = [self._column_of[index] for index in indices]
        values = np.asarray(self._values)
        if self._large:
            values = self._exact(values, np.isin(self._columns, columns))
        matrix = sparse.csr_array(
            (values, np.asarray(self._columns), np.asarray(self._starts)),
            shape=(len(self._lines), len(self._column_of)),
        )
        return indices, matrix[:, columns]

    def _exact(self, values: Matrix, is_wanted: Matrix) -> Matrix:
        """As integers, if the wanted values are all whole. Otherwise floats must hold them."""
        large = {place: value for place, value in self._large.items() if is_wanted[place]}
        values = np.where(is_wanted, values, 0)
        if large and (values == np.rint(values)).all() and abs(values).max() < MAX_INTEGER:
            integers = values.astype(np.int64)
            integers[list(large)] = list(large.values())
            return integers
        for place, value in large.items():
            if value != float(value):
                line = self._lines[np.searchsorted(self._starts, place, side="right") - 1]
                index = list(self._column_of)[self._columns[place]]
                raise InputError(
                    f"line {line}, feature {index}: an integer above 2^53 would be rounded beside "
                    "the floats; subtract an offset"
                )
        return values


def _pair(pair: str, line: int) -> tuple[int, float]:
    key, colon, text = pair.partition(":")
    try:
        index = int(key if colon else "")
    except ValueError:
        raise InputError(
            f"line {line}: expected index:value, such as 3:0.5; got {pair!r:.40}"
        ) from None
    if (value := finite_number(text)) is None:
        raise InputError(f"line {line}, feature {index}: {text!r:.40} is not a finite number")
    return index, value
