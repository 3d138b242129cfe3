"""The library's problems."""

from teachopt import families
from teachopt.core.arguments import one_of
from teachopt.library.entry import Entry

SUITES = ("quick", "standard", "open")
PREFIX = "library:"

_ENTRIES = (
    Entry(
        name="tower-12",
        suite="quick",
        make=lambda: families.polygon_tower(12),
        formulation="set-cover",
        lower=6,
        upper=6,
    ),
    Entry(
        name="warmuth-vcd",
        suite="quick",
        make=families.warmuth,
        formulation="shattered-set",
        lower=2,
        upper=2,
    ),
)
ENTRIES = {entry.name: entry for entry in _ENTRIES}


def entry(name: str) -> Entry:
    """By its name, with or without `library:`."""
    return ENTRIES[one_of(name.removeprefix(PREFIX), ENTRIES, "library instance")]


def names(suite: str | None = None) -> list[str]:
    """The names of one suite's instances, or of all."""
    if suite is not None:
        one_of(suite, SUITES, "suite")
    return [name for name, found in ENTRIES.items() if suite in (None, found.suite)]


def load(name: str) -> object:
    """The instance of that name."""
    return entry(name).make()
