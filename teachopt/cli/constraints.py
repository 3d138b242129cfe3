"""The flags that constrain a lesson. Each takes numbers, typed or in a file."""

import os
import re
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import given, together

_NAMES = ("costs", "shown", "forbidden", "targets", "budget", "episodes")

flags = together(
    click.option("--costs", metavar="C,C,...|FILE", help="One for each state."),
    click.option("--shown", metavar="STATES|FILE", help="Indices of the states already seen."),
    click.option("--forbidden", metavar="STATES|FILE", help="States that may not be shown."),
    click.option("--targets", metavar="STATES|FILE", help="The learner need be right only here."),
    click.option("--budget", type=int, help="Determine the most states with this many."),
    click.option(
        "--episodes",
        metavar="0,1/2,3|FILE|policy",
        help="States that come only whole: typed, a line each, or by following the policy.",
    ),
)


def take_constraints(options: dict[str, Any]) -> dict[str, Any]:
    """Remove these flags from a command's options, as keywords of `teach`."""
    taken = given(**{name: options.pop(name) for name in _NAMES})
    for name, value in taken.items():
        if name != "budget" and (name, value) != ("episodes", "policy"):
            lists = _number_lists(name, value)
            if name != "episodes":
                _require_plain_list(name, lists)
            taken[name] = (
                lists if name == "episodes" else [number for one in lists for number in one]
            )
    return taken


def _require_plain_list(name: str, lists: list[list[float]]) -> None:
    """A second column, or a mask, would otherwise be read as more numbers."""
    if len(lists) > 1 and any(len(one) > 1 for one in lists):
        raise to.InputError(f"--{name} takes one row or one column of numbers, with decimal points")
    numbers = [number for one in lists for number in one]
    if name != "costs" and len(set(numbers)) < len(numbers):
        raise to.InputError(f"--{name} repeats a number; it takes state indices, not a mask")


def _number_lists(name: str, value: str) -> list[list[float]]:
    from teachopt.core.files import as_path
    from teachopt.formats.contents import decode, naming, read_bytes

    text = value
    if os.path.exists(value):
        with naming(value):
            text = decode(read_bytes(as_path(value)))
    # JSON's brackets separate episodes as well as line breaks do.
    parts = re.split(
        r"\]\s*,\s*\[" if "[" in text else r"/|\s*\n\s*", text.strip().removeprefix(name).strip()
    )
    try:
        return [[_number(word) for word in re.findall(r"[^\s,;\[\]]+", part)] for part in parts]
    except ValueError as error:
        word = str(error).rpartition(": ")[2][:40]
        raise to.InputError(
            f"--{name} takes numbers such as 3,5,8, or a file of them; got {word}"
        ) from None


def _number(word: str) -> float:
    return int(word) if word.lstrip("-").isdecimal() else float(word)
