"""Small samples that tell one concept from a set of rivals, and the teachers made of them.

An example of a concept *rules out* each rival that it does not fit, and a sample must rule out
them all: a set cover. Rivals that share no such example bound it below, a greedy choice bounds it
above, and enumeration or the model closes the gap.

Sets of concepts, and of elements, are the bits of integers.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Final, TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from teachopt.classes.question import Answer, Question, Sample
from teachopt.core.bits import bits_at, indices, lowest, members, row_bits
from teachopt.core.matrices import Indices, Mask
from teachopt.core.pacing import paced
from teachopt.geometry.cover import CoverProblem, cheapest_cover
from teachopt.solvers.run import Run
from teachopt.solvers.workers import for_each, in_turn

# Both budgets are tuning values. An enumeration that runs out of steps claims nothing.
QUICK_STEPS = 100
"""Steps of enumeration for a concept that does not decide the answer."""
THOROUGH_STEPS = 20_000
"""Steps of enumeration that cost about as much as one call of the solver."""

# Enumeration recurses once for each example, and must stay well within Python's limit of 1,000.
_MAX_ENUMERATED_SIZE = 200
# A view grows with the class, so the cache bounds views × concepts. A tuning value.
_VIEW_CACHE_SIZE = 2**23


@dataclass(frozen=True)
class Finding:
    """A sample that was found, if any, and a size below which there is none.

    Attributes
    ----------
    core
        Rivals that alone imply `lower`. It stands for as long as they all remain.
    """

    sample: Sample | None
    lower: float
    core: int = 0
    by_solver: bool = False


class Samples:
    """Finds samples for the concepts of one class.

    Attributes
    ----------
    rows
        For each concept, its elements.
    holders, lackers
        For each element, the concepts that hold it, and those that do not.
    view
        Gives a concept's `View`, from a cache.
    """

    def __init__(self, matrix: Mask, positive: bool) -> None:
        self._matrix = matrix
        self._packed = np.packbits(matrix, axis=1)
        self.positive = positive
        self.everyone = (1 << len(matrix)) - 1
        self.rows = row_bits(matrix)
        self.holders = row_bits(matrix.T)
        self.lackers = [self.everyone ^ holders for holders in self.holders]
        self.view = lru_cache(maxsize=max(1, _VIEW_CACHE_SIZE // len(matrix)))(self._view)

    def __reduce__(self) -> tuple[type["Samples"], tuple[Mask, bool]]:
        # The cache cannot be pickled, so a worker builds its own.
        return Samples, (self._matrix, self.positive)

    def others(self, concept: int) -> int:
        return self.everyone ^ (1 << concept)

    def _view(self, concept: int) -> "View":
        own = self._packed[concept]
        differing = own & ~self._packed if self.positive else own ^ self._packed
        distances = np.bitwise_count(differing).sum(axis=1, dtype=np.intp)
        occurring = np.flatnonzero(np.bincount(distances))
        return View(self, concept, by_distance=row_bits(distances == occurring[:, None]))

    def by_model(self, concept: int, rivals: int, run: Run) -> Finding:
        """The smallest sample, from the teaching-set model. No rival may be inseparable."""
        own = self._matrix[concept]
        others = self._matrix[indices(rivals)]
        ruled_out = own & ~others if self.positive else own != others
        incidence = sparse.csr_array(ruled_out, dtype=np.int32)
        run.check()
        cover = cheapest_cover(CoverProblem(incidence, np.ones(len(own))), run)
        sample = tuple(cover.columns.tolist())
        return Finding(sample, int(cover.lower_bound), core=rivals, by_solver=True)


class View:
    """The class as one concept sees it: whom each example rules out, and who is nearest.

    A rival's distance is the number of examples that rule it out. At distance 0 it is inseparable.

    Parameters
    ----------
    by_distance
        The sets of concepts at equal distance, nearest first.

    Attributes
    ----------
    fitting
        For each element, the concepts that fit this concept's example of it.
    """

    def __init__(self, samples: Samples, concept: int, by_distance: list[int]) -> None:
        self._rows = samples.rows
        self._own = samples.rows[concept]
        self._positive = samples.positive
        self._by_distance = by_distance
        sides = zip(samples.holders, samples.lackers, strict=True)
        self.fitting = [
            holders if (self._own >> element) & 1 else lackers
            for element, (holders, lackers) in enumerate(sides)
        ]

    def nearest(self, rivals: int) -> tuple[int, int]:
        """The rival that the fewest examples rule out, and those examples."""
        for equidistant in self._by_distance:
            if found := equidistant & rivals:
                rival = lowest(found)
                other = self._rows[rival]
                examples = self._own & ~other if self._positive else self._own ^ other
                return rival, examples
        raise ValueError("there is no rival")

    def inseparable(self, rivals: int) -> int | None:
        """A rival that no example rules out, if there is one."""
        if not rivals:
            return None
        rival, examples = self.nearest(rivals)
        return None if examples else rival

    def packing(self, rivals: int) -> Finding:
        """Rivals that no example rules out two of, so that each needs its own."""
        core = 0
        while rivals:
            rival, examples = self.nearest(rivals)
            if not examples:
                return Finding(None, math.inf, core=1 << rival)
            core |= 1 << rival
            for element in members(examples):
                rivals &= self.fitting[element]
        return Finding(None, core.bit_count(), core)

    def greedy(self, rivals: int) -> Sample:
        """Rule out the nearest rival, by the example that rules out the most others."""
        fitting = self.fitting
        sample = []
        left = rivals
        while left:
            _, examples = self.nearest(left)
            _, element = min([((left & fitting[e]).bit_count(), e) for e in members(examples)])
            sample.append(element)
            left &= fitting[element]
        return self._without_spare_examples(sample, rivals)

    def _without_spare_examples(self, sample: list[int], rivals: int) -> Sample:
        """Drop each example whose rivals the kept ones and the later ones rule out anyway."""
        fitting = self.fitting
        # fit_last[n]: the rivals that fit the last n examples.
        fit_last = [rivals]
        for element in reversed(sample):
            fit_last.append(fit_last[-1] & fitting[element])
        kept = []
        fit_kept = rivals
        for element, fit_later in zip(sample, reversed(fit_last[:-1]), strict=True):
            if fit_kept & fit_later:
                kept.append(element)
                fit_kept &= fitting[element]
        return tuple(kept)

    def enumerate(self, rivals: int, size: int, steps: int) -> Finding | None:
        """Try every sample of at most `size` that could work. None if `steps` do not suffice."""
        if size > _MAX_ENUMERATED_SIZE:
            return None
        enumeration = _Enumeration(self, steps)
        sample = enumeration.extend(rivals, size, tried=0)
        if sample is not None:
            return Finding(sample, 0)
        if enumeration.steps_left <= 0:
            return None
        return Finding(None, size + 1, enumeration.core)

    def at_most(self, rivals: int, size: int, steps: int) -> Finding | None:
        """A sample within `size`, or a proof that there is none; None if neither came cheaply."""
        packing = self.packing(rivals)
        if packing.lower > size:
            return packing
        # One or two examples are quick to enumerate.
        if size > 2:
            sample = self.greedy(rivals)
            if len(sample) <= size:
                return Finding(sample, packing.lower)
        return self.enumerate(rivals, size, steps)


class _Enumeration:
    """One depth-first search. Its counts live here because threads may share a view.

    Attributes
    ----------
    core
        The rivals that the search branched or failed on. Against them alone it would fail too.
    """

    def __init__(self, view: View, steps: int) -> None:
        self._view = view
        self._fitting = view.fitting
        self.steps_left = steps
        self.core = 0

    def extend(self, rivals: int, size: int, tried: int) -> Sample | None:
        """At most `size` more examples that rule out `rivals`, and none of those `tried` before.

        Any sample must rule out the nearest rival, so only those examples start one.
        """
        if not rivals:
            return ()
        rival, examples = self._view.nearest(rivals)
        self.core |= 1 << rival
        if size == 0:
            return None
        for element in members(examples & ~tried):
            self.steps_left -= 1
            if self.steps_left <= 0:
                return None
            left = rivals & self._fitting[element]
            if size == 1 and left:
                # Any one rival that is left refutes this sample. Take the lowest bit.
                self.core |= left & -left
            else:
                rest = self.extend(left, size - 1, tried)
                if rest is not None:
                    return (element, *rest)
            tried |= 1 << element
        return None


# --------------------------------------------------------------------------------------------------
# Setting concepts aside stage by stage, as the recursive teacher and Balbach's both do.

BY_MODEL: Final = None
"""In place of a number of steps: ask the model, which always decides."""


class Stages:
    """The concepts that remain, and what is known to be too small for each.

    Attributes
    ----------
    remaining
        The concepts not yet set aside, as bits.
    used_solver
        Whether any size, at any stage so far, was refuted by the solver.
    """

    def __init__(self, question: Question) -> None:
        self._samples = Samples(question.matrix, question.positive)
        self._run = question.run
        self._total = len(question.matrix)
        self._refuted: dict[int, Finding] = {}
        self.remaining = self._samples.everyone
        self.used_solver = False

    def remaining_rows(self) -> list[int]:
        rows: list[int] = indices(self.remaining).tolist()
        return rows

    def remove(self, stage: Iterable[int]) -> None:
        self.remaining &= ~bits_at(stage, self._total)
        self._run.report(self._total - self.remaining.bit_count(), self._total)

    def teachable(
        self, size: int, steps: int | None, *, first_only: bool = False, skip: Iterable[int] = ()
    ) -> Iterator[tuple[int, Sample]]:
        """Concepts that at most `size` examples tell from all that remain, with those examples.

        Each concept gets `steps` of enumeration, and is passed over if they do not decide it.
        With `BY_MODEL`, none is passed over.
        """
        run = self._run
        job = partial(_findings, self._samples, self.remaining, size, steps)
        candidates = self._not_refuted(size, set(skip))
        if steps == QUICK_STEPS:
            # So few steps cost less than the trip to a worker.
            findings = in_turn(job, candidates, run)
        else:
            findings = for_each(job, candidates, self.remaining.bit_count(), run)
        for concept, found in findings:
            if found.sample is not None and len(found.sample) <= size:
                yield concept, found.sample
                if first_only:
                    return
            else:
                run.check()
                self._refuted[concept] = found
                self.used_solver |= found.by_solver

    def _not_refuted(self, size: int, skip: set[int]) -> Iterator[int]:
        """The concepts for which `size` may do. A refutation lapses when its core loses a rival."""
        set_aside = ~self.remaining
        for concept in self.remaining_rows():
            known = self._refuted.get(concept)
            may_do = known is None or known.lower <= size or known.core & set_aside
            if may_do and concept not in skip:
                yield concept

    def refutations(self) -> list[Finding]:
        """The lower bound of each remaining concept. Only for when none of them is teachable."""
        return [self._refuted[concept] for concept in self.remaining_rows()]


def _findings(
    samples: Samples, remaining: int, size: int, steps: int | None, concept: int, run: Run
) -> Iterator[Finding]:
    view = samples.view(concept)
    rivals = remaining ^ (1 << concept)
    if steps is not None:
        found = view.at_most(rivals, size, steps)
        if found is not None:
            yield found
    elif (rival := view.inseparable(rivals)) is not None:
        yield Finding(None, math.inf, core=1 << rival)
    else:
        yield samples.by_model(concept, rivals, run)


# --------------------------------------------------------------------------------------------------
# Quick teachers from a decision tree, which splits the class by one element at a time.

_Node = TypeVar("_Node")
_Path: TypeAlias = "tuple[int, _Path] | None"
"""The splitting elements from a node up to the root. It is linked, so that nodes share it."""


def tree_teacher(question: Question, wanted: list[int]) -> dict[int, Sample]:
    """Witnesses in plan order: each rules out every later concept that differs from its own.

    The smaller side of each split shows the splitting element, and is taught first. So a labelled
    witness has at most log₂|C| examples. With positive examples, it is the holders that show it.
    """
    matrix = question.matrix
    teacher = {}
    rows = np.array(wanted, np.intp)
    # A node: its concepts, how many of them hold each element, and what they have shown so far.
    pending: list[tuple[Indices, Indices, Sample]] = [(rows, matrix[rows].sum(axis=0), ())]
    for rows, holders, sample in _popped(pending, question):
        if len(rows) == 1:
            teacher[int(rows[0])] = question.padded(int(rows[0]), sample, question.least)
            continue
        splitting = np.flatnonzero((holders > 0) & (holders < len(rows)))
        if len(splitting) == 0:
            for row in rows.tolist():
                teacher[row] = question.padded(row, sample, question.least)
            continue
        showing = holders if question.positive else np.minimum(holders, len(rows) - holders)
        element = int(splitting[showing[splitting].argmin()])
        holders_show = showing[element] == holders[element]
        shows = matrix[rows, element] == holders_show
        holders_showing = matrix[rows[shows]].sum(axis=0)
        pending.append((rows[~shows], holders - holders_showing, sample))
        pending.append((rows[shows], holders_showing, (*sample, element)))
    return teacher


def fallback_samples(question: Question, wanted: list[int]) -> dict[int, Sample]:
    """A sample that fits each wanted concept alone. It is for when no time is left to choose.

    With positive examples it is the whole concept. Otherwise it comes from the concept's path in
    a tree of the most even splits.
    """
    matrix = question.matrix
    if question.positive:
        in_turn = paced(wanted, question.run.check)
        return {row: tuple(np.flatnonzero(matrix[row]).tolist()) for row in in_turn}
    is_wanted = set(wanted)
    holder_bits = row_bits(matrix.T)
    samples = {}
    # A node: its concepts, how many of them hold each element, and its path.
    root = (np.arange(len(matrix)), matrix.sum(axis=0), None)
    pending: list[tuple[Indices, Indices, _Path]] = [root]
    for rows, holders, path in _popped(pending, question):
        minority = np.minimum(holders, len(rows) - holders)
        if minority.any():
            element = int(minority.argmax())
            holders_are_fewer = minority[element] == holders[element]
            in_minority = matrix[rows, element] == holders_are_fewer
            holders_in_minority = matrix[rows[in_minority]].sum(axis=0)
            pending.append((rows[~in_minority], holders - holders_in_minority, (element, path)))
            pending.append((rows[in_minority], holders_in_minority, (element, path)))
            continue
        row = int(rows[0])
        if row in is_wanted:
            sample = _last_splits(matrix, holder_bits, row, path)
            samples[row] = question.padded(row, sample, question.least)
    return samples


def _popped(pending: list[_Node], question: Question) -> Iterator[_Node]:
    """The last node of a stack that may grow meanwhile, until it is empty."""
    # A binary tree has fewer than twice as many nodes as leaves.
    for _ in paced(range(2 * len(question.matrix)), question.run.check):
        if not pending:
            return
        yield pending.pop()


def _last_splits(matrix: Mask, holder_bits: list[int], row: int, path: _Path) -> Sample:
    """Climb from a concept's leaf until no rival is left. The last splits say the most."""
    everyone = (1 << len(matrix)) - 1
    rivals = everyone ^ (1 << row)
    sample = []
    while rivals and path:
        element, path = path
        sample.append(element)
        rivals &= holder_bits[element] if matrix[row, element] else ~holder_bits[element]
    return tuple(sample)


# --------------------------------------------------------------------------------------------------
# The teacher to give where a measure is infinite.


def with_partial_teacher(question: Question, answer: Answer) -> Answer:
    """Where the measure is infinite, still teach those concepts that can be singled out."""
    answer.complete(question, _greedy_samples)
    return answer


def _greedy_samples(question: Question, rows: list[int]) -> dict[int, Sample]:
    samples = Samples(question.matrix, question.positive)
    teacher = {}
    # The value is proved already, so a stop keeps whatever was taught by then.
    with question.run.stoppable():
        for concept in paced(rows, question.run.check):
            view = samples.view(concept)
            rivals = samples.others(concept)
            # Positive examples cannot rule out a larger concept, which need not be preferred.
            while (larger := view.inseparable(rivals)) is not None:
                rivals ^= 1 << larger
            teacher[concept] = question.padded(concept, view.greedy(rivals), question.least)
    return teacher
