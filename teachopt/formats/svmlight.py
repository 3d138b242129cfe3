"""SVMlight ranking files: a query is a state, and its most relevant documents are best."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.formats.tables.cells import coded, text_labels
from teachopt.formats.tables.choice_rows import ChoiceRows, instance_from_rows
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.problems.feature_names import made_distinct
from teachopt.problems.linear_instance import LinearInstance


class _Document(NamedTuple):
    line: int
    relevance: float
    query: str
    features: dict[int, float]


def looks_like_svmlight(text: str) -> bool:
    """Whether the first line after any comments begins with a number and `qid:`."""
    return re.match(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*[-+.\d]+[ \t]+qid:", text) is not None


def read_svmlight(text: str, name: str, options: TableOptions) -> LinearInstance:
    """An action is a document's position within its query. A feature that is absent is 0."""
    options.refuse_all_but(["features", "weights"], "an SVMlight file")
    documents = []
    for number, line in enumerate(text.split("\n"), 1):
        if fields := line.partition("#")[0].split():
            documents.append(_document(fields, number))
    ids = sorted({feature for document in documents for feature in document.features})
    if options.features is not None:
        ids = [ids[find_column(ids, feature)] for feature in options.features]
    require_within(len(documents) * len(ids), MAX_ARRAY_CELLS, "cells in features")

    queries, state = coded([document.query for document in documents])
    action = _positions_within_queries(documents)
    relevance = np.array([document.relevance for document in documents])
    highest = np.full(len(queries), -np.inf)
    np.maximum.at(highest, state, relevance)
    rows = ChoiceRows(
        states=(text_labels(queries), state),
        actions=(range(max(action) + 1), np.array(action)),
        chosen=relevance == highest[state],
        offered=np.ones(len(documents), bool),
        features=ids,
        feature_names=made_distinct(f"x{number}" for number in ids),
        values=np.array([[features.get(i, 0.0) for i in ids] for *_, features in documents]),
        locate=lambda row: f"line {documents[row].line}",
    )
    return instance_from_rows(rows, options.weights, name)


def _positions_within_queries(documents: list[_Document]) -> list[int]:
    seen: Counter[str] = Counter()
    positions = []
    for document in documents:
        positions.append(seen[document.query])
        seen[document.query] += 1
    return positions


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
    return _Document(line, relevance, query.removeprefix("qid:"), features)


def _malformed(line: int) -> InputError:
    return InputError(
        f"line {line}: expected a relevance, qid:N, then index:value for distinct features"
    )
