"""What checking an answer returns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import wraps
from typing import Any, ParamSpec

from teachopt.core.display import Displayed, Table
from teachopt.core.errors import SolverError
from teachopt.core.labels import jsonable


@dataclass(frozen=True)
class Verdict(Displayed):
    """Whether an answer teaches, and if not, why. It is true exactly when `valid` is.

    Attributes
    ----------
    proved
        The answer is valid, and its claim to be optimal was rechecked by arithmetic, with no
        solver's or search's word.
    """

    valid: bool
    reason: str
    counterexample: Any = None
    proved: bool = False

    def __bool__(self) -> bool:
        return self.valid

    def table(self) -> Table:
        """The details, as they are printed."""
        return Table(f"{'valid' if self.valid else 'not valid'}: {self.reason}")

    def to_dict(self) -> dict[str, Any]:
        """The verdict as strict JSON values."""
        return dict(jsonable(asdict(self)))


class FalseClaimError(Exception):
    """Ends a check. The message is the verdict's reason."""

    def __init__(self, reason: str, counterexample: Any = None) -> None:
        super().__init__(reason)
        self.counterexample = counterexample


def require(holds: object, otherwise: str, counterexample: Any = None) -> None:
    """A check reads as a list of these claims."""
    if not holds:
        raise FalseClaimError(otherwise, counterexample)


Arguments = ParamSpec("Arguments")


def gives_verdict(check: Callable[Arguments, Verdict]) -> Callable[Arguments, Verdict]:
    """The check's first false claim becomes its verdict."""

    @wraps(check)
    def judged(*args: Arguments.args, **keywords: Arguments.kwargs) -> Verdict:
        try:
            return check(*args, **keywords)
        except FalseClaimError as error:
            return Verdict(False, str(error), error.counterexample)

    return judged


@contextmanager
def checking_own_answer() -> Iterator[None]:
    """A false claim in an answer that we computed is an error, not a verdict."""
    try:
        yield
    except FalseClaimError as error:
        raise SolverError(f"the answer failed its check: {error}") from None
