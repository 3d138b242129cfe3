"""Results as a table, CSV or JSON, on standard output or in a file."""

import io
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

import click

import teachopt as to
from teachopt.core.files import csv_text, without_gzip, write_text
from teachopt.core.wording import MOST_LISTED

if TYPE_CHECKING:
    from teachopt.results.found_class import FoundClass

Row = Mapping[str, object]
PAGE_WIDTH = 100
_INDENT = " " * 4
# So wide that no cell is ever wrapped.
_CONSOLE_WIDTH = 10_000


class Serializable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def effort_columns(result: "to.Lesson | to.Dimension | FoundClass") -> Row:
    seconds = result.stats["seconds"]
    return {
        "solver_calls": result.stats["solver_calls"],
        "build": round(seconds["build"], 3),
        "solve": round(seconds["solve"], 3),
        "seconds": round(seconds["total"], 3),
    }


def table_text(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    width: int = _CONSOLE_WIDTH,
    *,
    stacked: bool = False,
) -> str:
    """Cells are wrapped to fit the width. A `stacked` header has a word a line."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from teachopt.core.labels import printable

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, name in enumerate(header):
        is_numeric = all(isinstance(row[place], Real | None) for row in rows)
        justify: Literal["left", "right"] = "right" if is_numeric else "left"
        title = printable(name).replace(" ", "\n" if stacked else " ")
        table.add_column(Text(title), justify=justify, overflow="fold")
    for row in rows:
        # Text, so that brackets in a label are not read as markup.
        table.add_row(*(Text("-" if cell is None else printable(cell)) for cell in row))
    stream = io.StringIO()
    # Left to itself, rich would write to a notebook's cell, or crop to a dumb terminal's width.
    Console(
        file=stream,
        width=width,
        color_system=None,
        force_terminal=False,
        force_jupyter=False,
        legacy_windows=False,
    ).print(table)
    lines = stream.getvalue().replace("─", "-").splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def text_width(text: str) -> int:
    """The terminal columns of the longest line."""
    from rich.cells import cell_len

    return max(map(cell_len, text.splitlines()), default=0)


def wrapped(line: str) -> str:
    """A line broken to fit the page: after a comma if that will do, and otherwise between words."""
    from teachopt.core.labels import printable

    first, *items = re.split(r"(?<=,) ", printable(line))
    lines = [first]
    for item in items:
        if text_width(f"{lines[-1]} {item}") <= PAGE_WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(_INDENT + item)
    fill = partial(textwrap.fill, width=PAGE_WIDTH, subsequent_indent=_INDENT)
    return "".join(f"{fill(part)}\n" for part in lines)


def short_table(header: Sequence[str], rows: Sequence[Sequence[object]], remedy: str) -> str:
    return table_text(header, rows[:MOST_LISTED]) + hidden_note(len(rows), remedy)


def hidden_note(count: int, remedy: str) -> str:
    """What follows the first `MOST_LISTED` of so many items."""
    return f"... and {count - MOST_LISTED} more; {remedy}\n" if count > MOST_LISTED else ""


def chosen_style(style: str | None, output: str | None) -> str | None:
    """The one asked for, or else the one that the output's suffix names."""
    if style is None and output is not None:
        return without_gzip(Path(output)).suffix.lower().lstrip(".")
    return style


def report(
    results: Sequence[Serializable | dict[str, Any]],
    rows: Sequence[Row],
    text: str,
    style: str | None,
    output: str | None,
) -> None:
    """Print or save: `text` as the table, `rows` as CSV, or `results` as JSON."""
    from teachopt.formats.documents import json_text

    style = chosen_style(style, output)
    if style == "json":
        documents = [one if isinstance(one, dict) else one.to_dict() for one in results]
        formatted = json_text(documents)
    elif style == "csv":
        header = list(rows[0])
        formatted = csv_text([header, *(row.values() for row in rows)])
    else:
        formatted = text
    deliver(formatted, text, output)


def deliver(formatted: str, text: str, output: str | None) -> None:
    """Print what is formatted; or save that, and print the text."""
    if output is None:
        with _as_utf8() if formatted is not text else nullcontext():
            show(formatted)
        return
    try:
        write_text(output, formatted)
    except to.InputError:
        # The work is not lost. If the screen fails as well, the file is what was asked for.
        with suppress(to.InputError):
            show(text)
        raise
    show(text)


@contextmanager
def _as_utf8() -> Iterator[None]:
    """JSON and CSV are for programs, so they do not follow the console's code page."""
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper):
        yield
        return
    encoding, errors = stream.encoding, stream.errors
    stream.reconfigure(encoding="utf-8", errors=errors)
    yield
    stream.reconfigure(encoding=encoding, errors=errors)


def show(text: str) -> None:
    """Print on standard output, which may be a file on a full disk."""
    try:
        click.echo(text, nl=False)
    except BrokenPipeError:
        raise  # the reader has seen enough, and click ends quietly
    except OSError as error:
        raise to.InputError(f"cannot write standard output: {error.strerror or error}") from error
