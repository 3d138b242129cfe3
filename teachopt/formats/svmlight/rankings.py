"""SVMlight ranking files: a query is a state, and its most relevant documents are best."""

import logging
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.files import without_gzip
from teachopt.core.wording import count_of
from teachopt.formats.contents import decode, naming, read_bytes
from teachopt.formats.svmlight.indexed_rows import IndexedRows, finite_number, numbered_fields
from teachopt.formats.tables.cells import text_labels
from teachopt.formats.tables.choice_rows import ChoiceRows, instance_from_rows
from teachopt.formats.tables.options import TableOptions
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.linear_instance import LinearInstance

_LOG = logging.getLogger(__name__)
# A file is known by any of so many first lines, so that a fault in the first is named.
_LINES_SEEN = 5
# LightGBM's and XGBoost's names for the file that gives the size of each query.
_GROUP_SUFFIXES = (".query", ".group")


def looks_like_rankings(text: str) -> bool:
    """Whether a line has `qid:` after its first field, or in place of it."""
    lines = (" ".join(fields[:3]) for _, fields in islice(numbered_fields(text), _LINES_SEEN))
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
    listed = IndexedRows()
    for line, (first, *pairs) in numbered_fields(text):
        if (grade := finite_number(first)) is None:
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
        for line, fields in numbered_fields(decode(read_bytes(groups))):
            if not re.fullmatch(r"0*[1-9][0-9]{0,17}", " ".join(fields)):
                raise InputError(f"line {line}: expected the number of lines of one query")
            sizes.append(int(fields[0]))
        count = sum(1 for _ in numbered_fields(text))
        if sum(sizes) != count:
            raise InputError(
                f"its queries have {count_of(sum(sizes), 'line')}, and the data {count}"
            )
    _LOG.info("no line has qid:, so the queries are those of %s", groups.name)
    return chain.from_iterable(repeat(str(query), size) for query, size in enumerate(sizes))
