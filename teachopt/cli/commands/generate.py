"""`teachopt generate`."""

import click

import teachopt as to
from teachopt.cli.sources import built_in


@click.command()
@click.argument("family")
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .json, .csv, .npz or .cxt file."
)
def generate(family: str, output: str) -> None:
    """Save a FAMILY's instance, such as maze:5, or library:NAME, as a file."""
    to.write(built_in(family), output)
