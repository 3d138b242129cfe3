"""What checking an answer returns."""

from dataclasses import asdict, dataclass
from typing import Any

from teachopt.core.display import Displayed, Table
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
