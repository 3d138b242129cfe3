"""`teachopt find-class`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import class_limits, options
from teachopt.cli.exits import Exit, note, note_stop
from teachopt.cli.report import Row, effort_columns, report, wrapped
from teachopt.core.files import without_gzip
from teachopt.core.status import Status

if TYPE_CHECKING:
    from teachopt.results.found_class import FoundClass

_CLASS_SUFFIXES = (".csv", ".cxt", ".json")


@click.command("find-class")
@click.argument("points", type=int)
@class_limits.flags
@click.option("--save-class", metavar="FILE", help="Save the class itself: .csv, .cxt or .json.")
@options.one_solver
@options.solving
@options.reporting
def find_class(
    points: int,
    save_class: str | None,
    solver: str,
    style: str | None,
    output: str | None,
    **flags: Any,
) -> int:
    """Find the smallest or largest class within limits on its measures.

    Try: teachopt find-class 5 --at-most vcd=2 --at-least rtd=3
    """
    _require_class_file(save_class)
    limits = class_limits.take_limits(flags)
    found = to.find_class(points, **limits, solver=solver, **options.take_solving(flags))
    try:
        report([found], [_row(found)], "".join(map(wrapped, str(found).split("\n"))), style, output)
    finally:
        _save(found, save_class)
    stopped = found.stats["stopped"]
    is_proved = found.status in (Status.OPTIMAL, Status.INFEASIBLE)
    if stopped == "interrupt" or (stopped and not is_proved):
        return note_stop("find-class", stopped)
    return Exit.ANSWERED


def _require_class_file(path: str | None) -> None:
    if path is not None and without_gzip(Path(path)).suffix.lower() not in _CLASS_SUFFIXES:
        raise to.InputError(
            f"cannot write a class to {path}; end the name with .csv, .cxt or .json"
        )


def _save(found: "FoundClass", path: str | None) -> None:
    if path is not None and found.concepts is None:
        note(path, "not written, since no class was found")
    elif path is not None:
        to.write(found.concepts, path)


def _row(found: "FoundClass") -> Row:
    return {
        "points": found.question["points"],
        "solver": found.stats["solver"],
        "status": found.status,
        "size": found.size,
        "lower_bound": found.lower_bound,
        "upper_bound": found.upper_bound,
        **effort_columns(found),
        "evidence": found.evidence,
        "decided_by": found.stats["decided_by"],
        "concepts": " ".join(map(str, found.concepts or ())),
    }
