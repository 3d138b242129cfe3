"""Smallest witnesses without replacement. The odds are not linear there, so this is a search."""

from collections.abc import Iterator

import numpy as np

from teachopt.concepts.answer import Sample
from teachopt.core.matrices import Floats
from teachopt.probabilistic.distributions.sampling import SamplingDistribution
from teachopt.probabilistic.given.odds import odds_of, teaches
from teachopt.solvers.run import Run

# Added in the concept's favor, so that rounding prunes no witness. Too wide an allowance only
# costs time, and this one is some millions of times the rounding of a sum.
_SLACK = 1e-9
# Stands in for larger and infinite gains when elements are ranked. It sets only the search order.
_LARGEST_RANKED_GAIN = 50


class SetSearch:
    """Tries sets by size, and skips those that some rival surely explains better.

    Each draw raises the chance of the next, as less is left to draw from. For a rival that bonus
    is at least what its lightest elements give, and for the concept at most what its heaviest
    give, which bounds the log odds by a linear sum.
    """

    def __init__(self, sampling: SamplingDistribution, concept: int, run: Run) -> None:
        self._sampling = sampling
        self._concept = concept
        self._run = run
        odds = odds_of(sampling, concept, run.check)
        usefulness = np.minimum(odds.gains, _LARGEST_RANKED_GAIN).sum(axis=0)
        order = np.argsort(-usefulness, kind="stable")
        self._elements = odds.elements[order]
        self._gains = odds.gains[:, order]
        self._head_starts = odds.head_starts
        logs = sampling.ground.log_shares
        # At n: the log of the least that the concept can have left after n draws.
        self._least_left = np.logaddexp.accumulate(np.sort(logs[concept, odds.elements]))[::-1]
        self._rivals_lightest_first = np.sort(np.exp(logs[odds.rivals][:, odds.elements]), axis=1)

    def steps(self, least: int, most: int) -> Iterator[tuple[int, Sample | None]]:
        """Rising lower bounds, and at the end a witness if there is one within `most`."""
        for size in range(least, most + 1):
            sample = self._of_size(size)
            if sample is not None:
                yield size, sample
                return
            yield size + 1, None

    def _of_size(self, size: int) -> Sample | None:
        if size == 0:
            return () if teaches(self._sampling, self._concept, ()) else None
        return self._extend((), 0, self._best_head_starts(size), self._best_gains(size), size)

    def _best_head_starts(self, size: int) -> Floats:
        """Against each rival, with the bonuses of `size` draws at their best for the concept."""
        own_bonus = -self._least_left[1:size].sum()
        least_drawn = np.cumsum(self._rivals_lightest_first[:, : size - 1], axis=1)
        rivals_bonus = -np.log(np.maximum(1 - least_drawn, 0) + _SLACK).sum(axis=1)
        slack = _SLACK * (1 + abs(self._head_starts))
        return np.asarray(self._head_starts + own_bonus - rivals_bonus + slack)

    def _best_gains(self, size: int) -> list[Floats]:
        """`best[n][rival, i]`: the most that n elements from place i on can add, for n < size."""
        rivals, width = self._gains.shape
        best = [np.zeros((rivals, width + 1))]
        for count in range(1, size):
            starting_at = self._gains[:, : width - count + 1] + best[-1][:, 1:]
            best.append(np.maximum.accumulate(starting_at[:, ::-1], axis=1)[:, ::-1])
        return best

    def _extend(
        self, sample: Sample, start: int, leads: Floats, best: list[Floats], missing: int
    ) -> Sample | None:
        """Add `missing` elements from place `start` on. `leads` bounds the log odds so far."""
        self._run.check()
        stop = len(self._elements) - missing + 1
        leads_after = leads[:, None] + self._gains[:, start:stop]
        final_leads = leads_after + best[missing - 1][:, start + 1 : stop + 1]
        # For each next element, a bound on the final log odds against the hardest rival.
        bounds = final_leads.min(axis=0, initial=np.inf)
        promising = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > 0)]
        for place in promising.tolist():
            longer = (*sample, int(self._elements[start + place]))
            if missing == 1:
                self._run.check()
                if teaches(self._sampling, self._concept, longer):
                    return longer
                continue
            found = self._extend(
                longer, start + place + 1, leads_after[:, place], best, missing - 1
            )
            if found is not None:
                return found
        return None
