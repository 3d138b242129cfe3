"""The commands for concept classes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import class_limits, modelling, options, pictures, question, workers
from teachopt.cli.batch import Batch
from teachopt.cli.output import (
    Exit,
    chosen_style,
    deliver,
    exit_of,
    note,
    note_stop,
    report,
    warnings_as_notes,
)
from teachopt.cli.sections import Command
from teachopt.cli.sources import CONCEPTS, LEARNER, Kind, load
from teachopt.core.display import page_text, paragraph, table_text
from teachopt.core.files import without_gzip
from teachopt.core.wording import count_of

if TYPE_CHECKING:
    import pandas as pd

    from teachopt.extremal.found_class import FoundClass

_CLASS_SUFFIXES = (".csv", ".cxt", ".json")


@click.command(cls=Command)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.measures("the main fifteen")
@options.empty_witness
@options.prior
@workers.flags
@options.many_solvers
@options.solving
@options.reporting
@pictures.flag
@options.reading_concepts
def dimension(
    sources: tuple[str, ...],
    measures: tuple[str, ...],
    empty_witness: bool | None,
    prior: str | None,
    **flags: Any,
) -> int:
    """Compute the teaching dimensions of a concept class.

    With one source and one measure, it also prints the examples that teach each concept. The time
    limit is for each row of results.
    """
    from teachopt.registry import PROFILE

    asked = options.given(empty_witness=empty_witness, prior=prior)
    jobs = [partial(to.dimension, measure=measure, **asked) for measure in measures or PROFILE]
    return _measure_all(sources, CONCEPTS, jobs, **flags)


@click.command("teach-concept", cls=Command)
@click.argument("source")
@click.argument("target")
@options.mistakes
@options.beliefs
@options.one_solver
@options.solving
@options.reporting
@options.reading_concepts
def teach_concept(
    source: str, target: str, solver: str, style: str | None, output: str | None, **flags: Any
) -> int:
    """Find the fewest examples that teach one concept.

    SOURCE is a class of concepts, and TARGET names one of them. The learner may make mistakes.

    Try: teachopt teach-concept parities:3 000 --flipped 1
    """
    asked = question.with_prior(
        options.given(prior=flags.pop("prior"), **options.mistakes.take(flags))
    )
    solving = options.take_solving(flags)
    with warnings_as_notes(source):
        concepts = load(source, CONCEPTS, **flags)
    assert isinstance(concepts, to.ConceptClass)
    named = modelling.concept_named(target, concepts)
    lesson = to.teach_concept(concepts, named, solver=solver, **asked, **solving)
    table = lesson.table()
    text = paragraph([table.headline]) + table.columns_text() + paragraph(table.notes)
    report([lesson], [{"source": source, **lesson.summary()}], text, style, output)
    return exit_of(lesson, source)


@click.command("teach-learner", cls=Command)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--max-size", type=int, help="Show at most this many examples for a concept.")
@options.empty_witness
@workers.flags
@options.many_solvers
@options.solving
@options.reporting
@pictures.flag
@options.reading_learners
def teach_learner(
    sources: tuple[str, ...],
    max_size: int | None,
    empty_witness: bool | None,
    **flags: Any,
) -> int:
    """Teach each concept to a probabilistic learner.

    A SOURCE is a table with a row for each concept, which says how likely each element is to be
    drawn, as probabilities or counts.
    """
    asked = options.given(max_size=max_size, empty_witness=empty_witness)
    return _measure_all(sources, LEARNER, [partial(to.teach_learner, **asked)], **flags)


def _measure_all(
    sources: Sequence[str],
    kind: Kind,
    jobs: Sequence[Callable[..., "to.Dimension"]],
    *,
    solvers: Sequence[str],
    repeat: int,
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Run and report each job on each source with each solver, and return the exit code."""
    pictures.require_drawable(plot)
    solving = options.take_solving(flags)
    where = workers.flags.take(flags)
    read = partial(load, kind=kind, **flags)

    batch: Batch[to.Dimension] = Batch(solvers, repeat, plot, where)
    batch.run(sources, read, [partial(job, **solving) for job in jobs])
    return batch.finish(partial(_report_dimensions, style, output))


def _report_dimensions(
    style: str | None, output: str | None, results: Sequence[tuple[str, "to.Dimension"]]
) -> None:
    from teachopt.classes.dimension import dimensions_text

    dimensions = [result for _, result in results]
    rows = [{"source": source, **result.summary()} for source, result in results]
    text = dimensions_text(results)
    if len(results) == 1 and (teacher := dimensions[0].table()).rows:
        text += "\n" + teacher.columns_text("--format json has all")
    report(dimensions, rows, text, style, output)


@click.command("find-class", cls=Command)
@click.argument("points", type=int)
@class_limits.flags
@click.option("--save-class", metavar="FILE", help="Save the class itself: .csv, .cxt or .json.")
@options.one_solver
@options.solving
@options.reporting
def find_class(
    points: int,
    save_class: str | None,
    solver: str,
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Search for a concept class with given dimensions.

    It finds the smallest such class, or the largest. POINTS is the number of elements.

    Try: teachopt find-class 5 --at-most vcd=2 --at-least rtd=3
    """
    _require_class_file(save_class)
    limits = class_limits.take_limits(flags)
    found = to.find_class(points, **limits, solver=solver, **options.take_solving(flags))
    try:
        report([found], [found.summary()], page_text([found]), style, output)
    finally:
        _save_class(found, save_class)
    return exit_of(found, "find-class")


def _require_class_file(path: str | None) -> None:
    if path is not None and without_gzip(Path(path)).suffix.lower() not in _CLASS_SUFFIXES:
        raise to.InputError(
            f"cannot write a class to {path}; end the name with .csv, .cxt or .json"
        )


def _save_class(found: "FoundClass", path: str | None) -> None:
    if path is not None and found.concepts is None:
        note(path, "not written, since no class was found")
    elif path is not None:
        to.write(found.concepts, path)


@click.command(cls=Command)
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
    """Measure every concept class on up to 5 elements.

    Classes that differ only by a symmetry count once. The table counts the classes with each value.
    CSV and JSON have a row for each class, which other commands take as code:CODE,POINTS.
    """
    solving = options.take_solving(flags) | options.given(measures=measures or None)
    with workers.executor_for(**flags) as executor, warnings_as_notes("census"):
        frame = to.census(points, executor=executor, solver=solver, **solving)
    text = _census_text(frame, points)
    deliver(_census_formatted(frame, chosen_style(style, output)) or text, text, output)
    stopped = frame.attrs["stopped"]
    return note_stop("census", stopped) if stopped else Exit.ANSWERED


def _census_formatted(frame: "pd.DataFrame", style: str | None) -> str | None:
    from teachopt.core.labels import jsonable
    from teachopt.formats.documents import json_text

    if style == "csv":
        return str(frame.to_csv(index=False, lineterminator="\n", float_format="%g"))
    if style == "json":
        return json_text(jsonable(frame.to_dict("records")))
    return None


def _census_text(frame: "pd.DataFrame", points: int) -> str:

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
