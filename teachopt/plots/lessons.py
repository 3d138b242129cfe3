"""What each demonstration of a lesson contributes."""

from typing import Any

import numpy as np

import teachopt as to
from teachopt.cones.cone import Cone
from teachopt.core.matrices import Indices, Mask, Matrix, dense, distinct_rows, take_rows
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
from teachopt.problems.linear_instance import LinearInstance, require_linear
from teachopt.results.lesson import Lesson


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


def _shows(instance: LinearInstance, lesson: Any, states: Indices, rays: Matrix) -> Mask:
    shows = np.zeros((len(states), len(rays)), bool)
    if shows.size and len((found := differences_of(instance, lesson, states)).cone):
        exact = found.cone.exact and rays.dtype.kind == "i"
        ray = (_same_ray if exact else _near_ray)(found.cone, rays)
        shows[found.state[ray < len(rays)], ray[ray < len(rays)]] = True
    return shows


def _same_ray(cone: Cone, rays: Matrix) -> Indices:
    """Each row's ray, or a larger number where it is on none."""
    first, group = distinct_rows(cone.raw)
    both = np.vstack([rays, dense(take_rows(cone.raw, first))])
    lowest_terms = both // np.gcd.reduce(both, axis=1, keepdims=True, initial=0).clip(1)
    return np.asarray(distinct_rows(lowest_terms)[1][len(rays) :][group])


def _near_ray(cone: Cone, rays: Matrix) -> Indices:
    from scipy.spatial import KDTree

    (first, group), scaled = distinct_rows(cone.unit), rays / cone.column_scale
    distance, ray = KDTree(scaled / abs(scaled).max(axis=1, keepdims=True)).query(
        dense(take_rows(cone.unit, first)),
        p=np.inf,
        distance_upper_bound=8 * cone.uncertainty.max(),
    )
    return np.where(distance[group] <= 4 * cone.uncertainty, ray[group], len(rays))


def budget_curve(lesson: Lesson, *, ax: "Axes | None" = None) -> Axes:
    """The share of the targets that is determined after each demonstration of a budgeted lesson."""
    require_kind(lesson, Lesson, "lesson")
    if lesson.curve is None or lesson.determined is None:
        raise to.InputError("this lesson has no curve; make it with teach(..., budget=)")
    ax, steps = axes_or_new(ax), np.arange(1, len(lesson.curve) + 1)
    marker = "o" if len(steps) < 60 else ""
    line = ax.plot(steps, lesson.curve, color=BLUE, marker=marker, clip_on=False)[0]
    wanted = set(lesson.question.get("targets", range(len(lesson.determined))))
    targets = len(wanted.difference(lesson.dropped.states if lesson.dropped else ()))
    most = (lesson.most_determined or 0) / max(targets, 1)
    bound = ax.axhline(most, color=GRAY, linestyle="--")
    ax.set(xlabel="demonstrations", ylabel="share of states determined", ylim=(0, 1.03))
    ax.set_xlim(0, len(steps) + 0.5)
    ax.locator_params(axis="x", integer=True)
    set_title(ax, f"{short(lesson.name)}  budget of {lesson.question['budget']}".strip())
    add_legend(ax, [(line, "this lesson"), (bound, "no choice within the budget exceeds this")])
    return ax
