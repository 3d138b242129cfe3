"""`teachopt export`."""

from typing import Any

import click
from click.core import ParameterSource

import teachopt as to
from teachopt.cli import modelling
from teachopt.cli.output import show, warnings_as_notes
from teachopt.cli.sections import Command

_SUITE_FLAGS = ("suite", "file_format", "output")


@click.command(cls=Command)
@click.argument("source", required=False)
@click.option("--suite", metavar="S", help="In place of a SOURCE: quick, standard or open.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["mps", "lp"], case_sensitive=False),
    help="Of a suite's files. Default: mps.",
)
@click.option(
    "-o", "--output", required=True, metavar="PATH", help="An .lp or .mps file; a suite's folder."
)
@modelling.flags
def export(
    source: str | None, suite: str | None, file_format: str | None, output: str, **flags: Any
) -> None:
    """Write a problem as an LP or MPS file, for any solver.

    With --suite, write each of the library's problems in it, and a .solu file of their optima.
    """
    if source is not None and suite is None:
        if file_format is not None:
            raise click.UsageError("--format is for --suite; end the file's name with .lp or .mps")
        _, model = modelling.built(source, flags)
        with warnings_as_notes("note"):
            to.write_model(model, output)
    elif suite is not None and source is None:
        _export_suite(suite, output, file_format or "mps")
    else:
        raise click.UsageError("give either a SOURCE or --suite")


def _export_suite(suite: str, folder: str, file_format: str) -> None:
    from teachopt.library.export import write_suite

    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if is_given and option.name not in _SUITE_FLAGS:
            raise click.UsageError(f"{option.opts[0]} is for a SOURCE; a suite's models are fixed")
    optima = write_suite(suite, folder, file_format)
    show(f"wrote {len(to.library.names(suite))} models, and their optima in {optima}\n")
