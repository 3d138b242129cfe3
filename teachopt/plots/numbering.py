"""Numbers beside some points, each on the side with the most room."""

import numpy as np

from teachopt.core.matrices import Floats
from teachopt.plots.canvas import PLAIN, Axes

# In typographic points: from a marker's center to its number's, and about the side of the axes.
_DISTANCE = 11
_AXES_SIDE = 300
_ANGLES = np.radians([45, 135, -45, -135, 90, 0, 180, -90])
_OFFSETS = _DISTANCE * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_ENOUGH_ROOM = 2 * _DISTANCE


def number_points(ax: Axes, points: Floats, obstacles: Floats) -> None:
    """1, 2, 3… A number keeps away from the other `obstacles`, and from the earlier numbers."""
    from matplotlib.patheffects import withStroke

    ax.autoscale_view()
    taken = _AXES_SIDE * ax.transLimits.transform(obstacles)
    for number, point in enumerate(points, 1):
        center = _AXES_SIDE * ax.transLimits.transform(point)
        others = taken[~np.isclose(taken, center).all(axis=1)]
        distances = np.linalg.norm((center + _OFFSETS)[:, None] - others, axis=2)
        offset = _OFFSETS[distances.min(axis=1, initial=_ENOUGH_ROOM).argmax()]
        taken = np.vstack([taken, center + offset])
        ax.annotate(
            str(number),
            tuple(point),
            tuple(offset),
            textcoords="offset points",
            ha="center",
            va="center_baseline",
            fontsize=8,
            fontweight="bold",
            path_effects=[withStroke(linewidth=2, foreground="white")],
            zorder=5,
            **PLAIN,
        )
