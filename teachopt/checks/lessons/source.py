"""An instance, whole or in chunks, as the parts that a check looks at."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from teachopt.checks.lessons.part import Part
from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels, Label
from teachopt.core.matrices import Indices, Mask
from teachopt.problems.chunked_instance import (
    Chunk,
    ChunkedInstance,
    loaded_chunk,
    merged_instance,
    require_like_first,
    sized_chunks,
)
from teachopt.problems.linear_instance import LinearInstance, sub_instance
from teachopt.problems.question import Question, among
from teachopt.solvers.run import Run


class Piece(NamedTuple):
    """Some states, and their indices in the whole."""

    instance: LinearInstance
    ids: Indices


def piece_of(part: Part, states: Mask) -> Piece:
    """These states of a part, each once."""
    places = np.flatnonzero(states)
    places = places[np.unique(part.ids[places], return_index=True)[1]]
    return Piece(sub_instance(part.instance, places), part.ids[places])


class Whole:
    """An instance in memory is its own only part."""

    def __init__(self, instance: LinearInstance, run: Run) -> None:
        self._instance, self._run = instance, run
        self.count = len(instance.states)

    def holding(self, states: Sequence[int], question: Question) -> Part:
        ids = np.arange(self.count)
        return Part(self._instance, ids, question.tolerance, question.dropped, self._run)

    def around(self, core: Part) -> Iterator[Part]:
        yield core


class Chunks:
    """A first pass collects the states that an answer names. A second joins each chunk to them."""

    def __init__(self, chunked: ChunkedInstance, run: Run) -> None:
        self._chunked, self._run = chunked, run
        is_generator = isinstance(chunked.chunks, Iterator)
        self._listed = list(self._sized()) if is_generator else None
        sized = self._sized() if self._listed is None else self._listed
        self.count = sum(size for size, _ in sized)
        if self.count == 0:
            raise InputError("there are no chunks")
        self._tolerance: float | None = None

    def holding(self, states: Sequence[int], question: Question) -> Part:
        """A part with these states, and with state 0, since an instance is never empty."""
        self._tolerance = question.tolerance
        pieces: list[Piece] = []
        for number, (start, chunk) in enumerate(self._loaded()):
            first = pieces[0].instance if pieces else chunk
            require_like_first(chunk, number, first.features.shape[-1], first.actions)
            ids = start + np.arange(len(chunk.states))
            places = np.flatnonzero(among(ids, [0, *states]))
            if len(places):
                first_label = start if _has_default_labels(chunk) else None
                pieces.append(Piece(sub_instance(chunk, places, first_label), ids[places]))
        return self.joined(pieces)

    def around(self, core: Part) -> Iterator[Part]:
        for piece in self.pieces():
            yield self.joined([Piece(core.instance, core.ids), piece])

    def pieces(self) -> Iterator[Piece]:
        for start, chunk in self._loaded():
            yield Piece(chunk, start + np.arange(len(chunk.states)))

    def joined(self, pieces: Sequence[Piece]) -> Part:
        """One part of all these pieces. A state may be in several."""
        ids = np.concatenate([piece.ids for piece in pieces])
        starts = np.cumsum([0, *(len(piece.ids) for piece in pieces)])

        def label(place: int) -> Label:
            number = int(np.searchsorted(starts, place, side="right")) - 1
            instance = pieces[number].instance
            if _has_default_labels(instance):
                return int(ids[place])
            return instance.states[place - int(starts[number])]

        parts = [piece.instance for piece in pieces]
        merged = merged_instance(parts, ComputedLabels(len(ids), label))
        return Part(merged, ids, self._tolerance, (), self._run)

    def _sized(self) -> Iterator[tuple[int, Chunk]]:
        for sized in sized_chunks(self._chunked):
            self._run.check()
            yield sized

    def _loaded(self) -> Iterator[tuple[int, LinearInstance]]:
        """Each chunk, after the index of its first state."""
        start = 0
        for size, chunk in self._listed or sized_chunks(self._chunked):
            self._run.check()
            yield start, loaded_chunk(chunk, start, size)
            start += size


def _has_default_labels(instance: LinearInstance) -> bool:
    """Such labels count from 0 in every chunk, and stand for the indices in the whole."""
    return instance.states == range(len(instance.states))


Source = Whole | Chunks
