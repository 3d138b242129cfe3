"""Rows and columns that are mostly blank, so that a far-off cell costs no more than a near one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, repeat
from operator import eq
from typing import Any

# Tuning values: below this length, or with more than one cell in so many filled, a list is better.
LEAST_SPARSE_LENGTH = 64
_CELLS_PER_FILLED = 16


class SparseCells(Sequence[str]):
    """Reads like a list of cells, and stores only those that are not blank, in order."""

    __slots__ = ("_length", "filled")

    def __init__(self, filled: dict[int, str], length: int) -> None:
        self.filled = filled
        self._length = length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, place: Any) -> Any:
        places = range(self._length)[place]
        if isinstance(places, int):
            return self.filled.get(places, "")
        return list(map(self.filled.get, places, repeat("")))

    def __iter__(self) -> Iterator[str]:
        return map(self.filled.get, range(self._length), repeat(""))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence) or len(other) != self._length:
            return False
        if isinstance(other, SparseCells):
            return self.filled == other.filled
        return all(map(eq, self, other))

    __hash__ = None  # type: ignore[assignment]


def is_mostly_blank(filled: int, length: int) -> bool:
    return length >= LEAST_SPARSE_LENGTH and filled * _CELLS_PER_FILLED <= length


def from_filled(filled: dict[int, str], length: int) -> Sequence[str]:
    cells = SparseCells(filled, length)
    return cells if is_mostly_blank(len(filled), length) else list(cells)


def filled_cells(cells: Sequence[str]) -> Iterable[tuple[int, str]]:
    """The place and the text of each cell that is not blank."""
    if isinstance(cells, SparseCells):
        return cells.filled.items()
    return compress(enumerate(cells), cells)


def is_blank(cells: Sequence[str]) -> bool:
    return not (cells.filled if isinstance(cells, SparseCells) else any(cells))


def distinct_cells(cells: Sequence[Any]) -> list[Any]:
    """Each once, in order of appearance."""
    if not isinstance(cells, SparseCells):
        return list(dict.fromkeys(cells))
    texts = list(cells.filled.values())
    first_blank = next(place for place in range(len(cells)) if place not in cells.filled)
    return list(dict.fromkeys([*texts[:first_blank], "", *texts[first_blank:]]))


def transposed(rows: Sequence[Sequence[str]], width: int) -> list[Sequence[str]]:
    """The columns of rows that have no filled cell past `width`."""
    columns: list[dict[int, str]] = [{} for _ in range(width)]
    for number, row in enumerate(rows):
        for place, cell in filled_cells(row):
            columns[place][number] = cell
    return [from_filled(column, len(rows)) for column in columns]
