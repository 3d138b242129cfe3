"""Read-only containers for instances and results."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

import numpy as np

Key = TypeVar("Key")
Value = TypeVar("Value")
Array = TypeVar("Array", bound=np.ndarray[Any, Any])


# Ours, as the frozendict package prints differently, and its C version is not a dict.
class FrozenDict(dict[Key, Value]):
    """A read-only dict that, unlike `MappingProxyType`, pickles and dumps as JSON."""

    def _refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise TypeError("results are read-only; copy this one with dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenDict, (dict(self),)


def frozen_mapping(mapping: Mapping[Key, Any]) -> FrozenDict[Key, Any]:
    """A read-only copy, in which nested mappings are read-only too."""
    if isinstance(mapping, FrozenDict):
        return mapping
    # A teacher has many values, of few types.
    if not any(issubclass(kind, Mapping) for kind in set(map(type, mapping.values()))):
        return FrozenDict(mapping)
    return FrozenDict(
        (key, frozen_mapping(value) if isinstance(value, Mapping) else value)
        for key, value in mapping.items()
    )


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


class ReadOnlyArrays:
    """For a class whose arrays are read-only. NumPy forgets that in a pickle or a deep copy."""

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        for value in state.values():
            # A sparse matrix keeps its values in `data`.
            array = value.data if hasattr(value, "nnz") else value
            if isinstance(array, np.ndarray):
                read_only(array)
        vars(self).update(state)
