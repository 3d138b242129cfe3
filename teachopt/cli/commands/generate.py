"""`teachopt generate`."""

import click

import teachopt as to
from teachopt.cli.report import require_writable
from teachopt.cli.sources import built_in


@click.command()
@click.argument("family")
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .json, .csv, .npz or .cxt file."
)
def generate(family: str, output: str) -> None:
    """Save a FAMILY's instance, such as maze:5, or library:NAME, as a file."""
    require_writable(output)
    to.write(built_in(family), output)
