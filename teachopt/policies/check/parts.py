"""The parts of an instance that a check looks at, and what some states teach about others."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels, Label, listed
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.core.precision import COARSE_NOISE
from teachopt.core.verdict import FalseClaimError, require
from teachopt.geometry.differences import differences
from teachopt.geometry.lp import find_interior
from teachopt.geometry.proofs import Inside, Outside
from teachopt.geometry.ties import Quotient, ties_of
from teachopt.lessons.chunked_instance import (
    ChunkedInstance,
    PlacedChunk,
    merged_instance,
    placed_chunks,
    require_like_first,
)
from teachopt.lessons.lesson import ErringWeights
from teachopt.lessons.linear_instance import LinearInstance, sub_instance
from teachopt.lessons.question import Question, among
from teachopt.policies.check.containment import LENIENCE, ShownCone, erring_weights
from teachopt.solvers.run import Run

# What some states teach about others: a difference is settled if it is in the cone of theirs.


class Part:
    """The states that are in memory: a whole instance, or some states of a chunked one.

    Masks have an entry for each of these states.

    Attributes
    ----------
    ids
        Each state's index in the whole.
    found
        The differences of all but the dropped states, modulo any equal ties.
    """

    def __init__(
        self,
        instance: LinearInstance,
        ids: Indices,
        tolerance: float | None,
        dropped: Sequence[int],
        run: Run,
    ) -> None:
        self.instance, self.ids, self.run = instance, ids, run
        self._dropped = dropped
        self.found = differences(instance, tolerance, np.flatnonzero(self.mask(dropped)).tolist())
        self._ties = ties_of(instance, self.found, tolerance)
        if self._ties is not None:
            require(not dropped, "it drops states of an instance with equal ties")
            self.found = self._ties.all_given.found

    def _after(self, seen: Mask) -> tuple["Part", Quotient]:
        """An ordinary part, as it looks to a learner who knows only the ties that it has seen."""
        assert self._ties is not None
        known, part = self._ties.given(seen), copy(self)
        vars(part).pop("distinct", None)
        vars(part).update(found=known.found, _ties=None)
        return part, known

    def mask(self, states: Sequence[int] | Indices) -> Mask:
        return among(self.ids, states)

    def places(self, states: Sequence[int]) -> list[int]:
        """Where these states of the whole are in the part."""
        held = np.flatnonzero(self.mask(states))
        place_of = dict(zip(self.ids[held].tolist(), held.tolist(), strict=True))
        return [place_of[state] for state in states]

    def labels(self, states: Sequence[int]) -> list[Label]:
        return [self.instance.states[place] for place in self.places(states)]

    @cached_property
    def distinct(self) -> tuple[Indices, Indices]:
        """The first of each set of equal differences, and each difference's place among them."""
        return distinct_rows(self.found.cone.raw)

    def rows_of(self, *masks: Mask) -> Indices:
        """The distinct differences of these states, those of the first mask first."""
        rows = np.concatenate([np.flatnonzero(mask[self.found.state]) for mask in masks])
        firsts, place = self.distinct
        earliest = np.full(len(firsts), len(rows))
        np.minimum.at(earliest, place[rows], np.arange(len(rows)))
        return np.asarray(rows[np.sort(earliest[earliest < len(rows)])])

    def conflict_in(self, states: Mask) -> Indices | None:
        """The places of a few of these states that no weight fits together, if there are any."""
        rows = self.rows_of(states)
        answer = self._interior(rows)
        if isinstance(answer, Outside):
            return None
        return np.unique(self.found.state[rows[answer.support]])

    def require_taught(self, seen: Mask, wanted: Mask) -> None:
        """Every weight that fits the `seen` states must be right in the `wanted` ones."""
        if self._ties is not None:
            return self._require_taught_with_ties(seen, wanted)
        rows, shown, interior = self._arranged(seen, wanted)
        found, instance = self.found, self.instance
        cone = found.cone.rows(rows)
        escape = ShownCone(cone, shown, interior.weight, self.run).first_outside()
        if escape is None:
            self._require_taught_as_given(seen, wanted)
            return None
        target, separator = escape
        row = rows[target]
        state, best, other = int(found.state[row]), found.best[row], int(found.other[row])
        weights = erring_weights(cone, shown, target, separator, interior)
        raise FalseClaimError(
            f"a weight fits the demonstrations, yet in state {instance.states[state]!r} it does "
            f"not prefer {instance.actions[best]!r} to {instance.actions[other]!r}",
            ErringWeights(int(self.ids[state]), other, weights),
        )

    def _require_taught_with_ties(self, seen: Mask, wanted: Mask) -> None:
        part, known = self._after(seen)
        try:
            part.require_taught(seen, wanted)
        except FalseClaimError as fault:
            if (found := fault.counterexample) is not None:
                fault.counterexample = replace(found, weights=known.lifted(found.weights))
            raise
        if (is_open := known.open_states & wanted).any():
            state, actions = int(is_open.argmax()), self.instance.actions
            fitting = part.fitting(seen)
            weights, action = known.breaking_a_tie(fitting, seen, state)
            raise FalseClaimError(
                f"a weight fits the demonstrations, yet in state {self.instance.states[state]!r} "
                f"it does not score {actions[action]!r} as it does the other best actions",
                ErringWeights(state, action, weights),
            )

    def _require_taught_as_given(self, seen: Mask, wanted: Mask) -> None:
        """Refuse the input if the states teach only through the noise of coarse differences."""
        found = self.found
        if not found.coarse[(seen | wanted)[found.state]].any():
            return
        given = Part(self.instance, self.ids, 0, self._dropped, self.run)
        rows, shown, interior = given._arranged(seen, wanted)
        cone = given.found.cone.rows(rows)

        def require_inside(places: Indices, known: Mask, noise: Floats) -> None:
            tested = replace(cone, noise=noise).rows(places)
            escape = ShownCone(tested, known[places], interior.weight, self.run).first_outside()
            if escape is not None:
                raise found.refusal(self.instance, rows[places[escape[0]]])

        # Rows that are not coarse may miss by a little, as rounded points on a face do.
        fine = ~found.coarse[rows] & ~shown
        lenient = np.where(fine, COARSE_NOISE, cone.noise)
        require_inside(np.flatnonzero(shown | fine), shown, lenient)
        # Coarse rows must follow from all of those, as given.
        require_inside(np.arange(len(rows)), shown | fine, cone.noise)

    def fitting(self, seen: Mask) -> Floats:
        """Weights that fit these states."""
        return np.asarray(self._arranged(seen, seen)[2].weight / self.found.cone.column_scale)

    def teaches(self, seen: Mask, wanted: Mask, lenience: float) -> bool:
        if self._ties is not None:
            return bool(self.determined(seen, wanted, lenience)[wanted].all())
        return self._shown_cone(seen, wanted, lenience)[1].first_outside() is None

    def determined(self, seen: Mask, wanted: Mask, lenience: float = LENIENCE) -> Mask:
        """The wanted states where every weight that fits the `seen` ones is right."""
        if self._ties is not None:
            part, known = self._after(seen)
            return part.determined(seen, wanted & ~known.open_states, lenience)
        rows, cone = self._shown_cone(seen, wanted, lenience)
        firsts, place = self.distinct
        is_outside = np.zeros(len(firsts), bool)
        is_outside[place[rows[cone.all_outside()]]] = True
        determined = wanted.copy()
        determined[self.found.state[is_outside[place]]] = False
        return determined

    def spanning(self, seen: Mask, wanted: Mask) -> Mask:
        """`seen`, and enough of the wanted states to determine them all."""
        seen = seen.copy()
        while True:
            rows, cone = self._shown_cone(seen, wanted, LENIENCE)
            if (escape := cone.first_outside()) is None:
                return seen
            # The row where the weight errs most tends to be extreme, so few rounds are needed.
            worst = (self.found.cone.unit[rows] @ escape[1].weight).argmin()
            seen[self.found.state[rows[[escape[0], worst]]]] = True

    def _shown_cone(self, seen: Mask, wanted: Mask, lenience: float) -> tuple[Indices, ShownCone]:
        rows, shown, interior = self._arranged(seen, wanted)
        cone = self.found.cone.rows(rows)
        return rows, ShownCone(cone, shown, interior.weight, self.run, lenience)

    def _arranged(self, seen: Mask, wanted: Mask) -> tuple[Indices, Mask, Outside]:
        """The distinct differences, which of them are shown, and a weight that fits those."""
        self.run.check()
        rows = self.rows_of(seen, wanted)
        shown = seen[self.found.state[rows]]
        interior = self._interior(rows[shown])
        if isinstance(interior, Inside):
            conflict = np.unique(self.found.state[rows[interior.support]])
            names = listed(self.instance.states[state] for state in conflict)
            raise FalseClaimError(f"no weight fits the demonstrations: they conflict in {names}")
        return rows, shown, interior

    def _interior(self, rows: Indices) -> Inside | Outside:
        cone = self.found.cone
        if len(rows) == 0:
            return Outside(np.zeros(cone.width))
        return find_interior(cone.rows(rows), self.run)


# An instance, whole or in chunks, as the parts that a check looks at.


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
            raise InputError("the ChunkedInstance has no chunks; give it at least one")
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
