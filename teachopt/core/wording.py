"""Sentences that agree in number, and lists that end."""

import difflib
from collections.abc import Iterable, Sequence

MOST_LISTED = 20
"""The items of a printed list, or the rows of a printed table."""


def by_number(count: float, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def count_of(count: float, noun: str, plural: str | None = None) -> str:
    """Such as "1 example" and "2 examples"."""
    return f"{count} {by_number(count, noun, plural or noun + 's')}"


def cut_short(texts: Sequence[str], most: int = MOST_LISTED, joint: str = ", ") -> str:
    """The first few texts, and the number of the others."""
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return joint.join(texts[:most]) + rest


def near_miss(value: object, choices: Iterable[str]) -> str:
    """A suggestion to add to an error, if the value looks like a slip for one of the choices."""
    close = difflib.get_close_matches(str(value).lower(), choices, n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
