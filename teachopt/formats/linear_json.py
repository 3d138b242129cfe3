"""Linear instances as JSON."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arguments import one_of
from teachopt.core.arrays import numeric_array
from teachopt.core.errors import InputError
from teachopt.core.matrices import Matrix
from teachopt.formats.documents import Document, require_keys
from teachopt.formats.npz import (
    INSTANCE_VERSION,
    NamedArrays,
    instance_header,
    mdp_from,
    mdp_parts,
    sparse_from,
    sparse_parts,
)
from teachopt.problems.linear_instance import LinearInstance

_DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(f"float{bits}" for bits in (16, 32, 64)),
)


def instance_document(instance: LinearInstance) -> dict[str, Any]:
    features = instance.features
    stored = _as_lists(sparse_parts(features)) if sparse.issparse(features) else features.tolist()
    return {
        **instance_header(instance),
        "version": 1 if instance.feature_names is None else INSTANCE_VERSION,
        "policy": instance.policy.tolist(),
        "available": None if instance.available.all() else instance.available.tolist(),
        "dtype": features.dtype.name,
        "features": stored,
        "mdp": None if instance.mdp is None else _as_lists(mdp_parts(instance.mdp)),
    }


def _as_lists(arrays: NamedArrays) -> dict[str, Any]:
    return {name: array.tolist() for name, array in arrays.items()}


def instance_from(document: Document, name: str) -> LinearInstance:
    require_keys(
        document,
        ("features", "policy"),
        ("available", "states", "actions", "feature_names", "dtype", "mdp"),
    )
    return LinearInstance(
        _features_from(document["features"], document.get("dtype")),
        document["policy"],
        available=document.get("available"),
        states=document.get("states"),
        actions=document.get("actions"),
        feature_names=document.get("feature_names"),
        name=document.get("name", name),
        mdp=mdp_from(document.get("mdp")),
    )


def _features_from(stored: object, dtype: object) -> Matrix:
    features = (
        sparse_from(stored) if isinstance(stored, Mapping) else numeric_array(stored, "features")
    )
    if dtype is None:
        return features
    with np.errstate(all="ignore"):
        cast = features.astype(one_of(dtype, _DTYPES, "dtype"))
    if cast.dtype.kind != "f" and (cast != features).sum() > 0:
        raise InputError(f'some features do not fit "dtype": "{dtype}"; remove that key')
    return cast
