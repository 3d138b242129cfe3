"""How each example moves the odds of one concept against its rivals, in logs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from teachopt.core.matrices import EPSILON, Floats, Indices
from teachopt.core.pacing import Check, never_stop, paced
from teachopt.probabilistic.distributions.ground import Ground
from teachopt.probabilistic.distributions.numbered import as_shown
from teachopt.probabilistic.distributions.numbers import logarithm
from teachopt.probabilistic.distributions.sampling import SamplingDistribution

# Closer than this, a difference of two logs has lost too many digits, and an exact ground gives
# the ratio itself. A tuning value: between logs near 1, it leaves about 11 digits of 16.
_CANCELLED = 1e-5
# Float shares, or priors, that differ by no more than this are taken as equal. It is an allowance
# for the few roundings (a cell, its row's sum, a division, a log) on each side.
_FLOAT_ERROR = 8 * EPSILON


@dataclass(frozen=True)
class Odds:
    """One concept against each of the others.

    Attributes
    ----------
    rivals, elements
        The rows of the other concepts, and the columns that this one holds.
    head_starts
        For each rival, the log of the concept's prior over the rival's.
    gains
        For each rival and element, the log of the concept's share over the rival's. It is +inf
        where the rival lacks the element. Its sign is always right.
    """

    rivals: Indices
    elements: Indices
    head_starts: Floats
    gains: Floats


def odds_of(sampling: SamplingDistribution, concept: int, check: Check = never_stop) -> Odds:
    ground = sampling.ground
    rivals = np.delete(np.arange(len(sampling.rows)), concept)
    elements = np.flatnonzero(sampling.support.matrix[concept])
    own = ground.log_shares[concept, elements]
    head_starts = ground.log_masses[concept] - ground.log_masses[rivals]
    gains = own - ground.log_shares[rivals][:, elements]
    if ground.exact:
        for rival in paced(np.flatnonzero(abs(head_starts) < _CANCELLED), check):
            head_starts[rival] = logarithm(ground.masses[concept] / ground.masses[rivals[rival]])
        for rival, place in paced(np.argwhere(abs(gains) < _CANCELLED), check):
            column = elements[place]
            ratio = ground.share(concept, column) / ground.share(rivals[rival], column)
            gains[rival, place] = logarithm(ratio)
    else:
        error = ground.rounding + _FLOAT_ERROR * (1 + abs(own))
        gains[abs(gains) <= error] = 0
    return Odds(rivals, elements, head_starts, gains)


def twin_of(sampling: SamplingDistribution, concept: int) -> int | None:
    """A rival with the same shares and no smaller prior.

    With replacement, nothing else keeps a concept from being taught: enough examples in its
    own proportions beat every other rival.
    """
    ground, matrix = sampling.ground, sampling.support.matrix
    holds = matrix[concept]
    own = ground.log_shares[concept, holds]
    same_elements = np.flatnonzero((matrix == holds).all(axis=1))
    gaps = abs(ground.log_shares[same_elements][:, holds] - own) / (1 + abs(own))
    close_shares = gaps.max(axis=1) <= _FLOAT_ERROR + ground.rounding
    candidates: list[int] = same_elements[close_shares].tolist()
    for rival in candidates:
        if rival != concept and _is_twin(ground, concept, rival):
            return rival
    return None


def _is_twin(ground: Ground, concept: int, rival: int) -> bool:
    """For a rival whose shares are the concept's, as far as floats can tell."""
    mass, rival_mass = ground.masses[concept], ground.masses[rival]
    if not ground.exact:
        return rival_mass >= mass * (1 - _FLOAT_ERROR - ground.rounding)
    columns = range(ground.weights.shape[1])
    return rival_mass >= mass and all(
        ground.share(rival, column) == ground.share(concept, column) for column in columns
    )


def teaches(sampling: SamplingDistribution, concept: int, sample: Iterable[int]) -> bool:
    """Whether the learner itself guesses the concept. Every search leaves it the last word."""
    return sampling.guesses([as_shown(sample)])[0] == concept
