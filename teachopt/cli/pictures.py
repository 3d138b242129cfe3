"""`--plot`: every picture that suits each result, in one file."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

import teachopt as to
from teachopt.cli.exits import note
from teachopt.cli.report import require_writable
from teachopt.core.errors import missing_extra
from teachopt.core.status import ANSWERED

_MOST_PANELS = 24
Panel = Callable[..., Any]

flag = click.option("--plot", metavar="FILE", help="Draw the results, as .png, .svg or .pdf.")


def require_drawable(plot: str | None, sources: Sequence[str], output: str | None) -> None:
    if plot is None:
        return
    if Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise to.InputError(f"cannot tell the format of {plot}; end it with .png, .svg or .pdf")
    if output is not None and Path(output).resolve() == Path(plot).resolve():
        raise to.InputError(f"cannot write {plot}: it is also the output")
    require_writable(plot, sources)
    if find_spec("matplotlib") is None:
        raise missing_extra("--plot", "matplotlib", "plot")


def draw(answers: Sequence[tuple[Any, Any]], path: str) -> None:
    """One result gets all its pictures, and each of several its first."""
    import warnings

    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from teachopt.core.files import replacing

    each = None if len(answers) == 1 else 1
    panels = [panel for answer in answers for panel in _panels(*answer)[:each]]
    if not panels:
        note(path, "not written: there is nothing to draw")
        return
    if len(panels) > _MOST_PANELS:
        note(path, f"only the first {_MOST_PANELS} results are drawn")
    count = min(len(panels), _MOST_PANELS)
    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    figure = Figure((5.6 * columns, 5.6 * rows), layout="constrained")
    # In a subfigure, one panel's long labels do not squeeze the others.
    for part, panel in zip(
        figure.subfigures(rows, columns, squeeze=False).flat, panels[:count], strict=False
    ):
        panel(ax=part.add_subplot())
    # In an SVG, labels stay text that the viewer's own fonts can show.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with replacing(path) as stream:
            figure.savefig(stream, format=(suffix := Path(path).suffix.lower()[1:]), dpi=120)
    if suffix != "svg" and any("missing from" in str(warning.message) for warning in caught):
        note(path, "the font lacks some characters of the labels; an .svg keeps them")


def _panels(instance: Any, result: Any) -> list[Panel]:
    from teachopt.plots.game_boards import are_boards

    plots, panels = to.plots, list[Panel]()
    if isinstance(result, to.Dimension):
        concepts = getattr(instance, "support", instance)
        panels.append(partial(plots.witnesses, concepts, result))
        if result.measure != "vcd":
            panels.append(partial(plots.matching, concepts, result))
        if result.learner is not None and result.teacher:
            longest = max(result.teacher.values(), key=len)
            panels.append(partial(plots.posteriors, result.learner, longest))
        return panels
    if result.status not in ANSWERED:
        return []
    if result.curve:
        panels.append(partial(plots.budget_curve, result))
    if are_boards(result.demonstrations):
        panels.append(partial(plots.boards, instance, result))
    if isinstance(instance, to.LinearInstance) and result.stats.get("rays"):
        if instance.features.shape[-1] in (2, 3):
            panels.append(partial(plots.cone, instance, result))
        panels.append(partial(plots.coverage, instance, result))
    return panels
