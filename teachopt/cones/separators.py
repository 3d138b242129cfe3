"""The weight that proved each ray extreme, kept so that a lesson can carry its proof."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.core.limits import MAX_CERTIFICATE_CELLS
from teachopt.core.matrices import Floats, Indices, dense, take_rows

Keep = Callable[[Indices, Floats], None]
"""Takes some rays, and for each an outward direction: one in which no other row goes as far."""


@dataclass(frozen=True)
class _Batch:
    """Outward directions over the `used` columns of one block, where `interior` gives heights."""

    rays: Indices
    outward: Floats
    block: Indices
    used: Indices
    interior: Floats


class Separators:
    def __init__(self) -> None:
        self._batches: list[_Batch] = []
        self._cells = 0

    def keeper(self, rows: Indices, block: Indices, used: Indices, interior: Floats) -> Keep:
        """For a part of the cone with these rows and columns, which counts both from 0."""

        def keep(rays: Indices, outward: Floats) -> None:
            self._cells += outward.size
            if self._cells <= MAX_CERTIFICATE_CELLS:
                self._batches.append(_Batch(rows[rays], outward, block, used, interior))

        return keep

    def tangents(self, cone: Cone, interior: Floats, rays: Indices) -> Floats:
        """For each ray, a weight that should be zero on it and positive on every other row.

        Nothing is promised: the caller checks them.
        """
        own = dense(take_rows(cone.unit, rays))
        place = np.full(len(cone), -1)
        place[rays] = np.arange(len(rays))
        tangents = np.zeros(own.shape)
        missing = np.ones(len(rays), bool)
        for batch in self._batches:
            wanted = place[batch.rays] >= 0
            if wanted.any():
                places = place[batch.rays[wanted]]
                inner = _touching(batch.outward[wanted], own[places][:, batch.used], batch.interior)
                # No row of another block has these columns, so the interior weight serves there.
                weights = np.tile(interior / abs(interior).max(), (len(places), 1))
                weights[:, batch.block] = 0
                weights[:, batch.used] = inner
                tangents[places], missing[places] = weights, False
        if missing.any():
            outward = _lone_signs(cone, own[missing])
            tangents[missing] = _touching(outward, own[missing], interior)
        return tangents


def _touching(outward: Floats, rays: Floats, interior: Floats) -> Floats:
    """Turn each outward direction into a weight that is zero on its ray, with largest entry ±1."""
    reach = np.einsum("ij,ij->i", outward, rays) / (rays @ interior)
    weights = reach[:, None] * interior - outward
    sizes = abs(weights).max(axis=1, keepdims=True)
    return np.asarray(weights / np.where(sizes > 0, sizes, 1))


def _lone_signs(cone: Cone, rays: Floats) -> Floats:
    """The outward direction of a ray that alone has its sign in some column is that column."""
    only_positive = (cone.unit > 0).sum(axis=0) == 1
    only_negative = (cone.unit < 0).sum(axis=0) == 1
    alone = np.where(rays > 0, only_positive, only_negative)
    return np.asarray(np.sign(rays) * alone)
