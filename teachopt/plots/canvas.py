"""What every picture shares: axes, colors, and labels that stay text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from teachopt.core.errors import InputError, missing_extra
from teachopt.core.labels import printable

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"

# Okabe and Ito's colors, which color-blind readers can tell apart. Shapes repeat what they say.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = (
    *("#0072B2", "#E69F00", "#009E73"),
    *("#D55E00", "#56B4E9", "#CC79A7"),
)
GRAY, PALE = "#999999", "#CFE6F5"
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST_LABEL = 32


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


def short(label: Any, most: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, since long labels often differ only at their ends."""
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def label_ticks(axis: Any, labels: Sequence[Any], most: int = 30) -> None:
    """A label at each of 0, 1, 2…, or at evenly spaced ones."""
    places = np.arange(0, len(labels), max(1, -(-len(labels) // most))).tolist()
    texts = [short(labels[place]) for place in places]
    crowded = axis.axis_name == "x" and max(map(len, texts), default=0) * len(texts) > 48
    axis.set_ticks(places, texts, fontsize=8, rotation=90 * crowded, **PLAIN)


def set_title(ax: Axes, text: str, shown: int = 0, total: int = 0, what: str = "") -> None:
    part = f"\n{shown} of {total:,} {what}" if shown < total else ""
    ax.set_title(printable(text) + part, fontsize=10, **PLAIN)


def mark(ax: Axes, points: Any, size: float, color: str, marker: str, **style: Any) -> Any:
    """A marker at each (x, y) row. Very many become pixels, to keep a PDF or SVG small."""
    x, y = np.reshape(points, (-1, 2)).T
    style = {"linewidths": 0, "rasterized": len(x) > 5_000, **style}
    return ax.scatter(x, y, s=size, color=color, marker=marker, **style)


def add_legend(ax: Axes, entries: Sequence[tuple[Any, str]], columns: int = 2) -> None:
    """Under the axes and their labels, where it hides nothing."""
    from matplotlib.collections import PathCollection

    legend = ax.legend(
        [handle for handle, _ in entries],
        [f" {text}" for _, text in entries],  # a label that starts with _ would be left out
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4 if ax.axison else 0.5,
        ncols=columns,
        fontsize=8,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([36])
