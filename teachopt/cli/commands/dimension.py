"""`teachopt dimension`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.batch import Batch, effort_columns
from teachopt.cli.report import Row, report, require_writable, table_text
from teachopt.cli.sources import load


class _MeasureName(click.ParamType):  # type: ignore[type-arg]  # generic only from click 8.4
    """A choice whose names are looked up on use, so that `--help` does not wait for SciPy."""

    name = "measure"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from teachopt.catalogue.measures import MEASURES

        return click.Choice(list(MEASURES), case_sensitive=False).convert(value, param, ctx)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--measure",
    "measures",
    multiple=True,
    type=_MeasureName(),
    metavar="M",
    help="See: teachopt list measures. Repeat for several. Default: the whole profile.",
)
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

    One row also prints its teacher. The time limit is for each row.
    """
    from teachopt.catalogue.measures import PROFILE

    asked = options.given(empty_witness=empty_witness, prior=prior)
    jobs = [partial(to.dimension, measure=measure, **asked) for measure in measures or PROFILE]
    return measure_all(sources, "concepts", jobs, **flags)


def measure_all(
    sources: Sequence[str],
    kind: str,
    jobs: Sequence[Callable[..., "to.Dimension"]],
    *,
    solvers: Sequence[str],
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Run and report each job on each source with each solver, and return the exit code."""
    require_writable(output, sources)
    pictures.require_drawable(plot, sources, output)
    batch, solving = Batch(flags.pop("repeat"), plot), options.take_solving(flags)
    batch.warm_up(solvers)
    with workers.executor_for(flags.pop("workers"), flags.pop("scheduler")) as executor:
        batch.run(
            sources,
            partial(load, kind=kind, **flags),
            [partial(job, solver=s, executor=executor, **solving) for job in jobs for s in solvers],
        )
    _report(batch, style, output)
    batch.draw()
    return batch.code


def _report(batch: Batch, style: str | None, output: str | None) -> None:
    from teachopt.results.dimension import witness_text

    if not batch.results:
        return
    results = [result for _, result in batch.results]
    rows = [_row(source, result) for source, result in batch.results]
    text = table_text(list(rows[0]), [list(row.values()) for row in rows])
    if len(results) == 1 and (results[0].teacher or results[0].untaught):
        lines = [
            (concept, witness_text(witness)) for concept, witness in results[0].teacher.items()
        ]
        lines += [(concept, f"not taught: {why}") for concept, why in results[0].untaught.items()]
        text += "\n" + table_text(["concept", "witness"], lines)
    report(results, rows, text, style, output)


def _row(source: str, result: "to.Dimension") -> Row:
    by_solver = result.evidence.rests_on_solver and result.evidence.kind != "solver"
    return {
        "source": source,
        "measure": result.measure,
        "solver": result.stats["solver"],
        "status": result.status,
        "value": result.value,
        "lower_bound": result.lower_bound,
        "upper_bound": result.upper_bound,
        **effort_columns(result),
        "evidence": result.evidence.summary + " (by the solver)" * by_solver,
    }
