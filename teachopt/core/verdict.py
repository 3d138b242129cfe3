"""What checking an answer returns."""

from dataclasses import asdict, dataclass
from typing import Any

from numpy.typing import NDArray

from teachopt.core.display import Display, Displayed
from teachopt.core.labels import Label, jsonable


@dataclass(frozen=True, eq=False)
class WrongLearner:
    """A weight vector that fits every demonstration and still errs.

    Attributes
    ----------
    state
        Index of a state where it fails to rank the target first.
    action
        Index of an action there that it ranks at least as high as a best one.
    weights
        Floats, or Python integers where no floats are fine enough.
    """

    state: int
    action: int
    weights: NDArray[Any]


@dataclass(frozen=True)
class Clash:
    """The concepts that a teacher fails to tell apart, and the witness where it happens."""

    concepts: tuple[Label, ...]
    witness: tuple[Any, ...]


@dataclass(frozen=True)
class Verdict(Displayed):
    """Whether an answer teaches, and if not, why. It is true exactly when `valid` is."""

    valid: bool
    reason: str
    counterexample: Any = None

    def __bool__(self) -> bool:
        return self.valid

    def _display(self) -> Display:
        return Display(f"{'valid' if self.valid else 'not valid'}: {self.reason}")

    def to_dict(self) -> dict[str, Any]:
        """The verdict as strict JSON values."""
        return dict(jsonable(asdict(self)))
