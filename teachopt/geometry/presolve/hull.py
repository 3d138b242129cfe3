"""Low rank: Qhull proposes the vertices, and a simplex around every other point."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from teachopt.core.matrices import Indices, batches, by_columns
from teachopt.geometry.presolve.certificates import convex_polygon
from teachopt.geometry.presolve.section import Section
from teachopt.solvers.run import Run

# Tuning values: all that is proposed here goes through `certificates`.

# The most points that Qhull is given, by dimension: it cannot be interrupted, and its time grows
# with the facets, which explode as the dimension rises.
_MOST_POINTS = {2: 2_000_000, 3: 300_000, 4: 40_000, 5: 4_000}
# A cloud with more points than this is first thinned by coarse hulls.
_FEW_POINTS = 4_000
# For each coarse hull, how many random directions pick its corners, per dimension.
_COARSE_DIRECTIONS = (6, 40)
_COARSE_SAMPLE_ROWS = 30_000
# A coarse hull grows until it has this many corners for each of its directions.
_ENOUGH_CORNERS = 0.5
# Thinning stops once a coarse hull leaves more than this share of the points.
_MOST_LEFT = 0.9
# A facet this close to the apex is taken to hold it, and would make a flat simplex.
_LEAST_DEPTH = 1e-9
# The work between two looks at the clock.
_CELLS_PER_CHECK = 2**25


def decide_by_hull(section: Section, run: Run) -> None:
    """Decide what Qhull can propose for. A section of any other dimension is left as it is."""
    if section.dimension not in _MOST_POINTS:
        return
    _thin_by_coarse_hulls(section, run)
    rows = np.flatnonzero(section.alive)
    run.check()
    if len(rows) > _MOST_POINTS[section.dimension]:
        return
    hull = _hull(section, rows)
    if hull is not None:
        _drop_inner_points(section, rows, hull, run)
        _prove_vertices(section, rows, hull, run)


def _thin_by_coarse_hulls(section: Section, run: Run) -> None:
    """A hull with few facets holds most of a large cloud, and is cheap to test against."""
    for per_dimension in _COARSE_DIRECTIONS:
        rows = np.flatnonzero(section.alive)
        if len(rows) <= _FEW_POINTS:
            return
        sample = rows[:: max(1, len(rows) // _COARSE_SAMPLE_ROWS)]
        corners, hull = _coarse_hull(section, sample, per_dimension * section.dimension, run)
        if hull is not None:
            _drop_inner_points(section, corners, hull, run)
        if section.alive.sum() > _MOST_LEFT * len(rows):
            return


def _coarse_hull(
    section: Section, sample: Indices, count: int, run: Run
) -> tuple[Indices, ConvexHull | None]:
    """The sample's farthest points in `count` random directions, and their hull.

    A few outliers may win every direction, and yet not surround the rest. So the hull starts from
    a simplex of ordinary points, and is pushed out across its facets while it has few corners.
    """
    points = section.points[sample].T.copy()
    directions = run.random.standard_normal((count, section.dimension))
    corners = sample[: section.dimension + 1]
    while True:
        run.check()
        known = len(corners)
        corners = np.union1d(corners, sample[(directions @ points).argmax(axis=1)])
        hull = _hull(section, corners)
        if hull is None or len(corners) == known or len(hull.vertices) >= _ENOUGH_CORNERS * count:
            return corners, hull
        directions = hull.equations[:count, :-1]


def _prove_vertices(section: Section, rows: Indices, hull: ConvexHull, run: Run) -> None:
    """Prove a polygon's vertices all at once, and any others by their facets' summed normals."""
    ring = rows[hull.vertices]
    is_polygon = section.dimension == 2 and len(ring) == section.alive.sum()
    if is_polygon and convex_polygon(section.cone, ring, section.points[ring], section.interior):
        # Qhull lists a polygon counterclockwise, so outward is to the right of each chord.
        chords = section.points[np.roll(ring, -1)] - section.points[np.roll(ring, 1)]
        section.mark_extreme(ring, chords[:, ::-1] * [1, -1])
        return
    normals = np.zeros((len(rows), section.dimension))
    np.add.at(normals, hull.simplices, hull.equations[:, None, :-1])
    unproved = hull.vertices[~section.extreme[ring]]
    for part in batches(len(unproved), len(rows), cells=_CELLS_PER_CHECK):
        run.check()
        section.try_directions(rows[unproved[part]], normals[unproved[part]])


def _hull(section: Section, rows: Indices) -> ConvexHull | None:
    try:
        return ConvexHull(section.points[rows])
    except QhullError:
        return None


def _drop_inner_points(section: Section, corners: Indices, hull: ConvexHull, run: Run) -> None:
    """Cut the hull into simplices that share one vertex, and drop the points in each."""
    apex = hull.vertices[0]
    normals = hull.equations[:, :-1]
    depths = -(normals @ hull.points[apex] + hull.equations[:, -1])
    facing = depths > _LEAST_DEPTH
    bases = corners[np.column_stack([hull.simplices[facing], np.full(facing.sum(), apex)])]
    # A gauge is 0 at the apex and 1 on its facet. The ray from the apex through a point leaves the
    # hull by the facet whose gauge is largest there.
    gauges = (normals[facing] / depths[facing, None]).T.copy()
    others = section.alive & ~section.extreme
    others[corners[hull.vertices]] = False
    rows = np.flatnonzero(others)
    if len(rows) == 0 or len(bases) == 0:
        return
    choice = np.empty(len(rows), np.intp)
    for part in batches(len(rows), len(bases)):
        run.check()
        offsets = by_columns(section.points.take(rows[part], axis=0)) - hull.points[apex]
        choice[part] = (offsets @ gauges).argmax(axis=1)
    section.drop_in_simplices(rows, bases, choice)
    # Facets in one plane tie on the gauge. Those points get the simplex that holds them best.
    rows = rows[section.alive[rows]]
    if 0 < len(rows) <= len(hull.points):
        section.drop_in_simplices(rows, bases, _best_simplices(section, rows, bases, run))


def _best_simplices(section: Section, rows: Indices, bases: Indices, run: Run) -> Indices:
    """For each row, the basis in which its least coefficient is largest."""
    width = section.cone.width
    inverses = np.linalg.pinv(section.cone.unit[bases])
    table = inverses.transpose(1, 2, 0).reshape(width, -1)
    flat = np.linalg.matrix_rank(inverses) < width
    choice = np.empty(len(rows), np.intp)
    for part in batches(len(rows), table.shape[1]):
        run.check()
        weights = (section.cone.unit[rows[part]] @ table).reshape(-1, width, len(bases))
        choice[part] = np.where(flat, -np.inf, weights.min(axis=1)).argmax(axis=1)
    return choice
