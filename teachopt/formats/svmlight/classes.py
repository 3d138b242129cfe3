"""LIBSVM classification files: SVMlight's lines without `qid:`, each a row with its class."""

import logging
import re

from teachopt.core.errors import InputError
from teachopt.formats.svmlight.indexed_rows import (
    COMMENTS,
    IndexedRows,
    finite_number,
    numbered_fields,
)
from teachopt.formats.tables.options import TableOptions
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.pool import Pool

_LOG = logging.getLogger(__name__)
_CLASS = r"[ \t]*[-+.,\d]++(?:[eE][-+]?\d+)?"
_PAIR = r"[ \t]++\d++:[^\s#:]++"
_END = r"[ \t]*(?:#.*)?(?:\n|\Z)"
# A row of zeros is its class alone. One line with pairs could still be a table's header.
_BEGINNING = re.compile(
    rf"(?:{COMMENTS}{_CLASS}{_END})*+{COMMENTS}{_CLASS}(?:{_PAIR})++{_END}"
    rf"{COMMENTS}{_CLASS}(?:{_PAIR}|{_END})"
)
# With fewer cells listed than this, the rows stay sparse. A tuning value.
_LEAST_DENSE_SHARE = 0.25


def looks_like_libsvm(text: str) -> bool:
    return _BEGINNING.match(text) is not None


def read_libsvm(text: str, name: str, options: TableOptions) -> Pool:
    """A feature that is absent is 0, and one that no line lists is left out."""
    options.refuse_all_but(["features"], "a LIBSVM file, whose lines begin with their class")
    labels, rows = [], IndexedRows()
    for line, (first, *pairs) in numbered_fields(text):
        labels.append(_class(first, line))
        rows.add(pairs, line)
    _LOG.info("no line has qid:, so each is read as a row with its class, and not as a ranking")
    ids, values = rows.matrix(options.features)
    is_dense = values.nnz >= _LEAST_DENSE_SHARE * len(labels) * len(ids)
    names = made_distinct(f"x{number}" for number in ids)
    return Pool(values.toarray() if is_dense else values, labels, feature_names=names, name=name)


def _class(text: str, line: int) -> int:
    label = finite_number(text)
    if label is None or label % 1:
        raise InputError(
            f"line {line}: expected a class as a whole number, got {text!r:.40}; "
            "if it is a relevance, qid: is missing after it"
        )
    return int(label)
