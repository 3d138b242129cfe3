"""The flags that say which class to search for."""

import re
from typing import Any

import click

from teachopt.cli.options import Flags, given

_LIMIT = re.compile(r"\s*([^=\s]+)\s*=\s*(\d{1,9})\s*", re.ASCII)


def _limits(
    _context: click.Context, _option: click.Parameter, values: tuple[str, ...]
) -> dict[str, int] | None:
    limits: dict[str, int] = {}
    for text in (part for value in values for part in value.split(",")):
        if (found := _LIMIT.fullmatch(text)) is None:
            raise click.BadParameter(
                f"expected a measure and a whole number, as vcd=2; got {text!r}"
            )
        measure, limit = found[1].lower(), int(found[2])
        if limits.setdefault(measure, limit) != limit:
            raise click.BadParameter(f"{measure} is given two different limits")
    return limits or None


def _limit_option(flag: str, text: str) -> Any:
    return click.option(flag, multiple=True, metavar="M=K", callback=_limits, help=text)


flags = Flags(
    _limit_option("--at-most", "The class has measure M at most K, as vcd=2. Repeat for several."),
    _limit_option("--at-least", "The class has measure M at least K. Repeat for several."),
    click.option("--largest", is_flag=True, help="Seek the most concepts, not the fewest."),
)


def take_limits(values: dict[str, Any]) -> dict[str, Any]:
    """Move these flags out of a command's values, as keywords of `find_class`."""
    taken = flags.take(values)
    size = "largest" if taken.pop("largest") else None
    return given(**taken, size=size)
