"""Merging vectors that point the same way."""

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

_MOST_ROUNDS = 12
# A stranger can sort between two twins, so one quiet round does not show that none are left.
_QUIET_ROUNDS = 3


def merge_directions(cone: Cone) -> tuple[Indices, Indices]:
    """A row for each direction, in order, and each row's place among them. No row may be zero."""
    if len(cone) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    if cone.exact:
        divisors = reduce_rows(np.gcd, cone.raw)
        return distinct_rows(divide_rows(cone.raw, divisors, np.floor_divide))

    generator = np.random.default_rng(0)
    leader = np.arange(len(cone))
    suspects, part, quiet = leader.copy(), cone, 0
    for _ in range(_MOST_ROUNDS):
        probe = generator.standard_normal(cone.width)
        keys = part.unit @ (probe / abs(probe).sum())
        # Sorting values is several times faster than ranking them.
        if np.diff(np.sort(keys)).min(initial=np.inf) > 4 * (part.noise.max() + cone.rounding):
            break
        order = np.argsort(keys)
        crowded = _crowded(keys[order], part.noise[order] + cone.rounding)
        suspects, part = suspects[order[crowded]], part.rows(order[crowded])
        if len(suspects) == 0:
            break
        heads = _heads(part, suspects)
        leader[suspects] = suspects[heads]
        stays = np.flatnonzero(heads == np.arange(len(heads)))
        quiet = quiet + 1 if len(stays) == len(suspects) else 0
        if quiet == _QUIET_ROUNDS:
            break
        suspects, part = suspects[stays], part.rows(stays)
    while ((higher := leader[leader]) != leader).any():
        leader = higher
    leads = leader == np.arange(len(cone))
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[leader]


def _crowded(keys: Floats, radii: Floats) -> Mask:
    """Which of these sorted intervals overlap another."""
    reach = np.maximum.accumulate(keys + radii)
    floor = np.minimum.accumulate((keys - radii)[::-1])[::-1]
    touching = reach[:-1] >= floor[1:]
    return np.asarray(np.append(touching, False) | np.append(False, touching))


def _heads(cone: Cone, names: Indices) -> Indices:
    """For each sorted row, the most precise row of its run of twins if they agree, else itself."""
    rows = np.arange(len(cone))
    begins = np.append(True, ~_agree(cone, rows[1:], rows[:-1]))
    starts, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    precise = cone.noise <= 1.01 * np.minimum.reduceat(cone.noise, starts)[run]
    ranks = np.where(precise, names * len(rows) + rows, np.iinfo(np.intp).max)
    heads = (np.minimum.reduceat(ranks, starts) % len(rows))[run]
    # Neighbors can agree all along a run whose ends are far apart.
    return np.where(_agree(cone, rows, heads), heads, rows)


def _agree(cone: Cone, rows: Indices, others: Indices) -> Mask:
    gaps = row_max(take_rows(cone.unit, rows) - take_rows(cone.unit, others))
    return np.asarray(gaps <= cone.noise[rows] + cone.noise[others])
