"""`teachopt export`."""

from typing import Any

import click

import teachopt as to
from teachopt.cli import constraints, options
from teachopt.cli.exits import warnings_as_notes
from teachopt.cli.report import require_writable
from teachopt.cli.sources import WholeInstance, load


@click.command()
@click.argument("source")
@click.option("--formulation", required=True, help="See: teachopt list formulations.")
@click.option("-o", "--output", required=True, metavar="FILE", help="An .lp or .mps file.")
@click.option("--direction", type=int, help="For extreme-ray: the direction to test. Default: 0.")
@click.option("--concept", help="The one concept to teach, where that applies.")
@click.option("--positive", is_flag=True, default=None, help="Witnesses are sets of elements.")
@click.option("--multisets", is_flag=True, default=None, help="Witnesses are multisets.")
@click.option("--max-size", type=int, help="List no larger witness.")
@options.empty_witness
@options.prior
@constraints.flags
@options.tolerance
@options.reading
def export(source: str, formulation: str, output: str, **flags: Any) -> None:
    """Write a problem as an LP or MPS file, for any solver."""
    require_writable(output, [source])
    reading = options.reading.take(flags)
    keywords = constraints.take_constraints(flags)
    # Every flag that is left is an option of some formulation.
    keywords.update(options.given(**flags))
    instance = load(source, **reading)
    if "concept" in keywords:
        keywords["concept"] = _concept_named(keywords["concept"], instance)
    with warnings_as_notes("note"):
        to.write_model(to.build_model(instance, formulation, **keywords), output)


def _concept_named(text: str, instance: WholeInstance) -> object:
    """The label that is written this way. Failing that the text, for `build_model` to refuse."""
    if isinstance(instance, to.LinearInstance):
        return text
    return {str(label): label for label in instance.concepts}.get(text, text)
