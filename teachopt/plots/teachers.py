"""A teacher, on the concept table and on the consistency graph."""

from collections import Counter
from typing import Any

import numpy as np

import teachopt as to
from teachopt.catalogue.measures import MEASURES
from teachopt.core.labels import position, printable
from teachopt.plots.canvas import (
    BLUE,
    GRAY,
    PALE,
    PLAIN,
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
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Dimension, headline, witness_text
from teachopt.results.teacher import Teacher

_MOST_ROWS, _MOST_COLUMNS, _MOST_NODES = 25, 30, 24
_LONGEST_WITNESS = 52
Witnesses = dict[int, list[tuple[int, bool]]]


def witnesses(concepts: ConceptClass, result: Dimension, *, ax: "Axes | None" = None) -> Axes:
    """The concept table, with each concept's witness marked in its row.

    Of a large class, it shows the hardest concepts, and the elements they use. For `vcd`, it
    marks the shattered set.
    """
    shown = _numbered(concepts, result, "plots.witnesses")
    rows = _hardest(concepts, shown, _MOST_ROWS)
    uses = Counter(column for row in rows for column, _ in shown.get(row, ()))
    shattered = result.evidence.elements if result.measure == "vcd" else ()
    uses.update(position(concepts.domain, element, "element") for element in shattered)
    columns = sorted(sorted(range(len(concepts.domain)), key=lambda c: -uses[c])[:_MOST_COLUMNS])
    ax, places = axes_or_new(ax), {column: place for place, column in enumerate(columns)}
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    table = concepts.matrix[np.ix_(rows, columns)]
    corners = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    colors = ListedColormap(["white", PALE])
    ax.pcolormesh(*corners, table, cmap=colors, vmin=0, vmax=1, edgecolors="#DDDDDD", linewidth=0.5)
    legend: list[tuple[Any, str]] = [(Patch(color=PALE), "in the concept")]
    frames = [
        ax.axvspan(places[c] - 0.45, places[c] + 0.45, fill=False, edgecolor=RED, linewidth=2)
        for c in (uses if shattered else ())
    ]
    legend += [(frame, "shattered") for frame in frames[:1]]
    size = float(np.clip((170 / max(table.shape)) ** 2, 14, 110))
    for sign, color, marker, text in [
        (True, BLUE, "o", "shown"),
        (False, RED, "X", "shown as absent"),
    ]:
        cells = Counter(
            (places[column], place)
            for place, row in enumerate(rows)
            for column, label in shown.get(row, ())
            if label == sign and column in places
        )
        if cells:
            marks = mark(ax, list(cells), size, color, marker)
            legend.append((marks, text))
        for cell, count in cells.items():
            if count > 1:
                offset = {"xytext": (size**0.5 / 2 + 1, -3), "textcoords": "offset points"}
                ax.annotate(f"×{count}", cell, fontsize=8, **offset)  # type: ignore[arg-type]
    labels = [concepts.concepts[row] for row in rows]
    label_ticks(ax.yaxis, _noted(labels, result), _MOST_ROWS)
    label_ticks(ax.xaxis, [concepts.domain[column] for column in columns], _MOST_COLUMNS)
    ax.xaxis.tick_top()
    ax.set_ylim(len(rows) - 0.5, -0.5)
    title = _title(concepts, result)
    if len(columns) < len(concepts.domain):
        title += f"  ({len(columns)} of {len(concepts.domain):,} elements)"
    set_title(ax, title, len(rows), len(concepts), "concepts: the hardest to teach")
    add_legend(ax, legend, 3)
    return ax


def matching(concepts: ConceptClass, result: Dimension, *, ax: "Axes | None" = None) -> Axes:
    """The consistency graph, with the edges that the teacher takes.

    Witnesses that the teacher leaves unused are drawn only while there are few.
    """
    shown = _numbered(concepts, result, "plots.matching")
    if result.measure == "vcd":
        raise to.InputError("vcd has no teacher; plots.witnesses marks its shattered set")
    rows, examples = _hardest(concepts, shown, _MOST_NODES), _examples(result)
    labels = [concepts.concepts[row] for row in rows]
    taken = {label: result.teacher[label] for label in labels if label in result.teacher}
    nodes = list(dict.fromkeys([*taken.values(), *_unused(concepts, result)]))
    if len(nodes) > _MOST_NODES:
        nodes = list(dict.fromkeys(taken.values()))
    ax, column_of = axes_or_new(ax), {element: i for i, element in enumerate(concepts.domain)}
    lefts, rights = (np.linspace(1, 0, len(side) + 2)[1:-1] for side in (rows, nodes))
    legend: dict[str, Any] = {}
    for witness, right in zip(nodes, rights, strict=True):
        pairs = witness if examples is Examples.LABELED else [(e, True) for e in witness]
        table = concepts.matrix[np.ix_(rows, [column_of[element] for element, _ in pairs])]
        for place in np.flatnonzero((table == [sign for _, sign in pairs]).all(axis=1)).tolist():
            own = taken.get(labels[place]) == witness
            legend["the teacher's choice" if own else "fits"] = ax.plot(
                [0, 1],
                [lefts[place], right],
                color=RED if own else GRAY,
                linewidth=2.5 if own else 0.6,
                zorder=1 + own,
            )[0]
    sides = [
        (0, lefts, map(short, _noted(labels, result)), "o", "right"),
        (1, rights, map(_witness_label, nodes), "s", "left"),
    ]
    for x, heights, texts, marker, align in sides:
        mark(ax, [(x, y) for y in heights], 36, "black", marker, zorder=3)
        for y, text in zip(heights, texts, strict=True):
            ax.text(1.08 * x - 0.04, y, printable(text), ha=align, va="center", fontsize=8, **PLAIN)
    ax.set(xlim=(-0.35, 1.35), ylim=(0, 1))
    ax.set_axis_off()
    set_title(ax, _title(concepts, result), len(rows), len(concepts), "concepts")
    add_legend(ax, [(line, text) for text, line in sorted(legend.items())])
    return ax


def _examples(result: Dimension) -> Examples:
    return result.learner.examples if result.learner else MEASURES[result.measure].examples


def _numbered(concepts: ConceptClass, result: Dimension, function: str) -> Witnesses:
    if hasattr(concepts, "support"):
        raise to.InputError(f"{function} takes a ConceptClass; a learner's is its .support")
    require_concepts(concepts, function)
    require_kind(result, Dimension, "result")
    try:
        shown = Teacher(concepts, result, _examples(result)).shown
    except to.InputError as error:
        raise to.InputError(f"the result is for another class: {error}") from None
    return {row: list(witness.elements()) for row, witness in shown.items()}


def _hardest(concepts: ConceptClass, shown: Witnesses, most: int) -> list[int]:
    """Those with no witness, in at most half of the places if others wait; then the largest."""
    untaught = [row for row in range(len(concepts)) if row not in shown]
    taught = sorted(shown, key=lambda row: -len(shown[row]))
    return sorted([*untaught[: most // 2], *taught, *untaught[most // 2 :]][:most])


def _noted(labels: list[Any], result: Dimension) -> list[Any]:
    return [f"{short(c, 19)} (not taught)" if c in result.untaught else c for c in labels]


def _witness_label(witness: Any) -> str:
    """Whole examples, as many as fit."""
    texts = [witness_text((example,))[1:-1] for example in witness]
    if len(whole := witness_text(witness)) <= _LONGEST_WITNESS:
        return whole
    fitting = max(
        1, int((np.cumsum([len(text) + 2 for text in texts]) < _LONGEST_WITNESS - 12).sum())
    )
    rest = [f"and {len(texts) - fitting} more"] if fitting < len(texts) else []
    return "{" + ", ".join([*map(short, texts[:fitting]), *rest]) + "}"


def _unused(concepts: ConceptClass, result: Dimension) -> list[Any]:
    """Every fitting witness up to the teacher's size, unless there would be too many to draw."""
    size, examples = max(map(len, result.teacher.values()), default=0), _examples(result)
    if max(concepts.matrix.shape) > _MOST_NODES or size > 3:
        return []
    graph = to.consistency_graph(
        concepts,
        size,
        positive=examples is not Examples.LABELED,
        multisets=examples is Examples.MULTISETS,
        empty_witness=result.question.get("empty_witness", True),
    )
    return [witness for kind, witness in graph if kind == "witness"]


def _title(concepts: ConceptClass, result: Dimension) -> str:
    return f"{short(concepts.name)}  {headline(result)}".strip()
