"""Linear instances as NumPy archives."""

import io
import math
import tokenize
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.formats.contents import ZIP_MARK, decode
from teachopt.formats.documents import json_text, kind_of, parse_json
from teachopt.formats.linear_json import INSTANCE_VERSION, instance_header
from teachopt.formats.sparse_parts import SPARSE_PARTS, sparse_from, sparse_parts
from teachopt.formats.stored_mdp import MDP_PARTS, mdp_from, mdp_parts
from teachopt.problems.linear_instance import LinearInstance

_HEADER = "teachopt"
_MOST_DENSIFIED_CELLS = 2**24
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, tokenize.TokenError)


def read_npz(data: bytes, name: str) -> LinearInstance:
    if not data.startswith((ZIP_MARK, b"PK\x05\x06")):
        raise InputError("this is not an .npz archive; save it with numpy.savez")
    wanted = {"features", "policy", "available", _HEADER, *map("features_{}".format, SPARSE_PARTS)}
    wanted.update(map("teachopt_mdp_{}".format, MDP_PARTS))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {member.removesuffix(".npy"): member for member in archive.namelist()}
            arrays = {key: _array(archive, members[key]) for key in members if key in wanted}
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"the archive is truncated or damaged ({error})") from error
    if "features_data" in arrays and "features" not in arrays:
        arrays["features"] = sparse_from(_under("features_", arrays))
    if missing := [key for key in ("features", "policy") if key not in arrays]:
        raise InputError(
            f"the archive lacks {listed(missing)}; it has {listed(members) or 'nothing'}"
        )
    header = {}
    if _HEADER in arrays:
        header = parse_json(decode(arrays[_HEADER].tobytes()))
        kind_of(header, {"linear-instance": INSTANCE_VERSION})
    return LinearInstance(
        arrays["features"],
        arrays["policy"],
        available=arrays.get("available"),
        states=header.get("states"),
        actions=header.get("actions"),
        name=header.get("name", name),
        mdp=mdp_from(_under("teachopt_mdp_", arrays)),
    )


def write_npz(instance: LinearInstance, stream: BinaryIO) -> None:
    features = instance.features
    arrays: dict[str, Any] = {"policy": instance.policy, "available": instance.available}
    if not sparse.issparse(features):
        arrays["features"] = features
    elif math.prod(features.shape) <= _MOST_DENSIFIED_CELLS:
        arrays["features"] = features.toarray().reshape(*instance.available.shape, -1)
    else:
        arrays.update({f"features_{part}": array for part, array in sparse_parts(features).items()})
    if instance.mdp is not None:
        arrays.update(
            {f"teachopt_mdp_{part}": array for part, array in mdp_parts(instance.mdp).items()}
        )
    header = json_text(instance_header(instance)).encode(errors="backslashreplace")
    arrays[_HEADER] = np.frombuffer(header, np.uint8)
    np.savez_compressed(stream, **arrays)


def _under(prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {
        key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)
    }


def _array(archive: zipfile.ZipFile, member: str) -> NDArray[Any]:
    """Read one array, once its header is known to be safe."""
    key = member.removesuffix(".npy")
    with archive.open(member) as stream:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            raise InputError(f"{key} is pickled, which could run code; save it as a numeric array")
        cells = math.prod(shape) * math.ceil(dtype.itemsize / 8)
        require_within(cells, MAX_ARRAY_CELLS, f"cells in {key}")
        if math.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
            raise InputError(f"{key} is truncated: its header claims the shape {shape}")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
