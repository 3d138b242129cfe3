"""Witness sampling composition: a witness is drawn from its concept, an element at a time."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.frozen import read_only
from teachopt.core.labels import Label, as_label, jsonable
from teachopt.core.limits import MAX_DRAWN, require_within
from teachopt.core.matrices import EPSILON, Floats, batches
from teachopt.probabilistic.distributions.base import LEARNER_VERSION, ProbabilisticLearner
from teachopt.probabilistic.distributions.draws import exact_chance, log_chances
from teachopt.probabilistic.distributions.ground import Ground, read_ground
from teachopt.probabilistic.distributions.numbers import (
    Probability,
    checked_weight,
    logarithm,
    sole_largest,
    stored,
)
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.teacher import NumberedWitness, listed_examples

SizePrior = Sequence[Any] | Mapping[int, Any] | Callable[[int], Any] | None


class WSCLearner(ProbabilisticLearner):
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

    _ground: Ground
    _size_prior: Callable[[int], Any] | dict[int, Probability] | None

    def __init__(
        self,
        ground: Any,
        *,
        replacement: bool,
        size_prior: SizePrior = None,
        concepts: Iterable[Any] | None = None,
        domain: Iterable[Any] | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(replacement, bool | np.bool_):
            raise InputError(f"replacement must be True or False; got {replacement!r}")
        self._fill(*read_ground(ground, concepts, domain, name), replacement, size_prior)

    @classmethod
    def _of(cls, ground: Ground, support: ConceptClass, replacement: bool) -> "WSCLearner":
        learner = cls.__new__(cls)
        learner._fill(ground, support, replacement, None)
        return learner

    def _fill(
        self, ground: Ground, support: ConceptClass, replacement: bool, size_prior: SizePrior
    ) -> None:
        examples = Examples.MULTISETS if replacement else Examples.SETS
        vars(self).update(
            support=support, examples=examples, _ground=ground, _size_prior=_checked(size_prior)
        )

    @property
    def replacement(self) -> bool:
        return self.examples is Examples.MULTISETS

    @cached_property
    def ground(self) -> NDArray[Any]:
        """q as a matrix that sums to 1: Fractions if the learner is exact, otherwise floats."""
        ground = self._ground
        scales = [ground.prior(row) / total for row, total in enumerate(ground.totals)]
        dtype = object if ground.exact else float
        return read_only(
            np.asarray(ground.weights.astype(dtype) * np.array(scales, dtype)[:, None])
        )

    def joint(
        self, concept: Label, witness: Iterable[Any], *, ordered: bool = False
    ) -> Probability:
        """p(c, w), or with `ordered` the probability of the examples in just this order."""
        if not self._ground.exact:
            return math.exp(self.log_joint(concept, witness, ordered=ordered))
        row, sequence, shown = self._row(concept), *self._sequence(witness)
        chance = self._in_order(row, sequence) if ordered else self._exact_chance(row, shown)
        return self._of_size(len(sequence)) * self._prior(row) * chance

    def log_joint(self, concept: Label, witness: Iterable[Any], *, ordered: bool = False) -> float:
        """The natural logarithm of `joint`, which does not underflow."""
        row, sequence, shown = self._row(concept), *self._sequence(witness)
        logs = self._ground.log_shares[row]
        if not np.isfinite(chance := logs[sequence].sum()):
            return -math.inf
        if self.replacement and not ordered:
            chance += logarithm(Fraction(_orders(shown)))
        elif not ordered:
            chance = log_chances(logs[None], sequence)[0]
        elif not self.replacement:
            chance -= sum(
                np.logaddexp.reduce(np.delete(logs, sequence[:n])) for n in range(len(sequence))
            )
        return float(logarithm(self._of_size(len(sequence))) + logarithm(self._prior(row)) + chance)

    def to_dict(self) -> dict[str, Any]:
        if callable(sizes := self._size_prior):
            raise InputError("a size_prior that is a function cannot be saved; give it as a list")
        return {
            "kind": "wsc-learner",
            "version": LEARNER_VERSION,
            "name": self.name,
            "replacement": self.replacement,
            "concepts": jsonable(self.concepts),
            "domain": jsonable(self.domain),
            "ground": [
                list(map(stored, row))
                for row in (self.ground if self._ground.exact else self._ground.weights).tolist()
            ],
            "size_prior": sizes and {str(size): stored(p) for size, p in sizes.items()},
        }

    def _prior(self, row: int) -> Probability:
        return self._ground.prior(row)

    def _joint(self, row: int, shown: NumberedWitness) -> Probability:
        return self.joint(self.concepts[row], self._witness(shown))

    def _weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        if self._ground.exact:
            return [self._exact_weight(row, shown) for row in range(len(self.concepts))]
        scores = self._scores([shown])[0]
        return list(np.exp(scores - (scores.max() if np.isfinite(scores).any() else 0)).tolist())

    def _guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        """Logs decide where their rounding cannot matter, and rationals decide the rest."""
        found: list[int | None] = []
        for part in batches(len(witnesses), len(self.concepts)):
            scores = self._scores(witnesses[part])
            best, top = scores.argmax(axis=1), scores.max(axis=1)
            sizes = np.array([shown.total() for shown in witnesses[part]])
            close = scores >= (top - self._doubt(top, sizes))[:, None]
            rivalry = close.sum(axis=1).tolist()
            for place, (shown, row) in enumerate(zip(witnesses[part], best.tolist(), strict=True)):
                if top[place] == -np.inf or (rivalry[place] > 1 and not self._ground.exact):
                    found.append(None)
                elif rivalry[place] == 1:
                    found.append(row)
                else:
                    rows = np.flatnonzero(close[place]).tolist()
                    winner = sole_largest([self._exact_weight(other, shown) for other in rows])
                    found.append(None if winner is None else rows[winner])
        return found

    def _doubt(self, scores: Floats, sizes: Any) -> Floats:
        """How far rounding can move two scores apart, in the input and in the sums."""
        magnitude = np.where(np.isfinite(scores), abs(scores), 0) + sizes + 1
        magnitude += 2 * abs(self._ground.log_masses).max()
        if self._ground.exact:
            return np.asarray(1e-11 * magnitude * (1 if self.replacement else 100))
        return np.asarray(
            (16 * EPSILON * magnitude + self._ground.rounding * (sizes + 1))
            * (1 if self.replacement else 1 + sizes)
        )

    def _scores(self, witnesses: Sequence[NumberedWitness]) -> Floats:
        """log p(c, w) up to a term of w alone, with a row for each witness."""
        ground = self._ground
        cells = [
            (n, place, column) for place, w in enumerate(witnesses) for (column, _), n in w.items()
        ]
        counts, places, columns = np.array(cells, np.intp).reshape(-1, 3).T
        table = sparse.csr_array(
            (counts.astype(float), (places, columns)), shape=(len(witnesses), len(self.domain))
        )
        scores = table @ self._log_shares_by_element
        if not self.replacement:
            for place, shown in enumerate(witnesses):
                require_within(len(shown), MAX_DRAWN, "examples drawn without replacement")
                if len(shown) > 1 and len(rows := np.flatnonzero(np.isfinite(scores[place]))):
                    scores[place, rows] = log_chances(
                        ground.log_shares[rows], [i for i, _ in shown]
                    )
        return np.asarray(scores + ground.log_masses)

    @cached_property
    def _log_shares_by_element(self) -> Floats:
        return np.ascontiguousarray(self._ground.log_shares.T)

    def _exact_weight(self, row: int, shown: NumberedWitness) -> Probability:
        return self._ground.masses[row] * self._exact_chance(row, shown)

    def _exact_chance(self, row: int, shown: NumberedWitness) -> Fraction:
        weights, total = self._ground.weights[row], self._ground.totals[row]
        drawn = [int(weights[column]) for column, _ in shown]
        if not all(drawn):
            return Fraction(0)
        if not self.replacement:
            return exact_chance(drawn, total)
        return Fraction(
            _orders(shown) * math.prod(map(pow, drawn, shown.values())), total ** shown.total()
        )

    def _in_order(self, row: int, sequence: Sequence[int]) -> Fraction:
        left, numerator, denominator = self._ground.totals[row], 1, 1
        for drawn in (int(self._ground.weights[row, column]) for column in sequence):
            if not drawn:
                return Fraction(0)
            numerator, denominator = numerator * drawn, denominator * left
            left -= 0 if self.replacement else drawn
        return Fraction(numerator, denominator)

    def _sequence(self, witness: Iterable[Any]) -> tuple[list[int], NumberedWitness]:
        given = tuple(listed_examples(self._columns, witness, self.examples))
        shown = self._shown(given)
        return [self._columns[as_label(example)] for example in given], shown

    def _of_size(self, size: int) -> Probability:
        if self._size_prior is None:
            return Fraction(1, 2 ** (size + 1))
        if callable(self._size_prior):
            return checked_weight(self._size_prior(size), f"size_prior({size})")
        return self._size_prior.get(size, Fraction(0))


def _orders(shown: NumberedWitness) -> int:
    """The multinomial coefficient."""
    orders, placed = 1, 0
    for count in shown.values():
        placed += count
        orders *= math.comb(placed, count)
    return orders


def _checked(size_prior: SizePrior) -> Any:
    if size_prior is None or callable(size_prior):
        return size_prior
    if not isinstance(size_prior, Iterable):
        raise InputError(f"size_prior must be a list, a mapping or a function; got {size_prior!r}")
    pairs = size_prior.items() if isinstance(size_prior, Mapping) else enumerate(size_prior)
    sizes = {whole_number(n, "a size"): checked_weight(p, f"size_prior[{n}]") for n, p in pairs}
    if not 0 < (total := sum(map(float, sizes.values()))) <= 1 + 1e-9:
        raise InputError(f"size_prior must sum to more than 0 and at most 1; it sums to {total:g}")
    return sizes
