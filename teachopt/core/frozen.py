"""Read-only containers for instances and results."""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

import numpy as np

Key = TypeVar("Key")
Value = TypeVar("Value")
Array = TypeVar("Array", bound=np.ndarray[Any, Any])


class FrozenDict(dict[Key, Value]):
    """A read-only dict that, unlike `MappingProxyType`, pickles and dumps as JSON."""

    def _refuse(self, *args: Any, **keywords: Any) -> NoReturn:
        raise TypeError("results are read-only; copy this one with dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


def frozen_mapping(mapping: Mapping[Key, Any]) -> FrozenDict[Key, Any]:
    return FrozenDict(
        (key, frozen_mapping(value) if isinstance(value, Mapping) else value)
        for key, value in mapping.items()
    )


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array
