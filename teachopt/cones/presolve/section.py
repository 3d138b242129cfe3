"""A cone cut by a hyperplane, where extreme rays are the vertices of a round cloud of points."""

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import is_interior, separated
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.solvers.run import Run

_SAMPLE_ROWS = 20_000
_NEWTON_STEPS = 40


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

    def __init__(self, cone: Cone, interior: Floats, alive: Mask, extreme: Mask) -> None:
        self.cone, self.interior = cone, interior
        self.alive, self.extreme = alive, extreme
        sliced = cone.unit / (cone.unit @ interior)[:, None]
        sample = sliced[:: max(1, len(cone) // _SAMPLE_ROWS)]
        center = sample.mean(axis=0)
        across = np.linalg.svd(interior[None])[2][1:].T
        spreads, axes = np.linalg.svd(np.linalg.qr((sample - center) @ across, mode="r"))[1:]
        spreads = np.append(spreads, np.zeros(len(axes) - len(spreads)))
        spreads = np.maximum(spreads, 1e-13 * (spreads.max(initial=0) or 1))
        self._whitening = across @ axes.T * (np.sqrt(len(sample)) / spreads)
        self.points = (sliced - center) @ self._whitening

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    def undecided(self) -> Indices:
        return np.flatnonzero(self.alive & ~self.extreme)

    def try_directions(self, rows: Indices, directions: Floats) -> None:
        """Prove each row extreme if its point is the only farthest one in its direction."""
        if len(rows):
            weights, rivals = directions @ self._whitening.T, np.flatnonzero(self.alive)
            self.extreme[rows[separated(self.cone, rows, weights, self.interior, rivals)]] = True

    def drop_in_turn(self, rows: Indices, supports: Indices) -> None:
        """Drop rows that are combinations only up to noise.

        Two such rows can each explain the other, so a row goes only while its support is alive.
        """
        entangled = np.isin(supports, rows).any(axis=1)
        plain = ~entangled & self.alive[supports].all(axis=1)
        for row, support in zip(rows[entangled], supports[entangled], strict=True):
            self.alive[row] &= not self.alive[support].all()
        self.alive[rows[plain]] = False


def centered(cone: Cone, interior: Floats, run: Run) -> Floats:
    """Move a weight toward the analytic center, where no row's point lies far from the rest."""
    unit = cone.unit[:: max(1, len(cone) // _SAMPLE_ROWS)]
    mean = unit.mean(axis=0)
    weight = interior / (mean @ interior)
    for _ in range(_NEWTON_STEPS):
        run.check()
        sliced = unit / (unit @ weight)[:, None]
        hessian, gradient = sliced.T @ sliced / len(unit), sliced.mean(axis=0) - mean
        step = np.linalg.lstsq(hessian, gradient)[0]
        shrinking = -((cone.unit @ step) / (cone.unit @ weight)).min()
        moved = weight + step * min(1.0, 0.7 / max(shrinking, 1e-9))
        if gradient @ step < 1e-2 or not is_interior(cone, moved):
            break
        weight = moved
    return np.asarray(weight)
