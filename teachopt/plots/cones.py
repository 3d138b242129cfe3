"""The cone of the differences: whole in two dimensions, and as a slice in three."""

from typing import Any

import numpy as np

import teachopt as to
from teachopt.core.matrices import Floats, dense, distinct_rows
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    RED,
    Axes,
    add_legend,
    axes_or_new,
    mark,
    set_title,
    short,
)
from teachopt.plots.vectors import differences_of, rays_of, states_of
from teachopt.problems.linear_instance import LinearInstance, require_linear

_MOST_POINTS = 5_000
Legend = list[tuple[Any, str]]


def cone(instance: LinearInstance, lesson: Any = None, *, ax: "Axes | None" = None) -> Axes:
    """The differences, their cone and its extreme rays, for an instance with 2 or 3 features.

    Two features also show the version space: the weights that the demonstrations leave possible.
    Three show the cone's slice by a plane.

    Parameters
    ----------
    lesson
        A `Lesson` or state indices. The shaded regions are then those of these states alone.
    """
    require_linear(instance, "plots.cone")
    if (width := instance.features.shape[-1]) not in (2, 3):
        raise to.InputError(f"plots.cone draws 2 or 3 features, not {width}; try plots.coverage")
    rays, states = rays_of(instance, lesson).astype(float), np.arange(len(instance.states))
    dropped = lesson.dropped.states if isinstance(lesson, to.Lesson) and lesson.dropped else ()
    shown = everything = _distinct(instance, lesson, np.setdiff1d(states, dropped).astype(int))
    if lesson is not None:
        shown = _distinct(instance, lesson, states := states_of(instance, lesson))
    ax = axes_or_new(ax)
    if width == 2:
        legend = _plane(ax, everything, shown, rays)
    else:
        everything, shown, rays = _sliced(everything, shown, rays)
        legend = _slice(ax, shown, rays)
    sample = everything[:: max(1, len(everything) // _MOST_POINTS)]
    size = 16 if len(sample) < 300 else 3
    legend.append((mark(ax, sample, size, GRAY, "o", zorder=3), "differences"))
    counts = f"extreme rays: {len(rays):,}"
    if lesson is not None:
        sample = shown[:: max(1, len(shown) // _MOST_POINTS)]
        marks = mark(ax, sample, 2.5 * size, RED, "X", zorder=4)
        legend.append((marks, "demonstrated"))
        counts += f", demonstrations: {len(states):,}"
    add_legend(ax, legend, 3)
    set_title(ax, f"{short(instance.name)}  {counts}".strip())
    return ax


def _distinct(instance: LinearInstance, lesson: Any, states: Any) -> Floats:
    if len(states) == 0:
        return np.zeros((0, instance.features.shape[-1]))
    vectors = dense(differences_of(instance, lesson, states).cone.raw).astype(float)
    return np.asarray(vectors[distinct_rows(vectors)[0]] if len(vectors) else vectors)


def _plane(ax: Axes, everything: Floats, shown: Floats, rays: Floats) -> Legend:
    reach = abs(everything).max(axis=0, initial=0) * 1.15
    reach[reach == 0] = reach.max() or 1
    # Equal axes keep the right angles, unless the features' units are too far apart for that.
    if reach.max() < 5 * reach.min():
        reach[:] = reach.max()
        ax.set_aspect("equal")
    ax.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]))
    ax.set(xlabel="feature 0", ylabel="feature 1")
    for line in (ax.axhline, ax.axvline):
        line(0, color=GRAY, linewidth=0.5)

    def far(vectors: Floats) -> Floats:
        return np.asarray(3 * vectors / np.linalg.norm(vectors / reach, axis=1, keepdims=True))

    def wedge(first: Floats, last: Floats, **style: Any) -> Any:
        """From `first` counterclockwise to `last`."""
        start, end = (np.arctan2(*(edge / reach)[::-1]) for edge in (first, last))
        angles = start + np.linspace(0, (end - start) % (2 * np.pi), 9)
        arc = 3 * reach * np.column_stack([np.cos(angles), np.sin(angles)])
        return ax.fill(*np.vstack([[0, 0], arc]).T, **style)[0]

    legend: Legend = []
    space: dict[str, Any] = {"facecolor": (GREEN, 0.15), "edgecolor": (GREEN, 0.7), "hatch": "//"}
    if len(shown):
        points = far(shown) / reach @ [1, 1j]
        middle = (far(rays) / reach @ [1, 1j]).sum()
        first, last = shown[np.argsort(np.angle(points / middle))[[0, -1]]]
        legend.append((wedge(first, last, facecolor=(BLUE, 0.25), linewidth=0), "cone"))
        edges = last[::-1] * [1, -1], first[::-1] * [-1, 1]
        legend.append((wedge(*edges, **space), "version space"))
    else:
        corners = reach * [[1, 1], [-1, 1], [-1, -1], [1, -1]]
        legend.append((ax.fill(*corners.T, **space)[0], "version space"))
    lines = [ax.plot([0, x], [0, y], color=BLUE, linewidth=2)[0] for x, y in far(rays)]
    return legend + [(line, "extreme ray") for line in lines[:1]]


def _sliced(everything: Floats, shown: Floats, rays: Floats) -> list[Floats]:
    """Where each vector meets a plane that every ray crosses."""
    from scipy.optimize import nnls

    if len(rays) == 0:
        return [np.zeros((0, 2))] * 3
    rays = rays / abs(rays).max(axis=1, keepdims=True)
    scale = np.where(rays.any(axis=0), abs(rays).max(axis=0), 1)
    unit = rays / scale / np.linalg.norm(rays / scale, axis=1, keepdims=True)
    # The shortest point of their hull is the normal that is farthest from missing one.
    normal = nnls(np.vstack([unit.T, np.ones(len(unit))]), [0, 0, 0, 1])[0] @ unit
    normal /= np.linalg.norm(normal)
    across = np.linalg.svd(normal[None])[2][1:].T
    return [
        (vectors / scale) @ across / (vectors / scale @ normal)[:, None]
        for vectors in (everything, shown, rays)
    ]


def _slice(ax: Axes, shown: Floats, rays: Floats) -> Legend:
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
