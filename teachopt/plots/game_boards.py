"""A lesson of the diamonds or the maze, drawn from its labels.

A point of the picture is a complex number, so that a product turns a shape.
"""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import teachopt as to
from teachopt.core.labels import Label
from teachopt.lessons.linear_instance import LinearInstance, demonstrations, require_linear
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    ORANGE,
    PALE,
    PLAIN,
    RED,
    Axes,
    axes_or_new,
    set_title,
    short,
)
from teachopt.plots.lessons import LessonOrStates, states_of

_DIAMONDS = re.compile(r"[03-6](-[03-6])*")
_MAZE = re.compile(
    r"\((?P<row>\d+),(?P<column>\d+)\) facing (?P<facing>north|east|south|west), "
    r"goal \((?P<goal_row>\d+),(?P<goal_column>\d+)\)"
)
_ANGLES = {"east": 0, "north": 90, "west": 180, "south": 270}
_MOST_BOARDS = 12
# A maze, or one slot of the diamonds, is 1 wide and 1 high.
_NEXT_COLUMN = 1.15
_NEXT_ROW = -1.3j

_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_ARROW_EAST = np.array([1, -0.8 + 0.8j, -0.35, -0.8 - 0.8j])
_STAR_RADII = np.tile([1, 0.42], 5)


def boards(
    instance: "LinearInstance | to.ChunkedInstance",
    lesson: LessonOrStates,
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """A `Lesson`, or state indices, of `families.diamonds` or `families.maze`, as boards."""
    if isinstance(lesson, to.Lesson):
        pairs = lesson.demonstrations
    else:
        whole = _in_memory(instance)
        pairs = demonstrations(whole, states_of(whole, lesson).tolist())
    if not pairs:
        raise to.InputError("the lesson has no demonstration to draw")
    if not are_boards(pairs):
        raise to.InputError("plots.boards draws a lesson of families.diamonds or families.maze")
    ax = axes_or_new(ax)
    drawn = pairs[:_MOST_BOARDS]
    columns = math.ceil(math.sqrt(len(drawn)))
    for place, (state, action) in enumerate(drawn):
        if maze := _MAZE.fullmatch(str(state)):
            # The maze has as many actions as it has cells a side.
            side = len(_in_memory(instance).actions)
            row, column = divmod(place, columns)
            _draw_maze(ax, column * _NEXT_COLUMN + row * _NEXT_ROW, side, maze, action)
        else:
            _draw_diamonds(ax, place * _NEXT_ROW, str(state), action)
    ax.set_aspect("equal")
    ax.set_axis_off()
    title = f"{short(instance.name)}  a lesson of {len(pairs):,}".strip()
    set_title(ax, title, len(drawn), len(pairs), "boards")
    return ax


def are_boards(pairs: Sequence[tuple[Label, Label]]) -> bool:
    """Whether there are demonstrations, and each can be drawn."""
    return bool(pairs) and all(_is_board(str(state), str(action)) for state, action in pairs)


def _is_board(state: str, action: str) -> bool:
    if _DIAMONDS.fullmatch(state):
        return action.startswith("slot ")
    return _MAZE.fullmatch(state) is not None


def _in_memory(instance: "LinearInstance | to.ChunkedInstance") -> LinearInstance:
    require_linear(instance, "plots.boards")
    assert isinstance(instance, LinearInstance)
    return instance


def _draw_diamonds(ax: Axes, first_center: complex, board: str, action: Label) -> None:
    for slot, edges in enumerate(map(int, board.split("-"))):
        center = first_center + slot
        picked = action == f"slot {slot + 1}"
        _fill(ax, center + 0.47 * _SQUARE, "none", RED if picked else GRAY, 3 if picked else 1)
        if edges:
            _fill(ax, center + 0.34 * _polygon(edges), ORANGE if picked else PALE, BLUE)


def _draw_maze(ax: Axes, top_left: complex, side: int, state: re.Match[str], action: Label) -> None:
    def center(row: str, column: str) -> complex:
        return top_left + complex(int(column) + 0.5, -int(row) - 0.5) / side

    ticks = np.linspace(0, 1, side + 1)
    left, top = top_left.real, top_left.imag
    ax.hlines(top - ticks, left, left + 1, GRAY, linewidth=0.6)
    ax.vlines(left + ticks, top - 1, top, GRAY, linewidth=0.6)

    agent = center(state["row"], state["column"])
    arrow = _ARROW_EAST * np.exp(1j * np.radians(_ANGLES[state["facing"]]))
    _fill(ax, agent + 0.42 * arrow / side, BLUE, "none")
    goal = center(state["goal_row"], state["goal_column"])
    star = _polygon(len(_STAR_RADII)) * _STAR_RADII
    _fill(ax, goal + 0.48 * star / side, RED, "none")
    ax.text(left + 0.5, top - 1.04, short(action), ha="center", va="top", fontsize=9, **PLAIN)


def _polygon(corners: int) -> NDArray[np.complex128]:
    """The corners of a regular polygon on the unit circle, the first at the top."""
    return np.asarray(1j * np.exp(2j * np.pi * np.arange(corners) / corners))


def _fill(
    ax: Axes, corners: NDArray[np.complex128], face: str, edge: str, width: float = 1
) -> None:
    ax.fill(corners.real, corners.imag, facecolor=face, edgecolor=edge, linewidth=width)
