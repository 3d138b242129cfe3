"""A linear instance as a header and named arrays, and the NumPy archive that holds them.

A JSON file holds the same header, and the same arrays as lists.
"""

import io
import math
import tokenize
import warnings
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.arrays import numeric_array
from teachopt.core.contents import ZIP_MARK
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Matrix
from teachopt.formats.documents import (
    Document,
    json_text,
    kind_of,
    parse_json,
    stored_labels,
    well_formed,
)
from teachopt.lessons.feature_names import made_distinct
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.mdp import Mdp

NamedArrays = dict[str, NDArray[Any]]

INSTANCE_VERSION = 3
_SPARSE_PARTS = ("shape", "indptr", "indices", "data")
_MDP_PARTS = ("rewards", "discount", "start", *_SPARSE_PARTS)
_HEADER = "teachopt"
_NAMES = "feature_names"
_FEATURES_PREFIX = "features_"
_MDP_PREFIX = "teachopt_mdp_"
_KNOWN_ARRAYS = {
    "features",
    "policy",
    "available",
    _HEADER,
    *(_FEATURES_PREFIX + part for part in _SPARSE_PARTS),
    *(_MDP_PREFIX + part for part in _MDP_PARTS),
}
_EMPTY_ZIP_MARK = b"PK\x05\x06"
# Sparse features up to this size are stored dense, which any NumPy user can load.
_MOST_DENSIFIED_CELLS = 2**24
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, tokenize.TokenError)


def instance_header(instance: LinearInstance) -> dict[str, Any]:
    """Everything but the arrays."""
    names = instance.feature_names
    return {
        "kind": "linear-instance",
        "version": INSTANCE_VERSION,
        "name": instance.name,
        "states": stored_labels(instance.states),
        "actions": stored_labels(instance.actions),
        "equal_ties": instance.equal_ties,
        **({} if names is None else {"feature_names": stored_labels(names)}),
    }


def sparse_parts(matrix: Matrix) -> NamedArrays:
    return {part: np.asarray(getattr(matrix, part)) for part in _SPARSE_PARTS}


def sparse_from(parts: Mapping[str, Any]) -> Matrix:
    with well_formed("sparse matrix"):
        shape = tuple(whole_number(size, "a size") for size in parts["shape"])
        require_within(max(shape), MAX_ARRAY_CELLS, "size of sparse features")
        indices = numeric_array(parts["indices"], "indices")
        starts = numeric_array(parts["indptr"], "indptr")
        if (indices % 1).any() or (starts % 1).any():
            raise ValueError("indices must be whole numbers")
        pattern = indices.astype(np.int64), starts.astype(np.int64)
        matrix = sparse.csr_array((numeric_array(parts["data"], "data"), *pattern), shape=shape)
        matrix.check_format(full_check=True)
    return matrix


def mdp_parts(mdp: Mdp) -> NamedArrays:
    return {
        "rewards": mdp.rewards,
        "discount": np.array(mdp.discount),
        "start": mdp.start,
        **sparse_parts(mdp.transitions),
    }


def mdp_from(parts: Mapping[str, Any]) -> Mdp:
    with well_formed("MDP"):
        return Mdp(sparse_from(parts), parts["rewards"], float(parts["discount"]), parts["start"])


def read_npz(data: bytes, name: str) -> LinearInstance:
    if not data.startswith((ZIP_MARK, _EMPTY_ZIP_MARK)):
        raise InputError("this is not an .npz archive; save it with numpy.savez")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {member.removesuffix(".npy"): member for member in archive.namelist()}
            arrays = {key: _array(archive, members[key]) for key in members if key in _KNOWN_ARRAYS}
            _refuse_misnamed(archive, members, arrays)
            users_names = _texts(archive, members[_NAMES]) if _NAMES in members else None
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"the archive is truncated or damaged ({error})") from error
    if "features_data" in arrays and "features" not in arrays:
        arrays["features"] = sparse_from(_without_prefix(_FEATURES_PREFIX, arrays))
    if missing := [key for key in ("features", "policy") if key not in arrays]:
        raise InputError(
            f"the archive lacks {listed(missing)}; it has {listed(members) or 'nothing'}"
        )
    header = _header_from(arrays[_HEADER]) if _HEADER in arrays else {}
    if _NAMES in members and arrays["features"].shape[-1:] != (len(users_names or ()),):
        warnings.warn(
            f"{_NAMES} is ignored: it is not an array of text, one for each feature", stacklevel=2
        )
        users_names = None
    return LinearInstance(
        arrays["features"],
        arrays["policy"],
        available=arrays.get("available"),
        states=header.get("states"),
        actions=header.get("actions"),
        feature_names=header.get(_NAMES, users_names),
        equal_ties=header.get("equal_ties", False),
        name=header.get("name", name),
        mdp=mdp_from(parts) if (parts := _without_prefix(_MDP_PREFIX, arrays)) else None,
    )


def write_npz(instance: LinearInstance, stream: BinaryIO) -> None:
    features = instance.features
    arrays: dict[str, Any] = {"policy": instance.policy, "available": instance.available}
    if not sparse.issparse(features):
        arrays["features"] = features
    elif math.prod(features.shape) <= _MOST_DENSIFIED_CELLS:
        arrays["features"] = features.toarray().reshape(*instance.available.shape, -1)
    else:
        arrays.update(_with_prefix(_FEATURES_PREFIX, sparse_parts(features)))
    if instance.mdp is not None:
        arrays.update(_with_prefix(_MDP_PREFIX, mdp_parts(instance.mdp)))
    header = json_text(instance_header(instance)).encode(errors="backslashreplace")
    arrays[_HEADER] = np.frombuffer(header, np.uint8)
    np.savez_compressed(stream, **arrays)


def _refuse_misnamed(
    archive: zipfile.ZipFile, members: dict[str, str], arrays: NamedArrays
) -> None:
    """Other arrays are ignored, unless one seems to be meant as `available`."""
    if "available" in arrays or "features" not in arrays:
        return
    for key in members.keys() - {*_KNOWN_ARRAYS, _NAMES}:
        is_mask = False
        with suppress(ValueError), archive.open(members[key]) as stream:
            is_mask = _shape_and_type(stream) == (arrays["features"].shape[:2], np.dtype(bool))
        if is_mask or key.casefold().startswith("avail"):
            raise InputError(
                f"the array {key!r} may say which actions are available; "
                "if so, save it as 'available', and otherwise leave it out"
            )


def _shape_and_type(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    is_first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    return shape, dtype


def _header_from(array: NDArray[Any]) -> Document:
    try:
        header: Document = parse_json(array.tobytes().decode("utf-8"))
    except UnicodeDecodeError:
        raise InputError(f"the array {_HEADER} is not text in UTF-8; is it damaged?") from None
    kind_of(header, {"linear-instance": INSTANCE_VERSION})
    return header


def _texts(archive: zipfile.ZipFile, member: str) -> list[Label] | None:
    """None if the array holds anything else. The instance is whole without it."""
    try:
        array = _array(archive, member)
    except InputError:
        return None
    return made_distinct(array.tolist()) if array.ndim == 1 and array.dtype.kind == "U" else None


def _with_prefix(prefix: str, arrays: NamedArrays) -> NamedArrays:
    return {prefix + key: array for key, array in arrays.items()}


def _without_prefix(prefix: str, arrays: NamedArrays) -> NamedArrays:
    return {
        key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)
    }


def _array(archive: zipfile.ZipFile, member: str) -> NDArray[Any]:
    """Read one array, once its header is known to be safe."""
    key = member.removesuffix(".npy")
    with archive.open(member) as stream:
        shape, dtype = _shape_and_type(stream)
        if dtype.hasobject:
            raise InputError(f"{key} is pickled, which could run code; save it as a numeric array")
        # The limit is in cells of eight bytes, and a text dtype can be any number of them.
        cells = math.prod(shape) * math.ceil(dtype.itemsize / 8)
        require_within(cells, MAX_ARRAY_CELLS, f"cells in {key}")
        if math.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
            raise InputError(f"{key} is truncated: its header claims the shape {shape}")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
