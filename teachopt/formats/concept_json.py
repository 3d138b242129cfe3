"""Concept classes and dimensions as JSON."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from teachopt.catalogue.measures import MEASURES
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.labels import as_label, checked_labels, jsonable
from teachopt.core.status import Status
from teachopt.formats.documents import Document, require_keys, stored_labels, well_formed
from teachopt.formats.learner_json import learner_from
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import GIVEN_LEARNER, Dimension, Evidence, Number

CLASS_VERSION = 1


def class_document(concepts: ConceptClass) -> dict[str, Any]:
    labels = stored_labels(concepts.concepts) or list(concepts.concepts)
    domain = stored_labels(concepts.domain) or list(concepts.domain)
    members = [[domain[i] for i in row.nonzero()[0].tolist()] for row in concepts.matrix]
    pairs = list(zip(labels, members, strict=True))
    return {
        "kind": "concept-class",
        "version": CLASS_VERSION,
        "name": concepts.name,
        "domain": domain,
        "concepts": dict(pairs) if all(isinstance(x, str) for x in labels) else jsonable(pairs),
    }


def class_from(document: Document, name: str) -> ConceptClass:
    require_keys(document, ["concepts"], ["domain"])
    concepts = document["concepts"]
    if not isinstance(concepts, Mapping):
        if not isinstance(concepts, list) or not all(map(_is_concept_pair, concepts)):
            raise InputError('"concepts" must be an object, or a list of [label, elements] pairs')
        labels = checked_labels([label for label, _ in concepts], None, "concepts")
        concepts = dict(zip(labels, (elements for _, elements in concepts), strict=True))
    for label, elements in concepts.items():
        if not isinstance(elements, list):
            raise InputError(f"concept {label!r} must be a list of elements; got {elements!r:.60}")
    return ConceptClass(concepts, domain=document.get("domain"), name=document.get("name", name))


def _is_concept_pair(pair: object) -> bool:
    return isinstance(pair, list) and len(pair) == 2 and isinstance(pair[1], list)


def dimension_from(document: Document, name: str) -> Dimension:
    with well_formed("dimension"):
        labels = {key: as_label(label) for key, label in document["labels"].items()}
        keys = "lower_bound", "upper_bound"
        lower, upper = (
            _exact_bound(text, document[key])
            for text, key in zip(document["exact_bounds"], keys, strict=True)
        )
        if document["value"] not in (None, jsonable(lower)):
            raise InputError('"value" and "lower_bound" disagree')
        plan: Any = as_label(document["plan"])
        evidence: dict[str, Any] = {
            key: as_label(item) for key, item in document["evidence"].items()
        }
        teacher: dict[Any, Any] = {
            labels.get(key, key): as_label(witness) for key, witness in document["teacher"].items()
        }
        return Dimension(
            name=document.get("name", name),
            measure=one_of(document["measure"], [*MEASURES, GIVEN_LEARNER], "measure"),
            lower_bound=lower,
            upper_bound=upper,
            status=Status(document["status"]),
            teacher=teacher,
            untaught={labels.get(key, key): why for key, why in document["untaught"].items()},
            evidence=Evidence(**evidence),
            plan=plan,
            learner=document["learner"] and learner_from(document["learner"]),
            question=dict(document["question"]),
            stats=dict(document["stats"]),
        )


def _exact_bound(text: str, rounded: float | None) -> Number:
    """The exact form of a bound, unless someone has edited the plain one."""
    if rounded is None:
        return math.inf
    if isinstance(rounded, int):
        return rounded
    if "/" not in text:
        return Fraction(rounded)
    exact = Fraction(*map(int, text.split("/")))
    return exact if float(exact) == rounded else Fraction(rounded)
