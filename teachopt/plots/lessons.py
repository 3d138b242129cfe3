"""What each demonstration of a lesson contributes, and the vectors behind that."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

import teachopt as to
from teachopt.core.arguments import state_indices
from teachopt.core.errors import InputError
from teachopt.core.labels import jsonable
from teachopt.core.matrices import Indices, Mask, Matrix, dense, distinct_rows, take_rows
from teachopt.core.status import Status
from teachopt.core.wording import by_number
from teachopt.geometry.cone import Cone
from teachopt.geometry.differences import Differences, differences
from teachopt.geometry.ties import refuse_ties
from teachopt.lessons.lesson import (
    Lesson,
    learner_text,
    percent,
    states_counted,
    states_seen,
    tolerance_of,
)
from teachopt.lessons.linear_instance import (
    LinearInstance,
    demonstrations,
    require_linear,
    sub_instance,
)
from teachopt.lessons.pool import Pool, class_indices
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    ORANGE,
    RED,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    label_ticks,
    mark,
    require_kind,
    set_title,
    short,
)

# A row counts as on a ray within this many times its uncertainty. A tuning value: it decides only
# where a mark is drawn.
_NEAR = 4
_MOST_MARKED_STEPS = 60
_LONGEST_LEARNER = 40
_SHORTFALLS = {Status.INFEASIBLE: ", out of reach", Status.UNKNOWN: ", not reached"}
LessonOrStates: TypeAlias = Lesson | Iterable[int | np.integer]
_ANOTHER = "the lesson is for another instance"


def coverage(instance: LinearInstance, lesson: LessonOrStates, *, ax: "Axes | None" = None) -> Axes:
    """Which demonstration (row) shows which extreme ray (column), for a `Lesson` or state indices.

    The rays are ordered by the first demonstration that shows them.
    """
    require_linear(instance, "plots.coverage")
    states = states_of(instance, lesson)
    rays = rays_of(instance, lesson)
    shows = _by_first_showing(_shows(instance, lesson, states, rays))
    ax = axes_or_new(ax)
    legend = _mark_showings(ax, shows)

    shown_rays = np.count_nonzero(shows.any(axis=0))
    labels = [instance.states[state] for state in states.tolist()]
    if shown_rays < len(rays):
        labels.append("none")
    label_ticks(ax.yaxis, labels)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel="extreme ray", ylabel="demonstration", ylim=(max(len(labels), 1) - 0.5, -0.5))
    margin = 0.5 + len(rays) / 100
    last_column = max(len(rays) - 1, 0)
    ax.set_xlim(-margin, last_column + margin)
    noun = by_number(len(rays), "ray", "rays")
    covered = f"{shown_rays:,} of {len(rays):,} extreme {noun} shown"
    set_title(ax, f"{short(instance.name)}  {covered}".strip())
    add_legend(ax, legend, 3)
    return ax


def _by_first_showing(shows: Mask) -> Mask:
    """Sort the columns by their first row, and then the most shown first."""
    # The added row puts last the rays that are never shown.
    first_row = np.vstack([shows, np.ones(shows.shape[1], bool)]).argmax(axis=0)
    times = shows.sum(axis=0)
    return shows[:, np.lexsort([-times, first_row])]


def _mark_showings(ax: Axes, shows: Mask) -> Legend:
    """The rays that are never shown get a row of their own, below the others."""
    times = shows.sum(axis=0)
    size = float(np.clip((250 / max(*shows.shape, 1)) ** 2, 4, 90))
    legend: Legend = []
    for mask, color, marker, text in [
        (shows & (times == 1), BLUE, "s", "shown here alone"),
        (shows & (times > 1), ORANGE, "o", "shown more than once"),
        (np.vstack([np.zeros_like(shows), times == 0]), RED, "X", "never shown"),
    ]:
        if mask.any():
            rows, columns = np.nonzero(mask)
            legend.append((mark(ax, np.column_stack([columns, rows]), size, color, marker), text))
    return legend


def _shows(instance: LinearInstance, lesson: LessonOrStates, states: Indices, rays: Matrix) -> Mask:
    """Whether each state has a difference on each ray."""
    shows = np.zeros((len(states), len(rays)), bool)
    if shows.size == 0:
        return shows
    found = differences_of(instance, lesson, states)
    if len(found.cone) == 0:
        return shows
    in_integers = found.cone.exact and rays.dtype.kind == "i"
    ray = _same_ray(found.cone, rays) if in_integers else _near_ray(found.cone, rays)
    on_a_ray = ray < len(rays)
    shows[found.state[on_a_ray], ray[on_a_ray]] = True
    return shows


def _same_ray(cone: Cone, rays: Matrix) -> Indices:
    """Each row's ray, or a larger number where it is on none."""
    first, group = distinct_rows(cone.raw)
    # Directions are numbered as they first appear, so with the rays on top each keeps its index.
    both = np.vstack([rays, dense(take_rows(cone.raw, first))])
    divisors = np.gcd.reduce(both, axis=1, keepdims=True, initial=0).clip(min=1)
    _, direction = distinct_rows(both // divisors)
    return np.asarray(direction[len(rays) :][group])


def _near_ray(cone: Cone, rays: Matrix) -> Indices:
    """As `_same_ray`, up to the rows' uncertainty."""
    from scipy.spatial import KDTree

    first, group = distinct_rows(cone.unit)
    scaled = rays / cone.column_scale
    unit_rays = scaled / abs(scaled).max(axis=1, keepdims=True)
    distance, ray = KDTree(unit_rays).query(
        dense(take_rows(cone.unit, first)),
        p=np.inf,
        # Only to cut the search short: it lies beyond every distance that is accepted below.
        distance_upper_bound=2 * _NEAR * cone.uncertainty.max(),
    )
    return np.where(distance[group] <= _NEAR * cone.uncertainty, ray[group], len(rays))


def budget_curve(lesson: Lesson, *, ax: "Axes | None" = None) -> Axes:
    """The share of the targets that is determined after each demonstration of a budgeted lesson."""
    require_kind(lesson, Lesson, "lesson")
    if learner_text(lesson) is not None:
        raise InputError("this lesson is for a named learner; draw it with plots.agreement")
    if lesson.curve is None or lesson.determined is None:
        raise InputError("this lesson has no curve; make it with teach(..., budget=)")
    ax = axes_or_new(ax)
    steps = np.arange(1, len(lesson.curve) + 1)
    marker = "o" if len(steps) < 60 else ""
    (line,) = ax.plot(steps, lesson.curve, color=BLUE, marker=marker, clip_on=False)
    targets = states_counted(lesson, len(lesson.determined))
    best_share = (lesson.most_determined or 0) / max(int(targets.sum()), 1)
    bound = ax.axhline(best_share, color=GRAY, linestyle="--")
    ax.set(xlabel="demonstrations", ylabel="share of states determined", ylim=(0, 1.03))
    ax.set_xlim(0, len(steps) + 0.5)
    ax.locator_params(axis="x", integer=True)
    set_title(ax, f"{short(lesson.name)}  budget of {lesson.question['budget']}".strip())
    add_legend(ax, [(line, "this lesson"), (bound, "no choice within the budget exceeds this")])
    return ax


def agreement(lesson: Lesson, *, ax: "Axes | None" = None) -> Axes:
    """A named learner's agreement after each row of its lesson, beside random picks and the goal.

    A lesson that was stopped before it had a `curve` is one point.
    """
    require_kind(lesson, Lesson, "lesson")
    if (learner := learner_text(lesson)) is None:
        raise InputError(
            "plots.agreement draws a lesson from teach(..., learner=); "
            "for one with only a budget, try plots.budget_curve"
        )
    ax = axes_or_new(ax)
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    reached = lesson.agreement or 0
    along = dict(enumerate(lesson.curve, 1)) if lesson.curve else {lesson.size: reached}
    legend = _curve(ax, along, "this lesson", color=BLUE, marker="o", zorder=3)
    if lesson.random_curve:
        picks = dict(lesson.random_curve)
        legend += _curve(ax, picks, "random picks", color=ORANGE, marker="s", linestyle="--")
    if "budget" not in lesson.question:
        goal = lesson.question.get("accuracy", 1)
        line = ax.axhline(goal, color=GRAY, linestyle=":")
        legend.append((line, f"goal{_SHORTFALLS.get(lesson.status, '')}"))

    shown = " after those already shown" if lesson.question.get("shown") else ""
    ax.set(xlabel=f"demonstrations{shown}", ylabel="agreement", ylim=(0, 1.03))
    ax.set_xlim(0, max(lesson.size, 1) * 1.04)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(axis="y", linewidth=0.4, alpha=0.5)
    set_title(ax, f"{short(lesson.name)}  {short(learner, _LONGEST_LEARNER)}".strip())
    add_legend(ax, legend, 3)
    return ax


def _curve(ax: Axes, shares: dict[int, float], name: str, **style: Any) -> Legend:
    """Its entry in the legend says where it ends."""
    sizes = sorted(shares)
    if len(sizes) > _MOST_MARKED_STEPS:
        style["markevery"] = [-1]
    (line,) = ax.plot(sizes, [shares[size] for size in sizes], ms=5, clip_on=False, **style)
    return [(line, f"{name}: {percent(shares[sizes[-1]])}")]


def states_of(instance: LinearInstance, lesson: LessonOrStates) -> Indices:
    return np.array(states_seen(lesson, len(instance.states)), np.intp)


def differences_of(
    instance: LinearInstance, lesson: LessonOrStates | None, states: Indices
) -> Differences:
    """The differences of at least one state. In the result, `states[i]` is state i."""
    refuse_ties(instance, "this picture", tolerance_of(lesson))
    whole = len(states) == len(instance.states)
    return differences(instance if whole else sub_instance(instance, states), tolerance_of(lesson))


def rays_of(instance: LinearInstance, lesson: LessonOrStates | None) -> Matrix:
    """The extreme rays that a `Lesson` has found, or else those of the instance."""
    if isinstance(lesson, Lesson):
        require_own_lesson(instance, lesson)
    # A named learner's lesson is found without them.
    if not isinstance(lesson, Lesson) or learner_text(lesson) is not None:
        return to.teach(instance, method="greedy").rays
    if lesson.rays.shape[1] != instance.features.shape[-1]:
        raise InputError(_ANOTHER)
    if lesson.stats["stopped"] and len(lesson.rays) == 0:
        raise InputError("the lesson stopped before any extreme ray was known")
    return lesson.rays


def require_own_lesson(instance: LinearInstance | Pool, lesson: Lesson) -> None:
    if max(lesson.states, default=0) >= len(instance.states):
        raise InputError(_ANOTHER)
    states = state_indices(lesson.states, len(instance.states), "lesson")
    if isinstance(instance, Pool):
        class_of = class_indices(instance)
        own = tuple((instance.states[row], instance.classes[class_of[row]]) for row in states)
    else:
        own = demonstrations(instance, states)
    if jsonable(own) != jsonable(lesson.demonstrations):
        raise InputError(_ANOTHER)
