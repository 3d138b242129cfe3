"""Low rank: Qhull proposes the vertices, and a simplex around every other point."""

from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from teachopt.cones.presolve.certificates import convex_polygon, in_simplices
from teachopt.cones.presolve.section import Section
from teachopt.core.matrices import Indices, batches
from teachopt.solvers.run import Run

# The most points that Qhull is given, by dimension: it cannot be interrupted, and its time grows
# with the facets, which explode as the dimension rises.
_MOST_POINTS = {2: 2_000_000, 3: 300_000, 4: 40_000, 5: 4_000}
_FEW_POINTS = 4_000


def decide_by_hull(section: Section, run: Run) -> None:
    if section.dimension == 1:
        ends = np.array([section.points.argmin(), section.points.argmax()])
        section.try_directions(ends, np.array([[-1.0], [1.0]]))
        rows = np.setdiff1d(section.undecided(), ends, assume_unique=True)
        _drop(section, rows, ends[None], np.zeros(len(rows), np.intp))
    if section.dimension not in _MOST_POINTS:
        return
    # A hull with few facets swallows most of a large cloud cheaply.
    for count in (6 * section.dimension, 40 * section.dimension):
        rows = np.flatnonzero(section.alive)
        if len(rows) > _FEW_POINTS:
            sample = rows[:: max(1, len(rows) // 30_000)]
            directions = run.random.standard_normal((count, section.dimension))
            farthest = np.unique(sample[(directions @ section.points[sample].T).argmax(axis=1)])
            if (hull := _hull(section, farthest)) is not None:
                _swallow(section, farthest, hull, run)
            if section.alive.sum() > 0.9 * len(rows):
                break
    rows = np.flatnonzero(section.alive)
    run.check()
    if len(rows) > _MOST_POINTS[section.dimension] or (hull := _hull(section, rows)) is None:
        return
    _swallow(section, rows, hull, run)
    ring = rows[hull.vertices]
    is_polygon = section.dimension == 2 and len(ring) == section.alive.sum()
    if is_polygon and convex_polygon(section.cone, ring, section.points[ring], section.interior):
        section.extreme[ring] = True
        return
    normals = np.zeros((len(rows), section.dimension))
    np.add.at(normals, hull.simplices, hull.equations[:, None, :-1])
    vertices = hull.vertices[~section.extreme[rows[hull.vertices]]]
    for part in batches(len(vertices), len(rows), cells=2**25):
        run.check()
        section.try_directions(rows[vertices[part]], normals[vertices[part]])


def _hull(section: Section, rows: Indices) -> Any:
    try:
        return ConvexHull(section.points[rows])
    except QhullError:
        return None


def _swallow(section: Section, corners: Indices, hull: Any, run: Run) -> None:
    """Cut the hull into simplices that share one vertex, and drop the points in each."""
    apex = hull.vertices[0]
    normals = hull.equations[:, :-1]
    depths = -(normals @ hull.points[apex] + hull.equations[:, -1])
    facing = depths > 1e-9
    bases = corners[np.column_stack([hull.simplices[facing], np.full(facing.sum(), apex)])]
    gauges = (normals[facing] / depths[facing, None]).T.copy()
    others = section.alive & ~section.extreme
    others[corners[hull.vertices]] = False
    rows = np.flatnonzero(others)
    if len(rows) == 0 or len(bases) == 0:
        return
    choice = np.empty(len(rows), np.intp)
    for part in batches(len(rows), len(bases)):
        run.check()
        offsets = section.points.take(rows[part], axis=0) - hull.points[apex]
        choice[part] = (offsets @ gauges).argmax(axis=1)
    _drop(section, rows, bases, choice)
    # Facets in one plane tie on the gauge. Those points get the simplex that holds them best.
    rows = rows[section.alive[rows]]
    if len(rows) and len(hull.points) >= len(rows):
        _drop(section, rows, bases, _best_simplices(section, rows, bases, run))


def _best_simplices(section: Section, rows: Indices, bases: Indices, run: Run) -> Indices:
    inverses = np.linalg.pinv(section.cone.unit[bases])
    table = inverses.transpose(1, 2, 0).reshape(section.cone.width, -1)
    flat = np.linalg.matrix_rank(inverses) < section.cone.width
    choice = np.empty(len(rows), np.intp)
    for part in batches(len(rows), table.shape[1]):
        run.check()
        weights = (section.cone.unit[rows[part]] @ table).reshape(
            -1, section.cone.width, len(bases)
        )
        choice[part] = np.where(flat, -np.inf, weights.min(axis=1)).argmax(axis=1)
    return choice


def _drop(section: Section, rows: Indices, bases: Indices, choice: Indices) -> None:
    surely, nearly = in_simplices(section.cone, rows, bases, choice)
    section.alive[rows[surely]] = False
    section.drop_in_turn(rows[nearly], bases[choice[nearly]])
