"""Probabilistic learners as JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import as_label, checked_labels
from teachopt.formats.documents import Document, kind_of, require_keys, well_formed
from teachopt.formats.tables.cells import exact_number
from teachopt.probabilistic.best import learner_for
from teachopt.probabilistic.joint import JointDistribution
from teachopt.probabilistic.learner import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.wsc import WSCLearner
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples

# A table of probabilities is rows of cells, and nothing deeper is a cell.
_TABLE_DEPTH = 2


def wsc_from(document: Document, name: str, replacement: bool | None = None) -> WSCLearner:
    require_keys(document, ["ground"], ["replacement", "concepts", "domain", "size_prior"])
    if replacement is None:
        replacement = document.get("replacement")
    if replacement is None:
        raise InputError('say how witnesses are drawn: "replacement": true or false')
    sizes = _with_fractions(document.get("size_prior"))
    if isinstance(sizes, Mapping):
        with well_formed("size_prior"):
            sizes = {int(size): p for size, p in sizes.items()}
    return WSCLearner(
        _with_fractions(document["ground"]),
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
        rows = [
            {as_label(witness): _with_fractions(p) for witness, p in row}
            for row in document["table"]
        ]
        if list(map(len, rows)) != list(map(len, document["table"])):
            raise InputError("a concept lists one witness twice")
        table = dict(zip(checked_labels(document["concepts"], None, "concepts"), rows, strict=True))
    return JointDistribution(
        table,
        positive=examples == Examples.SETS,
        multisets=examples == Examples.MULTISETS,
        domain=document["domain"],
        name=document.get("name", name),
    )


def matching_learner_from(document: Document, name: str) -> ProbabilisticLearner:
    with well_formed("learner"):
        labels = checked_labels(document["concepts"], None, "concepts")
        members = dict(zip(labels, document["members"], strict=True))
        teacher = dict(zip(labels, document["witnesses"], strict=True))
        concepts = ConceptClass(members, domain=document["domain"], name=document.get("name", name))
        examples = one_of(document["examples"], ["sets", "multisets"], "kind of examples")
        measure = "jdtd++" if examples == "multisets" else "jdtd+"
        return learner_for(concepts, teacher, measure)


LEARNER_KINDS: dict[str, Callable[[Document, str], ProbabilisticLearner]] = {
    "wsc-learner": wsc_from,
    "joint-distribution": joint_from,
    "matching-learner": matching_learner_from,
}


def learner_from(document: Document) -> ProbabilisticLearner:
    reader = LEARNER_KINDS[kind_of(document, dict.fromkeys(LEARNER_KINDS, LEARNER_VERSION))]
    return reader(document, "")


def _with_fractions(value: Any, depth: int = 0) -> Any:
    """Text such as "1/3" as a Fraction, anywhere in a table."""
    if isinstance(value, Mapping) and depth < _TABLE_DEPTH:
        return {key: _with_fractions(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < _TABLE_DEPTH:
        return [_with_fractions(item, depth + 1) for item in value]
    parsed = exact_number(value, ".") if isinstance(value, str) else None
    return value if parsed is None else parsed
