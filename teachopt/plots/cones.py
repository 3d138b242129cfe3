"""The cone of the differences: whole in two dimensions, and as a slice in three."""

from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, dense, distinct_rows
from teachopt.lessons.lesson import states_dropped
from teachopt.lessons.linear_instance import LinearInstance, require_linear
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    RED,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    mark,
    set_title,
    short,
)
from teachopt.plots.lessons import LessonOrStates, differences_of, rays_of, states_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist

_MOST_POINTS = 5_000
# In half-widths of the axes, whose corners are at a distance of √2: well out of sight.
_FAR = 3
_MOST_UNEQUAL_AXES = 5
_CONE_STYLE: dict[str, Any] = {"facecolor": (BLUE, 0.25), "linewidth": 0}
_VERSION_SPACE_STYLE: dict[str, Any] = {
    "facecolor": (GREEN, 0.15),
    "edgecolor": (GREEN, 0.7),
    "hatch": "//",
}


def cone(
    instance: LinearInstance, lesson: LessonOrStates | None = None, *, ax: "Axes | None" = None
) -> Axes:
    """The differences, their cone and its extreme rays, for an instance with 2 or 3 features.

    Two features also show the version space: the weights that the demonstrations leave possible.
    Three show the cone's slice by a plane.

    Parameters
    ----------
    lesson
        A `Lesson` or state indices. The shaded regions are then those of these states alone.
    """
    require_linear(instance, "plots.cone")
    width = instance.features.shape[-1]
    if width not in (2, 3):
        raise InputError(f"plots.cone draws 2 or 3 features, not {width}; try plots.coverage")
    rays = rays_of(instance, lesson).astype(float)
    count = len(instance.states)
    states = np.delete(np.arange(count), states_dropped(lesson, count))
    everything = _distinct_differences(instance, lesson, states)
    shown = everything
    if lesson is not None:
        states = states_of(instance, lesson)
        shown = _distinct_differences(instance, lesson, states)

    ax = axes_or_new(ax)
    if width == 2:
        legend = _draw_plane(ax, everything, shown, rays)
    else:
        everything, shown, rays = _onto_slice(everything, shown, rays)
        legend = _draw_slice(ax, shown, rays)
    sample = _thinned(everything)
    size = 16 if len(sample) < 300 else 3
    legend.append((mark(ax, sample, size, GRAY, "o", zorder=3), "differences"))
    counts = f"extreme rays: {len(rays):,}"
    if lesson is not None:
        marks = mark(ax, _thinned(shown), 2.5 * size, RED, "X", zorder=4)
        legend.append((marks, "demonstrated"))
        counts += f", demonstrations: {len(states):,}"
    add_legend(ax, legend, 3)
    set_title(ax, f"{short(instance.name)}  {counts}".strip())
    return ax


def _distinct_differences(
    instance: LinearInstance, lesson: LessonOrStates | None, states: Indices
) -> Floats:
    if len(states) == 0:
        return np.zeros((0, instance.features.shape[-1]))
    vectors: Floats = dense(differences_of(instance, lesson, states).cone.raw).astype(float)
    first_rows, _ = distinct_rows(vectors)
    return vectors[first_rows]


def _thinned(points: Floats) -> Floats:
    step = max(1, len(points) // _MOST_POINTS)
    return points[::step]


def _draw_plane(ax: Axes, everything: Floats, shown: Floats, rays: Floats) -> Legend:
    reach = _frame_plane(ax, everything)
    legend: Legend = []
    if len(shown):
        first, last = _edges(shown, rays, reach)
        legend.append((_wedge(ax, first, last, reach, _CONE_STYLE), "cone"))
        # The weights that fit are within a right angle of both edges.
        start = np.array([last[1], -last[0]])
        end = np.array([-first[1], first[0]])
        version_space = _wedge(ax, start, end, reach, _VERSION_SPACE_STYLE)
    else:
        corners = reach * [[1, 1], [-1, 1], [-1, -1], [1, -1]]
        (version_space,) = ax.fill(*corners.T, **_VERSION_SPACE_STYLE)
    legend.append((version_space, "version space"))
    lines = [ax.plot([0, x], [0, y], color=BLUE, linewidth=2)[0] for x, y in _far(rays, reach)]
    if lines:
        legend.append((lines[0], "extreme ray"))
    return legend


def _frame_plane(ax: Axes, vectors: Floats) -> Floats:
    """Center the axes on the origin, and return how far each of them reaches."""
    reach: Floats = abs(vectors).max(axis=0, initial=0) * 1.15
    reach[reach == 0] = reach.max() or 1
    # Equal axes keep the right angles, unless the features' units are too far apart for that.
    if reach.max() < _MOST_UNEQUAL_AXES * reach.min():
        reach[:] = reach.max()
        ax.set_aspect("equal")
    ax.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]))
    ax.set(xlabel="feature 0", ylabel="feature 1")
    ax.axhline(0, color=GRAY, linewidth=0.5)
    ax.axvline(0, color=GRAY, linewidth=0.5)
    return reach


def _far(vectors: Floats, reach: Floats) -> Floats:
    """The vectors, each stretched to end out of sight."""
    return np.asarray(_FAR * vectors / np.linalg.norm(vectors / reach, axis=1, keepdims=True))


def _edges(shown: Floats, rays: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """The first and the last of the shown vectors, counterclockwise."""
    # As complex numbers, a quotient has the angle between two directions. Measured from the
    # middle of the whole cone, no angle wraps around.
    directions = (_far(shown, reach) / reach) @ [1, 1j]
    middle = ((_far(rays, reach) / reach) @ [1, 1j]).sum()
    order = np.argsort(np.angle(directions / middle))
    return shown[order[0]], shown[order[-1]]


def _wedge(ax: Axes, first: Floats, last: Floats, reach: Floats, style: dict[str, Any]) -> "Artist":
    """Fill from `first` counterclockwise to `last`."""
    start, end = (np.arctan2(y / reach[1], x / reach[0]) for x, y in (first, last))
    opening = (end - start) % (2 * np.pi)
    angles = start + np.linspace(0, opening, 9)
    arc = _FAR * reach * np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.vstack([[0, 0], arc])
    return ax.fill(*outline.T, **style)[0]


def _onto_slice(everything: Floats, shown: Floats, rays: Floats) -> list[Floats]:
    """Where each vector meets a plane that every ray crosses."""
    from scipy.optimize import nnls

    if len(rays) == 0:
        return [np.zeros((0, 2))] * 3
    rays = rays / abs(rays).max(axis=1, keepdims=True)
    scale = np.where(rays.any(axis=0), abs(rays).max(axis=0), 1)
    unit = rays / scale / np.linalg.norm(rays / scale, axis=1, keepdims=True)
    # The shortest point of their hull is the normal that is farthest from missing one.
    shares, _ = nnls(np.vstack([unit.T, np.ones(len(unit))]), [0, 0, 0, 1])
    normal = shares @ unit
    normal /= np.linalg.norm(normal)
    # The first right singular vector is the normal itself, and the other two span the plane.
    plane_axes = np.linalg.svd(normal[None]).Vh[1:].T

    def crossings(vectors: Floats) -> Floats:
        scaled = vectors / scale
        heights = scaled @ normal
        return np.asarray((scaled @ plane_axes) / heights[:, None])

    return [crossings(everything), crossings(shown), crossings(rays)]


def _draw_slice(ax: Axes, shown: Floats, rays: Floats) -> Legend:
    from scipy.spatial import ConvexHull, QhullError

    try:
        outline = shown[ConvexHull(shown).vertices] if len(shown) > 2 else shown
    except QhullError:  # they lie on one line
        outline = shown
    area = ax.fill(*outline.T, facecolor=(BLUE, 0.25), edgecolor=BLUE)
    size = 90 if len(rays) < 100 else 30
    marks = mark(ax, rays, size, BLUE, "D", zorder=2)
    ax.set(xticks=[], yticks=[], xlabel="a slice of the cone")
    ax.set_box_aspect(1)
    return [*((patch, "cone") for patch in area), (marks, "extreme ray")]
