"""`teachopt teach-learner`."""

from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.batch import Batch
from teachopt.cli.dimension import report_dimensions
from teachopt.cli.report import require_writable
from teachopt.cli.sources import load


@click.command("teach-learner")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--max-size", type=int, help="The largest witness to look for.")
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
    solvers: tuple[str, ...],
    style: str | None,
    output: str | None,
    plot: str | None,
    **flags: Any,
) -> int:
    """Find each concept's smallest witness for a given learner.

    A SOURCE is a ground distribution: a row of probabilities or counts for each concept.
    """
    require_writable(output, sources)
    pictures.require_drawable(plot, sources, output)
    keywords = options.given(max_size=max_size, empty_witness=empty_witness)
    keywords.update(options.take_solving(flags))
    batch = Batch(flags.pop("repeat"), plot)
    with workers.executor_for(flags.pop("workers"), flags.pop("scheduler")) as executor:
        job = partial(to.teach_learner, executor=executor, **keywords)
        batch.run(
            sources,
            partial(load, kind="learner", **flags),
            [partial(job, solver=solver) for solver in solvers],
        )
    report_dimensions(batch, style, output)
    batch.draw()
    return batch.code
