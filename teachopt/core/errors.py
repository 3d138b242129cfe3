"""The errors that teachopt raises on purpose."""

from collections.abc import Iterable


class TeachoptError(Exception):
    """Root of every teachopt error."""


class InputError(TeachoptError, ValueError):
    """An argument or a file is not what was expected."""


class LimitError(TeachoptError):
    """The input is past a stated size limit."""


class TimeLimitError(LimitError):
    """Time ran out in a call that has no partial answer to give."""


class SolverError(TeachoptError):
    """A solver is missing, crashed, or gave an answer that failed its check."""


class NotRealizableError(TeachoptError):
    """No weight vector induces the policy.

    Attributes
    ----------
    states
        Indices of a few states (rows, for `extreme_rays`) that conflict on their own.
    """

    def __init__(self, message: str, states: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.states = tuple(int(state) for state in states)


def missing_extra(purpose: str, package: str, extra: str) -> SolverError:
    return SolverError(f"{purpose} needs: pip install {package} (the teachopt[{extra}] extra)")
