"""A large, plain long table, read by NumPy's C parser. Anything unusual goes the careful way."""

import io
import unicodedata
from typing import Any

import numpy as np

from teachopt.data.linear_instance import LinearInstance
from teachopt.errors import InputError
from teachopt.formats.cells import coded, decimal_mark, text_labels
from teachopt.formats.choices import (
    OPTIONS,
    choices_from,
    header_row,
    long_layout,
    looks_like_choices,
)
from teachopt.formats.columns import ArrayColumns, Coded
from teachopt.formats.options import TableOptions
from teachopt.formats.table import parse_table

HEAD_CHARACTERS = 2**16


class _ParsedColumns(ArrayColumns):
    def labels(self, column: int) -> Coded:
        distinct, codes = coded(self._arrays[column].tolist())
        stripped, merged = coded([unicodedata.normalize("NFC", cell.strip()) for cell in distinct])
        if "" in stripped or any('"' in cell for cell in stripped):
            raise InputError("a label needs the careful reader")
        return text_labels(stripped), merged[codes]


def read_quickly(
    text: str, name: str, kind: str | None, options: TableOptions
) -> LinearInstance | None:
    """None if the file is small, is another kind, or holds anything that NumPy might misread."""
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
        types = [
            "f8" if c in features else "O" if c in roles.values() else "U1"
            for c in range(len(names))
        ]
        cells = np.loadtxt(
            io.StringIO(text),
            ",".join(types),
            comments=None,
            delimiter=head.delimiter,
            skiprows=head.lines[header + 1] - 1,
            quotechar='"',
            ndmin=1,
        )
        # Larger integers would have been rounded.
        if not all(abs(cells[f"f{c}"]).max() < 2**52 for c in features):
            return None
        columns = [
            _narrowed(cells[f"f{c}"]) if c in features else cells[f"f{c}"]
            for c in range(len(names))
        ]
        return choices_from(_ParsedColumns(zip(names, columns, strict=True)), options, name)
    except (ValueError, IndexError):
        return None


def _narrowed(values: Any) -> Any:
    return values.astype(np.int64) if (values == np.rint(values)).all() else values
