"""The chance of a witness when its elements are drawn without replacement.

The sum over the |w|! orders is built up over the 2^|w| subsets drawn so far.
"""

import math
import operator
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import islice, product

import numpy as np

from teachopt.core.limits import MAX_DRAWN, MAX_EXACT_DRAW_STATES, require_within
from teachopt.core.matrices import Floats, Indices, batches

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
