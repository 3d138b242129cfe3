"""Flags that several commands share, spelled once."""

import csv
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from teachopt.classes.examples import PRIORS

Command = TypeVar("Command", bound=Callable[..., Any])


class Flags:
    """Options that belong together. As a decorator, it adds them all to a command."""

    def __init__(self, *options: Callable[[Any], Any]) -> None:
        self._options = options

    def __call__(self, command: Command) -> Command:
        for option in reversed(self._options):
            command = option(command)
        return command

    @property
    def names(self) -> list[str]:
        """The keywords under which click passes their values."""
        bare_command = click.command()(self(lambda: None))
        return [option.name for option in bare_command.params if option.name]

    def take(self, values: dict[str, Any]) -> dict[str, Any]:
        """Move these flags' values out of those that a command was called with."""
        names = self.names
        return {name: values.pop(name) for name in list(values) if name in names}


_SOLVER_HELP = "The solver's name, which may have settings: 'highs(presolve=off, threads=1)'."
one_solver = click.option("--solver", default="highs", metavar="NAME", help=_SOLVER_HELP)
many_solvers = Flags(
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
        help="Solve this many times, and report the median time.",
    ),
)
tolerance = click.option(
    "--tolerance",
    type=float,
    help="The relative error to allow in a feature's value. By default, that of its number type.",
)
solving = Flags(
    click.option(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="Stop then, and give the best answer so far.",
    ),
    click.option(
        "--presolve/--no-presolve",
        default=True,
        help="Whether to try teachopt's own shortcuts before the solver. By default it does.",
    ),
    click.option("--seed", type=int, default=0, help="This number fixes every random choice."),
)
prior = click.option(
    "--prior",
    type=click.Choice(PRIORS),
    help="For the measures jdtd and wsctd: whether the learner may have any prior. Default: free.",
)
mistakes = Flags(
    click.option("--lost", type=int, help="The lesson must survive this many missing examples."),
    click.option("--flipped", type=int, help="The lesson must survive this many wrong labels."),
    click.option(
        "--noise",
        type=float,
        help="A noisy learner keeps this share of its belief in a concept that an example refutes.",
    ),
    click.option(
        "--error",
        type=float,
        help="The share of elements that a noisy learner may get wrong, on average.",
    ),
)
beliefs = click.option(
    "--prior",
    metavar="P,P,...|FILE",
    help="A noisy learner's first belief in each concept. Some measures take 'uniform' here.",
)
empty_witness = click.option(
    "--empty-witness/--no-empty-witness",
    default=None,
    help="Whether a concept may be taught by showing nothing. By default it may.",
)


class _MeasureName(click.ParamType):  # type: ignore[type-arg]  # generic only from click 8.4
    """A choice whose names are looked up on use, so that `--help` does not wait for SciPy."""

    name = "measure"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from teachopt.registry import MEASURES

        return click.Choice(list(MEASURES), case_sensitive=False).convert(value, param, ctx)


def measures(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--measure",
        "measures",
        multiple=True,
        type=_MeasureName(),
        metavar="M",
        help=f"A name from 'teachopt list measures'. Repeat for several. Default: {default}.",
    )


def _column_names(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    """Each value is a line of CSV, so that a quoted name may hold a comma."""
    return [name for row in csv.reader(values) for name in row] or None


def _numbers(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> list[float] | None:
    if text is None:
        return None
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter("expected numbers such as 1,-0.5,2") from None


def _actions(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> dict[str, str] | None:
    """A bare name stands for itself."""
    if text is None:
        return None
    actions: dict[str, str] = {}
    for item in (item for row in csv.reader(text.splitlines()) for item in row):
        code, equals, name = map(str.strip, item.partition("="))
        if code in actions:
            raise click.BadParameter(f"{code!r} comes twice")
        actions[code] = name if equals else code
    return actions


def _columns(flag: str, text: str) -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, metavar="A,B,...", callback=_column_names, help=text)


_features = _columns("--features", "The table's columns to use. Default: all.")
_decimal = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The table's decimal mark."
)
_file = Flags(
    click.option("--sheet", metavar="NAME", help="The sheet of an .xlsx workbook."),
    click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1251."),
)
_policy_tables = Flags(
    click.option(
        "--label", metavar="COLUMN", help="Each row is an example, and this column is its class."
    ),
    click.option("--state", metavar="A[,B]", help="The column, or columns, that name the state."),
    click.option("--action", metavar="COLUMN", help="The column that names the action."),
    click.option("--chosen", metavar="COLUMN", help="The column that marks the choice."),
    click.option("--available", metavar="COLUMN", help="The column that marks what was on offer."),
    click.option(
        "--weights",
        metavar="W,W,...",
        callback=_numbers,
        help="Teach the choices that these weights would make, in place of the table's.",
    ),
    click.option(
        "--wide", is_flag=True, help="Each row is a state, with columns such as price.bus."
    ),
    click.option(
        "--actions",
        metavar="A,B|1=A,2=B",
        callback=_actions,
        help="With --wide: list the actions, or say which action each code stands for.",
    ),
)
_header = click.option(
    "--header/--no-header", default=None, help="Whether the first row is a header."
)
_number_repeats = click.option(
    "--number-repeats", is_flag=True, help="Keep a repeated name, as 'frog (2)'."
)
_grids = Flags(
    _header,
    click.option("--names/--no-names", default=None, help="Whether the first column has names."),
    _number_repeats,
)
_cells = Flags(
    _columns("--many-valued", "Columns to split into a yes or no for each value, or 'all'."),
    click.option(
        "--missing",
        type=click.Choice(["false", "value", "drop"]),
        help="Read a missing cell as false, or as a value of its own, or drop its row.",
    ),
)
_concept_tables = Flags(
    _cells,
    click.option("--merge-repeats", is_flag=True, help="Keep one of the concepts that are equal."),
    click.option("--pairs", is_flag=True, help="Each row is a concept and one of its elements."),
)
reading_policies = Flags(
    _policy_tables, _features, _decimal, _header, _number_repeats, _cells, _file
)
reading_concepts = Flags(_features, _grids, _concept_tables, _file)
_replacement = click.option(
    "--replacement/--no-replacement",
    default=None,
    help="Whether the learner thinks that an example can be drawn twice.",
)
reading_learners = Flags(_replacement, _features, _decimal, _grids, _file)
reading = Flags(_policy_tables, _features, _decimal, _grids, _concept_tables, _replacement, _file)
reporting = Flags(
    click.option(
        "--format",
        "style",
        type=click.Choice(["table", "json", "csv"]),
        help="How to write the results. Default: as the output file's suffix says, or table.",
    ),
    click.option("-o", "--output", metavar="FILE", help="Save the results here."),
)


def given(**keywords: Any) -> dict[str, Any]:
    """The keywords whose flags were used."""
    return {key: value for key, value in keywords.items() if value is not None}


def take_solving(values: dict[str, Any]) -> dict[str, Any]:
    """Move the `solving` flags out of a command's values, as keywords of a solving function."""
    return {**solving.take(values), "progress": sys.stderr.isatty()}
