"""Classical teaching: each witness fits its own concept and no other."""

import math
from collections.abc import Generator, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from teachopt.concepts.answer import Answer, Question, starting_answer
from teachopt.concepts.samples import EFFORT, GLANCE, Finding, Samples
from teachopt.concepts.splitting import hurried_samples
from teachopt.core.bits import lowest
from teachopt.results.dimension import Aggregate, Evidence
from teachopt.solvers.run import Run
from teachopt.solvers.workers import for_each


def classical(question: Question) -> Answer:
    """`td` and `td+` take the largest witness, `td-min` the smallest, `td-avg` the mean."""
    answer, samples, run = (
        starting_answer(question),
        Samples(question.matrix, question.positive),
        question.run,
    )
    if question.positive:
        _set_aside_contained(question, samples, answer)
    taught = [row for row in range(len(question.matrix)) if row not in answer.untaught]
    sets = _TeachingSets(question, samples, answer, taught)
    with run.stoppable():
        sets.start(taught)
        if question.aggregate is Aggregate.SMALLEST:
            sets.shrink(sorted(taught, key=sets.upper), only_smallest=True)
        elif question.aggregate is Aggregate.MEAN and not answer.untaught:
            sets.shrink(taught)
        elif not answer.untaught:
            hardest_first = sorted(taught, key=sets.upper, reverse=True)
            # The first bound spares most of the others, so workers wait for it.
            for concepts in (hardest_first[:1], hardest_first[1:]):
                sets.shrink(concepts, only_largest=True)
    answer.samples.update(hurried_samples(question, set(taught) - set(answer.samples)))
    if taught:
        _summarize(question, answer, sets.lower)
    return answer


class _TeachingSets:
    """Bounds on each concept's smallest teaching set. `answer.samples` holds the best so far."""

    def __init__(
        self, question: Question, samples: Samples, answer: Answer, taught: list[int]
    ) -> None:
        self._question, self._samples, self._best = question, samples, answer.samples
        floor = max(question.least, min(1, len(question.matrix) - 1))
        self.lower = dict.fromkeys(taught, Finding(None, floor))
        self.largest_lower: float = floor
        self.smallest_upper: float = math.inf

    def upper(self, concept: int) -> float:
        return len(self._best[concept]) if concept in self._best else math.inf

    def start(self, concepts: list[int]) -> None:
        run, job = self._question.run, partial(_first_findings, self._samples, self.largest_lower)
        for concept, found in for_each(job, concepts, len(concepts), run):
            self._record(concept, found)
            run.report(len(self._best), len(concepts))

    def shrink(
        self, concepts: list[int], *, only_largest: bool = False, only_smallest: bool = False
    ) -> None:
        """Narrow each concept's bounds until they meet, or it cannot be the one that is wanted."""
        run = self._question.run

        def gaps() -> Iterator[_Gap]:
            for done, concept in enumerate(concepts):
                run.report(done, len(concepts))
                lower = self.largest_lower if only_largest else self.lower[concept].lower
                upper = self.smallest_upper if only_smallest else self.upper(concept)
                if lower < upper:
                    yield _Gap(concept, lower, upper)

        job = partial(_closing_findings, self._samples)
        for gap, found in for_each(job, gaps(), len(concepts), run):
            self._record(gap.concept, found)

    def _record(self, concept: int, found: Finding) -> None:
        if found.sample is not None and len(found.sample) < self.upper(concept):
            self._best[concept] = self._question.padded(concept, found.sample, self._question.least)
        if found.lower > self.lower[concept].lower:
            self.lower[concept] = found
        self.largest_lower = max(self.largest_lower, found.lower)
        self.smallest_upper = min(self.smallest_upper, self.upper(concept))


class _Gap(NamedTuple):
    """Wanted: the concept's smallest sample, if its size is between these."""

    concept: int
    lower: float
    upper: float


def _first_findings(samples: Samples, floor: float, concept: int, run: Run) -> Iterator[Finding]:
    rivals = samples.others(concept)
    if not run.presolve:
        yield samples.by_model(concept, rivals, run)
        return
    view = samples.view(concept)
    packing, sample = view.packing(rivals), view.greedy(rivals)
    yield from (packing, Finding(sample, 0))
    gap = _Gap(concept, max(floor, packing.lower), len(sample))
    yield from _by_enumeration(samples, gap, GLANCE, run)


def _closing_findings(samples: Samples, gap: _Gap, run: Run) -> Iterator[Finding]:
    if not (yield from _by_enumeration(samples, gap, EFFORT, run)):
        yield samples.by_model(gap.concept, samples.others(gap.concept), run)


def _by_enumeration(
    samples: Samples, gap: _Gap, steps: int, run: Run
) -> Generator[Finding, None, bool]:
    """Ever smaller samples, then the proof that none is smaller. Returns whether it got there."""
    concept, lower, upper = gap
    while lower < upper:
        run.check()
        found = samples.view(concept).enumerate(samples.others(concept), int(upper) - 1, steps)
        if found is None:
            return False
        yield found
        lower, upper = (found.lower, upper) if found.sample is None else (lower, len(found.sample))
    return True


def _set_aside_contained(question: Question, samples: Samples, answer: Answer) -> None:
    for row, elements in enumerate(question.matrix):
        larger = samples.others(row)
        for element in np.flatnonzero(elements).tolist():
            larger &= samples.holders[element]
        if larger and row not in answer.untaught:
            pair = question.labels([row, lowest(larger)])
            why = answer.untaught[row] = f"{pair[1]!r} holds every element of {pair[0]!r}"
            answer.raise_bound(math.inf, Evidence("pair", why, pair))


def _summarize(question: Question, answer: Answer, lower: dict[int, Finding]) -> None:
    sizes, bounds = list(map(len, answer.samples.values())), [int(f.lower) for f in lower.values()]
    by_solver = any(found.by_solver for found in lower.values())
    if question.aggregate is Aggregate.SMALLEST:
        answer.fixed_upper, answer.lower = min(sizes), min(bounds)
        summary = f"no concept is singled out by fewer than {answer.lower} examples"
        answer.evidence = Evidence(
            "hard-subclass", summary, question.labels(range(len(question.matrix))), (), by_solver
        )
    elif answer.untaught:
        return
    elif question.aggregate is Aggregate.MEAN:
        answer.fixed_upper = Fraction(sum(sizes), len(sizes))
        answer.lower = Fraction(sum(bounds), len(bounds))
        summary = f"the {len(bounds)} concepts need {sum(bounds)} examples in all"
        answer.evidence = Evidence("each-concept", summary, rests_on_solver=by_solver)
    else:
        hardest = max(lower, key=lambda row: (lower[row].lower, not lower[row].by_solver))
        found, labels = lower[hardest], question.labels([hardest])
        summary = f"no {found.lower - 1} examples single out {labels[0]!r}"
        answer.raise_bound(
            found.lower, Evidence("hard-concept", summary, labels, (), found.by_solver)
        )
