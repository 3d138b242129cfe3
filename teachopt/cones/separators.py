"""The weight that proved each ray extreme, kept so that a lesson can carry its proof."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone
from teachopt.core.limits import MAX_CERTIFICATE_CELLS
from teachopt.core.matrices import Floats, Indices, Matrix, dense, take_rows

# Most rays get no price, so more weights are kept than a certificate may hold.
_MOST_KEPT_CELLS = 10 * MAX_CERTIFICATE_CELLS

Keep = Callable[[Indices, Matrix], None]
"""Takes some rays, and for each an outward direction: one in which no other row goes as far."""


@dataclass(frozen=True)
class _Batch:
    """Outward directions over the `used` columns, where `interior` gives heights."""

    rays: Indices
    outward: Matrix
    used: Indices
    interior: Floats


class Separators:
    def __init__(self) -> None:
        self._batches: list[_Batch] = []
        self._cells = 0

    def keeper(self, used: Indices, interior: Floats) -> Keep:
        """For outward directions over these columns of the cone."""

        def keep(rays: Indices, outward: Matrix) -> None:
            self._cells += outward.size
            if self._cells <= _MOST_KEPT_CELLS:
                self._batches.append(_Batch(rays, outward, used, interior))

        return keep

    def tangents(self, cone: Cone, interior: Floats, rays: Indices) -> Floats:
        """For each ray, a weight that should be zero on it and positive on every other row.

        Nothing is promised: the caller checks them.
        """
        own = take_rows(cone.unit, rays)
        place = np.full(len(cone), -1)
        place[rays] = np.arange(len(rays))
        if sum(int((place[batch.rays] >= 0).sum()) for batch in self._batches) < len(rays):
            # A ray that was not kept is the only one with its sign in some column.
            tangents = _by_lone_signs(cone, own, interior)
        else:
            tangents = np.zeros(own.shape)
        for batch in self._batches:
            wanted = place[batch.rays] >= 0
            if wanted.any():
                places = place[batch.rays[wanted]]
                vectors = dense(take_rows(own, places))[:, batch.used]
                weights = np.zeros((len(places), cone.width))
                outward = dense(take_rows(batch.outward, np.flatnonzero(wanted)))
                weights[:, batch.used] = _touching(outward, vectors, batch.interior)
                tangents[places] = weights
        return tangents


def _touching(outward: Floats, rays: Floats, interior: Floats) -> Floats:
    """Turn each outward direction into a weight that is zero on its ray, with largest entry ±1."""
    reach = np.einsum("ij,ij->i", outward, rays) / (rays @ interior)
    weights = reach[:, None] * interior - outward
    sizes = abs(weights).max(axis=1, keepdims=True)
    return np.asarray(weights / np.where(sizes > 0, sizes, 1))


def _by_lone_signs(cone: Cone, rays: Matrix, interior: Floats) -> Floats:
    """The columns in which a ray alone has its sign make its outward direction."""
    cells = sparse.coo_array(rays)
    positives, negatives = (cone.unit > 0).sum(axis=0), (cone.unit < 0).sum(axis=0)
    alone = np.where(cells.data > 0, positives[cells.col], negatives[cells.col]) == 1
    rows, columns, values = cells.row[alone], cells.col[alone], cells.data[alone]
    reach = np.bincount(rows, abs(values), rays.shape[0]) / (rays @ interior)
    weights = np.outer(reach, interior)
    weights[rows, columns] -= np.sign(values)
    return weights
