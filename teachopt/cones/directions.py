"""Merging vectors that point the same way.

Exact rows are twins if they are equal once each is divided by its greatest common divisor. Other
rows are twins if they agree within their noise. Sorting by a random key brings those together.
"""

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    distinct_rows,
    divide_rows,
    reduce_rows,
    row_max,
    take_rows,
)

# Twins' keys differ by at most the sum of their uncertainties, so by twice the largest one. A key
# with wider gaps has no twin. Any factor from 2 up is sound, and this leaves as much again.
_CLEAR_GAP = 4

# Tuning values: they choose which rows are compared, and `_agree` decides each merge.

_MOST_ROUNDS = 12
# A table with an entry for each pattern of so many bits stays in the cache.
_MOST_KEY_BITS = 20
# Another row can sort between two twins, so one quiet round does not show that none are left.
_QUIET_ROUNDS = 3
# Noises within this ratio count as equal, so that the earliest row leads, whatever the last digits.
_EQUAL_NOISE_RATIO = 1.01


def merge_directions(cone: Cone) -> tuple[Indices, Indices]:
    """A row for each direction, in order, and each row's place among them. No row may be zero."""
    if len(cone) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    if cone.exact:
        divisors = reduce_rows(np.gcd, cone.raw)
        return distinct_rows(divide_rows(cone.raw, divisors, np.floor_divide))
    leader = _find_leaders(cone)
    leads = leader == np.arange(len(cone))
    places = np.cumsum(leads) - 1
    return np.flatnonzero(leads), places[leader]


def _find_leaders(cone: Cone) -> Indices:
    """For each row of an inexact cone, the row that stands for it."""
    generator = np.random.default_rng(0)
    leader = np.arange(len(cone))
    # The rows that may still have a twin, and their cone.
    candidates = leader.copy()
    part = cone
    quiet_rounds = 0
    for _ in range(_MOST_ROUNDS):
        probe = generator.standard_normal(cone.width)
        # With ‖probe‖₁ = 1, a key is off by at most its row's uncertainty.
        keys = part.unit @ (probe / abs(probe).sum())
        near = _near_another(keys, _CLEAR_GAP * (part.noise.max() + cone.rounding))
        if len(near) == 0:
            break
        order = near[np.argsort(keys[near])]
        crowded = order[_overlapping(keys[order], part.noise[order] + cone.rounding)]
        if len(crowded) == 0:
            break
        candidates, part = candidates[crowded], part.rows(crowded)
        heads = _heads(part, candidates)
        leader[candidates] = candidates[heads]
        unmerged = np.flatnonzero(heads == np.arange(len(heads)))
        quiet_rounds = quiet_rounds + 1 if len(unmerged) == len(candidates) else 0
        if quiet_rounds == _QUIET_ROUNDS:
            break
        candidates, part = candidates[unmerged], part.rows(unmerged)
    roots = _follow_to_roots(leader)
    # Each link of a chain is within noise, but its ends may not be. Such rows start afresh.
    chained = np.flatnonzero(roots != leader)
    if len(chained):
        strays = chained[~_agree(cone, chained, roots[chained])]
        if len(strays):
            roots[strays] = strays[_find_leaders(cone.rows(strays))]
    return roots


def _near_another(keys: Floats, gap: float) -> Indices:
    """The places of all the keys that are within `gap` of another, and perhaps of a few more.

    Sorting values is several times faster than ranking them. The close ones are then found again
    by their last bits.
    """
    ordered = np.sort(keys)
    close = np.flatnonzero(np.diff(ordered) <= gap)
    if len(close) == 0:
        return close
    last_bits = 2 ** min(len(keys).bit_length(), _MOST_KEY_BITS) - 1
    is_marked = np.zeros(last_bits + 1, bool)
    is_marked[ordered[np.append(close, close + 1)].view(np.int64) & last_bits] = True
    return np.flatnonzero(is_marked.take(keys.view(np.int64) & last_bits))


def _follow_to_roots(leader: Indices) -> Indices:
    """A leader may have been merged in a later round. Point each row at the end of its chain."""
    while True:
        higher = leader[leader]
        if np.array_equal(higher, leader):
            return leader
        leader = higher


def _overlapping(keys: Floats, radii: Floats) -> Mask:
    """Which of these sorted intervals overlap another."""
    reach = np.maximum.accumulate(keys + radii)
    floor = np.minimum.accumulate((keys - radii)[::-1])[::-1]
    touching = reach[:-1] >= floor[1:]
    return np.asarray(np.append(touching, False) | np.append(False, touching))


def _heads(cone: Cone, original_rows: Indices) -> Indices:
    """For each sorted row, the most precise row of its run of twins if they agree, else itself."""
    count = len(cone)
    rows = np.arange(count)
    starts_run = np.append(True, ~_agree(cone, rows[1:], rows[:-1]))
    starts = np.flatnonzero(starts_run)
    run_of_row = np.cumsum(starts_run) - 1
    least_noise = np.minimum.reduceat(cone.noise, starts)[run_of_row]
    precise = cone.noise <= _EQUAL_NOISE_RATIO * least_noise
    # NumPy has no argmin by runs. A rank orders by original row, and its remainder is the place.
    ranks = np.where(precise, original_rows * count + rows, np.iinfo(np.intp).max)
    head_of_run = np.minimum.reduceat(ranks, starts) % count
    heads = head_of_run[run_of_row]
    # Neighbors can agree all along a run whose ends are far apart.
    return np.where(_agree(cone, rows, heads), heads, rows)


def _agree(cone: Cone, rows: Indices, others: Indices) -> Mask:
    """Whether ‖row − other‖∞ ≤ noise(row) + noise(other), pair by pair."""
    gaps = row_max(take_rows(cone.unit, rows) - take_rows(cone.unit, others))
    return np.asarray(gaps <= cone.noise[rows] + cone.noise[others])
