"""The flags that name one learner, and say what its lesson must reach."""

import re
from collections.abc import Mapping
from typing import Any

import click

import teachopt as to
from teachopt.cli.options import Flags

_LIMITS = re.compile(r"\s*(\d{0,18})\s*,\s*(\d{0,18})\s*")
_FOR_ANY_POLICY = "max-margin"
# The flags of `teach` that are for the whole family of learners, and their values when not used.
_FAMILY_FLAGS = {
    "method": "exact",
    "on_conflict": "error",
    "explain": False,
    "costs": None,
    "episodes": None,
    "tolerance": None,
}


def _limits(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> tuple[int, int | None] | None:
    if text is None:
        return None
    found = _LIMITS.fullmatch(text)
    if found is None:
        raise click.BadParameter("expected LEAST,MOST such as 1,3; for no limit write 1, or ,3")
    least, most = int(found[1] or 0), int(found[2]) if found[2] else None
    if most is not None and most < least:
        raise click.BadParameter(f"the least, {least}, is above the most, {most}")
    return least, most


learner = click.option(
    "--learner",
    metavar="NAME",
    help="Only this one: max-margin, nearest-neighbor, or a scikit-learn classifier such as "
    "LogisticRegression or 'SVC(C=10)'.",
)
flags = Flags(
    click.option(
        "--accuracy",
        type=float,
        metavar="SHARE",
        help="The learner must get this share right, such as 0.95. Default: 1.",
    ),
    click.option(
        "--per-class",
        metavar="LEAST,MOST",
        callback=_limits,
        help="The lesson's rows of each class. Either may be left out.",
    ),
)


def require_coherent(values: Mapping[str, Any]) -> None:
    """Refuse flags that do not go together, before any source is read."""
    if values["learner"] is None:
        require_no_goal(values)
        return
    for name, unused in _FAMILY_FLAGS.items():
        if values[name] != unused:
            raise to.InputError(
                f"{_flag(name)} is for a lesson that teaches every consistent learner; "
                "it does not combine with --learner"
            )
    if values["budget"] is not None and values["accuracy"] is not None:
        raise to.InputError(
            "give --budget (the best lesson of a size) or --accuracy (the smallest that reaches "
            "it), not both"
        )


def require_no_goal(values: Mapping[str, Any]) -> None:
    """Where no learner is named."""
    for name in flags.names:
        if values.get(name) is not None:
            raise to.InputError(f"{_flag(name)} needs --learner, such as --learner max-margin")


def require_rows(instance: object, name: str | None) -> None:
    if name not in (None, _FOR_ANY_POLICY) and isinstance(instance, to.LinearInstance):
        raise to.InputError(
            f"a policy takes only --learner {_FOR_ANY_POLICY}; "
            "the others need a table of labelled rows, read with --label COLUMN"
        )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
