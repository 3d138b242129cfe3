"""The arithmetic of witness sampling: exact in rationals, and fast in logs.

A *chance* is that of a witness given its concept and its size. The prior on sizes is the same for
every concept, so it changes no posterior, and has no part here.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import sparse

from teachopt.core.limits import MAX_DRAWN, require_within
from teachopt.core.matrices import EPSILON, Floats, Indices, batches
from teachopt.probabilistic.distributions.draws import exact_chance, log_chances
from teachopt.probabilistic.distributions.ground import SMALLEST_FLOAT, Ground
from teachopt.probabilistic.distributions.numbered import NumberedDistribution
from teachopt.probabilistic.distributions.numbers import Probability, logarithm, sole_largest
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.teacher import NumberedWitness

# Relative errors of a score. All three are allowances, and none is a proved bound.
# With an exact ground, rationals decide among the scores within the error, so too wide an
# allowance only costs time. This one is about 45,000 times EPSILON.
_EXACT_SCORE_ERROR = 1e-11
# Without replacement, a score also goes through a sum over subsets for each element drawn.
_SUBSET_SUM_FACTOR = 100
# With floats, scores within the error are tied, so it allows only for a few roundings.
_FLOAT_SCORE_ERROR = 16 * EPSILON
# A row is scored in full if it may come this near the top. That is far wider than all three.
_CONTENDER_MARGIN = 1e-6


class SamplingDistribution(NumberedDistribution):
    """A witness is drawn from its concept's row of the ground, an element at a time."""

    def __init__(self, ground: Ground, support: ConceptClass, *, replacement: bool) -> None:
        super().__init__(support, Examples.MULTISETS if replacement else Examples.SETS)
        self.ground = ground
        self.replacement = replacement

    def prior(self, row: int) -> Probability:
        return self.ground.prior(row)

    def weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        if self.ground.exact:
            return [self._exact_weight(row, shown) for row in self.rows]
        scores = self._scores([shown])[0]
        top = scores.max() if np.isfinite(scores).any() else 0
        return list(np.exp(scores - top).tolist())

    def guesses(self, witnesses: Sequence[NumberedWitness]) -> list[int | None]:
        """Logs decide where their rounding cannot matter, and rationals decide the rest."""
        found: list[int | None] = []
        for part in batches(len(witnesses), len(self.rows)):
            batch = witnesses[part]
            scores = self._scores(batch, only_contenders=True)
            top = scores.max(axis=1)
            sizes = np.array([shown.total() for shown in batch])
            near_top = scores >= (top - self._score_error(top, sizes))[:, None]
            contenders = near_top.sum(axis=1).tolist()
            for place, best in enumerate(scores.argmax(axis=1).tolist()):
                if top[place] == -np.inf:
                    found.append(None)
                elif contenders[place] == 1:
                    found.append(best)
                elif self.ground.exact:
                    rows = np.flatnonzero(near_top[place]).tolist()
                    found.append(self._exact_guess(rows, batch[place]))
                else:
                    found.append(None)
        return found

    def chance(self, row: int, shown: NumberedWitness) -> Fraction:
        """Of the examples in any order. The ground must be exact."""
        weights, total = self.ground.weights[row], self.ground.totals[row]
        drawn = [int(weights[column]) for column, _ in shown]
        if not all(drawn):
            return Fraction(0)
        if not self.replacement:
            return exact_chance(drawn, total)
        one_order = math.prod(map(pow, drawn, shown.values()))
        return Fraction(_orders(shown) * one_order, total ** shown.total())

    def chance_in_order(self, row: int, sequence: Sequence[int]) -> Fraction:
        """Of the columns in just this order. The ground must be exact."""
        left = self.ground.totals[row]
        numerator = denominator = 1
        for column in sequence:
            drawn = int(self.ground.weights[row, column])
            if not drawn:
                return Fraction(0)
            numerator *= drawn
            denominator *= left
            if not self.replacement:
                left -= drawn
        return Fraction(numerator, denominator)

    def log_chance(self, row: int, sequence: list[int], shown: NumberedWitness) -> float:
        """The log of `chance`, for any ground. `sequence` lists the columns of `shown`."""
        logs = self.ground.log_shares[row]
        log_product = float(logs[sequence].sum())
        if log_product == -math.inf:
            return -math.inf
        if self.replacement:
            return log_product + logarithm(Fraction(_orders(shown)))
        return float(log_chances(logs[None], sequence)[0])

    def log_chance_in_order(self, row: int, sequence: list[int]) -> float:
        """The log of `chance_in_order`, for any ground."""
        logs = self.ground.log_shares[row]
        log_product = float(logs[sequence].sum())
        if self.replacement or log_product == -math.inf:
            return log_product
        left_before_each_draw = (
            np.logaddexp.reduce(np.delete(logs, sequence[:drawn])) for drawn in range(len(sequence))
        )
        return float(log_product - sum(left_before_each_draw))

    @cached_property
    def log_shares_by_element(self) -> Floats:
        """The ground's `log_shares`, transposed."""
        return np.ascontiguousarray(self.ground.log_shares.T)

    def _exact_weight(self, row: int, shown: NumberedWitness) -> Probability:
        return self.ground.masses[row] * self.chance(row, shown)

    def _exact_guess(self, rows: list[int], shown: NumberedWitness) -> int | None:
        winner = sole_largest([self._exact_weight(row, shown) for row in rows])
        return None if winner is None else rows[winner]

    def _scores(
        self, witnesses: Sequence[NumberedWitness], *, only_contenders: bool = False
    ) -> Floats:
        """log p(c, w) up to a term of w alone, with a row for each witness.

        With `only_contenders`, scores may be too low wherever that cannot change the guess.
        """
        cells = [
            (count, place, column)
            for place, shown in enumerate(witnesses)
            for (column, _), count in shown.items()
        ]
        counts, places, columns = np.array(cells, np.intp).reshape(-1, 3).T
        shape = len(witnesses), len(self.support.domain)
        times_shown = sparse.csr_array((counts.astype(float), (places, columns)), shape=shape)
        scores = times_shown @ self.log_shares_by_element
        scores += self.ground.log_masses
        if self.replacement:
            return np.asarray(scores)
        for row_scores, shown in zip(scores, witnesses, strict=True):
            require_within(len(shown), MAX_DRAWN, "examples drawn without replacement")
            # Replacement makes no difference to the first draw.
            if len(shown) <= 1 or (top := row_scores.max()) == -np.inf:
                continue
            if only_contenders:
                fitting = self._contenders(row_scores, top, len(shown))
                if len(fitting) == 1:
                    continue
            else:
                fitting = np.flatnonzero(np.isfinite(row_scores))
            drawn = [column for column, _ in shown]
            chances = log_chances(self.ground.log_shares[fitting], drawn)
            row_scores[fitting] = chances + self.ground.log_masses[fitting]
        return np.asarray(scores)

    def _contenders(self, scores: Floats, top: float, size: int) -> Indices:
        """The rows that could win or tie without replacement, given their scores with it.

        Not replacing raises a score, by at most the row's largest bonus.
        """
        margin = _CONTENDER_MARGIN * (size + 1) * (abs(top) + self._largest_log_mass + size)
        margin += 2 * self.ground.rounding * (size + 1) ** 2
        return np.flatnonzero(scores > top - margin - self._largest_bonuses[size - 2])

    @cached_property
    def _largest_bonuses(self) -> Floats:
        """At [n − 2, row]: the most that not replacing adds to the log chance of n draws.

        Each draw is divided by what is left, and that is least if the heaviest were drawn first.
        """
        lightest_first = np.sort(np.exp(self.ground.log_shares), axis=1)
        # Summed from its parts, as in `log_chances`. Shares that underflow only raise the bonus.
        least_left = np.cumsum(lightest_first, axis=1)[:, -2 : -MAX_DRAWN - 1 : -1]
        with np.errstate(divide="ignore"):
            logs = np.log(np.maximum(least_left - SMALLEST_FLOAT, 0))
        return np.ascontiguousarray(-np.cumsum(logs, axis=1).T)

    @cached_property
    def _largest_log_mass(self) -> float:
        return float(abs(self.ground.log_masses).max())

    def _score_error(self, scores: Floats, sizes: Indices) -> Floats:
        """How far rounding can move two scores apart, in the input and in the sums."""
        # Each log errs in proportion to itself, and by the rounding of its share or prior.
        magnitude = np.where(np.isfinite(scores), abs(scores), 0.0) + sizes + 1.0
        # A log prior can cancel against the other terms, and so hide twice its size.
        magnitude += 2 * self._largest_log_mass
        if self.ground.exact:
            error = _EXACT_SCORE_ERROR * magnitude
            return np.asarray(error if self.replacement else error * _SUBSET_SUM_FACTOR)
        error = _FLOAT_SCORE_ERROR * magnitude + self.ground.rounding * (sizes + 1)
        return np.asarray(error if self.replacement else error * (1 + sizes))


def _orders(shown: NumberedWitness) -> int:
    """The multinomial coefficient."""
    orders = 1
    placed = 0
    for count in shown.values():
        placed += count
        orders *= math.comb(placed, count)
    return orders
