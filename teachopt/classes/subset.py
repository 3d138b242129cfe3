"""Subset teaching (Zilles, Lange, Holte and Zinkevich, 2011).

Each concept starts with its full sample. In each round its sets become the smallest samples that
lie inside one of its own sets, and inside no other concept's. A round needs every smallest sample,
where a solver gives one, so they are enumerated.

A sample is the bits of its examples: bit i for holding element i, and bit n + i for lacking it.
"""

from collections.abc import Iterator
from itertools import accumulate, islice
from operator import and_
from typing import NamedTuple

import numpy as np

from teachopt.classes.check.checkers import SubsetChecker
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, starting_answer
from teachopt.classes.samples import with_partial_teacher
from teachopt.core.bits import bits_at, members, row_bits
from teachopt.core.limits import MAX_SUBSET_WITNESSES, require_within
from teachopt.core.wording import count_of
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
            f"the witnesses stop shrinking after {count_of(rounds, 'round')}, "
            f"and the largest then has {count_of(size, 'example')}"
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


class _Part(NamedTuple):
    """Some examples of a sample, those that may still join them, and the rival sets around them."""

    chosen: int
    unused: int
    rivals: int


class _Round:
    """The sets of all the concepts. Several of them are the bits of their places in the list."""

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
        starts = [self._forced(sample, rivals) for sample in own]
        for size in range(min(map(self._fewest, starts)), own[0].bit_count()):
            found: set[int] = set()
            for start in starts:
                for part in self._parts(start, size):
                    found.add(part)
                    require_within(
                        before + len(found), MAX_SUBSET_WITNESSES, "sets in a round of std"
                    )
            if found:
                return sorted(found)
        # The other concepts' sets have only shrunk, so these still lie inside none.
        return own

    def _forced(self, sample: int, rivals: int) -> _Part:
        """The examples without which the rest of the sample lies inside some rival set."""
        self._run.check()
        examples = list(members(sample))
        holding = [self._holding[example] for example in examples]
        with_earlier = accumulate(holding[:-1], and_, initial=rivals)
        with_later = reversed([*accumulate(reversed(holding[1:]), and_, initial=rivals)])
        chosen, left = 0, rivals
        for example, earlier, later in zip(examples, with_earlier, with_later, strict=True):
            if earlier & later:
                chosen, left = chosen | (1 << example), left & self._holding[example]
        return _Part(chosen, sample ^ chosen, left)

    def _choices(self, unused: int, rivals: int) -> int:
        """The examples that some rival set lacks, for a rival that lacks few."""
        some = islice(members(rivals), _RIVALS_COMPARED)
        return min((unused & ~self._samples[rival] for rival in some), key=int.bit_count)

    def _fewest(self, start: _Part) -> int:
        """A lower bound on the size: rival sets of which no two lack the same example."""
        count, rivals = start.chosen.bit_count(), start.rivals
        while rivals:
            self._run.check()
            count += 1
            for example in members(self._choices(start.unused, rivals)):
                rivals &= self._holding[example]
        return count

    def _parts(self, start: _Part, size: int) -> Iterator[int]:
        """Each part of this size that lies inside no rival set, given that no smaller one does."""
        stack = [start] if start.chosen.bit_count() <= size else []
        while stack:
            chosen, unused, rivals = stack.pop()
            if not rivals:
                yield chosen
            elif chosen.bit_count() < size:
                self._run.check()
                for example in members(self._choices(unused, rivals)):
                    # Later branches leave this example out, so that no part comes twice.
                    unused ^= 1 << example
                    left = rivals & self._holding[example]
                    stack.append(_Part(chosen | (1 << example), unused, left))


MEASURES = (
    Measure(
        "std",
        Examples.LABELED,
        subset_teaching,
        SubsetChecker(),
        "subset teaching: witnesses shrink in rounds",
        in_profile=False,
    ),
)
