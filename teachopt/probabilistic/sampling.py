"""Witness sampling: a ground distribution, and the chances of the witnesses drawn from it."""

import math
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import NumberedWitness
from teachopt.core.limits import MAX_DRAWN, MAX_EXACT_DRAW_STATES, require_within
from teachopt.core.matrices import EPSILON, Floats, Indices, batches
from teachopt.probabilistic.learner import (
    NumberedDistribution,
    Probability,
    logarithm,
    sole_largest,
)

# --------------------------------------------------------------------------------------------------
# A ground distribution q(c, x), kept as each concept's prior and its shares of the elements.

# Round numbers inside the range where floats have all their digits, 2.2e-308 to 1.8e308.
SMALLEST_FLOAT = 1e-300
LARGEST_FLOAT = 1e300


@dataclass(frozen=True)
class Ground:
    """q(c, x) is proportional to `masses[c] · weights[c, x] / weights[c].sum()`.

    The weights are integers when the distribution is exact, and otherwise floats.
    """

    weights: NDArray[Any]
    masses: Sequence[Probability]
    rounding: float = 0.0
    """The relative error of a weight, if it came from a shorter float than float64."""

    @property
    def exact(self) -> bool:
        return self.weights.dtype.kind != "f"

    @cached_property
    def totals(self) -> list[Any]:
        """The sum of each row's weights: Python's integers if exact, and otherwise floats."""
        return list(self.weights.sum(axis=1).tolist())

    @cached_property
    def total_mass(self) -> Probability:
        return sum(self.masses, Fraction(0)) if self.exact else math.fsum(self.masses)

    def prior(self, row: int) -> Probability:
        """q(c)."""
        return self.masses[row] / self.total_mass

    def share(self, row: int, column: int) -> Probability:
        """q(x | c)."""
        value, total = self.weights[row, column], self.totals[row]
        return Fraction(int(value), total) if self.exact else float(value / total)

    @cached_property
    def log_masses(self) -> Floats:
        """Relative to the first, so that priors that are alike have small, precise logs."""
        first = self.masses[0]
        return np.array([0.0 if mass is first else logarithm(mass / first) for mass in self.masses])

    @cached_property
    def log_shares(self) -> Floats:
        """−inf where the concept lacks the element."""
        shares = (self.weights / np.array(self.totals, self.weights.dtype)[:, None]).astype(float)
        # The logarithm of zero takes a slow path, and most shares may be zero.
        is_zero = shares == 0
        logs = np.where(is_zero, -np.inf, np.log(shares + is_zero))
        underflowed = (shares < SMALLEST_FLOAT) & (self.weights > 0)
        for row, column in np.argwhere(underflowed).tolist():
            logs[row, column] = math.log(self.weights[row, column]) - math.log(self.totals[row])
        return np.asarray(logs)


# --------------------------------------------------------------------------------------------------
# The arithmetic of witness sampling: exact in rationals, and fast in logs.
#
# A *chance* is that of a witness given its concept and its size. The prior on sizes is the same for
# every concept, so it changes no posterior, and has no part here.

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

    def weight(self, row: int, shown: NumberedWitness) -> Probability:
        """The ground must be exact."""
        return self.ground.masses[row] * self.chance(row, shown)

    def weights(self, shown: NumberedWitness) -> Sequence[Probability]:
        if self.ground.exact:
            return super().weights(shown)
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
                is_clear = contenders[place] == 1
                if top[place] == -np.inf or not (is_clear or self.ground.exact):
                    found.append(None)
                elif is_clear:
                    found.append(best)
                else:
                    rows = np.flatnonzero(near_top[place]).tolist()
                    winner = sole_largest([self.weight(row, batch[place]) for row in rows])
                    found.append(None if winner is None else rows[winner])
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
        return Fraction(_orders(shown.values()) * one_order, total ** shown.total())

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

    def log_chance(self, row: int, sequence: list[int], *, ordered: bool) -> float:
        """The log of `chance`, or if `ordered` of `chance_in_order`, for any ground."""
        logs = self.ground.log_shares[row]
        log_product = float(logs[sequence].sum())
        if log_product == -math.inf or (ordered and self.replacement):
            return log_product
        if self.replacement:
            return log_product + logarithm(Fraction(_orders(Counter(sequence).values())))
        if not ordered:
            return float(log_chances(logs[None], sequence)[0])
        left_before_each_draw = (
            np.logaddexp.reduce(np.delete(logs, sequence[:drawn])) for drawn in range(len(sequence))
        )
        return float(log_product - sum(left_before_each_draw))

    @cached_property
    def log_shares_by_element(self) -> Floats:
        """The ground's `log_shares`, transposed."""
        return np.ascontiguousarray(self.ground.log_shares.T)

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


def _orders(counts: Iterable[int]) -> int:
    """The multinomial coefficient."""
    orders = 1
    placed = 0
    for count in counts:
        placed += count
        orders *= math.comb(placed, count)
    return orders


# --------------------------------------------------------------------------------------------------
# The chance of a witness when its elements are drawn without replacement.
#
# The sum over the |w|! orders is built up over the 2^|w| subsets drawn so far.

# The floats that one working array may hold, 32 MB. A tuning value.
_CELLS = 2**22


def exact_chance(drawn: Sequence[int], total: int) -> Fraction:
    """Of drawing these weights first, in any order.

    Equal weights share their subsets: a state says how many of each weight have been taken. States
    are numbered in mixed radix, so taking one more of a weight adds that weight's stride.
    """
    require_within(len(drawn), MAX_DRAWN, "examples drawn without replacement")
    repeats = Counter(drawn)
    weights = list(repeats)
    counts = list(repeats.values())
    radices = [count + 1 for count in counts]
    states = math.prod(radices)
    require_within(states, MAX_EXACT_DRAW_STATES, "subsets to sum exactly (floats allow more)")
    strides = [math.prod(radices[place + 1 :]) for place in range(len(radices))]
    chances = [Fraction(0)] * states
    chances[0] = Fraction(1)
    # In the last state everything has been drawn.
    for state, taken in enumerate(islice(product(*map(range, radices)), states - 1)):
        left = total - sum(map(operator.mul, taken, weights))
        per_weight = chances[state] / left
        for used, count, weight, stride in zip(taken, counts, weights, strides, strict=True):
            if used < count:
                chances[state + stride] += per_weight * ((count - used) * weight)
    return chances[-1]


def log_chances(log_shares: Floats, columns: Sequence[int]) -> Floats:
    """The same in logs, for each row. Every row must hold all the columns.

    Every order has the same numerator, the product of the shares drawn. Only the denominators,
    what is left before each draw, depend on the order.
    """
    require_within(len(columns), MAX_DRAWN, "examples drawn without replacement")
    drawn = log_shares[:, columns]
    # What is left is summed from its parts: 1 minus what is drawn would lose small shares.
    outside = np.logaddexp.reduce(np.delete(log_shares, columns, axis=1), axis=1, initial=-np.inf)
    result = drawn.sum(axis=1)
    step = max(1, _CELLS // 2 ** len(columns))
    for start in range(0, len(drawn), step):
        part = slice(start, start + step)
        left = _log_left(drawn[part], outside[part])
        result[part] += _log_sum_over_orders(left, len(columns))
    return np.asarray(result)


def _log_left(drawn: Floats, outside: Floats) -> Floats:
    """`left[subset, row]`: the share that remains once the columns with these bits are drawn."""
    left = outside[None]
    for logs in drawn.T:
        left = np.vstack([np.logaddexp(left, logs), left])
    return left


def _log_sum_over_orders(left: Floats, size: int) -> Floats:
    """For each row, the sum over the orders of 1 / (the product of what is left before a draw)."""
    sums = np.zeros_like(left)
    column_bits = 1 << np.arange(size)
    for layer in _subsets_by_size(size)[1:]:
        for chunk in batches(len(layer), size * sums.shape[1], cells=_CELLS):
            subsets = layer[chunk]
            bits = subsets[:, None] & column_bits
            # Any member of a subset may have been drawn last.
            last_drawn = bits[bits > 0].reshape(len(bits), -1)
            before = subsets[:, None] ^ last_drawn
            terms = sums[before] - left[before]
            top = terms.max(axis=1)
            sums[subsets] = top + np.log(np.exp(terms - top[:, None]).sum(axis=1))
    return np.asarray(sums[-1])


@cache
def _subsets_by_size(size: int) -> list[Indices]:
    """The subsets of `size` things, as bits: those with no member, with one, and so on."""
    counts = np.bitwise_count(np.arange(2**size))
    return [np.flatnonzero(counts == count) for count in range(size + 1)]
