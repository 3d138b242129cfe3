"""SVMlight ranking files: a query is a state, and its most relevant documents are best."""

import math
import re
from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np

from teachopt.core.errors import InputError
from teachopt.formats.indexed_rows import IndexedRows, numbered_fields
from teachopt.formats.tables.cells import text_labels
from teachopt.formats.tables.choice_rows import ChoiceRows, instance_from_rows
from teachopt.formats.tables.options import TableOptions
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.linear_instance import LinearInstance


class _Document(NamedTuple):
    relevance: float
    query: str
    features: dict[int, float]


def looks_like_svmlight(text: str) -> bool:
    """Whether the first line after any comments begins with a number and `qid:`."""
    return re.match(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*[-+.\d]+[ \t]+qid:", text) is not None


def read_svmlight(text: str, name: str, options: TableOptions) -> LinearInstance:
    """An action is a document's position within its query. A feature that is absent is 0."""
    options.refuse_all_but(["features", "weights"], "an SVMlight file")
    place_of_query: dict[str, int] = {}
    seen: Counter[str] = Counter()
    lines, states, actions, grades = array("q"), array("q"), array("q"), array("d")
    listed = IndexedRows()
    for line, fields in numbered_fields(text):
        grade, query, features = _document(fields, line)
        lines.append(line)
        states.append(place_of_query.setdefault(query, len(place_of_query)))
        actions.append(seen[query])
        seen[query] += 1
        grades.append(grade)
        listed.add(features)
    ids, values = listed.matrix(options.features)

    state, relevance = np.asarray(states, np.intp), np.asarray(grades)
    highest = np.full(len(place_of_query), -np.inf)
    np.maximum.at(highest, state, relevance)
    rows = ChoiceRows(
        states=(text_labels(list(place_of_query)), state),
        actions=(range(max(seen.values())), np.asarray(actions, np.intp)),
        chosen=relevance == highest[state],
        offered=np.ones(len(lines), bool),
        features=ids,
        feature_names=made_distinct(f"x{number}" for number in ids),
        values=values,
        locate=lambda row: f"line {lines[row]}",
    )
    return instance_from_rows(rows, options.weights, name)


def _document(fields: list[str], line: int) -> _Document:
    try:
        grade, query, *pairs = fields
        relevance = float(grade)
        features = {int(key): float(value) for key, value in (pair.split(":") for pair in pairs)}
    except ValueError:
        raise _malformed(line) from None
    repeats_a_feature = len(features) < len(pairs)
    if not query.startswith("qid:") or repeats_a_feature or not math.isfinite(relevance):
        raise _malformed(line)
    return _Document(relevance, query.removeprefix("qid:"), features)


def _malformed(line: int) -> InputError:
    return InputError(
        f"line {line}: expected a relevance, qid:N, then index:value for distinct features"
    )
