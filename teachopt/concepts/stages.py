"""Setting concepts aside stage by stage, as the recursive teacher and Balbach's both do."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Final

from teachopt.concepts.answer import Question, Sample
from teachopt.concepts.samples import QUICK_STEPS, Finding, Samples
from teachopt.core.bits import bits_at, indices
from teachopt.solvers.run import Run
from teachopt.solvers.workers import for_each, in_turn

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
            if concept in skip:
                continue
            known = self._refuted.get(concept)
            if known is None or known.lower <= size or known.core & set_aside:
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
        return
    rival = view.inseparable(rivals)
    if rival is None:
        yield samples.by_model(concept, rivals, run)
    else:
        yield Finding(None, math.inf, core=1 << rival)
