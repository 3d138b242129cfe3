"""`teachopt export`."""

from typing import Any

import click
from click.core import ParameterSource

import teachopt as to
from teachopt.cli import class_limits, options, question
from teachopt.cli.output import show, warnings_as_notes
from teachopt.cli.sources import WholeInstance, library_entry, load_for

_SUITE_FLAGS = ("suite", "file_format", "output")


@click.command()
@click.argument("source", required=False)
@click.option(
    "--formulation", help="See: teachopt list formulations. Default for library:NAME: its own."
)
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
@click.option("--direction", type=int, help="For extreme-ray: the direction to test. Default: 0.")
@click.option("--concept", help="The one concept to teach, where that applies.")
@click.option("--positive", is_flag=True, default=None, help="Witnesses are sets of elements.")
@click.option("--multisets", is_flag=True, default=None, help="Witnesses are multisets.")
@click.option("--max-size", type=int, help="List no larger witness.")
@options.empty_witness
@options.prior
@class_limits.flags
@question.goal_flags
@question.flags
@options.tolerance
@options.reading
def export(
    source: str | None, suite: str | None, file_format: str | None, output: str, **flags: Any
) -> None:
    """Write a problem as an LP or MPS file, for any solver.

    With --suite, write each of the library's problems in it, and a .solu file of their optima.
    """
    if source is not None and suite is None:
        if file_format is not None:
            raise click.UsageError("--format is for --suite; end the file's name with .lp or .mps")
        _export_source(source, output, **flags)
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


def _export_source(source: str, output: str, formulation: str | None, **flags: Any) -> None:
    reading = options.reading.take(flags)
    limits = question.Asked(flags, reading)
    keywords = limits.given | class_limits.take_limits(flags)
    # Every flag that is left is an option of some formulation.
    keywords.update(options.given(**flags))
    entry = library_entry(source)
    if entry is not None and formulation in (None, entry.formulation):
        formulation, keywords = entry.formulation, {**entry.options, **keywords}
    if formulation is None:
        raise click.UsageError("Missing option '--formulation'. See: teachopt list formulations")
    with warnings_as_notes(source):
        instance = load_for(formulation, source, **reading)
    keywords |= limits.keywords(instance)
    if "concept" in keywords:
        keywords["concept"] = _concept_named(keywords["concept"], instance)
    with warnings_as_notes("note"):
        to.write_model(to.build_model(instance, formulation, **keywords), output)


def _concept_named(text: str, instance: WholeInstance) -> object:
    """The label that is written this way. Failing that the text, for `build_model` to refuse."""
    if isinstance(instance, to.LinearInstance | to.Pool):
        return text
    return {str(label): label for label in instance.concepts}.get(text, text)
