"""What a verdict offers against an answer that does not teach."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from teachopt.core.labels import Label


@dataclass(frozen=True, eq=False)
class ErringWeights:
    """A weight vector that fits every demonstration and still errs.

    Attributes
    ----------
    state
        Index of a state where it fails to rank the target first.
    action
        Index of an action there that it ranks at least as high as a best one.
    weights
        Floats, or Python integers where no floats are fine enough. Past 2²⁴ sparse features, a
        dictionary from each column to its weight, without the zeros.
    """

    state: int
    action: int
    weights: NDArray[Any]


@dataclass(frozen=True)
class Misclassified:
    """The indices of the targets where a named learner errs: the first, and all."""

    state: int
    states: tuple[int, ...]


@dataclass(frozen=True)
class Clash:
    """The concepts that a teacher fails to tell apart, and the witness where it happens."""

    concepts: tuple[Label, ...]
    witness: tuple[Any, ...]
