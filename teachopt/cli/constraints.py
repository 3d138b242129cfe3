"""The flags that constrain a lesson. Each takes numbers, typed or in a file."""

import os
import re
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import Flags
from teachopt.core.files import as_path

_BETWEEN_JSON_LISTS = r"\]\s*,\s*\["
_SLASH_OR_LINE_BREAK = r"/|\s*\n\s*"
_WORD = r"[^\s,;\[\]]+"
_LONGEST_QUOTE = 40

flags = Flags(
    click.option("--costs", metavar="C,C,...|FILE", help="One for each state."),
    click.option("--shown", metavar="STATES|FILE", help="Indices of the states already seen."),
    click.option("--forbidden", metavar="STATES|FILE", help="States that may not be shown."),
    click.option("--targets", metavar="STATES|FILE", help="The learner need be right only here."),
    click.option("--budget", type=int, help="Get the most states right with this many."),
    click.option(
        "--episodes",
        metavar="0,1/2,3|FILE|policy",
        help="States that come only whole: typed, a line each, or by following the policy.",
    ),
)


def take_constraints(values: dict[str, Any]) -> dict[str, Any]:
    """Move these flags out of a command's values. Those in use become keywords of `teach`."""
    taken = flags.take(values)
    return {name: _parsed(name, taken[name]) for name in flags.names if taken[name] is not None}


def _parsed(name: str, value: object) -> object:
    if not isinstance(value, str):  # click has converted it
        return value
    if name == "episodes":
        return value if value == "policy" else _number_lists(name, value)
    return _one_list(name, _number_lists(name, value))


def _one_list(name: str, lists: list[list[float]]) -> list[float]:
    """Refuses a second column, or a mask, which would otherwise be read as more numbers."""
    if len(lists) > 1 and any(len(row) > 1 for row in lists):
        raise to.InputError(f"--{name} takes one row or one column of numbers, with decimal points")
    numbers = [number for row in lists for number in row]
    if name != "costs" and len(set(numbers)) < len(numbers):
        raise to.InputError(f"--{name} repeats a number; it takes state indices, not a mask")
    return numbers


def _number_lists(name: str, value: str) -> list[list[float]]:
    # Decoding text takes a library that `--help` should not wait for.
    from teachopt.formats.contents import decode, naming, read_bytes

    text = value
    if os.path.exists(value):
        with naming(value):
            text = decode(read_bytes(as_path(value)))
    # A file may have the flag's name as its header.
    text = text.strip().removeprefix(name).strip()
    parts = re.split(_BETWEEN_JSON_LISTS if "[" in text else _SLASH_OR_LINE_BREAK, text)
    try:
        return [[_number(word) for word in re.findall(_WORD, part)] for part in parts]
    except ValueError as error:
        # Python's message ends with the word, in quotes.
        word = str(error).rpartition(": ")[2][:_LONGEST_QUOTE]
        raise to.InputError(
            f"--{name} takes numbers such as 3,5,8, or a file of them; got {word}"
        ) from None


def _number(word: str) -> float:
    return int(word) if word.lstrip("-").isdecimal() else float(word)
