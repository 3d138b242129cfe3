"""A SOURCE: a file, or a family with its sizes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import teachopt as to


@dataclass(frozen=True)
class Family:
    parameters: str
    summary: str
    make: Callable[..., Any]


FAMILIES = {
    "diamonds": Family(
        "N",
        "policy: pick the diamond with most edges from N slots",
        lambda n: to.families.diamonds(n),
    ),
    "maze": Family("N", "policy: an N x N grid, local features", lambda n: to.families.maze(n)),
    "maze-global": Family(
        "N",
        "policy: an N x N grid, global features",
        lambda n: to.families.maze(n, features="global"),
    ),
    "tower": Family(
        "N", "policy: regular polygons with 2 to N sides", lambda n: to.families.polygon_tower(n)
    ),
}
# One letter before a colon is a Windows drive.
_FAMILY_LIKE = re.compile(r"[A-Za-z][\w-]+:[^/\\]*")


def load(source: str, kind: type | None = None, **reading: Any) -> Any:
    """The instance that a source names. A file wins over a family of the same name."""
    is_family = source in FAMILIES or _FAMILY_LIKE.fullmatch(source)
    if is_family and not os.path.exists(source):
        instance = make_family(source)
    else:
        instance = to.read(source, **{key: value for key, value in reading.items() if value})
    if not isinstance(instance, kind or to.LinearInstance):
        found = (
            "a list of results" if isinstance(instance, list) else f"a {type(instance).__name__}"
        )
        raise to.InputError(
            f"{source} is {found}; expected a {(kind or to.LinearInstance).__name__}"
        )
    return instance


def make_family(source: str) -> Any:
    from teachopt.data.arguments import one_of

    name, _, sizes = source.partition(":")
    family = FAMILIES[one_of(name, FAMILIES, "family")]
    numbers = sizes.split(",") if sizes else []
    expected = family.parameters.count(",") + bool(family.parameters)
    if len(numbers) != expected or not all(re.fullmatch(r"-?\d{1,30}", n) for n in numbers):
        raise to.InputError(f"{source}: write {usage(name)}, with whole numbers")
    return family.make(*map(int, numbers))


def usage(name: str) -> str:
    return f"{name}:{FAMILIES[name].parameters}".rstrip(":")
