"""Checks of the plain arguments that many functions share."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.frames import from_arrow
from teachopt.core.wording import near_miss


def whole_number(value: object, name: str, *, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value!r}")
    return int(value)


def non_negative(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value) or value < 0:
        raise InputError(f"{name} must be a number, at least 0; got {value!r}")
    return float(value)


def one_of(value: object, choices: Collection[str], name: str) -> str:
    if isinstance(value, str) and value in choices:
        return value
    hint = near_miss(value, map(str, choices))
    raise InputError(f"unknown {name} {value!r}{hint}; choose from {', '.join(choices)}")


def state_indices(values: object, count: int, name: str) -> tuple[int, ...]:
    """Sorted distinct state indices."""
    return tuple(sorted(visited_states(values, count, name)))


def visited_states(values: object, count: int, name: str) -> tuple[int, ...]:
    """Distinct state indices, in the order in which they first come."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of state indices; got {values!r}")
    indices = []
    for value in map(from_arrow, values):
        if isinstance(value, bool | np.bool_):
            raise InputError(f"{name} takes state indices, not a mask; use numpy.flatnonzero")
        if not isinstance(value, Integral) or not 0 <= int(value) < count:
            hint = (
                ""
                if isinstance(value, Real)
                else "; teach and verify take labels with by_label=True"
            )
            raise InputError(f"{name}: {value} is not a state index from 0 to {count - 1}{hint}")
        indices.append(int(value))
    return tuple(dict.fromkeys(indices))
