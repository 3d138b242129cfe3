"""Linear instances and lessons as JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.data.arguments import one_of, whole_number
from teachopt.data.arrays import numeric_array
from teachopt.data.labels import as_label
from teachopt.data.lesson import Lesson
from teachopt.data.limits import MAX_ARRAY_CELLS, require_within
from teachopt.data.linear_instance import LinearInstance
from teachopt.data.matrices import Matrix
from teachopt.data.status import Status
from teachopt.errors import InputError
from teachopt.formats.documents import Document, require_keys, stored_labels, well_formed

INSTANCE_VERSION = 1
SPARSE_PARTS = ("shape", "indptr", "indices", "data")
_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
)


def instance_header(instance: LinearInstance) -> dict[str, Any]:
    """Everything but the arrays."""
    return {
        "kind": "linear-instance",
        "version": INSTANCE_VERSION,
        "name": instance.name,
        "states": stored_labels(instance.states),
        "actions": stored_labels(instance.actions),
    }


def instance_document(instance: LinearInstance) -> dict[str, Any]:
    features = instance.features
    return {
        **instance_header(instance),
        "policy": instance.policy.tolist(),
        "available": None if instance.available.all() else instance.available.tolist(),
        "dtype": features.dtype.name,
        "features": {part: np.asarray(getattr(features, part)).tolist() for part in SPARSE_PARTS}
        if sparse.issparse(features)
        else features.tolist(),
    }


def instance_from(document: Document, name: str) -> LinearInstance:
    require_keys(document, ("features", "policy"), ("available", "states", "actions", "dtype"))
    stored = document["features"]
    features = (
        sparse_from(stored) if isinstance(stored, Mapping) else numeric_array(stored, "features")
    )
    if (dtype := document.get("dtype")) is not None:
        with np.errstate(all="ignore"):
            cast = features.astype(one_of(dtype, _DTYPES, "dtype"))
        if cast.dtype.kind != "f" and (cast != features).sum():
            raise InputError(f'some features do not fit "dtype": "{dtype}"; remove that key')
        features = cast
    return LinearInstance(
        features,
        document["policy"],
        available=document.get("available"),
        states=document.get("states"),
        actions=document.get("actions"),
        name=document.get("name", name),
    )


def sparse_from(parts: Mapping[str, Any]) -> Matrix:
    with well_formed("sparse matrix"):
        shape = tuple(whole_number(size, "a size") for size in parts["shape"])
        require_within(max(shape), MAX_ARRAY_CELLS, "size of sparse features")
        indices, starts = (numeric_array(parts[key], key) for key in ("indices", "indptr"))
        if (indices % 1).any() or (starts % 1).any():
            raise ValueError("indices must be whole numbers")
        pattern = indices.astype(np.int64), starts.astype(np.int64)
        matrix = sparse.csr_array((numeric_array(parts["data"], "data"), *pattern), shape=shape)
        matrix.check_format(full_check=True)
    return matrix


def lesson_from(document: Document, name: str) -> Lesson:
    with well_formed("lesson"):
        return Lesson(
            name=document.get("name", name),
            method=document["method"],
            status=Status(document["status"]),
            states=tuple(whole_number(state, "a state") for state in document["states"]),
            demonstrations=tuple(
                (as_label(state), as_label(action)) for state, action in document["demonstrations"]
            ),
            cost=document["cost"],
            lower_bound=document["lower_bound"],
            question=dict(document["question"]),
            stats=dict(document["stats"]),
            _rays=_rays_from(document["rays"], document["features"]),
        )


def _rays_from(rays: list[Any], width: int) -> Matrix:
    if not (rays and isinstance(rays[0], Mapping)):
        return numeric_array(rays, "rays").reshape(len(rays), width)
    return sparse_from(
        {
            "shape": (len(rays), width),
            "indptr": np.cumsum([0, *(len(ray["columns"]) for ray in rays)]),
            "indices": [column for ray in rays for column in ray["columns"]],
            "data": [value for ray in rays for value in ray["values"]],
        }
    )
