"""A cone brought to full rank, and then cut by a hyperplane.

Its extreme rays are then the vertices of a round cloud of points.
"""

import math

import numpy as np
from scipy import linalg

from teachopt.core.matrices import (
    CACHED_CELLS,
    Floats,
    Indices,
    Mask,
    batches,
    by_columns,
    column_max,
    row_max,
)
from teachopt.geometry.cone import Cone
from teachopt.geometry.presolve.certificates import in_interior, in_simplices, separated
from teachopt.geometry.proofs import Keep, nearby_fractions
from teachopt.solvers.run import Run

# Soundness: a sum whose terms' sizes add up to less than this cannot overflow an int64. The sizes
# are added as Python integers, so no room is needed for rounding.
_INT64_LIMIT = 2**63

# Tuning values: they propose columns to drop or spare work, and each drop is checked.

# With each row divided by its uncertainty, a column of nothing but error is at most √rows long.
# A pivot counts toward the rank if it is this many times longer.
_PIVOT_FACTOR = 2
# If a coefficient needs a larger denominator, the columns are kept.
_LARGEST_DENOMINATOR = 10**4
_RANK_SAMPLE_ROWS = 4096

# Tuning values: the points only propose, and what they propose goes through `certificates`.

_SAMPLE_ROWS = 20_000
# Whitening takes each axis to have at least this share of the widest one's spread.
_LEAST_SPREAD = 1e-13
_CELLS_PER_CHECK = 2**21


def without_dependent_columns(cone: Cone, interior: Floats) -> tuple[Cone, Floats, Indices]:
    """Drop the columns of a dense cone that the others determine, and carry the weight along.

    The certificate is a matrix C with dropped = kept · C in every row. A combination of rows that
    holds in the kept columns then holds in the dropped ones too. Their indices come last.
    """
    unchanged = cone, interior, np.arange(cone.width)
    stride = len(cone) // _RANK_SAMPLE_ROWS
    if stride > 1:
        sample_rank, _ = _rank_and_order(cone, slice(None, None, stride))
        if sample_rank == cone.width:
            return unchanged
    rank, order = _rank_and_order(cone, slice(None))
    if rank in (0, cone.width):
        return unchanged
    kept = np.sort(order[:rank])
    dropped = order[rank:]
    known, derived = cone.unit[:, kept], cone.unit[:, dropped]
    coefficients = _fit_columns(known, derived, cone.uncertainty)
    if cone.exact:
        holds = _holds_exactly(cone, kept, dropped, coefficients)
    else:
        holds = _holds_within_noise(known, derived, cone.noise, coefficients)
    if not holds:
        return unchanged
    return cone.columns(kept), interior[kept] + coefficients @ interior[dropped], kept


def _rank_and_order(cone: Cone, rows: slice) -> tuple[int, Indices]:
    """The number of columns that stand above the noise, and the columns in pivot order."""
    weighted = cone.unit[rows] / (cone.noise[rows] + cone.rounding)[:, None]
    triangle, order = linalg.qr(weighted, mode="r", pivoting=True, check_finite=False)
    above_noise = abs(np.diag(triangle)) > _PIVOT_FACTOR * math.sqrt(len(weighted))
    return int(above_noise.sum()), order


def _fit_columns(known: Floats, derived: Floats, uncertainty: Floats) -> Floats:
    """Propose C by least squares, trusting precise rows most, with one step of refinement."""
    precision = 1 / uncertainty[:, None]
    weighted = known * precision
    coefficients = np.linalg.lstsq(weighted, derived * precision)[0]
    coefficients += np.linalg.lstsq(weighted, (derived - known @ coefficients) * precision)[0]
    return np.asarray(coefficients)


def _holds_within_noise(
    known: Floats, derived: Floats, noise: Floats, coefficients: Floats
) -> bool:
    """Whether ‖derived − known · C‖∞ ≤ noise · (1 + ‖C‖₁) in every row.

    The 1 is the derived entry's own noise. C's largest column sum bounds what the known ones add.
    """
    allowance = noise * (1 + abs(coefficients).sum(axis=0).max())
    return bool((row_max(derived - known @ coefficients) <= allowance).all())


def _holds_exactly(cone: Cone, kept: Indices, dropped: Indices, coefficients: Floats) -> bool:
    """Whether q · column = kept · p in raw integers, for fractions p / q near each column of C."""
    # The 1 makes a factor fit an int64 even where its column is all zero.
    column_bounds = column_max(cone.raw).astype(object) + 1
    for column, shares in zip(dropped, coefficients.T, strict=True):
        raw_shares = shares * cone.column_scale[column] / cone.column_scale[kept]
        numerators, denominator = nearby_fractions(raw_shares, _LARGEST_DENOMINATOR)
        factors = np.zeros(cone.width, object)
        factors[kept] = numerators
        factors[column] = -denominator
        may_overflow = abs(factors) @ column_bounds >= _INT64_LIMIT
        if may_overflow or (cone.raw @ factors.astype(np.int64)).any():
            return False
    return True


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

    def drop_in_simplices(self, rows: Indices, bases: Indices, choice: Indices) -> None:
        """Drop each row that is in the cone of its basis, `bases[choice]`."""
        surely, nearly = in_simplices(self.cone, rows, bases, choice)
        self.alive[rows[surely]] = False
        # Two rows can each explain the other up to noise, so each needs its basis to be alive.
        rows, supports = rows[nearly], bases[choice[nearly]]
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
