"""Linear instances, concept classes and probabilistic learners as JSON.

Each kind of file is declared as a Struct. The cells of its arrays and its labels are left to the
constructor, which checks them wherever they come from.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from scipy import sparse

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.examples import Examples
from teachopt.core.arguments import one_of
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, checked_labels, jsonable
from teachopt.core.matrices import Matrix
from teachopt.core.wording import count_of
from teachopt.formats import npz
from teachopt.formats.documents import (
    Document,
    converted,
    kind_of,
    require_known_keys,
    stored_labels,
    well_formed,
)
from teachopt.formats.tables.cells import exact_number
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.probabilistic.best import learner_for
from teachopt.probabilistic.joint import JointDistribution
from teachopt.probabilistic.learner import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.wsc import WSCLearner

CLASS_VERSION = 1

_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
)
# A table of probabilities is rows of cells, and nothing deeper is a cell.
_TABLE_DEPTH = 2

_Labels = list[Any] | str
"""As in Python, the text "HT" stands for the labels H and T."""
_Rows = list[Any] | dict[str, Any]
"""Values in order, or by their labels."""


class _SparseFile(Struct):
    shape: list[int]
    indptr: list[Any]
    indices: list[Any]
    data: list[Any]


class _MdpFile(_SparseFile):
    rewards: list[Any]
    discount: float
    start: list[Any]


class _InstanceFile(Struct):
    features: list[Any] | _SparseFile
    policy: list[Any]
    available: list[Any] | None = None
    states: _Labels | None = None
    actions: _Labels | None = None
    feature_names: list[Any] | None = None
    equal_ties: bool = False
    dtype: str | None = None
    mdp: _MdpFile | None = None


def instance_document(instance: LinearInstance) -> dict[str, Any]:
    features = instance.features
    is_sparse = sparse.issparse(features)
    return {
        **npz.instance_header(instance),
        "policy": instance.policy.tolist(),
        "available": None if instance.available.all() else instance.available.tolist(),
        "dtype": features.dtype.name,
        "features": _as_lists(npz.sparse_parts(features)) if is_sparse else features.tolist(),
        "mdp": None if instance.mdp is None else _as_lists(npz.mdp_parts(instance.mdp)),
    }


def _as_lists(arrays: npz.NamedArrays) -> dict[str, Any]:
    return {name: array.tolist() for name, array in arrays.items()}


def instance_from(document: Document, name: str) -> LinearInstance:
    require_known_keys(document, _InstanceFile)
    file = converted(document, _InstanceFile)
    return LinearInstance(
        _features(file),
        file.policy,
        available=file.available,
        states=file.states,
        actions=file.actions,
        feature_names=file.feature_names,
        equal_ties=file.equal_ties,
        name=document.get("name", name),
        mdp=None if file.mdp is None else npz.mdp_from(asdict(file.mdp)),
    )


def _features(file: _InstanceFile) -> Matrix:
    if isinstance(file.features, _SparseFile):
        features = npz.sparse_from(asdict(file.features))
    else:
        features = numeric_array(file.features, "features")
    if file.dtype is None:
        return features
    with np.errstate(all="ignore"):
        cast = features.astype(one_of(file.dtype, _DTYPES, "dtype"))
    if cast.dtype.kind != "f" and (cast != features).sum() > 0:
        raise InputError(f'some features do not fit "dtype": "{file.dtype}"; remove that key')
    return cast


class _ClassFile(Struct):
    concepts: _Rows
    domain: _Labels | None = None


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
    require_known_keys(document, _ClassFile)
    file = converted(document, _ClassFile)
    # msgspec would name neither the concept at fault nor the two forms that are allowed.
    pairs = list(file.concepts.items()) if isinstance(file.concepts, dict) else file.concepts
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError('"concepts" must be an object, or a list of [label, elements] pairs')
    for label, elements in pairs:
        if not isinstance(elements, list):
            raise InputError(f"concept {label!r} must be a list of elements; got {elements!r:.60}")
    members = _by_concept([label for label, _ in pairs], [row for _, row in pairs], "concepts")
    return ConceptClass(members, domain=file.domain, name=document.get("name", name))


class _WSCFile(Struct):
    ground: _Rows
    replacement: bool | None = None
    concepts: _Labels | None = None
    domain: _Labels | None = None
    size_prior: _Rows | None = None


def _wsc_from(document: Document, name: str) -> WSCLearner:
    require_known_keys(document, _WSCFile)
    file = converted(document, _WSCFile)
    if file.replacement is None:
        raise InputError(
            'say whether a witness may draw an element twice: add "replacement": true or false'
        )
    sizes = _with_fractions(file.size_prior)
    if isinstance(sizes, Mapping):
        with well_formed("size_prior"):
            sizes = {int(size): p for size, p in sizes.items()}
    with well_formed("learner"):
        return WSCLearner(
            _with_fractions(file.ground),
            replacement=file.replacement,
            size_prior=sizes,
            concepts=file.concepts,
            domain=file.domain,
            name=document.get("name", name),
        )


class _JointFile(Struct):
    examples: str
    concepts: _Labels
    domain: _Labels | None
    table: list[list[tuple[Label, Any]]]


def _joint_from(document: Document, name: str) -> JointDistribution:
    require_known_keys(document, _JointFile)
    file = converted(document, _JointFile)
    examples = one_of(file.examples, list(Examples), "kind of examples")
    rows = [{witness: _with_fractions(p) for witness, p in row} for row in file.table]
    if list(map(len, rows)) != list(map(len, file.table)):
        raise InputError("a concept lists one witness twice")
    return JointDistribution(
        _by_concept(file.concepts, rows, "table"),
        positive=examples == Examples.SETS,
        multisets=examples == Examples.MULTISETS,
        domain=file.domain,
        name=document.get("name", name),
    )


class _MatchingFile(Struct):
    examples: str
    concepts: _Labels
    domain: _Labels | None
    members: list[_Labels]
    witnesses: list[_Labels]


def _matching_from(document: Document, name: str) -> ProbabilisticLearner:
    file = converted(document, _MatchingFile)
    examples = one_of(file.examples, ["sets", "multisets"], "kind of examples")
    members = _by_concept(file.concepts, file.members, "members")
    return learner_for(
        ConceptClass(members, domain=file.domain, name=document.get("name", name)),
        _by_concept(file.concepts, file.witnesses, "witnesses"),
        "jdtd++" if examples == "multisets" else "jdtd+",
    )


LEARNER_KINDS: dict[str, Callable[[Document, str], ProbabilisticLearner]] = {
    "wsc-learner": _wsc_from,
    "joint-distribution": _joint_from,
    "matching-learner": _matching_from,
}


def learner_from(document: Document) -> ProbabilisticLearner:
    reader = LEARNER_KINDS[kind_of(document, dict.fromkeys(LEARNER_KINDS, LEARNER_VERSION))]
    return reader(document, "")


def _by_concept(concepts: _Labels, rows: list[Any], key: str) -> dict[Label, Any]:
    labels = checked_labels(concepts, None, "concepts")
    if len(rows) != len(labels):
        raise InputError(
            f"{key!r} has {count_of(len(rows), 'row')} for {count_of(len(labels), 'concept')}"
        )
    return dict(zip(labels, rows, strict=True))


def _with_fractions(value: Any, depth: int = 0) -> Any:
    """Text such as "1/3" as a Fraction, anywhere in a table."""
    if isinstance(value, Mapping) and depth < _TABLE_DEPTH:
        return {key: _with_fractions(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < _TABLE_DEPTH:
        return [_with_fractions(item, depth + 1) for item in value]
    parsed = exact_number(value, ".") if isinstance(value, str) else None
    return value if parsed is None else parsed
