"""What every picture shares: axes, colors, and labels that stay text."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from teachopt.classes.dimension import witness_text
from teachopt.core.errors import InputError, missing_extra
from teachopt.core.labels import printable
from teachopt.core.matrices import Floats

if TYPE_CHECKING:
    import matplotlib.axes
    from matplotlib.artist import Artist
    from matplotlib.axis import XAxis, YAxis

Axes: TypeAlias = "matplotlib.axes.Axes"
Legend: TypeAlias = list[tuple["Artist", str]]

# Okabe and Ito's colors, which color-blind readers can tell apart. Shapes repeat what they say.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"

GRAY = "#999999"
PALE = "#CFE6F5"

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""The style of text in which a $ is only a dollar sign."""

_LONGEST_LABEL = 32
_MOST_CHARACTERS_SIDE_BY_SIDE = 48
_MOST_VECTOR_MARKS = 5_000
# In typographic points: from a marker's center to its number's, and about the side of the axes.
_NUMBER_DISTANCE = 11
_AXES_SIDE = 300
_NUMBER_ANGLES = np.radians([45, 135, -45, -135, 90, 0, 180, -90])
_NUMBER_OFFSETS = _NUMBER_DISTANCE * np.column_stack(
    [np.cos(_NUMBER_ANGLES), np.sin(_NUMBER_ANGLES)]
)
_ENOUGH_ROOM = 2 * _NUMBER_DISTANCE


def axes_or_new(ax: "Axes | None") -> Axes:
    try:
        from matplotlib.axes import Axes as AxesClass
    except ImportError:
        raise missing_extra("a picture", "matplotlib", "plot") from None
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=(6.4, 5.2), layout="constrained").add_subplot()
    require_kind(ax, AxesClass, "ax")
    return ax


def require_kind(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be of type {kind.__name__}, got {type(value).__name__}")


def short(label: object, most: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, since long labels often differ only at their ends."""
    text = printable(label)
    if len(text) <= most:
        return text
    head = most // 2
    tail = head - 1
    return f"{text[:head]}…{text[-tail:]}"


def example_text(example: object) -> str:
    """One example, as it is written between the braces of a witness."""
    return witness_text((example,))[1:-1]


def label_ticks(axis: "XAxis | YAxis", labels: Sequence[object], most: int = 30) -> None:
    """A label at each of 0, 1, 2…, or at evenly spaced ones."""
    step = max(1, math.ceil(len(labels) / most))
    places = list(range(0, len(labels), step))
    texts = [short(labels[place]) for place in places]
    width = max(map(len, texts), default=0) * len(texts)
    crowded = axis.axis_name == "x" and width > _MOST_CHARACTERS_SIDE_BY_SIDE
    axis.set_ticks(places, texts, fontsize=8, rotation=90 if crowded else 0, **PLAIN)


def set_title(ax: Axes, text: str, shown: int = 0, total: int = 0, what: str = "") -> None:
    """A second line says so if only `shown` of the `total` things are drawn."""
    part = f"\n{shown:,} of {total:,} {what}" if shown < total else ""
    ax.set_title(printable(text) + part, fontsize=10, **PLAIN)


def mark(
    ax: Axes, points: ArrayLike, size: float, color: str, marker: str, **style: Any
) -> "Artist":
    """A marker at each (x, y) row. Very many become pixels, to keep a PDF or SVG small."""
    x, y = np.reshape(points, (-1, 2)).T
    style = {"linewidths": 0, "rasterized": len(x) > _MOST_VECTOR_MARKS, **style}
    return ax.scatter(x, y, s=size, color=color, marker=marker, **style)


def add_legend(ax: Axes, entries: Legend, columns: int = 2) -> None:
    """Under the axes and their labels, where it hides nothing."""
    from matplotlib.collections import PathCollection

    legend = ax.legend(
        [handle for handle, _ in entries],
        [f" {text}" for _, text in entries],  # a label that starts with _ would be left out
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.5 if ax.axison else 0.5,
        ncols=columns,
        fontsize=8,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([36])


def number_points(ax: Axes, points: Floats, obstacles: Floats) -> None:
    """1, 2, 3… A number keeps away from the other `obstacles`, and from the earlier numbers."""
    from matplotlib.patheffects import withStroke

    ax.autoscale_view()
    taken = _AXES_SIDE * ax.transLimits.transform(obstacles)
    for number, point in enumerate(points, 1):
        center = _AXES_SIDE * ax.transLimits.transform(point)
        others = taken[~np.isclose(taken, center).all(axis=1)]
        distances = np.linalg.norm((center + _NUMBER_OFFSETS)[:, None] - others, axis=2)
        offset = _NUMBER_OFFSETS[distances.min(axis=1, initial=_ENOUGH_ROOM).argmax()]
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
