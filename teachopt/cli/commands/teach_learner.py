"""`teachopt teach-learner`."""

from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.measuring import measure_all
from teachopt.cli.sources import LEARNER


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
    **flags: Any,
) -> int:
    """Find each concept's smallest witness for a given learner.

    A SOURCE is a ground distribution: a row of probabilities or counts for each concept.
    """
    asked = options.given(max_size=max_size, empty_witness=empty_witness)
    return measure_all(sources, LEARNER, [partial(to.teach_learner, **asked)], **flags)
