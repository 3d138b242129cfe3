"""Reading a saved lesson. Each field gets its type here; `verify` says whether it is true."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from teachopt.core.arguments import non_negative, one_of, whole_number
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label
from teachopt.core.matrices import Matrix
from teachopt.core.status import Status
from teachopt.core.wording import count_of
from teachopt.formats.documents import Document, well_formed
from teachopt.formats.sparse_parts import sparse_from
from teachopt.problems.methods import METHODS, NAMED_METHODS
from teachopt.problems.question import UNKNOWN_COUNT, stored_question
from teachopt.results.certificate import Certificate
from teachopt.results.lesson import Dropped, Lesson, with_rays

Item = TypeVar("Item")
Reader = Callable[[Any, str], Item]
"""A function of a JSON value, and of its name for messages."""

_COUNTS_IN_STATS = (
    "solver_calls",
    "draws",
    "differences",
    "directions",
    "rays",
    "chunks",
    "fits",
    "refused",
    "seed",
)


def lesson_from(document: Document, name: str) -> Lesson:
    def optional(key: str, read: Reader[Item]) -> Item | None:
        return None if document[key] is None else read(document[key], key)

    with well_formed("lesson"):
        determined = optional("determined", _list_of(_truth))
        bound = optional("lower_bound", _amount)
        certificate = document.get("certificate")
        is_named = "learner" in _object(document["question"], "question")
        methods = NAMED_METHODS if is_named else METHODS
        lesson = Lesson(
            name=_text(document.get("name", name), "name"),
            method=one_of(document["method"], methods, "method"),
            status=Status(one_of(document["status"], [str(one) for one in Status], "status")),
            states=_indices(document["states"], "states"),
            demonstrations=_list_of(_pair)(document["demonstrations"], "demonstrations"),
            cost=_amount(document["cost"], "cost"),
            lower_bound=math.inf if bound is None else bound,
            episodes=optional("episodes", _indices),
            undetermined=_undetermined(document["undetermined"]),
            order=optional("order", _indices),
            determined=None if determined is None else np.array(determined, bool),
            curve=optional("curve", _list_of(_amount)),
            most_determined=optional("most_determined", whole_number),
            question=_question(document["question"], determined),
            agreement=_share(document["agreement"], "agreement") if is_named else None,
            random_curve=_random_curve(document["random_curve"]) if is_named else {},
            stats=_stats(document["stats"]),
            dropped=optional("dropped", _dropped),
            certificate=None if certificate is None else _certificate(certificate, document),
        )
        if whole_number(document.get("size", lesson.size), "size") != lesson.size:
            raise InputError(
                f"size is {document['size']}, and it lists {count_of(lesson.size, 'state')}"
            )
        return with_rays(lesson, _rays(document["rays"], _width(document)))


def _of_type(kind: type[Item], noun: str) -> Reader[Item]:
    def read(value: object, name: str) -> Item:
        if not isinstance(value, kind):
            raise InputError(f"{name} must be {noun}; got {value!r:.60}")
        return value

    return read


_text = _of_type(str, "text")
_truth = _of_type(bool, "true or false")
_list = _of_type(list, "a list")
_object = _of_type(dict, "an object")


def _list_of(read: Reader[Item]) -> Reader[tuple[Item, ...]]:
    def read_all(values: object, name: str) -> tuple[Item, ...]:
        each = f"each of {name}"
        return tuple(read(value, each) for value in _list(values, name))

    return read_all


_indices = _list_of(whole_number)


def _amount(value: float, name: str) -> float:
    """As it is stored, so that a large whole number stays exact."""
    if non_negative(value, name) == math.inf:
        raise InputError(f"{name} must be finite")
    return value


def _pair(value: object, name: str) -> tuple[Label, Label]:
    items = _list(value, name)
    if len(items) != 2:
        raise InputError(f"{name} must be a pair; got {value!r:.60}")
    return as_label(items[0]), as_label(items[1])


def _undetermined(stored: object) -> dict[int, Label]:
    pairs = _list_of(_pair)(stored, "undetermined")
    labels = {whole_number(state, "an undetermined state"): label for state, label in pairs}
    if len(labels) < len(pairs):
        raise InputError("undetermined lists a state twice")
    return labels


def _question(stored: object, determined: tuple[bool, ...] | None) -> dict[str, Any]:
    question = _object(stored, "question")
    if question.get("tolerance") is not None:
        _amount(question["tolerance"], "tolerance")
    count = UNKNOWN_COUNT if determined is None else len(determined)
    if question.get("costs") is not None:
        count = len(_list_of(_amount)(question["costs"], "costs"))
    return stored_question(question, count)


def _share(value: object, name: str) -> float:
    if (share := non_negative(value, name)) > 1:
        raise InputError(f"{name} must be at most 1; got {share}")
    return share


def _random_curve(stored: object) -> dict[int, float]:
    return {
        whole_number(size, "a size in random_curve"): _share(share, "a share in random_curve")
        for size, share in _list_of(_pair)(stored, "random_curve")
    }


def _stats(stored: object) -> dict[str, Any]:
    stats = _object(stored, "stats")
    for key, value in stats.items():
        if key in _COUNTS_IN_STATS:
            whole_number(value, f"{key} in stats")
        elif key == "noise":
            _amount(value, "noise in stats")
        elif key in ("solver", "decided_by") or (key == "stopped" and value is not None):
            _text(value, f"{key} in stats")
        elif key == "seconds":
            _list_of(_amount)(list(_object(value, "seconds").values()), "seconds")
    return stats


def _dropped(value: object, name: str) -> Dropped:
    stored = _object(value, name)
    return Dropped(
        _indices(stored["states"], "the dropped states"),
        tuple(map(as_label, _list(stored["labels"], "the dropped labels"))),
        whole_number(stored["lower_bound"], "the lower bound on dropped states"),
    )


def _width(document: Document) -> int:
    return whole_number(document["features"], "features")


def _certificate(value: object, document: Document) -> Certificate:
    stored = _object(value, "certificate")
    width = _width(document)
    rows = _vectors(stored["weights"], width, "the certificate's weights")
    weights = np.array(rows, float).reshape(len(rows), width)
    prices = _list_of(_amount)(stored["prices"], "the certificate's prices")
    if len(prices) != len(weights):
        raise InputError(
            f"the certificate has {count_of(len(weights), 'weight')} "
            f"and {count_of(len(prices), 'price')}"
        )
    if not np.isfinite(weights).all():
        raise InputError("the certificate's weights must be finite")
    return Certificate(weights, np.array(prices, float))


def _vectors(value: object, width: int, name: str) -> list[list[float]]:
    rows = _list(value, name)
    for row in rows:
        if not isinstance(row, list) or len(row) != width:
            raise InputError(
                f"features is {width}, so each of {name} must list {count_of(width, 'number')}"
            )
        if not {int, float}.issuperset(map(type, row)):
            raise InputError(f"{name} must hold only numbers")
    return rows


def _rays(value: object, width: int) -> Matrix:
    rays = _list(value, "rays")
    is_sparse = bool(rays) and isinstance(rays[0], Mapping)
    if not is_sparse:
        return numeric_array(_vectors(rays, width, "rays"), "rays").reshape(len(rays), width)
    if any(len(ray["columns"]) != len(ray["values"]) for ray in rays):
        raise InputError("a sparse ray needs a value for each of its columns")
    return sparse_from(
        {
            "shape": (len(rays), width),
            "indptr": np.cumsum([0, *(len(ray["columns"]) for ray in rays)]),
            "indices": [column for ray in rays for column in ray["columns"]],
            "data": [value for ray in rays for value in ray["values"]],
        }
    )
