"""A teacher on the concept table and the consistency graph, and how its learner's beliefs move."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import teachopt as to
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Dimension, Witness, headline, witness_text
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import Teacher
from teachopt.core.labels import Label, position, printable
from teachopt.core.matrices import Floats, Mask
from teachopt.core.wording import by_number
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PALE,
    PLAIN,
    PURPLE,
    RED,
    SKY,
    Axes,
    Legend,
    add_legend,
    axes_or_new,
    example_text,
    label_ticks,
    mark,
    require_kind,
    set_title,
    short,
)
from teachopt.registry import MEASURES

if TYPE_CHECKING:
    from matplotlib.artist import Artist

    from teachopt.classes.dimension import Guesser
    from teachopt.probabilistic.learner import ProbabilisticLearner

_MOST_ROWS = 25
_MOST_COLUMNS = 30
_MOST_NODES = 24
_LARGEST_UNUSED_WITNESS = 3
_LONGEST_WITNESS_LABEL = 52
# The measures that have no teacher, and what the elements of their evidence are.
_FRAMED = {"vcd": "shattered", "xtd": "in the hardest labelling"}

Witnesses = dict[int, list[tuple[int, bool]]]
"""For the row of each taught concept, its examples as (column, whether it is in the concept)."""
_STYLES = list(zip((BLUE, RED, GREEN, ORANGE, PURPLE, SKY), "os^DvP", strict=True))


def witnesses(concepts: ConceptClass, result: Dimension, *, ax: "Axes | None" = None) -> Axes:
    """The concept table, with each concept's witness marked in its row.

    Of a large class, it shows the hardest concepts, and the elements they use. For `vcd`, it
    marks the shattered set, and for `xtd` the elements that a hardest labelling holds.
    """
    shown = _numbered_witnesses(concepts, result, "plots.witnesses")
    rows = _hardest(concepts, shown, _MOST_ROWS)
    framed = []
    if result.measure in _FRAMED:
        elements = result.evidence.elements
        framed = [position(concepts.domain, element, "element") for element in elements]
    uses = Counter(column for row in rows for column, _ in shown.get(row, ()))
    uses.update(framed)
    most_used_first = sorted(range(len(concepts.domain)), key=lambda column: -uses[column])
    columns = sorted(most_used_first[:_MOST_COLUMNS])

    ax = axes_or_new(ax)
    legend = _draw_table(ax, concepts.matrix[np.ix_(rows, columns)])
    legend += _frame_columns(ax, [x for x, c in enumerate(columns) if c in framed], result.measure)
    legend += _mark_examples(ax, shown, rows, columns)
    labels = [concepts.concepts[row] for row in rows]
    label_ticks(ax.yaxis, _noting_untaught(labels, result), _MOST_ROWS)
    label_ticks(ax.xaxis, [concepts.domain[column] for column in columns], _MOST_COLUMNS)
    ax.xaxis.tick_top()
    ax.set_ylim(len(rows) - 0.5, -0.5)
    title = _title(concepts, result)
    if len(columns) < len(concepts.domain):
        title += f"  ({len(columns)} of {len(concepts.domain):,} elements)"
    set_title(ax, title, len(rows), len(concepts), "concepts: the hardest to teach")
    add_legend(ax, legend, 3)
    return ax


def _draw_table(ax: Axes, table: Mask) -> Legend:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    height, width = table.shape
    corners = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    colors = ListedColormap(["white", PALE])
    ax.pcolormesh(*corners, table, cmap=colors, vmin=0, vmax=1, edgecolors="#DDDDDD", linewidth=0.5)
    return [(Patch(color=PALE), "in the concept")]


def _frame_columns(ax: Axes, places: Sequence[int], measure: str) -> Legend:
    frames = [
        ax.axvspan(x - 0.45, x + 0.45, fill=False, edgecolor=RED, linewidth=2) for x in places
    ]
    return [(frames[0], _FRAMED[measure])] if frames else []


def _mark_examples(ax: Axes, shown: Witnesses, rows: list[int], columns: list[int]) -> Legend:
    x_of = {column: x for x, column in enumerate(columns)}
    size = float(np.clip((170 / max(len(rows), len(columns))) ** 2, 14, 110))
    beside_mark = (size**0.5 / 2 + 1, -3)
    legend: Legend = []
    for sign, color, marker, text in [
        (True, BLUE, "o", "shown"),
        (False, RED, "X", "shown as absent"),
    ]:
        cells = Counter(
            (x_of[column], y)
            for y, row in enumerate(rows)
            for column, label in shown.get(row, ())
            if label == sign and column in x_of
        )
        if cells:
            legend.append((mark(ax, list(cells), size, color, marker), text))
        for cell, count in cells.items():
            if count > 1:
                ax.annotate(
                    f"×{count}", cell, xytext=beside_mark, textcoords="offset points", fontsize=8
                )
    return legend


def matching(concepts: ConceptClass, result: Dimension, *, ax: "Axes | None" = None) -> Axes:
    """The consistency graph, with the edges that the teacher takes.

    Witnesses that the teacher leaves unused are drawn only while there are few.
    """
    shown = _numbered_witnesses(concepts, result, "plots.matching")
    if result.measure in _FRAMED:
        raise to.InputError(f"{result.measure} has no teacher; plots.witnesses marks its evidence")
    rows = _hardest(concepts, shown, _MOST_NODES)
    labels = [concepts.concepts[row] for row in rows]
    taken = [result.teacher[label] for label in labels if label in result.teacher]
    nodes = list(dict.fromkeys([*taken, *_fitting_witnesses(concepts, result)]))
    if len(nodes) > _MOST_NODES:
        nodes = list(dict.fromkeys(taken))

    ax = axes_or_new(ax)
    legend = _draw_edges(ax, concepts, result, rows, nodes)
    concept_texts = [short(label) for label in _noting_untaught(labels, result)]
    _draw_nodes(ax, concept_texts, x=0, text_x=-0.04, marker="o", align="right")
    witness_texts = [_witness_label(witness) for witness in nodes]
    _draw_nodes(ax, witness_texts, x=1, text_x=1.04, marker="s", align="left")
    ax.set(xlim=(-0.35, 1.35), ylim=(0, 1))
    ax.set_axis_off()
    set_title(ax, _title(concepts, result), len(rows), len(concepts), "concepts")
    add_legend(ax, legend)
    return ax


def _heights(count: int) -> Floats:
    """Where the nodes of one side stand, from the top down."""
    return np.linspace(1, 0, count + 2)[1:-1]


def _draw_edges(
    ax: Axes, concepts: ConceptClass, result: Dimension, rows: list[int], nodes: list[Witness]
) -> Legend:
    """A line from each concept to each witness that fits it."""
    column_of = {element: column for column, element in enumerate(concepts.domain)}
    is_labeled = _examples(result) is Examples.LABELED
    concept_heights = _heights(len(rows))
    lines: dict[str, Artist] = {}
    for witness, height in zip(nodes, _heights(len(nodes)), strict=True):
        pairs = witness if is_labeled else [(element, True) for element in witness]
        columns = [column_of[element] for element, _ in pairs]
        signs = [sign for _, sign in pairs]
        fits = (concepts.matrix[np.ix_(rows, columns)] == signs).all(axis=1)
        for place in np.flatnonzero(fits).tolist():
            ends = [0, 1], [concept_heights[place], height]
            if result.teacher.get(concepts.concepts[rows[place]]) == witness:
                (lines["the teacher's choice"],) = ax.plot(
                    *ends, color=RED, linewidth=2.5, zorder=2
                )
            else:
                (lines["fits"],) = ax.plot(*ends, color=GRAY, linewidth=0.6, zorder=1)
    return [(lines[text], text) for text in sorted(lines)]


def _draw_nodes(
    ax: Axes, texts: Sequence[str], *, x: float, text_x: float, marker: str, align: str
) -> None:
    heights = _heights(len(texts))
    mark(ax, [(x, y) for y in heights], 36, "black", marker, zorder=3)
    for y, text in zip(heights, texts, strict=True):
        ax.text(text_x, y, printable(text), ha=align, va="center", fontsize=8, **PLAIN)


def _examples(result: Dimension) -> Examples:
    return result.learner.examples if result.learner else MEASURES[result.measure].examples


def _numbered_witnesses(concepts: ConceptClass, result: Dimension, function: str) -> Witnesses:
    if hasattr(concepts, "support"):
        raise to.InputError(f"{function} takes a ConceptClass, not a learner; pass learner.support")
    require_concepts(concepts, function)
    require_kind(result, Dimension, "result")
    try:
        shown = Teacher(concepts, result, _examples(result)).shown
    except to.InputError as error:
        raise to.InputError(f"the result is for another class: {error}") from None
    return {row: list(witness.elements()) for row, witness in shown.items()}


def _hardest(concepts: ConceptClass, shown: Witnesses, most: int) -> list[int]:
    """The rows to draw: first those with no witness, and then those with the largest.

    The former take at most half of the places, unless there are places to spare.
    """
    untaught = [row for row in range(len(concepts)) if row not in shown]
    taught = sorted(shown, key=lambda row: -len(shown[row]))
    half = most // 2
    by_priority = untaught[:half] + taught + untaught[half:]
    return sorted(by_priority[:most])


def _noting_untaught(labels: Iterable[Label], result: Dimension) -> list[Label]:
    return [
        f"{short(label, 19)} (not taught)" if label in result.untaught else label
        for label in labels
    ]


def _witness_label(witness: Witness) -> str:
    """Whole examples, as many as fit."""
    whole = witness_text(witness, whole=True)
    if len(whole) <= _LONGEST_WITNESS_LABEL:
        return whole
    texts = [example_text(example) for example in witness]
    room = _LONGEST_WITNESS_LABEL - len("and 999 more")
    ends = np.cumsum([len(text) + len(", ") for text in texts])
    fitting = max(1, int(np.count_nonzero(ends < room)))
    parts = [short(text) for text in texts[:fitting]]
    if fitting < len(texts):
        parts.append(f"and {len(texts) - fitting} more")
    return "{" + ", ".join(parts) + "}"


def _fitting_witnesses(concepts: ConceptClass, result: Dimension) -> list[Witness]:
    """Every fitting witness up to the teacher's size, unless there would be too many to draw."""
    size = max(map(len, result.teacher.values()), default=0)
    if max(concepts.matrix.shape) > _MOST_NODES or size > _LARGEST_UNUSED_WITNESS:
        return []
    examples = _examples(result)
    graph = to.consistency_graph(
        concepts,
        size,
        positive=examples is not Examples.LABELED,
        multisets=examples is Examples.MULTISETS,
        empty_witness=result.question.get("empty_witness", True),
    )
    return [cast(Witness, witness) for kind, witness in graph if kind == "witness"]


def _title(concepts: ConceptClass, result: Dimension) -> str:
    return f"{short(concepts.name)}  {headline(result)}".strip()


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
