"""LIBSVM classification files: SVMlight's lines without `qid:`, each a row with its class."""

import math
import re

from teachopt.core.errors import InputError
from teachopt.formats.indexed_rows import IndexedRows, numbered_fields
from teachopt.formats.tables.options import TableOptions
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.pool import Pool

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
_CLASS = r"[ \t]*[-+.,\d]++"
_PAIR = r"[ \t]++\d++:[^\s#:]++"
_END = r"[ \t]*(?:#.*)?(?:\n|\Z)"
# A row of zeros is its class alone. One line with pairs could still be a table's header.
_BEGINNING = re.compile(
    rf"(?:{_COMMENTS}{_CLASS}{_END})*+{_COMMENTS}{_CLASS}(?:{_PAIR})++{_END}"
    rf"{_COMMENTS}{_CLASS}(?:{_PAIR}|{_END})"
)
# With fewer cells listed than this, the rows stay sparse. A tuning value.
_LEAST_DENSE_SHARE = 0.25


def looks_like_libsvm(text: str) -> bool:
    return _BEGINNING.match(text) is not None


def read_libsvm(text: str, name: str, options: TableOptions) -> Pool:
    """A feature that is absent is 0, and one that no line lists is left out."""
    options.refuse_all_but(["features"], "a LIBSVM file, whose lines begin with their class")
    labels, rows = [], IndexedRows()
    for line, fields in numbered_fields(text):
        label, features = _row(fields, line)
        labels.append(label)
        rows.add(features)
    ids, values = rows.matrix(options.features)
    is_dense = values.nnz >= _LEAST_DENSE_SHARE * len(labels) * len(ids)
    names = made_distinct(f"x{number}" for number in ids)
    return Pool(values.toarray() if is_dense else values, labels, feature_names=names, name=name)


def _row(fields: list[str], line: int) -> tuple[int, dict[int, float]]:
    first, *pairs = fields
    malformed = InputError(
        f"line {line}: expected a class as a whole number, then index:value for distinct features"
    )
    try:
        label = float(first)
        features = {int(key): float(value) for key, value in (pair.split(":") for pair in pairs)}
    except ValueError:
        raise malformed from None
    repeats_a_feature = len(features) < len(pairs)
    if repeats_a_feature or not label.is_integer():
        raise malformed
    if not all(map(math.isfinite, features.values())):
        raise InputError(f"line {line}: a value is missing or infinite")
    return int(label), features
