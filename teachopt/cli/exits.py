"""Exit codes, and the one line that an error gets."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

import click

import teachopt as to
from teachopt.core.display import plain
from teachopt.core.errors import NotRealizableError, SolverError, TeachoptError, TimeLimitError
from teachopt.core.status import Status

if TYPE_CHECKING:
    from teachopt.results.found_class import FoundClass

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
