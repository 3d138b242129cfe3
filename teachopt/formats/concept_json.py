"""Concept classes, dimensions and found classes as JSON."""

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from teachopt.catalogue.measures import MEASURES
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, checked_labels, jsonable
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.core.status import Status
from teachopt.formats.documents import Document, require_keys, stored_labels, well_formed
from teachopt.formats.learner_json import learner_from
from teachopt.problems.concept_class import ConceptClass
from teachopt.results.dimension import GIVEN_LEARNER, TEACHING_SIZE, Dimension, Evidence, Number
from teachopt.results.found_class import FoundClass

CLASS_VERSION = 1

_Kind = TypeVar("_Kind")
_JSON_NAMES = {str: "text", bool: "true or false", list: "a list", dict: "an object"}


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
        measure = one_of(document["measure"], [*MEASURES, GIVEN_LEARNER, TEACHING_SIZE], "measure")
        is_on_graph = measure == TEACHING_SIZE
        lower, upper = _sizes(document) if is_on_graph else _bounds(document)
        teacher = _by_concept(document, "teacher")
        untaught = _by_concept(document, "untaught")
        plan, learner = document["plan"], document["learner"]
        result = Dimension(
            name=_typed(document.get("name", name), str, '"name"'),
            measure=measure,
            lower_bound=lower,
            upper_bound=upper,
            status=Status(document["status"]),
            teacher={
                c: as_label(witness) if is_on_graph else _labels(witness, "a witness")
                for c, witness in teacher.items()
            },
            untaught={c: _typed(why, str, 'a reason in "untaught"') for c, why in untaught.items()},
            evidence=_evidence(_typed(document["evidence"], dict, '"evidence"')),
            plan=None if plan is None else _rows(plan, '"plan"'),
            learner=None if learner is None else learner_from(learner),
            question=_typed(document["question"], dict, '"question"'),
            stats=_typed(document["stats"], dict, '"stats"'),
        )
        if "order" in document and as_label(document["order"]) != result.order:
            raise InputError('"order" and "plan" disagree')
        return result


def found_class_from(document: Document, name: str) -> FoundClass:
    with well_formed("found class"):
        question, stored = _typed(document["question"], dict, '"question"'), document["concepts"]
        points = whole_number(question["points"], '"points"')
        require_within(points, MAX_SEARCH_POINTS, "points in a search")
        concepts = None if stored is None else ConceptClass(stored, domain=range(1, points + 1))
        dimensions = [dimension_from(one, name) for one in document["dimensions"]]
        lower, upper = (_plain_number(document, key) for key in ("lower_bound", "upper_bound"))
        found = FoundClass(
            concepts=concepts,
            lower_bound=lower,
            upper_bound=upper,
            status=Status(document["status"]),
            evidence=_typed(document["evidence"], str, '"evidence"'),
            dimensions={dimension.measure: dimension for dimension in dimensions},
            question={
                "points": points,
                **{key: _typed(question[key], dict, f'"{key}"') for key in ("at_most", "at_least")},
                "size": question["size"],
            },
            stats=_typed(document["stats"], dict, '"stats"'),
        )
        if document.get("size", found.size) != found.size:
            raise InputError('"size" and "concepts" disagree')
        if len(found.dimensions) < len(dimensions):
            raise InputError('"dimensions" has a measure twice')
        return found


def _typed(value: object, kind: type[_Kind], what: str) -> _Kind:
    if not isinstance(value, kind):
        raise InputError(f"{what} must be {_JSON_NAMES[kind]}; got {value!r:.60}")
    return value


def _labels(value: object, what: str) -> tuple[Label, ...]:
    return tuple(map(as_label, _typed(value, list, what)))


def _rows(value: object, what: str) -> tuple[tuple[Label, ...], ...]:
    return tuple(_labels(row, f"each item of {what}") for row in _typed(value, list, what))


def _by_concept(document: Document, key: str) -> dict[Label, object]:
    """An object whose keys stand for concepts, under their own labels."""
    labels = _typed(document["labels"], dict, '"labels"')
    stored = _typed(document[key], dict, f'"{key}"')
    items = {as_label(labels.get(text, text)): item for text, item in stored.items()}
    if len(items) < len(stored):
        raise InputError(f'"{key}" names a concept twice')
    return items


def _evidence(stored: Document) -> Evidence:
    require_keys(stored, ["kind", "summary"], ["concepts", "elements", "rests_on_solver", "pairs"])
    pairs = _rows(stored.get("pairs", []), '"pairs"')
    if not all(map(_is_weighted_pair, pairs)):
        raise InputError('each item of "pairs" must be [concept, concept, weight]')
    return Evidence(
        kind=_typed(stored["kind"], str, 'the evidence\'s "kind"'),
        summary=_typed(stored["summary"], str, '"summary"'),
        concepts=_labels(stored.get("concepts", []), 'the evidence\'s "concepts"'),
        elements=_labels(stored.get("elements", []), '"elements"'),
        rests_on_solver=_typed(stored.get("rests_on_solver", False), bool, '"rests_on_solver"'),
        pairs=pairs,
    )


def _is_weighted_pair(pair: tuple[Label, ...]) -> bool:
    return len(pair) == 3 and type(pair[2]) in (int, float)


def _bounds(document: Document) -> tuple[Number, Number]:
    """Each bound is stored twice. If the two differ, the stronger is kept for `verify` to judge."""
    plain = [_plain_number(document, key) for key in ("lower_bound", "upper_bound")]
    texts = _typed(document["exact_bounds"], list, '"exact_bounds"')
    if len(texts) != len(plain):
        raise InputError('"exact_bounds" must hold a lower and an upper bound')
    exact = list(map(_exact_number, texts))
    _require_value(document, [plain, exact])
    lowers, uppers = map(_readings, plain, exact)
    return max(lowers), min(uppers)


def _sizes(document: Document) -> list[Number]:
    """The bounds of a teaching size. Each is a witness's own size, so a float stays a float."""
    sizes: list[Number] = []
    for key, text in zip(("lower_bound", "upper_bound"), document["exact_bounds"], strict=True):
        plain = _plain_number(document, key)
        exact = _exact_number(text) if "/" in text or text.isdecimal() else float(text)
        if plain not in (exact, jsonable(exact)):
            raise InputError(f'"{key}" and "exact_bounds" disagree')
        sizes.append(exact)
    _require_value(document, [sizes])
    return sizes


def _require_value(document: Document, readings: Sequence[Sequence[Number]]) -> None:
    values = [jsonable(lower) if lower == upper else None for lower, upper in readings]
    if jsonable(_plain_number(document, "value")) not in values:
        raise InputError('"value" disagrees with "lower_bound" and "upper_bound"')


def _readings(plain: Number, exact: Number) -> list[Number]:
    """What the two forms of a bound say: one thing, unless someone has edited either."""
    if not isinstance(plain, Fraction):
        return [plain, exact]
    is_rounded = exact < math.inf and float(exact) == plain
    return [Fraction(exact)] if is_rounded else [plain, exact]


def _plain_number(document: Document, key: str) -> Number:
    value = document[key]
    if value is None:
        return math.inf
    if type(value) is int:
        return value
    if type(value) is float and math.isfinite(value):
        return Fraction(value)
    raise InputError(f'"{key}" must be a number, or null; got {value!r:.60}')


def _exact_number(text: object) -> Number:
    if text == "inf":
        return math.inf
    if not isinstance(text, str) or not re.fullmatch(r"-?\d+([./]\d+)?", text):
        raise InputError(f'an exact bound must be text such as "3" or "7/2"; got {text!r:.60}')
    number = Fraction(text)
    return number.numerator if number.denominator == 1 else number
