"""Flags that several commands share, spelled once."""

import csv
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from teachopt.problems.examples import PRIORS

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_SOLVER_HELP = "highs, glpk, cbc, scip, or another name that Pyomo knows."
one_solver = click.option("--solver", default="highs", metavar="NAME", help=_SOLVER_HELP)
many_solvers = together(
    click.option(
        "--solver",
        "solvers",
        multiple=True,
        default=["highs"],
        metavar="NAME",
        help=f"{_SOLVER_HELP} Give several to compare.",
    ),
    click.option(
        "--repeat",
        type=click.IntRange(min=1),
        default=1,
        help="Run each row this often, for median times.",
    ),
)
tolerance = click.option(
    "--tolerance", type=float, help="Relative error of a feature value. Default: its precision."
)
solving = together(
    click.option("--time-limit", type=float, metavar="SECONDS", help="Stop early, with bounds."),
    click.option(
        "--presolve/--no-presolve", default=True, help="Without it, the solver does all the work."
    ),
    click.option("--seed", type=int, default=0, help="Fixes every random choice."),
)
prior = click.option(
    "--prior", type=click.Choice(PRIORS), help="For jdtd and wsctd. Default: free."
)
empty_witness = click.option(
    "--empty-witness/--no-empty-witness",
    default=None,
    help="Whether showing nothing counts as a witness. By default it does.",
)


def _columns(flag: str, text: str) -> Callable[[Any], Any]:
    def split(_context: Any, _option: Any, values: tuple[str, ...]) -> list[str] | None:
        return [name for row in csv.reader(values) for name in row] or None

    return click.option(flag, multiple=True, metavar="A,B,...", callback=split, help=text)


_features = _columns("--features", "The table's columns to use. Default: all.")
_decimal = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The table's decimal mark."
)
_sheet = click.option("--sheet", metavar="NAME", help="The sheet of an .xlsx workbook.")


def numbers(_context: Any, _option: Any, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter("expected numbers such as 1,-0.5,2") from None


_policy_tables = together(
    click.option("--state", metavar="COLUMN", help="The column that names the state."),
    click.option("--action", metavar="COLUMN", help="The column that names the action."),
    click.option("--chosen", metavar="COLUMN", help="The column that marks the choice."),
    click.option("--available", metavar="COLUMN", help="The column that marks what was on offer."),
    click.option(
        "--weights",
        metavar="W,W,...",
        callback=numbers,
        help="Replace the choices by these weights' own.",
    ),
    click.option("--wide", is_flag=True, help="A row a state, with columns such as price.bus."),
)
_grids = together(
    click.option("--header/--no-header", default=None, help="Whether the first row is a header."),
    click.option("--names/--no-names", default=None, help="Whether the first column has names."),
    click.option("--number-repeats", is_flag=True, help="Keep a repeated name, as 'frog (2)'."),
)
_concept_tables = together(
    _columns("--many-valued", "Columns that give an element for each value, or 'all'."),
    click.option(
        "--missing", type=click.Choice(["false", "value", "drop"]), help="What a ? cell means."
    ),
    click.option("--merge-repeats", is_flag=True, help="Keep one of the concepts that are equal."),
)
reading_policies = together(_policy_tables, _features, _decimal, _sheet)
reading_concepts = together(_features, _grids, _concept_tables, _sheet)
_replacement = click.option(
    "--replacement/--no-replacement", default=None, help="How a ground distribution is drawn from."
)
reading_learners = together(_replacement, _features, _decimal, _grids, _sheet)
reading = together(
    _policy_tables, _features, _decimal, _grids, _concept_tables, _replacement, _sheet
)
reporting = together(
    click.option(
        "--format",
        "style",
        type=click.Choice(["table", "json", "csv"]),
        help="Default: table, or the suffix of the output file.",
    ),
    click.option("-o", "--output", metavar="FILE", help="Save the results here."),
)


def given(**keywords: Any) -> dict[str, Any]:
    """The keywords whose flags were used."""
    return {key: value for key, value in keywords.items() if value is not None}


def take_solving(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the `solving` flags from a command's options, as keywords of a solving function."""
    taken = {key: options.pop(key) for key in ("time_limit", "presolve", "seed")}
    return {**taken, "progress": sys.stderr.isatty()}
