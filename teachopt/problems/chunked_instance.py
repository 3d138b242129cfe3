"""An instance too large for memory, given a chunk of states at a time."""

import mmap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.problems.linear_instance import LinearInstance

CHUNK_CELLS = 2_000_000
"""Feature values in a chunk that teachopt cuts itself."""

Chunk = LinearInstance | Callable[[], LinearInstance]


@dataclass(frozen=True, eq=False, repr=False)
class ChunkedInstance:
    """Consecutive chunks of states, all with the same actions and features.

    Parameters
    ----------
    chunks
        Each is a `LinearInstance`, or a pair (number of states, function that builds it). With an
        executor, the worker calls the function, so the data never passes through the caller.
        A generator can be taught only once.

    Examples
    --------
    >>> from teachopt import teach
    >>> parts = (LinearInstance([[[1, slope], [0, 0]]], [0]) for slope in range(9))
    >>> teach(ChunkedInstance(parts)).states
    (0, 8)
    """

    chunks: Iterable[LinearInstance | tuple[int, Callable[[], LinearInstance]]]
    name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.chunks, Iterable):
            raise InputError(
                f"chunks must be a list or a generator; got {type(self.chunks).__name__}"
            )

    def __repr__(self) -> str:
        return f"ChunkedInstance({self.name!r})"

    @classmethod
    def from_arrays(
        cls, features: Any, policy: Any, *, available: Any = None, name: str = ""
    ) -> "ChunkedInstance":
        """Cut (S, A, d) features. If they are memory-mapped, workers reopen the file themselves."""
        try:
            given = features, policy, *([] if available is None else [available])
            arrays = list(map(np.asanyarray, given))
        except ValueError:
            raise InputError("the arrays are ragged; pad them, and give available") from None
        if len(shape := arrays[0].shape) != 3 or 0 in shape:
            raise InputError(f"features must have shape (states, actions, d); got shape {shape}")
        count = len(arrays[0])
        if any(array.shape[:1] != (count,) for array in arrays):
            raise InputError(f"policy and available need a row for each of the {count} states")
        step = max(1, CHUNK_CELLS // arrays[0][0].size)
        spans = [slice(start, min(start + step, count)) for start in range(0, count, step)]
        return cls(
            [(s.stop - s.start, partial(_built, [_rows(a, s) for a in arrays])) for s in spans],
            name,
        )


def sized_chunks(instance: ChunkedInstance) -> Iterator[tuple[int, Chunk]]:
    if isinstance(instance.chunks, Iterator):
        # What is left after a stop or an error would pass for the whole instance.
        if vars(instance).get("_begun"):
            raise InputError("a generator can be taught only once; make a new one")
        vars(instance)["_begun"] = True
    for number, chunk in enumerate(instance.chunks):
        if isinstance(chunk, LinearInstance):
            yield len(chunk.states), chunk
        elif isinstance(chunk, tuple) and len(chunk) == 2 and callable(chunk[1]):
            yield whole_number(chunk[0], f"the size of chunk {number}", least=1), chunk[1]
        else:
            raise InputError(f"chunk {number} must be a LinearInstance, or a pair (size, function)")


def _rows(array: Any, span: slice) -> Any:
    is_file = (
        isinstance(array, np.memmap)
        and isinstance(array.base, mmap.mmap)
        and array.mode == "r"
        and array.filename is not None
    )
    return _MappedRows(array, span) if is_file and array.flags.c_contiguous else array[span]


@dataclass(frozen=True)
class _MappedRows:
    """Rows of a whole file that is mapped read-only. They travel as how to map them again."""

    array: Any
    span: slice

    def __call__(self) -> Any:
        return self.array[self.span]

    def __reduce__(self) -> tuple[Any, ...]:
        array, offset = self.array, self.array.offset + self.span.start * self.array.strides[0]
        return partial, (_mapped, array.filename, array.dtype, offset, self().shape)


def _mapped(path: Any, dtype: Any, offset: int, shape: tuple[int, ...]) -> Any:
    try:
        return np.memmap(path, dtype, "r", offset, shape)
    except (OSError, ValueError) as error:
        raise InputError(f"a worker cannot map {path}: {error}") from error


def _built(parts: list[Any]) -> LinearInstance:
    features, policy, *available = (part() if callable(part) else part for part in parts)
    return LinearInstance(features, policy, available=available[0] if available else None)
