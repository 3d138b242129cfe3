"""Subset teaching (Zilles, Lange, Holte and Zinkevich, 2011).

Each concept starts with its full sample. In each round its sets become the smallest samples that
lie inside one of its own sets, and inside no other concept's. A round needs every smallest sample,
where a solver gives one, so they are enumerated.

A sample is the bits of its examples: bit i for holding element i, and bit n + i for lacking it.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from teachopt.concepts.answer import Answer, Question, starting_answer
from teachopt.concepts.partial_teacher import with_partial_teacher
from teachopt.core.bits import bits_at, members, row_bits
from teachopt.core.limits import MAX_SUBSET_WITNESSES, require_within
from teachopt.core.wording import count_of
from teachopt.results.dimension import Evidence
from teachopt.solvers.run import Run

# The search branches on the hardest of so many rival sets. A tuning value.
_RIVALS_COMPARED = 16


def subset_teaching(question: Question) -> Answer:
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    matrix, run = question.matrix, question.run
    count, width = matrix.shape
    sets = [[full] for full in row_bits(np.hstack([matrix, ~matrix]))]
    rounds = 0
    with run.stoppable():
        while (smaller := _next_round(sets, question.least, run)) != sets:
            sets, rounds = smaller, rounds + 1
        size = max(own[0].bit_count() for own in sets)
        summary = (
            f"after {count_of(rounds, 'round')} no set shrinks, and the largest has size {size}"
        )
        answer.raise_bound(size, Evidence("rounds", summary))
    # The sets only shrink, so after a stop those of the last whole round bound the value.
    answer.samples = {c: tuple(e % width for e in members(sets[c][0])) for c in range(count)}
    return answer


def _next_round(sets: list[list[int]], least: int, run: Run) -> list[list[int]]:
    round_ = _Round([sample for own in sets for sample in own], run)
    smaller: list[list[int]] = []
    start = found = 0
    for own in sets:
        run.report(len(smaller), len(sets))
        own_places = ((1 << len(own)) - 1) << start
        smaller.append(round_.smallest_inside(own, own_places, least, found))
        start, found = start + len(own), found + len(smaller[-1])
    return smaller


class _Round:
    """The sets of all the concepts. A set of *those* is the bits of their places in the list."""

    def __init__(self, samples: list[int], run: Run) -> None:
        self._samples, self._run = samples, run
        places: dict[int, list[int]] = {}
        for place, sample in enumerate(samples):
            run.check()
            for example in members(sample):
                places.setdefault(example, []).append(place)
        self._holding = {e: bits_at(where, len(samples)) for e, where in places.items()}

    def smallest_inside(
        self, own: list[int], own_places: int, least: int, before: int
    ) -> list[int]:
        """Sorted. `before` counts the sets that earlier concepts have in this round."""
        rivals = ((1 << len(self._samples)) - 1) ^ own_places
        if not rivals:
            return sorted({1 << e for sample in own for e in members(sample)}) if least else [0]
        for size in range(min(self._packing(sample, rivals) for sample in own), own[0].bit_count()):
            found: set[int] = set()
            for sample in own:
                for part in self._parts(sample, rivals, size):
                    found.add(part)
                    require_within(
                        before + len(found), MAX_SUBSET_WITNESSES, "sets in a round of std"
                    )
            if found:
                return sorted(found)
        # The other concepts' sets have only shrunk, so these still lie inside none.
        return own

    def _fewest_choices(self, examples: int, rivals: int) -> int:
        """The examples that some rival set lacks, for a rival that lacks few."""
        some = islice(members(rivals), _RIVALS_COMPARED)
        return min((examples & ~self._samples[rival] for rival in some), key=int.bit_count)

    def _packing(self, sample: int, rivals: int) -> int:
        """A lower bound on the size: rival sets of which no two lack the same example."""
        count = 0
        while rivals:
            self._run.check()
            count += 1
            for example in members(self._fewest_choices(sample, rivals)):
                rivals &= self._holding[example]
        return count

    def _parts(self, sample: int, rivals: int, size: int) -> Iterator[int]:
        """Each part of this size that lies inside no rival set, given that no smaller one does."""
        stack = [(0, sample, rivals)]
        while stack:
            self._run.check()
            chosen, unused, left = stack.pop()
            for example in members(self._fewest_choices(unused, left)):
                # Later branches leave this example out, so that no part comes twice.
                unused ^= 1 << example
                part, still_left = chosen | (1 << example), left & self._holding[example]
                if not still_left:
                    yield part
                elif part.bit_count() < size:
                    stack.append((part, unused, still_left))
