"""How a probabilistic learner's beliefs move."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import teachopt as to
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Axes,
    add_legend,
    axes_or_new,
    label_ticks,
    set_title,
    short,
)
from teachopt.results.dimension import witness_text

_STYLES = list(zip((BLUE, RED, GREEN, ORANGE, PURPLE, SKY), "os^DvP", strict=True))


def posteriors(learner: Any, witness: Iterable[Any], *, ax: "Axes | None" = None) -> Axes:
    """Each concept's posterior as the examples of a witness arrive, one at a time.

    The six concepts that rise highest get a line each, and the best of the others share one.
    """
    if not hasattr(learner, "trace"):
        raise to.InputError(f"plots.posteriors takes a learner, got {type(learner).__name__}")
    steps, ax = learner.trace(witness), axes_or_new(ax)
    table = np.array([list(step.posterior.values()) for step in steps], float).T
    order = np.lexsort([-table[:, -1], -table.max(axis=1)])
    legend, spacing = [], max(1, len(steps) // 20)
    for row, (color, marker) in zip(np.sort(order[: len(_STYLES)]).tolist(), _STYLES, strict=False):
        line = ax.plot(table[row], color=color, marker=marker, markevery=spacing, clip_on=False)[0]
        legend.append((line, short(learner.concepts[row])))
    if len(others := order[len(_STYLES) :]):
        line = ax.plot(table[others].max(axis=0), color=GRAY, linestyle="--")[0]
        legend.append((line, f"the best of {len(others):,} others"))
    examples = [witness_text(step.witness[-1:])[1:-1] for step in steps[1:]]
    label_ticks(ax.xaxis, ["prior", *(short(example, 10) for example in examples)], 12)
    ax.tick_params(axis="x", rotation=0)
    ax.set(xlabel="latest example", ylabel="posterior", ylim=(0, min(1, 1.15 * table.max())))
    guess = steps[-1].guess
    set_title(ax, "no guess at the end" if guess is None else f"the last guess is {short(guess)}")
    add_legend(ax, legend, 3)
    return ax
