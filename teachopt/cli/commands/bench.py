"""`teachopt bench`."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import options, workers
from teachopt.cli.output import Exit, note, show
from teachopt.cli.sections import Command
from teachopt.cli.sources import load_for
from teachopt.core.display import paged_table, paragraph
from teachopt.core.files import without_gzip

if TYPE_CHECKING:
    import pandas as pd


def _known(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in (text.rsplit("=", 1) for text in texts)}
    except ValueError:
        raise click.BadParameter("expected a problem and its optimum, as mine.mps=18") from None


@click.command(cls=Command)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--suite", metavar="NAME", help="The library's quick, standard or open problems.")
@click.option("--formulation", help="For a family or an instance. See: teachopt list formulations.")
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    metavar="NAME",
    help="A name, or one with settings such as 'highs(presolve=off, threads=1)'. Give several to "
    "race them. Default: all that are installed.",
)
@click.option(
    "--time-limit",
    type=float,
    default=60.0,
    metavar="SECONDS",
    help="For each run. Default: 60.",
)
@click.option("--repeat", type=click.IntRange(min=1), default=1, help="Make each run this often.")
@click.option(
    "--seed", type=int, multiple=True, default=[0], help="The solvers' seed. Repeat for several."
)
@click.option(
    "--known",
    multiple=True,
    metavar="PROBLEM=VALUE",
    callback=_known,
    help="Hold a problem's answers to this optimum.",
)
@click.option("--results", metavar="FILE.csv", help="Keep each row here, and resume from it.")
@click.option("--report", metavar="FILE.html", help="Write a page with a performance profile.")
@workers.flags
@options.reading
def bench(
    sources: tuple[str, ...],
    suite: str | None,
    formulation: str | None,
    solvers: tuple[str, ...],
    **flags: Any,
) -> Exit:
    """Race solvers on the same models, and check their answers.

    A SOURCE is library:NAME, an .lp or .mps file, or a family or an instance with --formulation.
    """
    from teachopt.bench.race import UnsavedRunsError

    reading, spreading = options.reading.take(flags), workers.flags.take(flags)
    if not sources and suite is None:
        raise to.InputError("give a SOURCE or --suite; try: teachopt bench --suite quick")
    try:
        with _loud_warnings():
            problems = _problems(sources, suite, formulation, reading)
            with workers.executor_for(**spreading) as executor:
                runs = to.benchmark(
                    problems,
                    solvers or to.available_solvers(),
                    executor=executor,
                    progress=sys.stderr.isatty(),
                    **flags,
                )
    except UnsavedRunsError as error:
        with suppress(to.InputError):
            _show_runs(error.runs)
        raise
    except KeyboardInterrupt:
        if flags["results"]:
            note(flags["results"], "the finished runs are kept; the same command resumes")
        raise
    _show_runs(runs)
    has_fault = not runs["correct"].all() or (runs["status"] == "error").any()
    return Exit.SOLVER if has_fault else Exit.ANSWERED


@contextmanager
def _loud_warnings() -> Iterator[None]:
    """A line for each, even if the work is interrupted, and whatever the user's filters say."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", UserWarning)
        try:
            yield
        finally:
            for warning in caught:
                if warning.category is UserWarning:
                    note("warning", str(warning.message))


def _problems(
    sources: tuple[str, ...], suite: str | None, formulation: str | None, reading: dict[str, Any]
) -> dict[str, object]:
    from teachopt.library.entries import PREFIX

    def is_model(source: str) -> bool:
        suffix = without_gzip(Path(source)).suffix.lower()
        return suffix in (".lp", ".mps") or (source.startswith(PREFIX) and formulation is None)

    if formulation is not None and all(map(is_model, sources)):
        raise to.InputError("--formulation is for a family or an instance, and none is given")
    problems: dict[str, object] = {}
    for source in sources:
        if is_model(source):
            problems[source] = source
        elif formulation is None:
            raise to.InputError(f"{source} needs --formulation; see: teachopt list formulations")
        else:
            model = to.build_model(load_for(formulation, source, **reading), formulation)
            problems[f"{source} {formulation}"] = model
    in_suite = [] if suite is None else [PREFIX + name for name in to.library.names(suite)]
    return problems | {name: name for name in in_suite}


def _show_runs(runs: "pd.DataFrame") -> None:
    from teachopt.bench import report
    from teachopt.bench.judge import Facts
    from teachopt.bench.results import Row

    rows = [Row(**row) for row in runs.astype(object).where(runs.notna(), None).to_dict("records")]
    facts = {name: Facts(**own) for name, own in runs.attrs["problems"].items()}
    notes = dict.fromkeys(f"{row.problem}, {row.solver}: {row.note}" for row in rows if row.note)
    every_run = report.runs_table(rows).without("note")
    parts = [
        paged_table(every_run, repeated=every_run.header.index("status")) + paragraph(notes),
        paged_table(report.problems_table(rows, facts)),
        paged_table(report.summary_table(rows)),
    ]
    ending = f"Solve seconds, shifted by {report.SHIFT:g}; the unsolved are charged the time limit."
    show("\n".join(parts) + f"{ending}\n")
