"""How a named learner fares along its lesson, and on random picks."""

from typing import Any

from teachopt.core.errors import InputError
from teachopt.core.status import Status
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    ORANGE,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    require_kind,
    set_title,
    short,
)
from teachopt.results.lesson import Lesson, learner_text, percent

_MOST_MARKED_STEPS = 60
_LONGEST_LEARNER = 40
_SHORTFALLS = {Status.INFEASIBLE: ", out of reach", Status.UNKNOWN: ", not reached"}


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
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    ax = axes_or_new(ax)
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
