"""The rows of a large table through pandas, as long as `parse_table` would read them alike."""

import io
import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.matrices import Floats, Indices
from teachopt.formats.tables.cells import EXACT_FLOAT_INTEGERS, coded

# Before 3.1, pandas's default conversion is exact only up to 15 digits. From then on it is exact.
_EXACT_PANDAS = (3, 1)
_MANY_DIGITS = re.compile(r"[0-9.]{17}|[0-9][eE][-+]?[0-9]")
_SAMPLED_CHARACTERS = 2**16
# Every feature is parsed as a float, which may have rounded an integer near that limit.
_LARGEST_FEATURE = EXACT_FLOAT_INTEGERS // 2


class UnusualTableError(ValueError):
    """pandas might read this table differently from `parse_table`."""


def line_start(text: str, line: int) -> int:
    start = 0
    for _ in range(line - 1):
        start = text.index("\n", start) + 1
    return start


def parse_rows(
    text: str, first_line: int, delimiter: str, width: int, features: Collection[int]
) -> tuple[list[NDArray[Any]], range | None]:
    """The columns from that line on: floats for the features, and strings for the others.

    Also the line of each row, unless an empty line or a cell of several lines hides it.
    """
    import pandas as pd

    start = line_start(text, first_line)
    stream = io.BytesIO(text.encode())
    stream.seek(len(text[:start].encode()))
    has_many_digits = _MANY_DIGITS.search(text, start, start + _SAMPLED_CHARACTERS)
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= _EXACT_PANDAS
    precision = {"float_precision": "round_trip"} if has_many_digits and not is_exact else {}
    frame = pd.read_csv(
        stream,
        sep=delimiter,
        header=None,
        dtype={column: float if column in features else object for column in range(width)},
        na_filter=False,
        **precision,
    )
    arrays = [frame[column].to_numpy() for column in frame.columns]
    if len(arrays) != width:
        raise UnusualTableError("the rows are not as wide as the header")

    # A short row that pandas padded ends in a blank, as a full row may. It lacks a delimiter.
    if arrays[-1].dtype == object and (arrays[-1] == "").any():
        quoted = sum("".join(array).count(delimiter) for array in arrays if array.dtype == object)
        if text.count(delimiter, start) - quoted != len(frame) * (width - 1):
            raise UnusualTableError("a row is short")
    line_count = text.count("\n", start) + (not text.endswith("\n"))
    return arrays, range(first_line, first_line + line_count) if line_count == len(frame) else None


def coded_cells(array: NDArray[Any]) -> tuple[list[str], Indices]:
    """As `coded`, with the text cleaned as `parse_table` would clean it."""
    import pandas as pd

    codes, uniques = pd.factorize(array)
    distinct = uniques.tolist()
    joined = "".join(distinct)
    if '"' in joined:
        raise UnusualTableError("the parsers differ on stray quotation marks")
    is_clean = joined.isascii() and joined.isprintable() and " " not in joined
    if is_clean:
        return distinct, codes
    distinct, merged = coded([unicodedata.normalize("NFC", cell.strip()) for cell in distinct])
    return distinct, merged[codes]


def feature_column(values: Floats, *, may_be_integers: bool) -> NDArray[Any]:
    is_exact = max(values.max(), -values.min()) < _LARGEST_FEATURE
    if not is_exact:
        raise UnusualTableError("a number is huge, or is NaN")
    if may_be_integers and (values == np.rint(values)).all():
        return values.astype(np.int64)
    return values
