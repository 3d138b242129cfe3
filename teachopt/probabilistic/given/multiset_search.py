"""Smallest witnesses with replacement. The log odds are linear there, so this is a MILP."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from teachopt.concepts.answer import Sample
from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices
from teachopt.probabilistic.distributions.numbered import as_shown
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.given.odds import Odds, odds_of, teaches
from teachopt.solvers.exact import solve_integer
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model

# Each model allows this many draws, or this multiple of the lower bound. A small cap keeps the
# stand-in for log 0 small, and the relaxation tight. Both are tuning values.
_LEAST_CAP = 8
_CAP_GROWTH = 4

# Each row is loosened, so that rounding, ours or the solver's, does not cut off a narrow win. The
# slack is HiGHS's default feasibility tolerance, and as much again for every so many draws, whose
# errors add up. Too much slack only costs cuts.
_SLACK = 1e-7
_DRAWS_PER_SLACK = 100


class MultisetSearch:
    """The non-strict relaxation, with a cut for each candidate that the learner does not accept."""

    def __init__(self, sampling: SamplingDistribution, concept: int, run: Run) -> None:
        self._sampling = sampling
        self._concept = concept
        self._run = run
        self.odds = odds_of(sampling, concept, run.check)
        self._cuts: list[tuple[Indices, Indices]] = []

    def steps(self, least: int, most: int) -> Iterator[tuple[int, Sample | None]]:
        """Rising lower bounds, and at the end a witness if there is one within `most`."""
        from teachopt.models.likelihood import read_draws

        while least <= most:
            cap = min(most, max(_LEAST_CAP, _CAP_GROWTH * least))
            point, bound = solve_integer(partial(self.model, least, cap, may_fail=True), self._run)
            # Giving up costs cap + 1, and says nothing about larger witnesses.
            least = int(min(max(least, bound), cap + 1))
            sample = None
            if point is not None and least <= cap:
                sample = self._accept_or_cut(read_draws(point), least)
            yield least, sample
            if sample is not None and len(sample) == least:
                return
            self._run.check()

    def model(self, least: int, most: int, *, may_fail: bool = False) -> "Model":
        from teachopt.models.likelihood import likelihood_witness

        gains, head_starts = _scaled(self.odds, most)
        return likelihood_witness(gains, head_starts, self._cuts, least, most, may_fail=may_fail)

    def _accept_or_cut(self, counts: Indices, least: int) -> Sample | None:
        """The witness with these counts, if it teaches. Otherwise the next model excludes it."""
        candidate = tuple(np.repeat(self.odds.elements, counts).tolist())
        if len(candidate) >= least and teaches(self._sampling, self._concept, candidate):
            return candidate
        if not self._run.stopped:
            self._cut(counts, candidate)
        return None

    def _cut(self, counts: Indices, candidate: Sample) -> None:
        """A rival that the candidate does not beat is not beaten by anything that helps less."""
        weights = self._sampling.weights(as_shown(candidate))
        rivals_weights = [weights[rival] for rival in self.odds.rivals.tolist()]
        strongest = rivals_weights.index(max(rivals_weights))
        cut = counts, np.sign(self.odds.gains[strongest]).astype(np.intp)
        if any(np.array_equal(cut, earlier) for earlier in self._cuts):
            raise SolverError(
                f"solver {self._run.solver.name!r} returned a witness that was cut off"
            )
        self._cuts.append(cut)


def _scaled(odds: Odds, most: int) -> tuple[Floats, Floats]:
    """Finite gains and head starts that exclude no true witness within `most`.

    Each rival's row is scaled so that no true gain is above 1, nor its head start above `most`.
    """
    is_finite = np.isfinite(odds.gains)
    gains = np.where(is_finite, odds.gains, 0)
    scales = np.maximum(abs(gains).max(axis=1, initial=0), abs(odds.head_starts) / max(most, 1))
    scales[scales == 0] = 1
    gains = gains / scales[:, None]
    head_starts = odds.head_starts / scales
    # An element that the rival lacks must outweigh a bad start and `most` of the worst draws.
    deficit = np.maximum(-head_starts, 0)
    worst_loss = np.maximum(-gains, 0).max(axis=1, initial=0)
    decisive = 1 + deficit + most * worst_loss
    slack = _SLACK * (1 + most / _DRAWS_PER_SLACK)
    return np.where(is_finite, gains, decisive[:, None]), head_starts + slack
