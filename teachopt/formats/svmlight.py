"""Lines of `index:value` pairs: SVMlight's rankings by query, and LIBSVM's rows with a class.

In a ranking file, a query is a state, and its most relevant documents are best. A LIBSVM file has
the same lines without `qid:`.
"""

import logging
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
from scipy import sparse

from teachopt.core.contents import decode, lines_of, naming, read_bytes
from teachopt.core.errors import InputError
from teachopt.core.files import without_gzip
from teachopt.core.labels import Label
from teachopt.core.limits import EXACT_INTEGER_LIMIT, MAX_ARRAY_CELLS, MAX_INTEGER, require_within
from teachopt.core.matrices import Matrix
from teachopt.core.wording import count_of
from teachopt.formats.tables.cells import text_labels
from teachopt.formats.tables.choice_rows import ChoiceRows, instance_from_rows
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.lessons.feature_names import made_distinct
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool

_COMMENTS = r"(?:[ \t]*(?:#.*)?\n)*+"
"""A pattern for blank lines and comments."""
_LOG = logging.getLogger(__name__)
# A file is known by any of so many first lines, so that a fault in the first is named.
_LINES_SEEN = 5
# LightGBM's and XGBoost's names for the file that gives the size of each query.
_GROUP_SUFFIXES = (".query", ".group")
_CLASS = r"[ \t]*[-+.,\d]++(?:[eE][-+]?\d+)?"
_PAIR = r"[ \t]++\d++:[^\s#:]++"
_END = r"[ \t]*(?:#.*)?(?:\n|\Z)"
# A row of zeros is its class alone. One line with pairs could still be a table's header.
_BEGINNING = re.compile(
    rf"(?:{_COMMENTS}{_CLASS}{_END})*+{_COMMENTS}{_CLASS}(?:{_PAIR})++{_END}"
    rf"{_COMMENTS}{_CLASS}(?:{_PAIR}|{_END})"
)
# With fewer cells listed than this, the rows stay sparse. A tuning value.
_LEAST_DENSE_SHARE = 0.25


def _numbered_fields(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that is more than a comment, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        if fields := line.partition("#")[0].split():
            yield number, fields


def _finite_number(text: str) -> float | None:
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


class _IndexedRows:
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
                    f"line {line}, feature {index}: an integer above 2^53 would be rounded, since "
                    "other values are floats; subtract a constant from this feature"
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
    if (value := _finite_number(text)) is None:
        raise InputError(f"line {line}, feature {index}: {text!r:.40} is not a finite number")
    return index, value


def looks_like_rankings(text: str) -> bool:
    """Whether a line has `qid:` after its first field, or in place of it."""
    lines = (" ".join(fields[:3]) for _, fields in islice(_numbered_fields(text), _LINES_SEEN))
    return any(re.match(r"[-+.\w]+ qid:[^\s,;]*( |$)|qid:\S+ \d+:", line) for line in lines)


def group_file(file: Path) -> Path | None:
    """The file beside this one that says how many lines each query has."""
    names = (f"{base.name}{end}" for base in (file, without_gzip(file)) for end in _GROUP_SUFFIXES)
    return next(filter(Path.is_file, map(file.with_name, names)), None)


def read_rankings(
    text: str, name: str, options: TableOptions, groups: Path | None = None
) -> LinearInstance:
    """An action is a document's position within its query. A feature that is absent is 0."""
    options.refuse_all_but(["features", "weights"], "an SVMlight file")
    queries = None if groups is None else _queries(groups, text)
    place_of_query: dict[str, int] = {}
    seen: Counter[str] = Counter()
    lines, states, actions = array("q"), array("q"), array("q")
    grades, highest = list[float](), dict[int, float]()
    listed = _IndexedRows()
    for line, (first, *pairs) in _numbered_fields(text):
        if (grade := _finite_number(first)) is None:
            raise InputError(f"line {line}: expected a relevance first; got {first!r:.40}")
        query = _query(pairs, line) if queries is None else next(queries)
        state = place_of_query.setdefault(query, len(place_of_query))
        lines.append(line)
        states.append(state)
        actions.append(seen[query])
        seen[query] += 1
        grades.append(grade)
        highest[state] = max(grade, highest.get(state, grade))
        listed.add(pairs, line)
    ids, values = listed.matrix(options.features)
    rows = ChoiceRows(
        states=(text_labels(list(place_of_query)), np.asarray(states, np.intp)),
        actions=(range(max(seen.values())), np.asarray(actions, np.intp)),
        chosen=np.array([grade == highest[s] for grade, s in zip(grades, states, strict=True)]),
        offered=np.ones(len(lines), bool),
        features=ids,
        feature_names=made_distinct(f"x{number}" for number in ids),
        values=values,
        locate=lambda row: f"line {lines[row]}",
    )
    return instance_from_rows(rows, options.weights, name)


def _query(fields: list[str], line: int) -> str:
    """Take the query off the front of the fields."""
    if not fields or not re.fullmatch("qid:.+", fields[0]):
        raise InputError(
            f"line {line}: qid: and the query's number are missing after the relevance"
        )
    return fields.pop(0).removeprefix("qid:")


def _queries(groups: Path, text: str) -> Iterator[str]:
    """The query of each line. They are numbered from 0."""
    with naming(groups):
        sizes = []
        for line, fields in _numbered_fields(decode(read_bytes(groups))):
            if not re.fullmatch(r"0*[1-9][0-9]{0,17}", " ".join(fields)):
                raise InputError(f"line {line}: expected the number of lines of one query")
            sizes.append(int(fields[0]))
        count = sum(1 for _ in _numbered_fields(text))
        if sum(sizes) != count:
            raise InputError(
                f"its queries have {count_of(sum(sizes), 'line')}, but the data file has {count}"
            )
    _LOG.info("no line has qid:, so the size of each query is read from %s", groups.name)
    return chain.from_iterable(repeat(str(query), size) for query, size in enumerate(sizes))


def looks_like_libsvm(text: str) -> bool:
    return _BEGINNING.match(text) is not None


def read_libsvm(text: str, name: str, options: TableOptions) -> Pool:
    """A feature that is absent is 0, and one that no line lists is left out."""
    options.refuse_all_but(["features"], "a LIBSVM file, whose lines begin with their class")
    labels, rows = [], _IndexedRows()
    for line, (first, *pairs) in _numbered_fields(text):
        labels.append(_class(first, line))
        rows.add(pairs, line)
    _LOG.info("no line has qid:, so each is read as a row with its class, and not as a ranking")
    ids, values = rows.matrix(options.features)
    is_dense = values.nnz >= _LEAST_DENSE_SHARE * len(labels) * len(ids)
    names = made_distinct(f"x{number}" for number in ids)
    return Pool(values.toarray() if is_dense else values, labels, feature_names=names, name=name)


def _class(text: str, line: int) -> int:
    label = _finite_number(text)
    if label is None or label % 1:
        raise InputError(
            f"line {line}: expected a class as a whole number, got {text!r:.40}; "
            "if it is a relevance, qid: is missing after it"
        )
    return int(label)
