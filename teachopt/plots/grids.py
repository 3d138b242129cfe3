"""A gridworld, with an arrow for each best action, and the cells that a lesson shows."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.lessons.linear_instance import LinearInstance, best_actions, require_linear
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    PALE,
    PLAIN,
    Axes,
    add_legend,
    axes_or_new,
    set_title,
    short,
)
from teachopt.plots.lessons import LessonOrStates, states_of

_ARROW_LENGTH = 0.42


def grid(
    instance: LinearInstance,
    lesson: LessonOrStates,
    shape: Sequence[int],
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """A `Lesson`, or places in `instance.states`, on a grid of `shape` (rows, columns).

    Each state is labelled by its (row, column), or by its number when the cells are counted row by
    row. Cells that are no state, such as walls and ends, are gray. An arrow points where its action
    mostly leads in the instance's MDP. Any other action is written out.
    """
    require_linear(instance, "plots.grid")
    if np.shape(shape) != (2,):
        raise InputError(f"shape must be (rows, columns); got {shape!r:.60}")
    rows, columns = (whole_number(side, "a side of shape", least=1) for side in shape)
    cells = _cells(instance, rows, columns)
    is_shown = np.isin(np.arange(len(cells)), states_of(instance, lesson))
    ax = axes_or_new(ax)
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    kinds = np.zeros((rows, columns))
    kinds[*cells.T] = 1 + is_shown
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    colors = ListedColormap([GRAY, "white", PALE])
    ax.pcolormesh(*edges, kinds, cmap=colors, vmin=0, vmax=2, edgecolors="0.85", linewidth=0.5)
    best, headings = best_actions(instance), _headings(instance, cells)
    _draw_actions(ax, instance, cells, best & ~is_shown[:, None], headings, GRAY, 0.03)
    _draw_actions(ax, instance, cells, best & is_shown[:, None], headings, BLUE, 0.07)
    ax.set(aspect="equal", xlim=edges[0][[0, -1]], ylim=edges[1][[-1, 0]])
    ax.set_axis_off()
    set_title(ax, f"{short(instance.name)}  a lesson of {is_shown.sum():,}".strip())
    meanings = (PALE, "shown"), ("white", "left to the learner"), (GRAY, "no action to take")
    add_legend(ax, [(Patch(facecolor=face, edgecolor=GRAY), text) for face, text in meanings], 3)
    return ax


def _cells(instance: LinearInstance, rows: int, columns: int) -> Indices:
    """Each state's row and column."""
    labels: list[Any] = list(instance.states)
    cells = [divmod(label, columns) if isinstance(label, int) else label for label in labels]
    for label, cell in zip(labels, cells, strict=True):
        is_pair = isinstance(cell, tuple) and len(cell) == 2
        if not (is_pair and cell[0] in range(rows) and cell[1] in range(columns)):
            raise InputError(
                f"the state {label!r:.60} is no cell of a grid of {rows} × {columns}; "
                "label each state by its number, or by its (row, column)"
            )
    return np.array(cells, np.intp)


def _headings(instance: LinearInstance, cells: Indices) -> Floats:
    """For each action, its step to a neighbor that best follows the mean of all such steps."""
    headings = np.zeros((len(instance.actions), 2))
    if instance.mdp is None:
        return headings
    moves = instance.mdp.transitions.tocoo()
    state, action = np.divmod(moves.row, len(instance.actions))
    steps = cells[moves.col] - cells[state]
    is_near = abs(steps).max(axis=1) == 1
    for one in np.unique(action[is_near]):
        own = is_near & (action == one)
        units = steps[own] / np.linalg.norm(steps[own], axis=1, keepdims=True)
        headings[one] = units[(units @ (moves.data[own] @ units)).argmax()]
    return headings


def _draw_actions(
    ax: Axes,
    instance: LinearInstance,
    cells: Indices,
    drawn: Mask,
    headings: Floats,
    color: str,
    width: float,
) -> None:
    has_heading = headings.any(axis=1)
    state, action = np.nonzero(drawn & has_heading)
    if len(state):
        (y, x), (down, right) = cells[state].T, _ARROW_LENGTH * headings[action].T
        heads: dict[str, Any] = {"headwidth": 3, "headlength": 2.5, "headaxislength": 2.5}
        in_cells: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "xy"}
        ax.quiver(x, y, right, down, color=color, width=width, **heads, **in_cells)
    for (row, column), others in zip(cells, drawn & ~has_heading, strict=True):
        if text := "\n".join(short(one, 8) for one in compress(instance.actions, others)):
            ax.text(column, row, text, color=color, ha="center", va="center", fontsize=7, **PLAIN)
