"""`teachopt find-class`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import teachopt as to
from teachopt.cli import class_limits, options
from teachopt.cli.exits import exit_of, note
from teachopt.cli.report import report
from teachopt.core.display import page_text
from teachopt.core.files import without_gzip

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
        report([found], [found.summary()], page_text([found]), style, output)
    finally:
        _save(found, save_class)
    return exit_of(found, "find-class")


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
