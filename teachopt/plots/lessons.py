"""What each demonstration of a lesson contributes."""

from typing import Any

import numpy as np

import teachopt as to
from teachopt.data.lesson import Lesson
from teachopt.data.linear_instance import LinearInstance, require_linear
from teachopt.data.matrices import Floats, Indices, Mask, dense, distinct_rows, take_rows
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    ORANGE,
    RED,
    Axes,
    add_legend,
    axes_or_new,
    label_ticks,
    mark,
    require_kind,
    set_title,
    short,
)
from teachopt.plots.vectors import differences_of, rays_of, states_of


def coverage(instance: LinearInstance, lesson: Any, *, ax: "Axes | None" = None) -> Axes:
    """Which demonstration (row) shows which extreme ray (column), for a `Lesson` or state indices.

    The rays are ordered by the first demonstration that shows them.
    """
    require_linear(instance, "plots.coverage")
    states, rays = states_of(instance, lesson), rays_of(instance, lesson)
    shows = _shows(instance, lesson, states, rays)
    first = np.vstack([shows, np.ones(len(rays), bool)]).argmax(axis=0)
    shows = shows[:, np.lexsort([-shows.sum(axis=0), first])]
    ax, times = axes_or_new(ax), shows.sum(axis=0)
    size = float(np.clip((250 / max(*shows.shape, 1)) ** 2, 4, 90))
    legend = []
    for mask, color, marker, text in [
        (shows & (times == 1), BLUE, "s", "shown here alone"),
        (shows & (times > 1), ORANGE, "o", "shown more than once"),
        (np.vstack([shows & False, times == 0]), RED, "X", "never shown"),
    ]:
        if mask.any():
            marks = mark(ax, np.argwhere(mask)[:, ::-1], size, color, marker)
            legend.append((marks, text))
    labels = [instance.states[state] for state in states.tolist()] + ["none"] * (0 in times)
    label_ticks(ax.yaxis, labels)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="extreme ray", ylabel="demonstration", ylim=(max(len(labels), 1) - 0.5, -0.5))
    ax.set_xlim(-0.5 - len(rays) / 100, len(rays) * 1.01 - 0.5 + (len(rays) == 0))
    covered = f"{np.count_nonzero(times):,} of {len(rays):,} extreme rays shown"
    set_title(ax, f"{short(instance.name)}  {covered}".strip())
    add_legend(ax, legend, 3)
    return ax


def _shows(instance: LinearInstance, lesson: Any, states: Indices, rays: Floats) -> Mask:
    from scipy.spatial import KDTree

    shows = np.zeros((len(states), len(rays)), bool)
    if shows.size == 0 or len((found := differences_of(instance, lesson, states)).cone) == 0:
        return shows
    cone = found.cone
    scaled = rays / cone.column_scale
    radius = 4 * (cone.noise + cone.rounding)
    first, group = distinct_rows(cone.unit)
    distance, ray = KDTree(scaled / abs(scaled).max(axis=1, keepdims=True)).query(
        dense(take_rows(cone.unit, first)), p=np.inf, distance_upper_bound=2 * radius.max()
    )
    on_ray = distance[group] <= radius
    shows[found.state[on_ray], ray[group][on_ray]] = True
    return shows


def budget_curve(lesson: Lesson, *, ax: "Axes | None" = None) -> Axes:
    """The share of the targets that is determined after each demonstration of a budgeted lesson."""
    require_kind(lesson, Lesson, "lesson")
    if lesson.curve is None or lesson.determined is None:
        raise to.InputError("this lesson has no curve; make it with teach(..., budget=)")
    ax, steps = axes_or_new(ax), np.arange(1, len(lesson.curve) + 1)
    marker = "o" if len(steps) < 60 else ""
    line = ax.plot(steps, lesson.curve, color=BLUE, marker=marker, clip_on=False)[0]
    targets = len(lesson.question.get("targets", lesson.determined))
    most = (lesson.most_determined or 0) / max(targets, 1)
    bound = ax.axhline(most, color=GRAY, linestyle="--")
    ax.set(xlabel="demonstrations", ylabel="share of states determined", ylim=(0, 1.03))
    ax.set_xlim(0, len(steps) + 0.5)
    ax.locator_params(axis="x", integer=True)
    set_title(ax, f"{short(lesson.name)}  budget of {lesson.question['budget']}".strip())
    add_legend(ax, [(line, "this lesson"), (bound, "no choice within the budget exceeds this")])
    return ax
