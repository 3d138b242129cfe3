"""`teachopt teach`."""

from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import options
from teachopt.cli.batch import Batch
from teachopt.cli.report import Row, report, require_writable, table_text
from teachopt.cli.sources import load


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(["exact", "greedy", "random", "all"]),
    default="exact",
    show_default=True,
)
@click.option(
    "--on-conflict",
    type=click.Choice(["error", "drop"]),
    default="error",
    help="If no weight fits the policy, drop as few states as possible, and list them.",
)
@options.tolerance
@options.many_solvers
@options.solving
@options.reporting
@options.reading_policies
def teach(
    sources: tuple[str, ...],
    method: str,
    on_conflict: str,
    tolerance: float | None,
    solvers: tuple[str, ...],
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Find the fewest demonstrations that teach a policy."""
    from teachopt.data.labels import printable
    from teachopt.data.precision import COARSE_NOISE

    require_writable(output, sources)
    keywords = {
        "method": method,
        "on_conflict": on_conflict,
        "tolerance": tolerance,
        **options.take_solving(flags),
    }
    batch = Batch()
    batch.run(
        sources,
        partial(load, kind="policy", **flags),
        [partial(to.teach, solver=solver, **keywords) for solver in solvers],
    )
    if batch.results:
        lessons = [lesson for _, lesson in batch.results]
        rows = [_row(source, lesson) for source, lesson in batch.results]
        text = table_text(list(rows[0])[:-1], [list(row.values())[:-1] for row in rows])
        if len(lessons) == 1 and lessons[0].size:
            text += "\n" + _demonstrations(lessons[0])
        for source, lesson in batch.results:
            if tolerance is None and (noise := lesson.stats.get("noise", 0)) > COARSE_NOISE:
                note = f"the differences are known only to {noise:.1g}, which may hide a ray"
                click.echo(f"{printable(source)}: {note}; see --tolerance", err=True)
            if lesson.dropped:
                note = printable(
                    f"{source}: {lesson.dropped.text(most=len(lesson.dropped.states))}"
                )
                click.echo(note, err=True)
        report(lessons, rows, text, style, output)
    return batch.code


def _row(source: str, lesson: "to.Lesson") -> Row:
    return {
        "source": source,
        "method": lesson.method,
        "solver": lesson.stats["solver"],
        "status": lesson.status,
        "size": None if lesson.status == "unknown" else lesson.size,
        "lower_bound": lesson.lower_bound,
        "rays": lesson.stats.get("rays"),
        "solver_calls": lesson.stats["solver_calls"],
        "seconds": round(lesson.stats["seconds"]["total"], 3),
        "states": " ".join(map(str, lesson.states)),
    }


def _demonstrations(lesson: "to.Lesson") -> str:
    rows = [
        (index, *pair) for index, pair in zip(lesson.states, lesson.demonstrations, strict=True)
    ]
    return table_text(["index", "state", "action"], rows)
