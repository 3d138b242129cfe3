"""An instance, whole or in chunks, as the parts that a check looks at."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from teachopt.checks.lessons.part import Part
from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels, Label
from teachopt.core.matrices import Indices, Mask
from teachopt.problems.chunked_instance import (
    ChunkedInstance,
    PlacedChunk,
    merged_instance,
    placed_chunks,
    require_like_first,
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
        self._listed: list[PlacedChunk] | None = None
        if isinstance(chunked.chunks, Iterator):
            self._listed = list(self._placed())
        self.count = sum(chunk.size for chunk in self._placed())
        if self.count == 0:
            raise InputError("there are no chunks")
        self._tolerance: float | None = None

    def holding(self, states: Sequence[int], question: Question) -> Part:
        """A part with these states, and with state 0, since an instance is never empty."""
        self._tolerance = question.tolerance
        pieces: list[Piece] = []
        for number, (chunk, ids) in enumerate(self.pieces()):
            first = pieces[0].instance if pieces else chunk
            require_like_first(chunk, number, first.features.shape[-1], first.actions)
            places = np.flatnonzero(among(ids, [0, *states]))
            if len(places):
                pieces.append(Piece(sub_instance(chunk, places), ids[places]))
        return self.joined(pieces)

    def around(self, core: Part) -> Iterator[Part]:
        for piece in self.pieces():
            yield self.joined([Piece(core.instance, core.ids), piece])

    def pieces(self) -> Iterator[Piece]:
        for chunk in self._placed():
            yield Piece(chunk.built(), chunk.ids)

    def joined(self, pieces: Sequence[Piece]) -> Part:
        """One part of all these pieces. A state may be in several."""
        ids = np.concatenate([piece.ids for piece in pieces])
        starts = np.cumsum([0, *(len(piece.ids) for piece in pieces)])

        def label(place: int) -> Label:
            number = int(np.searchsorted(starts, place, side="right")) - 1
            return pieces[number].instance.states[place - int(starts[number])]

        parts = [piece.instance for piece in pieces]
        merged = merged_instance(parts, ComputedLabels(len(ids), label))
        return Part(merged, ids, self._tolerance, (), self._run)

    def _placed(self) -> Iterator[PlacedChunk]:
        for chunk in placed_chunks(self._chunked) if self._listed is None else self._listed:
            self._run.check()
            yield chunk


Source = Whole | Chunks
