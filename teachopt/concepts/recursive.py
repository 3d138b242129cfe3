"""Teaching by stages: recursive and preference-based teaching, and Balbach's optimal teacher."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from teachopt.concepts.answer import Answer, Question, Sample, starting_answer
from teachopt.concepts.samples import EFFORT, GLANCE, Finding, Samples
from teachopt.concepts.splitting import hurried_samples, tree_teacher
from teachopt.core.bits import indices
from teachopt.results.dimension import Evidence
from teachopt.solvers.run import Run
from teachopt.solvers.workers import for_each, in_turn


def recursive(question: Question) -> Answer:
    """Set aside any concept that `size` examples tell from the rest; when none is left, grow.

    Setting one aside never makes another harder, so the order does not matter.
    """
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    stages, size, plan = _Stages(question), question.least, []
    with question.run.stoppable():
        while stages.remaining:
            for steps in (GLANCE, EFFORT, None) if question.run.presolve else (None,):
                if stage := dict(stages.teachable(size, steps, first_only=steps != GLANCE)):
                    break
            else:
                size = stages.least_size()
                left = stages.remaining.bit_count()
                summary = f"among {left} concepts, none is singled out by {size - 1} examples"
                answer.raise_bound(size, stages.evidence("hard-subclass", summary))
                continue
            plan.append(list(stage))
            answer.samples.update(
                {c: question.padded(c, s, question.least) for c, s in stage.items()}
            )
            stages.remove(stage)
    if question.run.stopped:
        rows = np.setdiff1d(np.arange(len(question.matrix)), list(answer.samples))
        answer.samples.update(rest := tree_teacher(question, rows))
        plan += [[concept] for concept in rest]
    answer.plan = [*plan]
    return answer


def balbach(question: Question) -> Answer:
    """A concept needs `size` examples if they tell it from all that need as many or more.

    Balbach's iteration has one fixed point, and going up by size reaches it in a single pass.
    """
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    stages, size = _Stages(question), question.least
    with question.run.stoppable():
        while stages.remaining:
            stage: dict[int, Sample] = {}
            for steps in (EFFORT, None) if question.run.presolve else (None,):
                stage.update(stages.teachable(size, steps, skip=stage))
            if left := stages.remaining.bit_count() - len(stage):
                summary = f"{left} concepts still have a rival after every stage up to size {size}"
                answer.raise_bound(size + 1, stages.evidence("stages", summary))
            # The learner reads the witness's size too.
            answer.samples.update({c: question.padded(c, s, size) for c, s in stage.items()})
            stages.remove(stage)
            size += 1
    answer.samples.update(
        hurried_samples(question, set(range(len(question.matrix))) - set(answer.samples))
    )
    return answer


def with_partial_teacher(question: Question, answer: Answer) -> Answer:
    """Where the measure is infinite, still teach those concepts that can be singled out."""
    samples = Samples(question.matrix, question.positive)
    for concept in range(len(question.matrix)):
        view, rivals = samples.view(concept), samples.others(concept)
        if concept not in answer.untaught:
            # Positive examples cannot rule out a larger concept, which need not be preferred.
            while rivals and not (nearest := view.nearest(rivals))[1]:
                rivals ^= 1 << nearest[0]
            answer.samples[concept] = question.padded(concept, view.greedy(rivals), question.least)
    return answer


class _Stages:
    """The concepts that remain, and what is known to be too small for each."""

    def __init__(self, question: Question) -> None:
        self._samples, self._run = Samples(question.matrix, question.positive), question.run
        self._question, self.remaining = question, self._samples.everyone
        self._refuted: dict[int, Finding] = {}
        self._used_solver = False

    def remove(self, stage: dict[int, Sample]) -> None:
        self.remaining &= ~sum(1 << concept for concept in stage)
        total = len(self._question.matrix)
        self._run.report(total - self.remaining.bit_count(), total)

    def teachable(
        self,
        size: int,
        steps: int | None,
        *,
        first_only: bool = False,
        skip: dict[int, Sample] | None = None,
    ) -> Iterator[tuple[int, Sample]]:
        """Concepts with a sample within `size`: by enumeration, or without `steps` by the model."""
        gone, skipped = ~self.remaining, set(skip or ())
        waiting = (
            concept
            for concept in indices(self.remaining).tolist()
            if concept not in skipped
            and not (
                (known := self._refuted.get(concept))
                and known.lower > size
                and not known.core & gone
            )
        )
        job, run = partial(_findings, self._samples, self.remaining, size, steps), self._run
        if steps == GLANCE:
            # A glance costs less than the trip to a worker.
            findings = in_turn(job, waiting, run)
        else:
            findings = for_each(job, waiting, self.remaining.bit_count(), run)
        for concept, found in findings:
            if found.sample is not None and len(found.sample) <= size:
                yield concept, found.sample
                if first_only and run.presolve:
                    return
            else:
                run.check()
                self._refuted[concept] = found
                self._used_solver |= found.by_solver

    def least_size(self) -> int:
        return int(min(self._refuted[c].lower for c in indices(self.remaining).tolist()))

    def evidence(self, kind: str, summary: str) -> Evidence:
        rows = indices(self.remaining).tolist()
        by_solver = any(self._refuted[c].by_solver for c in rows if c in self._refuted)
        by_solver |= kind == "stages" and self._used_solver
        return Evidence(kind, summary, self._question.labels(rows), rests_on_solver=by_solver)


def _findings(
    samples: Samples, remaining: int, size: int, steps: int | None, concept: int, run: Run
) -> Iterator[Finding]:
    view, rivals = samples.view(concept), remaining ^ 1 << concept
    if steps is not None:
        if found := view.at_most(rivals, size, steps):
            yield found
    elif rivals and not (nearest := view.nearest(rivals))[1]:
        yield Finding(None, math.inf, 1 << nearest[0])
    else:
        yield samples.by_model(concept, rivals, run)
