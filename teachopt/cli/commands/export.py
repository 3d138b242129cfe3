"""`teachopt export`."""

from typing import Any

import click

import teachopt as to
from teachopt.cli import constraints, options
from teachopt.cli.exits import warnings_as_notes
from teachopt.cli.report import require_writable
from teachopt.cli.sources import load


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
    from teachopt.catalogue.formulations import FORMULATIONS

    require_writable(output, [source])
    keywords = constraints.take_constraints(flags)
    # The flags that some formulation takes go to the builder, and the rest to the reader.
    known = {option for record in FORMULATIONS.values() for option in record.options}
    keywords.update(
        options.given(**{name: flags.pop(name) for name in list(flags) if name in known})
    )
    instance = load(source, **flags)
    if "concept" in keywords:
        by_text = {str(label): label for label in getattr(instance, "concepts", ())}
        keywords["concept"] = by_text.get(keywords["concept"], keywords["concept"])
    with warnings_as_notes("note"):
        to.write_model(to.build_model(instance, formulation, **keywords), output)
