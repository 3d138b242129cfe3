"""How a probabilistic learner's beliefs move."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import teachopt as to
from teachopt.core.labels import Label
from teachopt.core.matrices import Floats
from teachopt.core.wording import by_number
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    example_text,
    label_ticks,
    set_title,
    short,
)

if TYPE_CHECKING:
    from teachopt.probabilistic.learner import ProbabilisticLearner
    from teachopt.results.dimension import Guesser

_STYLES = list(zip((BLUE, RED, GREEN, ORANGE, PURPLE, SKY), "os^DvP", strict=True))


def posteriors(
    learner: "ProbabilisticLearner | Guesser", witness: Iterable[Any], *, ax: "Axes | None" = None
) -> Axes:
    """Each concept's posterior as the examples of a witness arrive, one at a time.

    The six concepts that rise highest get a line each, and the best of the others share one.
    """
    if not hasattr(learner, "trace"):
        raise to.InputError(f"plots.posteriors takes a learner, got {type(learner).__name__}")
    steps = learner.trace(witness)
    ax = axes_or_new(ax)
    # A row for each concept, and a column for each step.
    table = np.array([list(step.posterior.values()) for step in steps], float).T
    legend = _draw_lines(ax, table, list(steps[0].posterior))
    examples = [example_text(step.witness[-1]) for step in steps[1:]]
    label_ticks(ax.xaxis, ["prior", *(short(example, 10) for example in examples)], 12)
    ax.tick_params(axis="x", rotation=0)
    ax.set(xlabel="latest example", ylabel="posterior", ylim=(0, min(1, 1.15 * table.max())))
    guess = steps[-1].guess
    set_title(ax, "no guess at the end" if guess is None else f"the last guess is {short(guess)}")
    add_legend(ax, legend, 3)
    return ax


def _draw_lines(ax: Axes, table: Floats, concepts: Sequence[Label]) -> Legend:
    peak, final = table.max(axis=1), table[:, -1]
    highest_first = np.lexsort([-final, -peak])
    leaders, others = np.split(highest_first, [len(_STYLES)])
    spacing = max(1, table.shape[1] // 20)
    legend: Legend = []
    for row, (color, marker) in zip(sorted(leaders.tolist()), _STYLES, strict=False):
        (line,) = ax.plot(table[row], color=color, marker=marker, markevery=spacing, clip_on=False)
        legend.append((line, short(concepts[row])))
    if len(others):
        (line,) = ax.plot(table[others].max(axis=0), color=GRAY, linestyle="--")
        label = by_number(len(others), "the other one", f"the best of {len(others):,} others")
        legend.append((line, label))
    return legend
