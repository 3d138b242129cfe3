"""`teachopt list`."""

import click

import teachopt as to
from teachopt.cli.output import show
from teachopt.cli.sections import Command
from teachopt.core.display import table_text


def _families() -> str:
    from teachopt.families.table import FAMILIES, usage

    rows = [(usage(name), family.summary) for name, family in FAMILIES.items()]
    return table_text(["family", "what it is"], rows)


def _instances() -> str:
    from teachopt.library.entries import ENTRIES

    header = ["instance", "suite", "formulation", "variables", "rows", "value"]
    rows = [
        (name, entry.suite, entry.formulation, *entry.size[:2], entry.value_text())
        for name, entry in ENTRIES.items()
    ]
    return table_text(header, rows)


def _measures() -> str:
    from teachopt.registry import MEASURES

    rows = [(name, entry.examples, entry.summary) for name, entry in MEASURES.items()]
    return table_text(["measure", "examples", "what it is"], rows)


def _formulations() -> str:
    from teachopt.api.modelling import FORMULATIONS

    rows = [(name, entry.takes.__name__, entry.question) for name, entry in FORMULATIONS.items()]
    return table_text(["formulation", "takes", "its optimum"], rows)


def _solvers() -> str:
    from teachopt.solvers.solver import INSTALL_COMMANDS

    installed = to.available_solvers()
    rows = [
        (name, "installed" if name in installed else f"missing: {command}")
        for name, command in INSTALL_COMMANDS.items()
    ]
    return table_text(["solver", "state"], rows)


_TOPICS = {
    "families": _families,
    "instances": _instances,
    "measures": _measures,
    "formulations": _formulations,
    "solvers": _solvers,
}


@click.command("list", cls=Command)
@click.argument("topic", type=click.Choice(list(_TOPICS)))
def list_names(topic: str) -> None:
    """Show the names that the other commands take."""
    show(_TOPICS[topic]())
