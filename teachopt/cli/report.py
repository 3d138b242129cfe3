"""Results as a table, CSV or JSON, on standard output or in a file."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Protocol

import click

import teachopt as to
from teachopt.core.display import Summary, Table
from teachopt.core.files import without_gzip, write_text


class Serializable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def chosen_style(style: str | None, output: str | None) -> str | None:
    """The one asked for, or else the one that the output's suffix names."""
    if style is None and output is not None:
        return without_gzip(Path(output)).suffix.lower().lstrip(".")
    return style


def report(
    results: Sequence[Serializable | dict[str, Any]],
    rows: Sequence[Summary],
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
        formatted = Table.of(rows).csv()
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
