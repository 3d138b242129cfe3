"""Letting a caller stop a long loop, in code that knows nothing of deadlines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

Check = Callable[[], None]
"""Raises if the work should stop."""

SCORES_A_CHECK = 2**21
"""Pairs of a witness and a concept that a learner scores between two checks. A tuning value."""
# A tuning value. Work on no more items than this is never stopped.
_ITEMS_A_CHECK = 64


def never_stop() -> None:
    """The check of work that has no deadline."""


def paced(items: Iterable[Item], check: Check) -> Iterator[Item]:
    """The items, with a check after every few."""
    for chunk in paced_chunks(items, check):
        yield from chunk


def paced_chunks(items: Iterable[Item], check: Check, size: int = 0) -> Iterator[list[Item]]:
    """Lists of `size` items, or of a few if that is more, with a check between each two."""
    waiting, size = iter(items), max(size, _ITEMS_A_CHECK)
    chunk = list(islice(waiting, size))
    while chunk:
        yield chunk
        if chunk := list(islice(waiting, size)):
            check()
