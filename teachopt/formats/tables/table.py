"""A table's columns, from a file or a DataFrame, and what their cells mean."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import getitem
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from teachopt.core.alignment import aligned
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, is_missing, listed
from teachopt.core.matrices import Indices, Mask
from teachopt.formats.tables.cells import (
    MISSING,
    clashing_marks,
    coded,
    decimal_marks,
    is_number,
    key_of,
    number,
    text_labels,
    truth,
)

Coded = tuple[Sequence[Label], Indices]
"""Distinct labels in order of appearance, and each row's place among them."""

# pandas and R leave the index's header blank, and pandas gives it a name when it reads it again.
_UNNAMED = re.compile(r"|unnamed: \d+(\.\d+)?", re.IGNORECASE)


def is_unnamed(header: Label) -> bool:
    return _UNNAMED.fullmatch(str(header)) is not None


@dataclass(frozen=True)
class Column:
    """
    Attributes
    ----------
    cells
        Text, or the numbers that pandas, a workbook or a DataFrame has typed already.
    lines
        The line of each cell in its file. A DataFrame has row numbers instead.
    """

    name: Label
    cells: NDArray[Any]
    lines: Indices
    is_from_file: bool = True

    def at(self, rows: Mask) -> Self:
        return self if rows.all() else replace(self, cells=self.cells[rows], lines=self.lines[rows])

    @cached_property
    def _coded(self) -> tuple[list[Any], Indices]:
        import pandas as pd

        # A file has no NaN to keep, and looking for one takes time.
        codes, distinct = pd.factorize(self.cells, use_na_sentinel=self.is_from_file)
        found = distinct.tolist()
        values = [x.strip() if type(x) is str else "" if is_missing(x) else x for x in found]
        if values == found:
            return values, codes
        values, merged = coded(values)
        return values, merged[codes]

    @property
    def values(self) -> list[Any]:
        """The distinct cells in order of appearance. A blank is the empty text."""
        return self._coded[0]

    @property
    def codes(self) -> Indices:
        """Each row's place among the values."""
        return self._coded[1]

    @cached_property
    def texts(self) -> list[str]:
        """The values as text."""
        return list(map(str, self.values))

    def row_texts(self) -> list[str]:
        return list(np.array(self.texts, object)[self.codes])

    def where(self, test: Callable[[str], object]) -> Mask:
        """The rows whose text passes the test."""
        return np.fromiter(map(test, self.texts), bool, len(self.texts))[self.codes]

    @property
    def is_typed(self) -> bool:
        return self.cells.dtype.kind in "biuf"

    @property
    def is_blank(self) -> bool:
        return all(not x.strip() if isinstance(x, str) else is_missing(x) for x in self.cells)

    @property
    def missing(self) -> Mask:
        if self.is_typed:
            return np.asarray(np.isnan(self.cells))
        return self.where(lambda text: text.casefold() in MISSING)

    @property
    def holds_truths(self) -> bool:
        """Whether every known cell is true or false, with one mark for each."""
        known = [text for text in self.texts if text.casefold() not in MISSING]
        return all(truth(text) is not None for text in known) and not clashing_marks(known)

    def row_name(self, row: int) -> str:
        return f"{'line' if self.is_from_file else 'row'} {self.lines[row]}"

    def refuse(self, rows: Mask, problem: str, remedy: str = "") -> None:
        """Raise an error that names the first of these rows, if there is any."""
        if rows.any():
            row = int(rows.argmax())
            text = self.texts[self.codes[row]]
            cause = f"{text!r:.40} {problem}" if text else "the cell is blank"
            where = f"{self.row_name(row)}, column {self.name!r}"
            raise InputError(f"{where}: {cause}{remedy and '; '}{remedy}")

    def labels(self) -> Coded:
        if "" in self.values:
            self.refuse(self.where("".__eq__), "is not a label")
        if self.is_from_file:
            return text_labels(self.texts), self.codes
        return [x if type(x) in (str, int) else as_label(x) for x in self.values], self.codes

    def truths(self, *, blank_is_false: bool = False, remedy: str = "") -> Mask:
        """A blank is false if the column has no other mark for false, or if it is said to be."""
        remedy = remedy or "use 1/0, yes/no, TRUE/FALSE, or X and blank"
        meanings = {text: truth(text) for text in self.texts}
        if blank_is_false or False not in meanings.values():
            meanings[""] = False
        unknown = self.where(lambda text: meanings[text] is None)
        self.refuse(unknown, "is neither true nor false", remedy)
        if marks := clashing_marks(self.texts):
            raise InputError(f"column {self.name!r} mixes the marks {listed(marks)}; {remedy}")
        return self.where(meanings.get)

    @property
    def has_near_twins(self) -> bool:
        # In one pass over one text, since there may be a million labels.
        return len(set(_spelling("\0".join(self.texts)).split("\0"))) < len(self.texts)

    def spelled_alike(self, beside: Indices | None = None) -> Self:
        """Merge labels that differ only in spacing, and refuse any other near twins.

        Two spellings that come with the same code in `beside` are known to be different things.
        """
        if not self.has_near_twins:
            return self
        keys, group = coded([_spelling(x) if isinstance(x, str) else x for x in self.values])
        apart = set()
        if beside is not None:
            pairs, counts = np.unique(beside * len(keys) + group[self.codes], return_counts=True)
            apart = set((pairs[counts > 1] % len(keys)).tolist())
        first: dict[int, Any] = {}
        spellings = []
        for place, (value, key) in enumerate(zip(self.values, group.tolist(), strict=True)):
            usual = value if key in apart else first.setdefault(key, value)
            if str(usual).split() != str(value).split():
                self.refuse(
                    self.codes == place,
                    f"differs from {usual!r:.40} only in letter case or punctuation; "
                    "spell them alike if they are the same, and rename one if they are not",
                )
            spellings.append(usual)
        return replace(self, cells=np.fromiter(spellings, object)[self.codes])


@dataclass(frozen=True)
class Table:
    """`decimal` is the decimal mark, if it is known already."""

    columns: list[Column]
    decimal: str | None = None
    delimiter: str | None = None

    @classmethod
    def of(cls, columns: Mapping[Any, Any], decimal: str | None) -> Self:
        """From a DataFrame or a mapping. Several Series go by the index of the first."""
        index = next((x.index for _, x in columns.items() if hasattr(x, "iloc")), None)
        arrays = [
            (name, _as_array(aligned(values, f"the column {name!r}", index)))
            for name, values in columns.items()
        ]
        lengths = {len(array) for _, array in arrays}
        if len(lengths) != 1 or 0 in lengths:
            raise InputError("the table needs at least one row, and columns of equal length")
        rows = np.arange(lengths.pop())
        return cls([Column(name, array, rows, False) for name, array in arrays], decimal)

    @cached_property
    def names(self) -> list[Label]:
        return [column.name for column in self.columns]

    @property
    def count(self) -> int:
        return len(self.columns[0].cells)

    def decimal_mark(self, columns: Sequence[Column]) -> str:
        """Point or comma, from the first of these cells that can be read only one way."""
        if self.decimal is not None:
            return self.decimal
        doubtful = None
        for column in (column for column in columns if not column.is_typed):
            for value in column.values:
                has_mark = isinstance(value, str) and ("." in value or "," in value)
                marks = decimal_marks(value) if has_mark else []
                if len(marks) == 1:
                    return marks[0]
                # Only where commas part the cells is a point sure to be no thousands mark.
                if marks and (self.delimiter != "," or "," in value):
                    doubtful = doubtful or (column, value)
        if doubtful:
            column, value = doubtful
            column.refuse(
                column.where(value.__eq__),
                "could hold a decimal mark or a thousands mark; settle it with decimal='.' or "
                "decimal=',' (--decimal on the command line)",
            )
        return "."

    def numbers(self, columns: Sequence[Column]) -> list[NDArray[Any]]:
        """Each column as numbers. One that holds words for true and false gives 1 and 0."""
        decimal = self.decimal_mark(columns)
        return [_numbers(column, decimal) for column in columns]


def holds_truth_words(column: Column) -> bool:
    """Such as yes and no, or X and blank. Beside a number, T means something else."""
    if column.is_typed or any(map(is_number, column.texts)):
        return False
    marks = [truth(text) for text in column.texts if text]
    has_gaps = "" in column.texts and False in marks
    return bool(marks) and None not in marks and not has_gaps and column.holds_truths


def joint_labels(columns: Sequence[Column]) -> Coded:
    """Of several columns, each label is a tuple."""
    parts = [column.labels() for column in columns]
    if len(parts) == 1:
        return parts[0]
    distinct, codes = coded(list(zip(*(codes.tolist() for _, codes in parts), strict=True)))
    names = [labels for labels, _ in parts]
    return [tuple(map(getitem, names, places)) for places in distinct], codes


def _spelling(labels: str) -> str:
    """Without letter case, spacing, the width of letters, and the period that ends a word."""
    return re.sub(r"\.(?=\0|\Z)(?<=\w\.)", "", key_of(unicodedata.normalize("NFKC", labels)))


def _numbers(column: Column, decimal: str) -> NDArray[Any]:
    if holds_truth_words(column):
        return column.truths().astype(np.int64)
    if column.is_typed:
        numbers = numeric_array(column.cells, f"column {column.name!r}")
    else:
        values = [number(x, decimal) if isinstance(x, str) else x for x in column.values]
        if None in values:
            place = values.index(None)
            hint = f" with the decimal mark {decimal!r}" if is_number(column.texts[place]) else ""
            column.refuse(column.codes == place, f"is not a number{hint}")
        numbers = numeric_array(values, f"column {column.name!r}")[column.codes]
    column.refuse(~np.isfinite(numbers), "is not a finite number")
    return numbers


def _as_array(values: object) -> NDArray[Any]:
    # NumPy would turn dates and durations into integers, so they stay objects.
    if hasattr(values, "dtype") and getattr(values.dtype, "kind", "O") not in "mMU":
        return np.asarray(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"a column must be a list of values; got {values!r:.40}")
    return np.fromiter(values, object)
