"""What `dimension` and `teach-learner` share: running their jobs, and reporting dimensions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.batch import Batch
from teachopt.cli.profile_report import profile_text
from teachopt.cli.report import (
    Row,
    effort_columns,
    report,
    short_table,
    table_text,
    wrapped,
)
from teachopt.cli.sources import Kind, load


def measure_all(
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

    batch: Batch[to.Dimension] = Batch(repeat, plot)
    batch.warm_up(solvers)
    with workers.executor_for(**where) as executor:
        runs = [
            partial(job, solver=solver, executor=executor, **solving)
            for job in jobs
            for solver in solvers
        ]
        batch.run(sources, read, runs)
    if batch.results:
        batch.report(partial(_report, batch.results, style, output))
    batch.draw()
    return batch.code


def _report(
    results: Sequence[tuple[str, "to.Dimension"]], style: str | None, output: str | None
) -> None:
    dimensions = [dimension for _, dimension in results]
    rows = [_row(source, dimension) for source, dimension in results]
    is_profile = len({dimension.measure for dimension in dimensions}) > 1
    text = profile_text(rows) if is_profile else _one_measure_text(rows)
    first = dimensions[0]
    if len(dimensions) == 1 and (first.teacher or first.untaught):
        text += "\n" + _teacher_table(first)
    report(dimensions, rows, text, style, output)


def _one_measure_text(rows: Sequence[Row]) -> str:
    header = [name for name in rows[0] if name != "decided_by"]
    # The CSV has it last, so that its other columns keep their places.
    header.insert(header.index("solver_calls"), "decided_by")
    evidence = ""
    if len(rows) == 1:
        header.remove("evidence")
        evidence = "\n" + wrapped(f"Evidence: {rows[0]['evidence']}")
    return table_text(header, [[row[name] for name in header] for row in rows]) + evidence


def _teacher_table(result: "to.Dimension") -> str:
    from teachopt.results.dimension import witness_text

    taught = [(concept, witness_text(witness)) for concept, witness in result.teacher.items()]
    untaught = [(concept, f"not taught: {why}") for concept, why in result.untaught.items()]
    return short_table(["concept", "witness"], untaught + taught, "--format json has all")


def _row(source: str, result: "to.Dimension") -> Row:
    evidence = result.evidence.summary
    if result.evidence.rests_on_solver and result.evidence.kind != "solver":
        evidence += " (by the solver)"
    return {
        "source": source,
        "measure": result.measure,
        "solver": result.stats["solver"],
        "status": result.status,
        "value": result.value,
        "lower_bound": result.lower_bound,
        "upper_bound": result.upper_bound,
        **effort_columns(result),
        "evidence": evidence,
        "decided_by": result.stats["decided_by"],
    }
