"""Reading saved lessons, dimensions and found classes, which their `to_dict` methods write.

Each kind of file is declared as a Struct, and a key that follows from others is recomputed and
compared. Whether a result is true is for `verify` to say.
"""

import math
import re
import sys
from fractions import Fraction
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import GIVEN_LEARNER, TEACHING_SIZE, Dimension, Evidence, Number
from teachopt.core.arguments import one_of
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, jsonable
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.core.matrices import Matrix
from teachopt.core.status import Status
from teachopt.core.wording import count_of
from teachopt.extremal.found_class import FoundClass
from teachopt.formats.documents import Document, converted, require_known_keys, well_formed
from teachopt.formats.json_instances import learner_from
from teachopt.formats.npz import sparse_from
from teachopt.lessons.concept_lesson import ConceptLesson, Goal
from teachopt.lessons.lesson import Certificate, Dropped, Lesson, with_rays
from teachopt.lessons.methods import METHODS, NAMED_METHODS
from teachopt.lessons.question import UNKNOWN_COUNT, stored_question
from teachopt.registry import MEASURES

_LARGEST_FLOAT = sys.float_info.max

_Count = Annotated[int, Meta(ge=0)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Finite = Annotated[float, Meta(ge=-_LARGEST_FLOAT, le=_LARGEST_FLOAT)]
_Amount = Annotated[float, Meta(ge=0, le=_LARGEST_FLOAT)]
_ExactAmount = _Count | _Amount
"""A whole number stays an int, since a float would round a large one."""


def _require_recomputed(document: Document, result: object, *keys: str) -> None:
    """Each of these keys repeats what the others say, and is an attribute of the result."""
    for key in keys:
        recomputed = jsonable(getattr(result, key))
        if document.get(key, recomputed) != recomputed:
            raise InputError(
                f"{key!r} disagrees with the other keys: it is {document[key]!r:.60}, "
                f"and they give {recomputed!r:.60}"
            )


def _status(text: str) -> Status:
    return Status(one_of(text, list(map(str, Status)), "status"))


def _or_infinite(bound: float | None) -> float:
    return math.inf if bound is None else bound


class _SparseRay(Struct):
    columns: list[_Count]
    values: list[int | float]


class _DroppedFile(Struct):
    states: tuple[_Count, ...]
    labels: tuple[Label, ...]
    lower_bound: _Count


class _CertificateFile(Struct):
    weights: list[list[_Finite]]
    prices: list[_Amount]


class _LessonFile(Struct):
    name: str
    method: str
    status: str
    cost: _ExactAmount
    lower_bound: _ExactAmount | None
    states: tuple[_Count, ...]
    demonstrations: tuple[tuple[Label, Label], ...]
    episodes: tuple[_Count, ...] | None
    order: tuple[_Count, ...] | None
    determined: list[bool] | None
    curve: tuple[_Amount, ...] | None
    most_determined: _Count | None
    undetermined: list[tuple[_Count, Label]]
    features: _Count
    rays: list[list[int | float] | _SparseRay]
    dropped: _DroppedFile | None
    certificate: _CertificateFile | None
    agreement: _Share | None
    random_curve: list[tuple[_Count, _Share]]
    question: dict[str, Any]
    stats: dict[str, Any]
    size: _Count = 0


class _QuestionTypes(Struct):
    """The keys of a lesson's question for which `teach` itself takes more than a file may hold."""

    learner: str = ""
    tolerance: _Amount | None = None
    costs: list[_Amount] | None = None
    changed_model: bool = False


class _StatsTypes(Struct):
    """The statistics that teachopt reads. A lesson may have any of these, and others."""

    solver: str = ""
    decided_by: str = ""
    stopped: str | None = None
    solver_calls: _Count = 0
    draws: _Count = 0
    differences: _Count = 0
    directions: _Count = 0
    rays: _Count = 0
    equalities: _Count = 0
    nearest: _Count = 0
    chunks: _Count = 0
    fits: _Count = 0
    refused: _Count = 0
    seed: _Count = 0
    fresh_seed: _Count = 0
    clashes: _Count = 0
    clashing_rows: list[list[Any]] = []
    noise: _Amount = 0
    seconds: dict[str, _Amount] = {}


def lesson_from(document: Document, name: str) -> Lesson:
    """The document has been through `upgrade`, so it has the keys of every kind of lesson."""
    with well_formed("lesson"):
        file = converted({"name": name, **document}, _LessonFile)
        converted(file.stats, _StatsTypes, "stats")
        costs = converted(file.question, _QuestionTypes, "question").costs
        per_state = file.determined if costs is None else costs
        count = UNKNOWN_COUNT if per_state is None else len(per_state)
        is_named = "learner" in file.question
        if is_named and file.agreement is None:
            raise InputError("'agreement' must be a number, since the question names a learner")
        if max(file.cost, file.lower_bound or 0) > _LARGEST_FLOAT:
            raise InputError("'cost' and 'lower_bound' must be within the range of a float")
        if len(dict(file.undetermined)) < len(file.undetermined):
            raise InputError("'undetermined' lists a state twice")
        is_for_concept = "target" in file.question
        if is_for_concept:
            question = Goal.stored(file.question).remembered()
        else:
            question = stored_question(file.question, count)
        lesson = (ConceptLesson if is_for_concept else Lesson)(
            name=file.name,
            method=one_of(file.method, NAMED_METHODS if is_named else METHODS, "method"),
            status=_status(file.status),
            states=file.states,
            demonstrations=file.demonstrations,
            cost=file.cost,
            lower_bound=_or_infinite(file.lower_bound),
            episodes=file.episodes,
            undetermined=dict(file.undetermined),
            order=file.order,
            determined=None if file.determined is None else np.array(file.determined, bool),
            curve=file.curve,
            most_determined=file.most_determined,
            question=question,
            agreement=file.agreement,
            random_curve=dict(file.random_curve),
            stats=file.stats,
            dropped=None if file.dropped is None else Dropped(**asdict(file.dropped)),
            certificate=_certificate(file.certificate, file.features),
        )
        _require_recomputed(document, lesson, "size")
        return with_rays(lesson, _rays(file.rays, file.features))


def _certificate(stored: _CertificateFile | None, width: int) -> Certificate | None:
    if stored is None:
        return None
    if len(stored.prices) != len(stored.weights):
        raise InputError(
            f"the certificate has {count_of(len(stored.weights), 'weight')} "
            f"and {count_of(len(stored.prices), 'price')}"
        )
    weights = _vectors(stored.weights, width, "the certificate's weights")
    return Certificate(weights, np.array(stored.prices, float))


def _vectors(rows: list[Any], width: int, name: str) -> Matrix:
    if not all(isinstance(row, list) and len(row) == width for row in rows):
        raise InputError(
            f"features is {width}, so each of {name} must list {count_of(width, 'number')}"
        )
    return numeric_array(rows, name).reshape(len(rows), width)


def _rays(stored: list[list[int | float] | _SparseRay], width: int) -> Matrix:
    rays = [ray for ray in stored if isinstance(ray, _SparseRay)]
    if not rays or len(rays) < len(stored):
        return _vectors(stored, width, "rays")
    if any(len(ray.columns) != len(ray.values) for ray in rays):
        raise InputError("a sparse ray needs a value for each of its columns")
    return sparse_from(
        {
            "shape": (len(rays), width),
            "indptr": np.cumsum([0, *(len(ray.columns) for ray in rays)]),
            "indices": [column for ray in rays for column in ray.columns],
            "data": [value for ray in rays for value in ray.values],
        }
    )


class _EvidenceFile(Struct):
    kind: str
    summary: str
    concepts: tuple[Label, ...] = ()
    elements: tuple[Label, ...] = ()
    rests_on_solver: bool = False
    pairs: tuple[tuple[Label, Label, int | float], ...] = ()


class _DimensionFile(Struct):
    name: str
    measure: str
    status: str
    value: int | _Finite | None
    lower_bound: int | _Finite | None
    upper_bound: int | _Finite | None
    exact_bounds: tuple[str, str]
    teacher: dict[str, Label]
    untaught: dict[str, str]
    labels: dict[str, Label]
    evidence: _EvidenceFile
    plan: tuple[tuple[Label, ...], ...] | None
    question: dict[str, Any]
    learner: dict[str, Any] | None
    stats: dict[str, Any]


def dimension_from(document: Document, name: str) -> Dimension:
    with well_formed("dimension"):
        file = converted({"name": name, **document}, _DimensionFile)
        require_known_keys(document["evidence"], _EvidenceFile)
        measure = one_of(file.measure, [*MEASURES, GIVEN_LEARNER, TEACHING_SIZE], "measure")
        for concept, witness in file.teacher.items():
            if measure != TEACHING_SIZE and not isinstance(witness, tuple):
                raise InputError(f"the witness of {concept!r} must be a list; got {witness!r:.60}")
        result = Dimension(
            name=file.name,
            measure=measure,
            lower_bound=_bound(file.exact_bounds[0], file.lower_bound, measure),
            upper_bound=_bound(file.exact_bounds[1], file.upper_bound, measure),
            status=_status(file.status),
            teacher=_relabelled(file.teacher, file.labels, "teacher"),
            untaught=_relabelled(file.untaught, file.labels, "untaught"),
            evidence=Evidence(**asdict(file.evidence)),
            plan=file.plan,
            learner=None if file.learner is None else learner_from(file.learner),
            question=file.question,
            stats=file.stats,
        )
        _require_recomputed(document, result, "lower_bound", "upper_bound", "value", "order")
        return result


def _bound(text: str, rounded: float | None, measure: str) -> Number:
    """The bound that the text spells out. Its rounded copy tells the Fraction 2 from the int."""
    # A teaching size is a witness's own size, so a float stays a float.
    is_float_size = measure == TEACHING_SIZE and re.fullmatch(r"-?\d+[.e][-+e\d]+", text)
    if text == "inf" or is_float_size:
        return float(text)
    if not re.fullmatch(r"-?\d+(\.\d+|/0*[1-9]\d*)?", text):
        raise InputError(f'\'exact_bounds\' must hold text such as "3" or "7/2"; got {text!r:.60}')
    number = Fraction(text)
    return number.numerator if number.denominator == 1 and isinstance(rounded, int) else number


def _relabelled(stored: Document, labels: dict[str, Label], key: str) -> dict[Label, Any]:
    """An object whose keys stand for concepts, under their own labels."""
    items = {labels.get(text, text): item for text, item in stored.items()}
    if len(items) < len(stored):
        raise InputError(f"{key!r} names a concept twice")
    return items


class _SearchFile(Struct):
    points: _Count
    at_most: dict[str, Any]
    at_least: dict[str, Any]
    size: str


class _FoundClassFile(Struct):
    status: str
    lower_bound: int | _Finite | None
    upper_bound: int | _Finite | None
    evidence: str
    concepts: dict[str, list[Any]] | None
    dimensions: list[dict[str, Any]]
    question: _SearchFile
    stats: dict[str, Any]
    size: _Count | None = None


def found_class_from(document: Document, name: str) -> FoundClass:
    with well_formed("found class"):
        file = converted(document, _FoundClassFile)
        require_within(file.question.points, MAX_SEARCH_POINTS, "points in a search")
        domain = range(1, file.question.points + 1)
        dimensions = [dimension_from(one, name) for one in file.dimensions]
        found = FoundClass(
            concepts=None if file.concepts is None else ConceptClass(file.concepts, domain=domain),
            lower_bound=_or_infinite(file.lower_bound),
            upper_bound=_or_infinite(file.upper_bound),
            status=_status(file.status),
            evidence=file.evidence,
            dimensions={dimension.measure: dimension for dimension in dimensions},
            question=asdict(file.question),
            stats=file.stats,
        )
        if len(found.dimensions) < len(dimensions):
            raise InputError("'dimensions' has a measure twice")
        _require_recomputed(document, found, "size")
        return found
