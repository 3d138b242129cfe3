"""Learners as JSON, and a ground distribution as a table."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from teachopt.catalogue.learner_for import learner_for
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import as_label
from teachopt.formats.documents import Document, kind_of, require_keys, well_formed
from teachopt.formats.tables.cells import (
    Locate,
    cell_labels,
    decimal_mark,
    plain_number,
    text_labels,
)
from teachopt.formats.tables.grid import read_grid
from teachopt.formats.tables.options import TableOptions
from teachopt.formats.tables.table import Table, csv_text
from teachopt.probabilistic.distributions.base import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.distributions.joint import JointDistribution
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples

_RATIO = re.compile(r"\s*-?\d{1,4000}\s*/\s*0*[1-9]\d{0,4000}\s*")
_PLAIN = re.compile(r"[+-]?(\d{1,4000}\.?\d{0,4000}|\.\d{1,4000})([eE][+-]?\d{1,3})?")
# A number with this many digits is a float that was printed, and carries its rounding.
_FLOAT_DIGITS = 15
_OPTIONS = ("replacement", "decimal", "features", "header", "names", "number_repeats")


def read_ground_table(table: Table, name: str, options: TableOptions) -> WSCLearner:
    options.refuse_all_but(_OPTIONS, "a ground distribution")
    if options.replacement is None:
        raise InputError(
            "say how witnesses are drawn: replacement=, or --replacement or --no-replacement"
        )
    grid = read_grid(
        table,
        options,
        lambda cell: not cell or any(_value(cell, mark) is not None for mark in ".,"),
    )
    located = [(cells, grid.locate(place)) for place, cells in enumerate(grid.columns)]
    decimal = options.decimal or decimal_mark(located, table.delimiter)
    columns = [
        [_cell(cell, decimal, locate, row) for row, cell in enumerate(cells)]
        for cells, locate in located
    ]
    return WSCLearner(
        list(zip(*columns, strict=True)),
        replacement=options.replacement,
        concepts=grid.concepts,
        domain=text_labels(grid.headers),
        name=name,
    )


def ground_table_text(learner: WSCLearner) -> str:
    if learner.to_dict().get("size_prior") is not None:
        raise InputError("a table cannot hold the learner's size_prior; write it as .json")
    rows = zip(cell_labels(learner.concepts), learner.ground.tolist(), strict=True)
    cells = (
        [label, *(f"{p:.16e}" if isinstance(p, float) else p for p in row)] for label, row in rows
    )
    return csv_text([["name", *cell_labels(learner.domain)], *cells])


def wsc_from(document: Document, name: str, replacement: bool | None = None) -> WSCLearner:
    require_keys(document, ["ground"], ["replacement", "concepts", "domain", "size_prior"])
    replacement = document.get("replacement") if replacement is None else replacement
    if replacement is None:
        raise InputError('say how witnesses are drawn: "replacement": true or false')
    sizes = _exact(document.get("size_prior"))
    with well_formed("size_prior"):
        sizes = {int(size): p for size, p in sizes.items()} if isinstance(sizes, Mapping) else sizes
    return WSCLearner(
        _exact(document["ground"]),
        replacement=replacement,
        size_prior=sizes,
        concepts=document.get("concepts"),
        domain=document.get("domain"),
        name=document.get("name", name),
    )


def joint_from(document: Document, name: str) -> JointDistribution:
    require_keys(document, ["examples", "concepts", "domain", "table"], [])
    examples = one_of(document["examples"], list(Examples), "kind of examples")
    with well_formed("joint distribution"):
        rows = [{as_label(witness): _exact(p) for witness, p in row} for row in document["table"]]
        table = dict(zip(map(as_label, document["concepts"]), rows, strict=True))
    return JointDistribution(
        table,
        positive=examples == Examples.SETS,
        multisets=examples == Examples.MULTISETS,
        domain=document["domain"],
        name=document.get("name", name),
    )


def matching_learner_from(document: Document, name: str) -> ProbabilisticLearner:
    with well_formed("learner"):
        labels = list(map(as_label, document["concepts"]))
        members, teacher = (
            dict(zip(labels, document[key], strict=True)) for key in ("members", "witnesses")
        )
        concepts = ConceptClass(members, domain=document["domain"], name=document.get("name", name))
        return learner_for(
            concepts, teacher, "jdtd++" if document["examples"] == "multisets" else "jdtd+"
        )


LEARNER_KINDS: dict[str, Callable[[Document, str], ProbabilisticLearner]] = {
    "wsc-learner": wsc_from,
    "joint-distribution": joint_from,
    "matching-learner": matching_learner_from,
}


def learner_from(document: Document) -> ProbabilisticLearner:
    reader = LEARNER_KINDS[kind_of(document, dict.fromkeys(LEARNER_KINDS, LEARNER_VERSION))]
    return reader(document, "")


def _exact(value: Any, depth: int = 0) -> Any:
    """Text such as "1/3" as a Fraction, anywhere in a table."""
    if isinstance(value, Mapping) and depth < 2:
        return {key: _exact(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < 2:
        return [_exact(item, depth + 1) for item in value]
    parsed = _value(value, ".") if isinstance(value, str) else None
    return value if parsed is None else parsed


def _cell(cell: str, decimal: str, locate: Locate, row: int) -> Fraction | float:
    value = _value(cell, decimal) if cell else Fraction(0)
    if value is None or value < 0:
        raise InputError(f"{locate(row)}: {cell!r:.40} is not a probability or a count")
    return value


def _value(cell: str, decimal: str) -> Fraction | float | None:
    if _RATIO.fullmatch(cell):
        return Fraction(cell.replace(" ", ""))
    plain = plain_number(cell.removesuffix("%").strip(), decimal)
    if plain is None or not _PLAIN.fullmatch(plain):
        return None
    digits = plain.lower().partition("e")[0]
    was_float = "." in digits and len(digits.replace(".", "").lstrip("+-0")) >= _FLOAT_DIGITS
    return (float(plain) if was_float else Fraction(plain)) / (100 if cell.endswith("%") else 1)
