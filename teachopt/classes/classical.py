"""Classical teaching: each witness fits its own concept and no other.

The concepts are independent, each a set cover. All get quick bounds first. Only those that can
still decide the largest, the smallest or the mean size are then solved exactly.
"""

import math
from collections.abc import Generator, Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import BALBACH, CLASSICAL
from teachopt.classes.dimension import Aggregate, Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, starting_answer
from teachopt.classes.samples import (
    BY_MODEL,
    QUICK_STEPS,
    THOROUGH_STEPS,
    Finding,
    Samples,
    Stages,
    fallback_samples,
    with_partial_teacher,
)
from teachopt.core.bits import lowest
from teachopt.core.pacing import paced
from teachopt.core.wording import count_of
from teachopt.solvers.run import Run
from teachopt.solvers.workers import for_each


def classical(question: Question) -> Answer:
    """`td` and `td+` take the largest witness, `td-min` the smallest, `td-avg` the mean."""
    answer = starting_answer(question)
    samples = Samples(question.matrix, question.positive)
    if question.positive:
        job = partial(_set_aside_contained, question, samples, answer)
        if question.run.finish(job) is None:
            answer.leave_untaught(range(len(question.matrix)))
    taught = [row for row in range(len(question.matrix)) if row not in answer.untaught]
    # One concept without a witness makes the largest and the mean infinite, but not the smallest.
    is_infinite = bool(answer.untaught) and question.aggregate is not Aggregate.SMALLEST
    answer.samples = dict(question.start)
    sets = _TeachingSets(question, samples, answer, taught)
    with question.run.stoppable():
        sets.bound_each()
        if not is_infinite:
            sets.close_gaps()
    answer.complete(question, fallback_samples)
    if taught and not is_infinite:
        _conclude(question, answer, sets.bounds)
    return answer


def _set_aside_contained(question: Question, samples: Samples, answer: Answer) -> Answer:
    """No positive example tells a concept from one that contains it."""
    for row, elements in paced(enumerate(question.matrix), question.run.check):
        larger = samples.others(row)
        for element in np.flatnonzero(elements).tolist():
            larger &= samples.holders[element]
            if not larger:
                break
        if larger and row not in answer.untaught:
            pair = question.labels([row, lowest(larger)])
            why = f"no positive example of {pair[0]!r} rules out {pair[1]!r}, which contains it"
            answer.set_aside([row], Evidence("pair", why, pair))
    return answer


class _Gap(NamedTuple):
    """Wanted: the concept's smallest sample, if its size is between these."""

    concept: int
    lower: float
    upper: float


class _TeachingSets:
    """Bounds on each concept's smallest teaching set. `answer.samples` holds the best so far.

    Attributes
    ----------
    bounds
        Concept → the finding with its best lower bound.
    """

    def __init__(
        self, question: Question, samples: Samples, answer: Answer, taught: list[int]
    ) -> None:
        self._question = question
        self._samples = samples
        self._best = answer.samples
        self._taught = taught
        has_rivals = len(question.matrix) > 1
        floor = 1 if has_rivals else question.least
        self.bounds = dict.fromkeys(taught, Finding(None, floor))
        self._largest_lower: float = floor
        self._smallest_upper: float = math.inf
        question.run.watch("value", self._value_bounds)

    def _value_bounds(self) -> tuple[float, float]:
        aggregate = self._question.aggregate
        combined = {Aggregate.LARGEST: max, Aggregate.SMALLEST: min}.get(aggregate, fmean)
        lowers = [found.lower for found in self.bounds.values()]
        return combined(lowers or [0]), combined([*map(self._upper, self._taught)] or [0])

    def bound_each(self) -> None:
        run = self._question.run
        job = partial(_first_findings, self._samples, self._largest_lower)
        for concept, found in for_each(job, self._taught, len(self._taught), run):
            self._record(concept, found)
            run.report(len(self._best), len(self._taught))

    def close_gaps(self) -> None:
        """Narrow the bounds, beginning with the concepts most likely to decide the value."""
        if self._question.aggregate is Aggregate.SMALLEST:
            self._narrow(sorted(self._taught, key=self._upper))
        elif self._question.aggregate is Aggregate.MEAN:
            self._narrow(self._taught)
        else:
            hardest_first = sorted(self._taught, key=self._upper, reverse=True)
            # The first bound spares most of the others, so workers wait for it.
            self._narrow(hardest_first[:1])
            self._narrow(hardest_first[1:])

    def _narrow(self, concepts: list[int]) -> None:
        job = partial(_closing_findings, self._samples)
        for gap, found in for_each(job, self._gaps(concepts), len(concepts), self._question.run):
            self._record(gap.concept, found)

    def _gaps(self, concepts: list[int]) -> Iterator[_Gap]:
        """The sizes that could still change the value, given all that is recorded by then."""
        only_largest = self._question.aggregate is Aggregate.LARGEST
        only_smallest = self._question.aggregate is Aggregate.SMALLEST
        for done, concept in enumerate(concepts):
            self._question.run.report(done, len(concepts))
            lower = self._largest_lower if only_largest else self.bounds[concept].lower
            upper = self._smallest_upper if only_smallest else self._upper(concept)
            if lower < upper:
                yield _Gap(concept, lower, upper)

    def _upper(self, concept: int) -> float:
        return len(self._best[concept]) if concept in self._best else math.inf

    def _record(self, concept: int, found: Finding) -> None:
        if found.sample is not None and len(found.sample) < self._upper(concept):
            self._best[concept] = self._question.padded(concept, found.sample, self._question.least)
        if found.lower > self.bounds[concept].lower:
            self.bounds[concept] = found
        self._largest_lower = max(self._largest_lower, found.lower)
        self._smallest_upper = min(self._smallest_upper, self._upper(concept))


def _first_findings(samples: Samples, floor: float, concept: int, run: Run) -> Iterator[Finding]:
    rivals = samples.others(concept)
    if not run.presolve:
        yield samples.by_model(concept, rivals, run)
        return
    view = samples.view(concept)
    packing = view.packing(rivals)
    sample = view.greedy(rivals)
    yield packing
    yield Finding(sample, 0)
    gap = _Gap(concept, max(floor, packing.lower), len(sample))
    yield from _by_enumeration(samples, gap, QUICK_STEPS, run)


def _closing_findings(samples: Samples, gap: _Gap, run: Run) -> Iterator[Finding]:
    closed = yield from _by_enumeration(samples, gap, THOROUGH_STEPS, run)
    if not closed:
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
        if found.sample is None:
            lower = found.lower
        else:
            upper = len(found.sample)
    return True


def _conclude(question: Question, answer: Answer, bounds: dict[int, Finding]) -> None:
    """Turn the bounds on each concept into bounds on the measure."""
    if question.aggregate is Aggregate.LARGEST:
        # Among equal bounds, prefer one that does not rest on the solver.
        hardest = max(bounds, key=lambda row: (bounds[row].lower, not bounds[row].by_solver))
        found, labels = bounds[hardest], question.labels([hardest])
        examples = count_of(found.lower, "example")
        summary = f"it takes at least {examples} to tell {labels[0]!r} from all the other concepts"
        evidence = Evidence("hard-concept", summary, labels, rests_on_solver=found.by_solver)
        answer.raise_bound(found.lower, evidence)
        return
    count, needs = len(question.matrix), [int(found.lower) for found in bounds.values()]
    by_solver = any(found.by_solver for found in bounds.values())
    answer.lower = question.aggregate.of(needs, count)
    answer.fixed_upper = question.aggregate.of(list(map(len, answer.samples.values())), count)
    if question.aggregate is Aggregate.SMALLEST:
        examples, labels = count_of(min(needs), "example"), question.labels(range(count))
        summary = f"every concept needs at least {examples} to tell it from all the others"
        answer.evidence = Evidence("hard-subclass", summary, labels, rests_on_solver=by_solver)
    else:
        summary = (
            "telling each concept from all the others takes at least "
            f"{count_of(sum(needs), 'example')} in total, for {count_of(count, 'concept')}"
        )
        answer.evidence = Evidence("each-concept", summary, rests_on_solver=by_solver)


# --------------------------------------------------------------------------------------------------
# Balbach's optimal teacher: the learner expects a smallest witness.
#
# Shown s examples, the learner discards every concept that fewer would have taught. So a concept
# needs the least s at which s examples tell it from all concepts that need s or more.


def balbach(question: Question) -> Answer:
    """Balbach's iteration has one fixed point, and going up by size reaches it in a single pass."""
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    stages = Stages(question)
    size = question.least
    with question.run.stoppable():
        while stages.remaining and answer.lower < question.start_value:
            stage = dict(stages.teachable(size, THOROUGH_STEPS)) if question.run.presolve else {}
            stage |= dict(stages.teachable(size, BY_MODEL, skip=stage))
            left = [row for row in stages.remaining_rows() if row not in stage]
            if left:
                summary = (
                    f"{count_of(len(left), 'concept needs', 'concepts need')} at least "
                    f"{count_of(size + 1, 'example')}, even though the learner rules out "
                    "the concepts that fewer examples would teach"
                )
                labels = question.labels(left)
                evidence = Evidence("stages", summary, labels, rests_on_solver=stages.used_solver)
                answer.raise_bound(size + 1, evidence)
            # The learner reads the witness's size too.
            answer.samples.update(
                {c: question.padded(c, sample, size) for c, sample in stage.items()}
            )
            stages.remove(stage)
            size += 1
    answer.complete(question, fallback_samples)
    return answer


_measure = partial(Measure, algorithm=classical, checker=TeacherChecker(CLASSICAL))
_largest = partial(_measure, formulation="teaching-set")
MEASURES = (
    _largest("td", Examples.LABELED, summary="a witness fits its concept alone; the largest"),
    _largest("td+", Examples.SETS, summary="td with positive examples"),
    _measure(
        "td-min",
        Examples.LABELED,
        summary="td of the easiest concept",
        aggregate=Aggregate.SMALLEST,
    ),
    _measure(
        "td-avg",
        Examples.LABELED,
        summary="td averaged over the concepts",
        aggregate=Aggregate.MEAN,
    ),
    Measure(
        "btd",
        Examples.LABELED,
        balbach,
        TeacherChecker(BALBACH),
        "Balbach: the learner expects a smallest witness",
    ),
)
