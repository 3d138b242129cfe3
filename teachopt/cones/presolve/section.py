"""A cone cut by a hyperplane, where extreme rays are the vertices of a round cloud of points."""

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import in_interior, separated
from teachopt.cones.separators import Keep
from teachopt.core.matrices import CACHED_CELLS, Floats, Indices, Mask, batches, by_columns
from teachopt.solvers.run import Run

# Tuning values: the points only propose, and what they propose goes through `certificates`.

_SAMPLE_ROWS = 20_000
# Whitening takes each axis to have at least this share of the widest one's spread.
_LEAST_SPREAD = 1e-13
_CELLS_PER_CHECK = 2**21


class Section:
    """A dense cone's rows as whitened points, and what has been decided about them.

    Attributes
    ----------
    points
        The rows scaled to `interior · row = 1`, then brought to mean zero and unit covariance.
    alive
        Not yet shown to be a combination of other rows. These rows always generate the cone.
    extreme
        Proved to be an extreme ray.
    """

    def __init__(
        self, cone: Cone, interior: Floats, alive: Mask, extreme: Mask, keep: Keep, run: Run
    ) -> None:
        self._keep = keep
        self.cone = cone
        self.interior = interior
        self.alive = alive
        self.extreme = extreme
        heights = (cone.unit @ interior)[:, None]
        stride = max(1, len(cone) // _SAMPLE_ROWS)
        sample = cone.unit[::stride] / heights[::stride]
        center = sample.mean(axis=0)
        self._whitening = _whitening(sample - center, interior, run)
        self.points = np.empty((len(cone), cone.width - 1))
        for part in batches(len(cone), cone.width, max(CACHED_CELLS, cone.width**2)):
            run.check()
            rows = by_columns(cone.unit[part])
            self.points[part] = (rows / heights[part] - center) @ self._whitening

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    def undecided(self) -> Indices:
        return np.flatnonzero(self.alive & ~self.extreme)

    def still_undecided(self, rows: Indices) -> Indices:
        return rows[self.alive[rows] & ~self.extreme[rows]]

    def try_directions(self, rows: Indices, directions: Floats) -> None:
        """Prove each row extreme if its point is the only farthest one in its direction."""
        if len(rows):
            weights = directions @ self._whitening.T
            rivals = np.flatnonzero(self.alive)
            proved = separated(self.cone, rows, weights, self.interior, rivals)
            self.mark_extreme(rows[proved], directions[proved])

    def try_farthest(self, directions: Floats, run: Run) -> None:
        """Prove extreme the point that is farthest in each direction, whichever it is."""
        for part in batches(len(directions), len(self.points), _CELLS_PER_CHECK):
            run.check()
            rivals = np.flatnonzero(self.alive)
            reaches = directions[part] @ self.points.take(rivals, axis=0).T
            rows, firsts = np.unique(rivals[reaches.argmax(axis=1)], return_index=True)
            new = ~self.extreme[rows]
            self.try_directions(rows[new], directions[part][firsts[new]])

    def drop_interior(self, rows: Indices, support: Indices, shares: Floats) -> None:
        """Drop each row whose point is a mean of the support's with about these positive shares."""
        if len(rows) == 0:
            return
        heights = self.cone.unit[rows] @ self.interior
        weights = shares * heights[:, None] / (self.cone.unit[support] @ self.interior)
        self.alive[rows[in_interior(self.cone, rows, support, weights)]] = False

    def mark_extreme(self, rows: Indices, directions: Floats) -> None:
        """For rows that are proved extreme, each with a direction in which it is the farthest."""
        self.extreme[rows] = True
        self._keep(rows, directions @ self._whitening.T)

    def drop_in_turn(self, rows: Indices, supports: Indices) -> None:
        """Drop rows that are combinations only up to noise.

        Two such rows can each explain the other, so a row goes only while its support is alive.
        """
        dependent = np.isin(supports, rows).any(axis=1)
        independent = ~dependent & self.alive[supports].all(axis=1)
        for row, support in zip(rows[dependent], supports[dependent], strict=True):
            if self.alive[support].all():
                self.alive[row] = False
        self.alive[rows[independent]] = False


def _whitening(offsets: Floats, interior: Floats, run: Run) -> Floats:
    """The map to coordinates across `interior` in which these offsets have unit covariance."""
    across = np.linalg.svd(interior[None]).Vh[1:].T
    triangle = across[:0]
    for part in batches(len(offsets), len(interior), _CELLS_PER_CHECK):
        run.check()
        stacked = np.vstack([triangle, offsets[part] @ across])
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    run.check()
    _, spreads, axes = np.linalg.svd(triangle)
    # With fewer points than axes, the last axes have no spread.
    spreads = np.append(spreads, np.zeros(len(axes) - len(spreads)))
    widest = spreads.max(initial=0) or 1
    spreads = np.maximum(spreads, _LEAST_SPREAD * widest)
    return np.asarray(across @ axes.T * (np.sqrt(len(offsets)) / spreads))
