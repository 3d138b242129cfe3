"""What a command gives back: its results, its notes on standard error, and its exit code."""

import io
import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import click

import teachopt as to
from teachopt.core.display import Summary, Table, plain
from teachopt.core.errors import NotRealizableError, SolverError, TeachoptError, TimeLimitError
from teachopt.core.files import without_gzip, write_text
from teachopt.core.status import Status

if TYPE_CHECKING:
    from teachopt.extremal.found_class import FoundClass

EXPECTED_ERRORS = (TeachoptError, MemoryError)


class Exit(IntEnum):
    """With several rows, the command exits with the largest."""

    ANSWERED = 0
    NO = 1
    BAD_INPUT = 2
    TIME_LIMIT = 3
    SOLVER = 4
    INTERRUPTED = 130


_ERROR_EXITS = {
    NotRealizableError: Exit.NO,
    TimeLimitError: Exit.TIME_LIMIT,
    SolverError: Exit.SOLVER,
}
_STOPS = {
    "time_limit": (Exit.TIME_LIMIT, "stopped at the time limit"),
    "interrupt": (Exit.INTERRUPTED, "interrupted"),
    "solver": (Exit.SOLVER, "the solver stopped without a proof"),
}


def complain(error: BaseException, subject: str = "") -> Exit:
    """Print an error's line, and return its exit code."""
    cause = "not enough memory for this input" if isinstance(error, MemoryError) else str(error)
    prefix = f"{subject}: " if subject and not cause.startswith(subject) else ""
    click.echo(f"error: {plain(prefix + cause)}", err=True)
    return _ERROR_EXITS.get(type(error), Exit.BAD_INPUT)


def exit_of(result: "to.Lesson | to.Dimension | FoundClass", subject: str) -> Exit:
    """The exit code that a result earns. An early stop is also noted on standard error."""
    stopped = result.stats["stopped"]
    if stopped == "interrupt" or (stopped and not _is_proved(result)):
        return note_stop(subject, stopped)
    # An infinite dimension is an answer, but a lesson that cannot exist is not.
    if not isinstance(result, to.Lesson):
        return Exit.ANSWERED
    # A named learner's search may also end, unstopped, short of its goal.
    gave_up = result.status == Status.UNKNOWN and "learner" in result.question
    return Exit.NO if gave_up or result.status == Status.INFEASIBLE else Exit.ANSWERED


def _is_proved(result: "to.Lesson | to.Dimension | FoundClass") -> bool:
    """A lesson's status speaks only of the states that were kept."""
    dropped = result.dropped if isinstance(result, to.Lesson) else None
    if dropped is not None and dropped.lower_bound < len(dropped.states):
        return False
    return result.status in (Status.OPTIMAL, Status.INFEASIBLE)


def note_stop(subject: str, stopped: str, prefix: str = "") -> Exit:
    """Say why the work ended early, and return the exit code for that."""
    code, why = _STOPS[stopped]
    note(subject, prefix + why)
    return code


def note(subject: str, text: str) -> None:
    """What must not go unseen, whatever the format of the results."""
    click.echo(plain(f"{subject}: {text}"), err=True)


@contextmanager
def warnings_as_notes(subject: str) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", UserWarning)
        yield
    for warning in caught:
        if warning.category is UserWarning:
            note(subject, str(warning.message))


class _Notes(logging.Handler):
    def __init__(self, subject: str) -> None:
        super().__init__()
        self._subject = subject

    def emit(self, record: logging.LogRecord) -> None:
        note(self._subject, record.getMessage())


@contextmanager
def logs_as_notes(subject: str) -> Iterator[None]:
    """Pass on what the readers say that they found, which Python callers do not see unasked."""
    logger, handler = logging.getLogger("teachopt.formats"), _Notes(subject)
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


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
