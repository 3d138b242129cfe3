"""`teachopt bench`."""

import math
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
from teachopt.cli.sources import load_for
from teachopt.core.display import table_text
from teachopt.core.files import without_gzip

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = (
    *("problem", "solver", "status", "objective", "bound", "correct"),
    *("load_seconds", "solve_seconds", "nodes", "peak_mb", "note"),
)
_DECIMALS = {"objective": 6, "bound": 6, "load_seconds": 3, "solve_seconds": 3}


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--suite", metavar="NAME", help="The library's quick, standard or open problems.")
@click.option("--formulation", help="For a family or an instance. See: teachopt list formulations.")
@click.option(
    "--solver",
    "solvers",
    multiple=True,
    metavar="NAME",
    help="Give several to race them. Default: all that are installed.",
)
@click.option(
    "--time-limit",
    type=float,
    default=60.0,
    metavar="SECONDS",
    help="For each run. Default: 60.",
)
@click.option("--repeat", type=click.IntRange(min=1), default=1, help="Make each run this often.")
@click.option("--seed", type=int, default=0, help="The solvers' random seed.")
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
    show(_rows_text(runs) + "\n" + _summary_text(runs))


def _rows_text(runs: "pd.DataFrame") -> str:
    def cell(column: str, value: object) -> object:
        if column == "correct":
            return {True: "yes", False: "WRONG"}.get(value) if isinstance(value, bool) else None
        if isinstance(value, float):
            return None if math.isnan(value) else round(value, _DECIMALS.get(column, 1)) + 0.0
        return value

    records = runs.to_dict("records")
    return table_text(_SHOWN, ([cell(name, row[name]) for name in _SHOWN] for row in records))


def _summary_text(runs: "pd.DataFrame") -> str:
    from teachopt.bench.report import SHIFT

    rows = [
        (name, f"{own['solved']} of {own['problems']}", own["wrong"], round(own["mean_seconds"], 3))
        for name, own in runs.attrs["summary"].items()
    ]
    table = table_text(("solver", "solved", "wrong", "shifted geometric mean"), rows)
    return f"{table}Solve seconds, shifted by {SHIFT:g}; the unsolved are charged the time limit.\n"
