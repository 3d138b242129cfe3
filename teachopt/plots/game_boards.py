"""A lesson of the diamonds or the maze, drawn from its labels."""

import math
import re
from typing import Any

import numpy as np

import teachopt as to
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
from teachopt.plots.vectors import states_of
from teachopt.problems.linear_instance import demonstrations, require_linear

_DIAMONDS = re.compile(r"[03-6](-[03-6])*")
_MAZE = re.compile(r"\((\d+),(\d+)\) facing (north|east|south|west), goal \((\d+),(\d+)\)")
_ANGLES = {"east": 0, "north": 90, "west": 180, "south": 270}
_MOST_BOARDS = 12


def boards(instance: Any, lesson: Any, *, ax: "Axes | None" = None) -> Axes:
    """A `Lesson`, or state indices, of `families.diamonds` or `families.maze`, as boards."""
    if isinstance(lesson, to.Lesson):
        pairs = lesson.demonstrations
    else:
        require_linear(instance, "plots.boards")
        pairs = demonstrations(instance, states_of(instance, lesson).tolist())
    if not pairs:
        raise to.InputError("the lesson has no demonstration to draw")
    if not are_boards(pairs):
        raise to.InputError("plots.boards draws a lesson of families.diamonds or families.maze")
    ax, drawn = axes_or_new(ax), pairs[:_MOST_BOARDS]
    columns = math.ceil(math.sqrt(len(drawn)))
    for place, (state, action) in enumerate(drawn):
        if maze := _MAZE.fullmatch(str(state)):
            require_linear(instance, "plots.boards")
            row, column = divmod(place, columns)
            # The maze has as many actions as it has cells a side.
            _maze(ax, 1.15 * column - 1.3j * row, len(instance.actions), maze, action)
        else:
            _diamonds(ax, -1.3j * place, str(state), action)
    ax.set_aspect("equal")
    ax.set_axis_off()
    title = f"{short(instance.name)}  a lesson of {len(pairs):,}".strip()
    set_title(ax, title, len(drawn), len(pairs), "boards")
    return ax


def are_boards(pairs: Any) -> bool:
    return bool(pairs) and all(
        _MAZE.fullmatch(str(state))
        or (_DIAMONDS.fullmatch(str(state)) and str(action).startswith("slot "))
        for state, action in pairs
    )


def _diamonds(ax: Axes, corner: complex, board: str, action: Any) -> None:
    for slot, edges in enumerate(map(int, board.split("-"))):
        center, picked = corner + slot, action == f"slot {slot + 1}"
        frame = center + 0.47 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        _shape(ax, frame, "none", RED if picked else GRAY, 3 if picked else 1)
        if edges:
            outline = center + 0.34j * np.exp(2j * np.pi * np.arange(edges) / edges)
            _shape(ax, outline, ORANGE if picked else PALE, BLUE)


def _maze(ax: Axes, corner: complex, side: int, found: re.Match[str], action: Any) -> None:
    ticks = np.linspace(0, 1, side + 1)
    left, top = corner.real, corner.imag
    ax.hlines(top - ticks, left, left + 1, GRAY, linewidth=0.6)
    ax.vlines(left + ticks, top - 1, top, GRAY, linewidth=0.6)
    agent, goal = (
        corner + (int(found[column]) + 0.5 - 1j * (int(found[row]) + 0.5)) / side
        for row, column in ((1, 2), (4, 5))
    )
    arrow = np.array([1, -0.8 + 0.8j, -0.35, -0.8 - 0.8j]) * np.exp(
        1j * np.radians(_ANGLES[found[3]])
    )
    star = 1j * np.exp(2j * np.pi * np.arange(10) / 10) * np.tile([1, 0.42], 5)
    _shape(ax, agent + 0.42 * arrow / side, BLUE, "none")
    _shape(ax, goal + 0.48 * star / side, RED, "none")
    ax.text(left + 0.5, top - 1.04, short(action), ha="center", va="top", fontsize=9, **PLAIN)


def _shape(ax: Axes, corners: Any, face: str, edge: str, width: float = 1) -> None:
    ax.fill(corners.real, corners.imag, facecolor=face, edgecolor=edge, linewidth=width)
