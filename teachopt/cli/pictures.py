"""`--plot`: every picture that suits each result, in one file."""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

import teachopt as to
from teachopt.cli.output import note
from teachopt.cli.sources import Instance
from teachopt.core.errors import missing_extra
from teachopt.core.files import replacing
from teachopt.core.status import ANSWERED

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS = 24
_MOST_IN_A_SINGLE_ROW = 3
_PANEL_INCHES = 5.6
Panel = Callable[..., object]
"""Draws one picture on the axes `ax`."""

flag = click.option("--plot", metavar="FILE", help="Draw the results, as .png, .svg or .pdf.")


def require_drawable(plot: str | None) -> None:
    if plot is None:
        return
    if Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise to.InputError(f"cannot tell the format of {plot}; end it with .png, .svg or .pdf")
    if find_spec("matplotlib") is None:
        raise missing_extra("--plot", "matplotlib", "plot")


def draw(answers: Sequence[tuple[Instance, "to.Lesson | to.Dimension"]], path: str) -> None:
    """One result gets all its pictures, and each of several its first."""
    panels: list[Panel] = []
    for instance, result in answers:
        suitable = _panels(instance, result)
        panels += suitable if len(answers) == 1 else suitable[:1]
    if not panels:
        note(path, "not written: there is nothing to draw")
        return
    if len(panels) > _MOST_PANELS:
        note(path, f"only the first {_MOST_PANELS} results are drawn")
    _save(_figure(panels[:_MOST_PANELS]), path)


def _figure(panels: Sequence[Panel]) -> "Figure":
    from matplotlib.figure import Figure

    count = len(panels)
    columns = count if count <= _MOST_IN_A_SINGLE_ROW else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    figure = Figure((_PANEL_INCHES * columns, _PANEL_INCHES * rows), layout="constrained")
    # In a subfigure, one panel's long labels do not squeeze the others.
    subfigures = figure.subfigures(rows, columns, squeeze=False)
    for subfigure, panel in zip(subfigures.flat, panels, strict=False):
        panel(ax=subfigure.add_subplot())
    return figure


def _save(figure: "Figure", path: str) -> None:
    from matplotlib import rc_context

    suffix = Path(path).suffix.lower().removeprefix(".")
    # In an SVG, labels stay text that the viewer's own fonts can show.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with replacing(path) as stream:
            figure.savefig(stream, format=suffix, dpi=120)
    lacks_glyphs = any("missing from" in str(warning.message) for warning in caught)
    if lacks_glyphs and suffix != "svg":
        note(path, "the font lacks some characters of the labels; an .svg keeps them")


def _panels(instance: Instance, result: "to.Lesson | to.Dimension") -> list[Panel]:
    """The pictures that suit a result, the most telling first."""
    if isinstance(instance, to.LinearInstance | to.ChunkedInstance | to.Pool):
        assert isinstance(result, to.Lesson)
        return _lesson_panels(instance, result)
    assert isinstance(result, to.Dimension)
    concepts = instance if isinstance(instance, to.ConceptClass) else instance.support
    return _dimension_panels(concepts, result)


def _dimension_panels(concepts: "to.ConceptClass", result: "to.Dimension") -> list[Panel]:
    panels: list[Panel] = [partial(to.plots.witnesses, concepts, result)]
    if result.measure not in ("vcd", "xtd"):
        panels.append(partial(to.plots.matching, concepts, result))
    if result.learner is not None and result.teacher:
        longest = max(result.teacher.values(), key=len)
        panels.append(partial(to.plots.posteriors, result.learner, longest))
    return panels


def _lesson_panels(
    instance: "to.LinearInstance | to.ChunkedInstance | to.Pool", lesson: "to.Lesson"
) -> list[Panel]:
    from teachopt.plots.game_boards import are_boards
    from teachopt.plots.pools import can_draw

    # A named learner's lesson that misses its goal still has the best rows found.
    is_named = "learner" in lesson.question
    if lesson.status not in ANSWERED and not is_named:
        return []
    panels: list[Panel] = []
    if isinstance(instance, to.Pool) and can_draw(instance):
        panels.append(partial(to.plots.pool, instance, lesson))
    if is_named:
        return [*panels, partial(to.plots.agreement, lesson)]
    if lesson.curve:
        panels.append(partial(to.plots.budget_curve, lesson))
    if not isinstance(instance, to.Pool) and are_boards(lesson.demonstrations):
        panels.append(partial(to.plots.boards, instance, lesson))
    has_plain_rays = lesson.stats.get("rays") and "equalities" not in lesson.stats
    if isinstance(instance, to.LinearInstance) and has_plain_rays:
        if instance.features.shape[-1] in (2, 3):
            panels.append(partial(to.plots.cone, instance, lesson))
        panels.append(partial(to.plots.coverage, instance, lesson))
    return panels
