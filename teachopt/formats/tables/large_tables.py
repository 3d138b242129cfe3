"""A large, plain long table, read by a C parser. Anything unusual goes the careful way."""

import importlib.util
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.matrices import Mask
from teachopt.formats.tables.cells import coded, decimal_mark, text_labels, truths
from teachopt.formats.tables.choices import (
    OPTIONS,
    choices_from,
    header_row,
    long_layout,
    looks_like_choices,
)
from teachopt.formats.tables.columns import ArrayColumns, Coded
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import parse_table
from teachopt.problems.linear_instance import LinearInstance

HEAD_CHARACTERS = 2**16
# pandas's fastest conversion is exact only up to 15 digits.
_MANY_DIGITS = re.compile(r"[0-9.]{17}|[0-9][eE][-+]?[0-9]")


class _ParsedColumns(ArrayColumns):
    def __init__(self, names: Sequence[str], arrays: Sequence[Any], factorize: Any) -> None:
        super().__init__(zip(names, arrays, strict=True))
        self._factorize = factorize

    def labels(self, column: int) -> Coded:
        distinct, codes = self._cells(column)
        if "" in distinct:
            raise InputError("a label is blank")
        return text_labels(distinct), codes

    def truths(self, column: int) -> Mask:
        distinct, codes = self._cells(column)
        return np.asarray(truths(distinct, str)[codes])

    def _cells(self, column: int) -> tuple[list[str], Any]:
        distinct, codes = self._factorize(self._arrays[column])
        joined = "".join(distinct)
        if '"' in joined:
            raise InputError("the parsers differ on stray quotation marks")
        if joined.isascii() and joined.isprintable() and " " not in joined:
            return distinct, codes
        distinct, merged = coded([unicodedata.normalize("NFC", cell.strip()) for cell in distinct])
        return distinct, merged[codes]


def read_quickly(
    text: str, name: str, kind: str | None, options: TableOptions
) -> LinearInstance | None:
    """None if the file is small, is another kind, or holds anything that might be misread."""
    if len(text) < 4 * HEAD_CHARACTERS or options.wide or kind not in (None, "policy"):
        return None
    try:
        options.refuse_all_but(OPTIONS, "")
        head = parse_table(text[: text.rfind("\n", 0, HEAD_CHARACTERS) + 1])
        if head.delimiter == " " or not (kind or looks_like_choices(head, options)):
            return None
        header = header_row(head, options)
        names = head.rows[header]
        roles, features = long_layout(names, options)
        sample = head.after(header).columns(len(names))
        mark = options.decimal or decimal_mark(
            [(sample[c], str) for c in features], head.delimiter, default=""
        )
        # Among semicolons, a point past the sample could still be a thousands mark.
        in_doubt = not mark and head.delimiter == ";" and "." in text
        if mark == "," or in_doubt or set(features) & set(roles.values()):
            return None
        types = ["f8" if column in features else "O" for column in range(len(names))]
        parse = _by_pandas if importlib.util.find_spec("pandas") else _by_numpy
        arrays, factorize = parse(text, head.delimiter, head.lines[header + 1] - 1, types)
        for column in features:
            # A larger integer would have been rounded.
            if not max(arrays[column].max(), -arrays[column].min()) < 2**52:
                return None
            if not mark and (arrays[column] == np.rint(arrays[column])).all():
                arrays[column] = arrays[column].astype(np.int64)
        return choices_from(_ParsedColumns(names, arrays, factorize), options, name)
    except (ValueError, IndexError):
        return None


def _by_numpy(text: str, delimiter: str, skipped: int, types: list[str]) -> tuple[list[Any], Any]:
    cells = np.loadtxt(
        io.StringIO(text),
        ",".join(types),
        comments=None,
        delimiter=delimiter,
        skiprows=skipped,
        quotechar='"',
        ndmin=1,
    )
    return [cells[f"f{column}"] for column in range(len(types))], lambda array: coded(
        array.tolist()
    )


def _by_pandas(text: str, delimiter: str, skipped: int, types: list[str]) -> tuple[list[Any], Any]:
    """Several times faster, where pandas happens to be installed."""
    import pandas as pd

    start = 0
    for _ in range(skipped):
        start = text.index("\n", start) + 1
    stream = io.BytesIO(text.encode())
    stream.seek(len(text[:start].encode()))
    frame = pd.read_csv(
        stream,
        sep=delimiter,
        header=None,
        dtype=dict(enumerate(types)),
        na_filter=False,
        float_precision="round_trip" if _MANY_DIGITS.search(text, start, HEAD_CHARACTERS) else None,
    )
    arrays = [frame[column].to_numpy() for column in frame.columns]
    # pandas pads a short row with blanks, which only NumPy can tell from a blank cell.
    if len(arrays) != len(types) or (types[-1] == "O" and (arrays[-1] == "").any()):
        return _by_numpy(text, delimiter, skipped, types)

    def factorize(array: Any) -> tuple[list[str], Any]:
        codes, distinct = pd.factorize(array)
        return distinct.tolist(), codes

    return arrays, factorize
