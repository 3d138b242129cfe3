"""`teachopt dimension`."""

from functools import partial
from typing import Any

import click

import teachopt as to
from teachopt.cli import options, pictures, workers
from teachopt.cli.measuring import measure_all
from teachopt.cli.sources import CONCEPTS


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@options.measures("the whole profile")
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
    return measure_all(sources, CONCEPTS, jobs, **flags)
