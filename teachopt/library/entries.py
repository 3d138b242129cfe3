"""The library's problems, from a TOML file for each suite. Reading those builds nothing."""

import tomllib
from collections.abc import Iterator
from functools import partial
from importlib import resources

from teachopt.core.arguments import one_of
from teachopt.library.entry import Entry, Instance, Size

SUITES = ("quick", "standard", "open")
PREFIX = "library:"


def _make(name: str, maker: str, *arguments: object) -> Instance:
    # This loads SciPy, which a list of names should not wait for.
    from teachopt.library.making import make

    return make(name, maker, arguments)


def _entries_of(suite: str) -> Iterator[Entry]:
    file = resources.files("teachopt.library") / "suites" / f"{suite}.toml"
    for name, record in tomllib.loads(file.read_text(encoding="utf-8")).items():
        lower, upper = record["bounds"] if "bounds" in record else (record["value"],) * 2
        yield Entry(
            name=name,
            suite=suite,
            make=partial(_make, name, *record["make"]),
            formulation=record["formulation"],
            options=record.get("options", {}),
            lower=lower,
            upper=upper,
            maximizes=record.get("maximizes", False),
            size=Size(*record["size"]),
            origin=record["origin"],
            evidence=record["evidence"],
        )


ENTRIES = {found.name: found for suite in SUITES for found in _entries_of(suite)}


def entry(name: str) -> Entry:
    """By its name, with or without `library:`."""
    bare = name.removeprefix(PREFIX) if isinstance(name, str) else name
    return ENTRIES[one_of(bare, ENTRIES, "library instance")]


def names(suite: str | None = None) -> list[str]:
    """The names of all instances, or of one suite's: "quick", "standard" or "open".

    Examples
    --------
    >>> names("quick")[:2]
    ['taxi', 'iris']
    """
    if suite is not None:
        one_of(suite, SUITES, "suite")
    return [name for name, found in ENTRIES.items() if suite in (None, found.suite)]


def load(name: str) -> Instance:
    """The instance of that name: a `LinearInstance`, a `Pool`, a `ConceptClass` or a `WSCLearner`.

    Examples
    --------
    >>> load("iris")
    LinearInstance('iris', states=150, actions=3, features=15)
    """
    return entry(name).make()
