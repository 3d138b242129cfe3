"""`teachopt generate`."""

import click

import teachopt as to
from teachopt.cli.sections import Command
from teachopt.cli.sources import built_in


@click.command(cls=Command)
@click.argument("family")
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .json, .csv, .npz or .cxt file."
)
def generate(family: str, output: str) -> None:
    """Save a built-in problem as a file.

    FAMILY is a family with its size, such as maze:5, or a problem such as library:taxi.
    """
    to.write(built_in(family), output)
