"""Classical teaching: each witness fits its own concept and no other."""

import math
from fractions import Fraction

import numpy as np

from teachopt.concepts.answer import Answer, Question, starting_answer
from teachopt.concepts.samples import EFFORT, GLANCE, Finding, Samples
from teachopt.concepts.splitting import teaching_sets
from teachopt.data.dimension import Evidence


def classical(question: Question, measure: str) -> Answer:
    """`td` and `td+` take the largest witness, `td-min` the smallest, `td-avg` the mean."""
    answer, samples, run = starting_answer(question), Samples(question), question.run
    if question.positive:
        _set_aside_contained(question, samples, answer)
    taught = [row for row in range(len(question.matrix)) if row not in answer.untaught]
    sets = _TeachingSets(question, samples, answer, taught)
    with run.stoppable():
        for done, concept in enumerate(taught):
            run.report(done, len(taught))
            sets.start(concept)
        if measure == "td-min":
            for concept in sorted(taught, key=sets.upper):
                sets.shrink(concept, below=sets.smallest_upper)
        elif measure == "td-avg" and not answer.untaught:
            for done, concept in enumerate(taught):
                run.report(done, len(taught))
                sets.shrink(concept)
        elif not answer.untaught:
            for concept in sorted(taught, key=sets.upper, reverse=True):
                sets.shrink(concept, above=sets.largest_lower)
    answer.samples.update(teaching_sets(question, set(taught) - set(answer.samples)))
    if taught:
        _summarize(question, measure, answer, sets.lower)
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

    def start(self, concept: int) -> None:
        self._question.run.check()
        rivals = self._rivals(concept)
        if not self._question.run.presolve:
            self._record(concept, self._samples.by_model(concept, rivals))
            return
        view = self._samples.view(concept)
        self._record(concept, view.packing(rivals))
        self._record(concept, Finding(view.greedy(rivals), 0))
        self._enumerate(concept, GLANCE, 0, math.inf)

    def shrink(self, concept: int, above: float = 0, below: float = math.inf) -> None:
        """Narrow the bounds until they meet, or the size is known to be outside (above, below)."""
        if not self._enumerate(concept, EFFORT, above, below):
            self._record(concept, self._samples.by_model(concept, self._rivals(concept)))

    def _enumerate(self, concept: int, steps: int, above: float, below: float) -> bool:
        while max(self.lower[concept].lower, above) < (size := min(self.upper(concept), below)):
            self._question.run.check()
            found = self._samples.view(concept).enumerate(
                self._rivals(concept), int(size) - 1, steps
            )
            if found is None:
                return False
            self._record(concept, found)
        return True

    def _record(self, concept: int, found: Finding) -> None:
        if found.sample is not None and len(found.sample) < self.upper(concept):
            self._best[concept] = self._question.padded(concept, found.sample, self._question.least)
        if found.lower > self.lower[concept].lower:
            self.lower[concept] = found
        self.largest_lower = max(self.largest_lower, found.lower)
        self.smallest_upper = min(self.smallest_upper, self.upper(concept))

    def _rivals(self, concept: int) -> int:
        return self._samples.everyone ^ 1 << concept


def _set_aside_contained(question: Question, samples: Samples, answer: Answer) -> None:
    for row, elements in enumerate(question.matrix):
        larger = samples.everyone ^ 1 << row
        for element in np.flatnonzero(elements).tolist():
            larger &= samples.holders[element]
        if larger and row not in answer.untaught:
            pair = question.labels([row, (larger & -larger).bit_length() - 1])
            why = answer.untaught[row] = f"{pair[1]!r} holds every element of {pair[0]!r}"
            answer.raise_bound(math.inf, Evidence("pair", why, pair))


def _summarize(question: Question, measure: str, answer: Answer, lower: dict[int, Finding]) -> None:
    sizes, bounds = list(map(len, answer.samples.values())), [int(f.lower) for f in lower.values()]
    by_solver = any(found.by_solver for found in lower.values())
    if measure == "td-min":
        answer.fixed_upper, answer.lower = min(sizes), min(bounds)
        summary = f"no concept is singled out by fewer than {answer.lower} examples"
        answer.evidence = Evidence(
            "hard-subclass", summary, question.labels(range(len(question.matrix))), (), by_solver
        )
    elif answer.untaught:
        return
    elif measure == "td-avg":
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
