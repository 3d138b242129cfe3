"""Witness sampling composition: a witness is drawn from its concept, an element at a time."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, jsonable
from teachopt.probabilistic.distributions.base import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.distributions.numbers import (
    Probability,
    Weight,
    checked_weight,
    logarithm,
    stored,
)
from teachopt.probabilistic.distributions.read_ground import GroundTable, read_ground
from teachopt.probabilistic.distributions.sampling import SamplingDistribution

SizePrior = Sequence[Weight] | Mapping[int, Weight] | Callable[[int], Weight] | None
_CheckedSizePrior = dict[int, Probability] | Callable[[int], Weight] | None

# How far above 1 the rounding of its terms may take the sum of a size prior. An allowance.
_SUM_TOLERANCE = 1e-9


class WSCLearner(ProbabilisticLearner, ReadOnlyArrays):
    """The learner that a ground distribution q(c, x) composes (equation 1 of the paper).

    Integers and Fractions are computed exactly. Floats are computed in logs, and two concepts
    that differ by no more than rounding are tied.

    Parameters
    ----------
    ground
        `ground[c][x]` is q(c, x), as probabilities or counts: a matrix, a DataFrame, or a
        mapping of mappings. It is scaled to sum to 1.
    replacement
        Whether a witness is a multiset drawn with replacement, or a set drawn without.
    size_prior
        r(n), the probability of a witness of size n: a list, a mapping or a function. The default
        is 1/2, 1/4, 1/8… It changes `joint`, and never a posterior or a guess.

    Examples
    --------
    >>> coins = WSCLearner([[4, 1], [1, 1], [2, 3]], replacement=True, domain="HT")
    >>> coins.guess("HH"), coins.posterior("T")[2]
    (0, Fraction(3, 5))
    """

    _numbered: SamplingDistribution
    _size_prior: _CheckedSizePrior = None

    def __init__(
        self,
        ground: GroundTable,
        *,
        replacement: bool,
        size_prior: SizePrior = None,
        concepts: Iterable[object] | None = None,
        domain: Iterable[object] | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(replacement, bool | np.bool_):
            raise InputError(f"replacement must be True or False; got {replacement!r}")
        checked, support = read_ground(ground, concepts, domain, name)
        super().__init__(SamplingDistribution(checked, support, replacement=bool(replacement)))
        vars(self).update(_size_prior=_checked_size_prior(size_prior))

    @property
    def replacement(self) -> bool:
        return self._numbered.replacement

    @cached_property
    def ground(self) -> NDArray[Any]:
        """q as a matrix that sums to 1: Fractions if the learner is exact, otherwise floats."""
        ground = self._numbered.ground
        dtype = object if ground.exact else float
        scales = [ground.prior(row) / total for row, total in enumerate(ground.totals)]
        scaled = ground.weights.astype(dtype) * np.array(scales, dtype)[:, None]
        return read_only(np.asarray(scaled))

    def joint(
        self, concept: Label, witness: Iterable[object], *, ordered: bool = False
    ) -> Probability:
        """p(c, w), or with `ordered` the probability of the examples in just this order."""
        sampling = self._numbered
        if not sampling.ground.exact:
            return math.exp(self.log_joint(concept, witness, ordered=ordered))
        row = self._row(concept)
        sequence, shown = self._reader.read_sequence(witness)
        chance = sampling.chance_in_order(row, sequence) if ordered else sampling.chance(row, shown)
        return self._size_probability(len(sequence)) * sampling.prior(row) * chance

    def log_joint(
        self, concept: Label, witness: Iterable[object], *, ordered: bool = False
    ) -> float:
        """The natural logarithm of `joint`, which does not underflow."""
        sampling = self._numbered
        row = self._row(concept)
        sequence, shown = self._reader.read_sequence(witness)
        if ordered:
            log_chance = sampling.log_chance_in_order(row, sequence)
        else:
            log_chance = sampling.log_chance(row, sequence, shown)
        if log_chance == -math.inf:
            return -math.inf
        log_of_size = logarithm(self._size_probability(len(sequence)))
        return log_of_size + logarithm(sampling.prior(row)) + log_chance

    def to_dict(self) -> dict[str, Any]:
        if callable(self._size_prior):
            raise InputError("a size_prior that is a function cannot be saved; give it as a list")
        size_prior = None
        if self._size_prior is not None:
            size_prior = {str(size): stored(p) for size, p in self._size_prior.items()}
        # Floats are saved unscaled, since scaling would round them.
        ground = self._numbered.ground
        matrix = self.ground if ground.exact else ground.weights
        return {
            "kind": "wsc-learner",
            "version": LEARNER_VERSION,
            "name": self.name,
            "replacement": self.replacement,
            "concepts": jsonable(self.concepts),
            "domain": jsonable(self.domain),
            "ground": [list(map(stored, row)) for row in matrix.tolist()],
            "size_prior": size_prior,
        }

    def _size_probability(self, size: int) -> Probability:
        if self._size_prior is None:
            return Fraction(1, 2 ** (size + 1))
        if callable(self._size_prior):
            return checked_weight(self._size_prior(size), f"size_prior({size})")
        return self._size_prior.get(size, Fraction(0))


def learner_of(distribution: SamplingDistribution) -> WSCLearner:
    """Wrap a distribution of our own making, without reading and checking each cell again."""
    learner = WSCLearner.__new__(WSCLearner)
    ProbabilisticLearner.__init__(learner, distribution)
    return learner


def _checked_size_prior(size_prior: SizePrior) -> _CheckedSizePrior:
    if size_prior is None or callable(size_prior):
        return size_prior
    if not isinstance(size_prior, Iterable):
        raise InputError(f"size_prior must be a list, a mapping or a function; got {size_prior!r}")
    pairs = size_prior.items() if isinstance(size_prior, Mapping) else enumerate(size_prior)
    sizes = {whole_number(n, "a size"): checked_weight(p, f"size_prior[{n}]") for n, p in pairs}
    total = sum(map(float, sizes.values()))
    if not 0 < total <= 1 + _SUM_TOLERANCE:
        raise InputError(f"size_prior must sum to more than 0 and at most 1; it sums to {total:g}")
    return sizes
