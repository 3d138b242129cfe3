"""`teachopt export` and `teachopt generate`."""

from typing import Any

import click

import teachopt as to
from teachopt.cli import options
from teachopt.cli.report import require_writable
from teachopt.cli.sources import load, make_family


@click.command()
@click.argument("source")
@click.option("--formulation", required=True, help="See: teachopt list formulations.")
@click.option("-o", "--output", required=True, metavar="FILE", help="An .lp or .mps file.")
@click.option("--direction", type=int, help="For extreme-ray: the direction to test. Default: 0.")
@options.tolerance
@options.reading
def export(
    source: str,
    formulation: str,
    output: str,
    direction: int | None,
    tolerance: float | None,
    **flags: Any,
) -> None:
    """Write a problem as an LP or MPS file, for any solver."""
    require_writable(output, [source])
    given = {"direction": direction, "tolerance": tolerance}
    keywords = {key: value for key, value in given.items() if value is not None}
    to.write_model(to.build_model(load(source, **flags), formulation, **keywords), output)


@click.command()
@click.argument("family")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .json, .csv or .npz file.")
def generate(family: str, output: str) -> None:
    """Save a FAMILY's instance, such as maze:5, as a file."""
    require_writable(output)
    to.write(make_family(family), output)
