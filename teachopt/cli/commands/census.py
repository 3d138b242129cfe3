"""`teachopt census`."""

from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import options, workers
from teachopt.cli.exits import Exit, note_stop, warnings_as_notes
from teachopt.cli.report import chosen_style, deliver
from teachopt.core.display import table_text

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("points", type=int)
@options.measures("vcd, td and rtd")
@workers.flags
@options.one_solver
@options.solving
@options.reporting
def census(
    points: int,
    measures: tuple[str, ...],
    solver: str,
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Measure every class on up to 5 points, up to symmetry.

    The table counts the classes with each value. CSV and JSON have a row for each class, which is
    the SOURCE code:CODE,POINTS.
    """
    solving = options.take_solving(flags) | options.given(measures=measures or None)
    with workers.executor_for(**flags) as executor, warnings_as_notes("census"):
        frame = to.census(points, executor=executor, solver=solver, **solving)
    text = _summary(frame, points)
    deliver(_formatted(frame, chosen_style(style, output)) or text, text, output)
    stopped = frame.attrs["stopped"]
    return note_stop("census", stopped) if stopped else Exit.ANSWERED


def _formatted(frame: "pd.DataFrame", style: str | None) -> str | None:
    from teachopt.core.labels import jsonable
    from teachopt.formats.documents import json_text

    if style == "csv":
        return str(frame.to_csv(index=False, lineterminator="\n", float_format="%g"))
    if style == "json":
        return json_text(jsonable(frame.to_dict("records")))
    return None


def _summary(frame: "pd.DataFrame", points: int) -> str:
    from teachopt.core.wording import count_of

    measures = list(frame.columns[2:])
    counts = [frame[measure].value_counts().to_dict() for measure in measures]
    values = sorted({value for count in counts for value in count})
    rows = [
        [f"{value:g}" if isinstance(value, float) else value, *(n.get(value, 0) for n in counts)]
        for value in values
    ]
    symmetry = "permuting" if any(m.endswith("+") for m in measures) else "permuting and flipping"
    headline = f"{len(frame):,} classes on {count_of(points, 'point')}, up to {symmetry} the points"
    return f"{headline}. Classes with each value:\n{table_text(['value', *measures], rows)}"
