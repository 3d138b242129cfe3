"""Flags that several commands share, spelled once."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_SOLVER_HELP = "highs, glpk, cbc, scip, or another name that Pyomo knows."
one_solver = click.option("--solver", default="highs", metavar="NAME", help=_SOLVER_HELP)
many_solvers = click.option(
    "--solver",
    "solvers",
    multiple=True,
    default=["highs"],
    metavar="NAME",
    help=f"{_SOLVER_HELP} Repeat to compare.",
)
tolerance = click.option(
    "--tolerance", type=float, help="Relative error of a feature value. Default: its precision."
)
solving = _together(
    click.option("--time-limit", type=float, metavar="SECONDS", help="Stop early, with bounds."),
    click.option(
        "--presolve/--no-presolve", default=True, help="Without it, the solver does all the work."
    ),
    click.option("--seed", type=int, default=0, help="Fixes every random choice."),
)
reading = _together(
    click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark."),
)
reporting = _together(
    click.option(
        "--format",
        "style",
        type=click.Choice(["table", "json", "csv"]),
        help="Default: table, or the suffix of the output file.",
    ),
    click.option("-o", "--output", metavar="FILE", help="Save the results here."),
)


def take_solving(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the `solving` flags from a command's options, as keywords of a solving function."""
    taken = {key: options.pop(key) for key in ("time_limit", "presolve", "seed")}
    return {**taken, "progress": sys.stderr.isatty()}
