"""The chance of a witness when its elements are drawn without replacement.

The sum over the |w|! orders is built up over the 2^|w| subsets drawn so far.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np

from teachopt.core.limits import MAX_DRAWN, MAX_EXACT_DRAW_STATES, require_within
from teachopt.core.matrices import Floats, Indices, batches


def exact_chance(drawn: Sequence[int], total: int) -> Fraction:
    """Of drawing these weights first, in any order. Equal weights share their subsets."""
    require_within(len(drawn), MAX_DRAWN, "examples drawn without replacement")
    values, counts = zip(*Counter(drawn).items(), strict=True) if drawn else ((), ())
    states = math.prod(count + 1 for count in counts)
    require_within(states, MAX_EXACT_DRAW_STATES, "subsets to sum exactly (floats allow more)")
    strides = [math.prod(count + 1 for count in counts[kind + 1 :]) for kind in range(len(counts))]
    chances = [Fraction(1), *[Fraction(0)] * (states - 1)]
    for state, taken in enumerate(product(*(range(count + 1) for count in counts))):
        if state < states - 1:
            each = chances[state] / (total - sum(map(int.__mul__, taken, values)))
            for used, count, value, stride in zip(taken, counts, values, strides, strict=True):
                if used < count:
                    chances[state + stride] += each * ((count - used) * value)
    return chances[-1]


def log_chances(log_shares: Floats, columns: Sequence[int]) -> Floats:
    """The same in logs, for each row. Every row must hold all the columns."""
    require_within(len(columns), MAX_DRAWN, "examples drawn without replacement")
    drawn = log_shares[:, columns]
    # What is left is summed from its parts: 1 minus what is drawn would lose small shares.
    outside = np.logaddexp.reduce(np.delete(log_shares, columns, axis=1), axis=1, initial=-np.inf)
    result, step = drawn.sum(axis=1), max(1, 2**22 >> len(columns))
    for start in range(0, len(drawn), step):
        part = slice(start, start + step)
        left = outside[None, part]
        for logs in drawn[part].T:
            left = np.vstack([np.logaddexp(left, logs), left])
        ways = np.zeros_like(left)
        for subsets in _layers(len(columns))[1:]:
            for chunk in batches(len(subsets), len(columns) * ways.shape[1], cells=2**22):
                bits = subsets[chunk, None] & (1 << np.arange(len(columns)))
                before = subsets[chunk, None] ^ bits[bits > 0].reshape(len(bits), -1)
                terms = ways[before] - left[before]
                top = terms.max(axis=1)
                ways[subsets[chunk]] = top + np.log(np.exp(terms - top[:, None]).sum(axis=1))
        result[part] += ways[-1]
    return np.asarray(result)


@cache
def _layers(size: int) -> list[Indices]:
    counts = np.bitwise_count(np.arange(2**size))
    return [np.flatnonzero(counts == count) for count in range(size + 1)]
