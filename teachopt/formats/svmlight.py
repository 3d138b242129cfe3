"""SVMlight ranking files: a query is a state, and its most relevant documents are best."""

import math
import re
from collections import Counter

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.formats.tables.cells import coded, text_labels
from teachopt.formats.tables.choices import Rows, assemble
from teachopt.formats.tables.options import TableOptions, find_column
from teachopt.problems.linear_instance import LinearInstance


def looks_like_svmlight(text: str) -> bool:
    return re.match(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*[-+.\d]+[ \t]+qid:", text) is not None


def read_svmlight(text: str, name: str, options: TableOptions) -> LinearInstance:
    """An action is a document's position within its query. A feature that is absent is 0."""
    options.refuse_all_but(["features", "weights"], "an SVMlight file")
    lines, documents = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if fields := line.partition("#")[0].split():
            lines.append(number)
            documents.append(_document(fields, number))
    queries, state = coded([query for _, query, _ in documents])
    ids = sorted({feature for *_, features in documents for feature in features})
    if options.features is not None:
        ids = [ids[find_column(ids, feature)] for feature in options.features]
    require_within(len(documents) * len(ids), MAX_ARRAY_CELLS, "cells in features")
    seen: Counter[str] = Counter()
    action = []
    for _, query, _ in documents:
        action.append(seen[query])
        seen[query] += 1
    relevance, top = np.array([grade for grade, *_ in documents]), np.full(len(queries), -np.inf)
    np.maximum.at(top, state, relevance)
    rows = Rows(
        (text_labels(queries), state),
        (range(max(action) + 1), np.array(action)),
        relevance == top[state],
        np.ones(len(documents), bool),
        ids,
        np.array([[features.get(i, 0.0) for i in ids] for *_, features in documents]),
        lambda row: f"line {lines[row]}",
    )
    return assemble(rows, options.weights, name)


def _document(fields: list[str], line: int) -> tuple[float, str, dict[int, float]]:
    try:
        features = {
            int(key): float(value) for key, value in (field.split(":") for field in fields[2:])
        }
        grade, marked = float(fields[0]), fields[1].startswith("qid:")
    except (ValueError, IndexError):
        marked = False
    if not marked or len(features) != len(fields) - 2 or not math.isfinite(grade):
        raise InputError(
            f"line {line}: expected a relevance, qid:N, then index:value for distinct features"
        )
    return grade, fields[1].removeprefix("qid:"), features
