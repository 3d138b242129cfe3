"""An instance too large for memory, given a chunk of states at a time."""

import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.files import PathLike
from teachopt.core.labels import Label
from teachopt.core.matrices import Indices, Matrix, entries
from teachopt.core.precision import table_precision
from teachopt.core.wording import count_of
from teachopt.lessons.feature_names import checked_names
from teachopt.lessons.linear_instance import (
    LinearInstance,
    best_actions,
    feature_rows,
    shows_equal_ties,
    sub_instance,
)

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
        A generator can be taught, or verified, only once.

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
        cls,
        features: ArrayLike,
        policy: ArrayLike,
        *,
        available: ArrayLike | None = None,
        feature_names: Iterable[object] | None = None,
        name: str = "",
    ) -> "ChunkedInstance":
        """Cut (S, A, d) features. If they are memory-mapped, workers reopen the file themselves."""
        given = [features, policy] if available is None else [features, policy, available]
        try:
            arrays = [np.asanyarray(array) for array in given]
        except ValueError:
            raise InputError("the arrays are ragged; pad them, and give available") from None
        shape = arrays[0].shape
        if len(shape) != 3 or 0 in shape:
            raise InputError(f"features must have shape (states, actions, d); got shape {shape}")
        count, action_count, feature_count = shape
        if any(array.shape[:1] != (count,) for array in arrays):
            raise InputError(
                f"policy and available need {count_of(count, 'row')}, one for each state"
            )
        names = checked_names(feature_names, feature_count)
        step = max(1, CHUNK_CELLS // (action_count * feature_count))
        chunks = []
        for start in range(0, count, step):
            stop = min(start + step, count)
            parts = [_rows(array, slice(start, stop)) for array in arrays]
            chunks.append((stop - start, partial(_build_chunk, parts, names)))
        return cls(chunks, name)


@dataclass(frozen=True)
class PlacedChunk:
    """A chunk that may not be built yet, with the index of its first state in the whole."""

    chunk: Chunk
    start: int
    size: int

    @property
    def ids(self) -> Indices:
        """The indices of its states in the whole."""
        return np.arange(self.start, self.start + self.size)

    def built(self) -> LinearInstance:
        """Default labels count from 0 in every chunk, so they are shifted to count in the whole."""
        start, size = self.start, self.size
        try:
            built = self.chunk() if callable(self.chunk) else self.chunk
        except InputError as error:
            raise InputError(f"in the chunk that starts at state {start}: {error}") from error
        if not isinstance(built, LinearInstance) or len(built.states) != size:
            raise InputError(
                f"the chunk at state {start} should be a LinearInstance "
                f"of {count_of(size, 'state')}"
            )
        if shows_equal_ties(built):
            raise InputError("equal_ties needs every state at once; it does not work in chunks")
        if built.states == range(size):
            built = copy(built)
            vars(built)["states"] = range(start, start + size)
        return built


def placed_chunks(instance: ChunkedInstance) -> Iterator[PlacedChunk]:
    """Each chunk in turn, checked but not yet built."""
    if isinstance(instance.chunks, Iterator):
        # What is left after a stop or an error would pass for the whole instance.
        if vars(instance).get("_begun"):
            raise InputError("a generator can be taught only once; make a new one")
        vars(instance)["_begun"] = True
    start = 0
    for number, chunk in enumerate(instance.chunks):
        if isinstance(chunk, LinearInstance):
            placed = PlacedChunk(chunk, start, len(chunk.states))
        elif isinstance(chunk, tuple) and len(chunk) == 2 and callable(chunk[1]):
            size = whole_number(chunk[0], f"the size of chunk {number}", least=1)
            placed = PlacedChunk(chunk[1], start, size)
        else:
            raise InputError(f"chunk {number} must be a LinearInstance, or a pair (size, function)")
        yield placed
        start += placed.size


def require_like_first(
    chunk: LinearInstance, number: int, width: int, actions: Sequence[Label]
) -> None:
    if chunk.features.shape[-1] != width or list(chunk.actions) != list(actions):
        raise InputError(f"chunk {number} has other actions or features than chunk 0")


def merged_instance(
    parts: Sequence[LinearInstance], labels: Sequence[Label], name: str = ""
) -> LinearInstance:
    """The states of these parts of chunks, in order."""
    width = parts[0].features.shape[-1]
    actions = parts[0].actions
    for number, part in enumerate(parts):
        require_like_first(part, number, width, actions)
    blocks = _in_one_dtype([feature_rows(part) for part in parts])
    if any(sparse.issparse(block) for block in blocks):
        features = sparse.vstack([sparse.csr_array(block) for block in blocks], format="csr")
    else:
        features = np.concatenate(blocks).reshape(-1, len(actions), width)
    return LinearInstance(
        features,
        np.concatenate([best_actions(part) for part in parts]),
        available=np.concatenate([part.available for part in parts]),
        states=labels,
        actions=actions,
        feature_names=_shared_names(parts),
        name=name,
    )


def _in_one_dtype(blocks: list[Matrix]) -> list[Matrix]:
    """Whole numbers take the dtype of the fractions, since that sets their tolerance."""
    if len({block.dtype for block in blocks}) == 1:
        return blocks
    floats = {block.dtype for block in blocks if table_precision(block).error}
    if len(floats) > 1:
        names = " and ".join(sorted(map(str, floats)))
        raise InputError(f"the chunks mix {names} features; give them all the same dtype")
    dtype = floats.pop() if floats else np.dtype(np.int64)
    for block in blocks:
        values = entries(block)
        with np.errstate(over="ignore", invalid="ignore"):
            if (values.astype(dtype).astype(values.dtype) != values).any():
                raise InputError(
                    f"the whole numbers of one chunk would be rounded beside the {dtype} features "
                    "of another; give all the chunks the same dtype"
                )
    return [block.astype(dtype, copy=False) for block in blocks]


def _shared_names(parts: Sequence[LinearInstance]) -> Sequence[Label] | None:
    """None unless all the parts that name their features agree."""
    named = [part.feature_names for part in parts if part.feature_names is not None]
    agree = all(names is named[0] or list(names) == list(named[0]) for names in named)
    return named[0] if named and agree else None


def gathered_states(instance: ChunkedInstance, states: Indices) -> tuple[LinearInstance, int]:
    """An instance of these sorted states (given none, of the first), and the number of all."""
    parts = []
    count = 0
    for chunk in placed_chunks(instance):
        count = chunk.start + chunk.size
        places = states[(states >= chunk.start) & (states < count)] - chunk.start
        if chunk.start == 0 and len(states) == 0:
            places = np.zeros(1, np.intp)
        if len(places):
            parts.append(sub_instance(chunk.built(), places))
    if not parts:
        raise InputError("the chunks hold none of the lesson's states")
    labels = [label for part in parts for label in part.states]
    return merged_instance(parts, labels, instance.name), count


_Rows = NDArray[Any] | Callable[[], NDArray[Any]]
"""Some rows of an array, or a function that reads them from its file."""


def _rows(array: NDArray[Any], span: slice) -> _Rows:
    # A view of a memmap keeps its parent's offset, which does not say where the view begins.
    if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
        is_read_only_file = array.mode == "r" and array.filename is not None
        if is_read_only_file and array.flags.c_contiguous:
            return _MappedRows(array, span)
    return array[span]


@dataclass(frozen=True)
class _MappedRows:
    """Rows of a whole file that is mapped read-only. They travel as how to map them again."""

    array: np.memmap[Any, Any]
    span: slice

    def __call__(self) -> NDArray[Any]:
        return self.array[self.span]

    def __reduce__(self) -> tuple[object, ...]:
        array = self.array
        offset = array.offset + self.span.start * array.strides[0]
        return partial, (_map_rows, array.filename, array.dtype, offset, self().shape)


def _map_rows(
    path: PathLike, dtype: DTypeLike, offset: int, shape: tuple[int, ...]
) -> NDArray[Any]:
    try:
        return np.memmap(path, dtype, "r", offset, shape)
    except (OSError, ValueError) as error:
        raise InputError(f"a worker cannot map {path}: {error}") from error


def _build_chunk(parts: list[_Rows], names: Sequence[Label] | None) -> LinearInstance:
    """From the rows of the features, the policy and, if it was given, `available`."""
    features, policy, *available = (part() if callable(part) else part for part in parts)
    return LinearInstance(
        features, policy, available=available[0] if available else None, feature_names=names
    )
