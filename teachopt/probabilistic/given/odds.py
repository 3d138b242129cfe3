"""How each example moves the odds of one concept against its rivals, in logs."""

from collections.abc import Iterable

import numpy as np

from teachopt.core.matrices import EPSILON, Floats, Indices
from teachopt.probabilistic.distributions.numbers import logarithm
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.results.teacher import NumberedWitness

# Closer than this, a difference of two logs has lost too many digits.
_CANCELLED = 1e-5


class Odds:
    def __init__(self, learner: WSCLearner) -> None:
        self.learner, self.ground = learner, learner._ground

    def against_rivals(self, concept: int) -> tuple[Indices, Indices, Floats, Floats]:
        """(rivals, the concept's elements, log prior ratios, log ratios of their shares).

        A ratio is +inf where the rival lacks the element. Its sign is always right.
        """
        ground, logs = self.ground, self.ground.log_shares
        rivals = np.delete(np.arange(len(logs)), concept)
        elements = np.flatnonzero(self.learner.support.matrix[concept])
        heads = ground.log_masses[concept] - ground.log_masses[rivals]
        gains = logs[concept, elements] - logs[rivals][:, elements]
        if ground.exact:
            for rival in np.flatnonzero(abs(heads) < _CANCELLED).tolist():
                heads[rival] = logarithm(ground.masses[concept] / ground.masses[rivals[rival]])
            for rival, place in np.argwhere(abs(gains) < _CANCELLED).tolist():
                own, other = (
                    ground.share(row, elements[place]) for row in (concept, rivals[rival])
                )
                gains[rival, place] = logarithm(own / other)
        else:
            gains[
                abs(gains) <= ground.rounding + 8 * EPSILON * (1 + abs(logs[concept, elements]))
            ] = 0
        return rivals, elements, heads, gains

    def twin(self, concept: int) -> int | None:
        """A rival with the same shares and no smaller prior.

        With replacement, nothing else keeps a concept from being taught: enough examples in its
        own proportions beat every other rival.
        """
        ground, matrix = self.ground, self.learner.support.matrix
        own = ground.log_shares[concept, matrix[concept]]
        gaps = abs(ground.log_shares[:, matrix[concept]] - own) / (1 + abs(own))
        alike = (gaps.max(axis=1) <= 8 * EPSILON + ground.rounding) & (
            matrix == matrix[concept]
        ).all(axis=1)
        for rival in np.flatnonzero(alike).tolist():
            if rival == concept:
                continue
            if not ground.exact and ground.masses[rival] >= ground.masses[concept] * (
                1 - 8 * EPSILON - ground.rounding
            ):
                return int(rival)
            if (
                ground.exact
                and ground.masses[rival] >= ground.masses[concept]
                and all(
                    ground.share(rival, x) == ground.share(concept, x)
                    for x in range(matrix.shape[1])
                )
            ):
                return int(rival)
        return None

    def teaches(self, concept: int, sample: Iterable[int]) -> bool:
        return self.learner._guesses([as_shown(sample)])[0] == concept


def as_shown(sample: Iterable[int]) -> NumberedWitness:
    return NumberedWitness((int(column), True) for column in sample)
