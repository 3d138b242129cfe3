"""Smallest witnesses with replacement: short ones by enumeration, and the rest by a MILP."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from teachopt.concepts.answer import Sample
from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices, batches
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.probabilistic.given.odds import Odds, as_shown
from teachopt.solvers.integer_programs import solve_integer
from teachopt.solvers.run import Run

# Scores that one call of the solver is worth.
_WORK_A_CONCEPT = 5_000_000
_MOST_LISTED = 2_000_000


def small_multisets(
    learner: WSCLearner, waiting: list[int], least: int, most: int, run: Run
) -> Iterator[tuple[int, dict[int, Sample]]]:
    """For each size in turn, the concepts that it first teaches, while that is the cheap way."""
    ground, wanted = learner._ground, np.zeros(len(learner.concepts), bool)
    wanted[waiting] = True
    logs, work = np.ascontiguousarray(ground.log_shares.T), 0
    for size in range(least, most + 1):
        count = math.comb(len(logs) + size - 1, size)
        work += (count * len(wanted) + 10_000) * max(size, 1)
        if work > _WORK_A_CONCEPT * wanted.sum() or count * size > 5 * _MOST_LISTED:
            return
        samples = np.array(list(combinations_with_replacement(range(len(logs)), size)), np.intp)
        found: dict[int, Sample] = {}
        for part in batches(count, len(wanted)):
            run.check()
            scores = np.tile(ground.log_masses, (part.stop - part.start, 1))
            for column in samples[part].T:
                scores += logs[column]
            top = scores.max(axis=1)
            close = (
                scores[:, wanted] >= (top - 1e-9 * (1 + size + abs(top)))[:, None]
            ) & np.isfinite(top)[:, None]
            for concept, places in zip(np.flatnonzero(wanted).tolist(), close.T, strict=True):
                for sample in map(tuple, samples[part][places].tolist()):
                    if learner._guesses([as_shown(sample)])[0] == concept:
                        found[concept], wanted[concept] = sample, False
                        break
        yield size, found


class MultisetSearch:
    """The non-strict relaxation, with a cut for each candidate that the learner does not accept."""

    def __init__(self, odds: Odds, concept: int, run: Run) -> None:
        self._odds, self._concept, self._run = odds, concept, run
        self._rivals, self.elements, self._heads, self._gains = odds.against_rivals(concept)
        self._cuts: list[tuple[Indices, Indices]] = []

    def steps(self, least: int, most: int) -> Iterator[tuple[int, Sample | None]]:
        """Rising lower bounds, and at the end a witness if there is one within `most`."""
        from teachopt.models.likelihood import read_draws

        while least <= most:
            # A small cap keeps the stand-in for log 0 small, and the relaxation tight.
            cap = min(most, max(8, 4 * least))
            point, bound = solve_integer(partial(self.model, least, cap, may_fail=True), self._run)
            least, sample = int(min(max(least, bound), cap + 1)), None
            if point is not None and least <= cap:
                counts = read_draws(point)
                candidate = tuple(np.repeat(self.elements, counts).tolist())
                if len(candidate) >= least and self._odds.teaches(self._concept, candidate):
                    sample = candidate
                elif not self._run.stopped:
                    self._cut(counts, candidate)
            yield least, sample
            if sample is not None and len(sample) == least:
                return
            self._run.check()

    def model(self, least: int, most: int, *, may_fail: bool = False) -> Any:
        from teachopt.models.likelihood import likelihood_witness

        gains, heads = _scaled(self._gains, self._heads, most)
        return likelihood_witness(gains, heads, self._cuts, least, most, may_fail=may_fail)

    def _cut(self, counts: Indices, candidate: Sample) -> None:
        """A rival that the candidate does not beat is not beaten by anything that helps less."""
        learner, shown = self._odds.learner, as_shown(candidate)
        weights = learner._weights(shown)
        rival = max(range(len(self._rivals)), key=lambda place: weights[int(self._rivals[place])])
        cut = counts, np.sign(self._gains[rival]).astype(np.intp)
        if any(np.array_equal(cut, earlier) for earlier in self._cuts):
            raise SolverError(
                f"solver {self._run.solver.name!r} returned a witness that was cut off"
            )
        self._cuts.append(cut)


def _scaled(gains: Floats, heads: Floats, most: int) -> tuple[Floats, Floats]:
    """Finite rows whose largest gain is 1, and which exclude no true witness within `most`."""
    finite = np.where(np.isfinite(gains), gains, 0)
    scales = np.maximum(abs(finite).max(axis=1, initial=0), abs(heads) / max(most, 1))
    scales[scales == 0] = 1
    finite, heads = finite / scales[:, None], heads / scales
    enough = 1 + np.maximum(-heads, 0) + most * np.maximum(-finite, 0).max(axis=1, initial=0)
    # The slack keeps rounding, ours or the solver's, from cutting off a narrow win.
    return np.where(np.isfinite(gains), finite, enough[:, None]), heads + 1e-7 * (1 + most / 100)
