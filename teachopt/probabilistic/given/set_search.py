"""Smallest witnesses without replacement. The odds are not linear there, so this is a search."""

from collections.abc import Iterator

import numpy as np

from teachopt.concepts.answer import Sample
from teachopt.core.matrices import Floats
from teachopt.probabilistic.given.odds import Odds
from teachopt.solvers.run import Run

_SLACK = 1e-9


class SetSearch:
    """Tries sets by size, and skips those that some rival surely explains better.

    Each draw raises the chance of the next. For a rival that bonus is at least 1, and for the
    concept at most what its heaviest elements give, which bounds the odds by a linear sum.
    """

    def __init__(self, odds: Odds, concept: int, run: Run) -> None:
        self._odds, self._concept, self._run = odds, concept, run
        rivals, elements, self._heads, gains = odds.against_rivals(concept)
        order = np.argsort(-np.minimum(gains, 50).sum(axis=0), kind="stable")
        self._elements, self._gains = elements[order], gains[:, order]
        self._own = odds.ground.log_shares[concept, self._elements]
        self._lightest_first = np.sort(np.exp(odds.ground.log_shares[rivals][:, elements]), axis=1)

    def steps(self, least: int, most: int) -> Iterator[tuple[int, Sample | None]]:
        """Rising lower bounds, and at the end a witness if there is one within `most`."""
        for size in range(least, most + 1):
            if (sample := self._of_size(size)) is not None:
                yield size, sample
                return
            yield size + 1, None

    def _of_size(self, size: int) -> Sample | None:
        if size == 0:
            return () if self._odds.teaches(self._concept, ()) else None
        left_over = np.logaddexp.accumulate(np.sort(self._own))[::-1]
        drawn = np.cumsum(self._lightest_first[:, : size - 1], axis=1)
        rivals_bonus = -np.log(np.maximum(1 - drawn, 0) + _SLACK).sum(axis=1)
        heads = (
            self._heads - left_over[1:size].sum() - rivals_bonus + _SLACK * (1 + abs(self._heads))
        )
        # best[n][:, i]: the most that n elements from place i on can add against each rival.
        width = len(self._elements)
        best = [np.zeros((len(heads), width + 1))]
        for count in range(1, size):
            taken = self._gains[:, : width - count + 1] + best[-1][:, 1:]
            best.append(np.maximum.accumulate(taken[:, ::-1], axis=1)[:, ::-1])
        return self._extend((), 0, heads, best, size)

    def _extend(
        self, sample: Sample, start: int, sums: Floats, best: list[Floats], missing: int
    ) -> Sample | None:
        self._run.check()
        stop = len(self._elements) - missing + 1
        after = sums[:, None] + self._gains[:, start:stop]
        hopes = (after + best[missing - 1][:, start + 1 : stop + 1]).min(axis=0, initial=np.inf)
        for place in np.argsort(-hopes, kind="stable")[: (hopes > 0).sum()].tolist():
            longer = (*sample, int(self._elements[start + place]))
            if missing == 1:
                if self._odds.teaches(self._concept, longer):
                    return longer
            elif found := self._extend(
                longer, start + place + 1, after[:, place], best, missing - 1
            ):
                return found
        return None
