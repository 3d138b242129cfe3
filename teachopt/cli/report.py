"""Results as a table, CSV or JSON, on standard output or in a file."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import click

import teachopt as to

Row = Mapping[str, Any]


def table_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from teachopt.core.labels import printable

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, name in enumerate(header):
        is_numeric = all(isinstance(row[place], Real | None) for row in rows)
        table.add_column(name, justify="right" if is_numeric else "left")
    for row in rows:
        # Text, so that brackets in a label are not read as markup.
        table.add_row(*(Text("-" if cell is None else printable(cell)) for cell in row))
    stream = io.StringIO()
    Console(file=stream, width=10_000, color_system=None).print(table)
    return "".join(
        f"{line.rstrip()}\n" for line in stream.getvalue().replace("─", "-").splitlines()
    )


def require_writable(output: str | None, sources: Iterable[str] = ()) -> None:
    """Fail before the work, and not after it."""
    if output is None:
        return
    path = Path(output).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise to.InputError(f"cannot write {output}: {cause}")
    if path.is_file() and any(os.path.exists(name) and path.samefile(name) for name in sources):
        raise to.InputError(f"cannot write {output}: it is also an input")


def report(
    results: Sequence[Any], rows: Sequence[Row], text: str, style: str | None, output: str | None
) -> None:
    """Print or save: `text` as the table, `rows` as CSV, or `results` as JSON."""
    from teachopt.core.files import without_gzip, write_text
    from teachopt.formats.documents import json_text
    from teachopt.formats.tables.table import csv_text

    style = style or without_gzip(Path(output or "")).suffix.lower().lstrip(".")
    chosen = text
    if style == "json":
        chosen = json_text(
            [result if isinstance(result, dict) else result.to_dict() for result in results]
        )
    elif style == "csv":
        chosen = csv_text([rows[0], *(row.values() for row in rows)])
    if output is None:
        click.echo(chosen, nl=False)
        return
    try:
        write_text(output, chosen)
    finally:
        click.echo(text, nl=False)
