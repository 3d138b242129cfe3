"""What explaining a lesson returns."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from teachopt.core.labels import Label, jsonable


@dataclass(frozen=True, eq=False)
class Reason:
    """What one demonstration, or one episode, does for a lesson.

    Attributes
    ----------
    index, label
        The state; for a lesson of episodes, the episode's index twice.
    weights
        A wrong weight that fits the rest of the lesson, or None if the rest teaches on its own.
        Floats whose sign on every difference is beyond rounding, or else exact Python integers.
    errs_in
        The states where that weight goes wrong, among the lesson's targets that were not dropped.
    necessary
        Whether every cheapest lesson has it.
    replacements
        The states, or episodes, that could each take its place, whatever they cost.
    """

    index: int
    label: Label
    weights: NDArray[Any] | None
    errs_in: tuple[int, ...]
    necessary: bool
    replacements: tuple[int, ...]

    def to_dict(self) -> dict[str, Any]:
        """The reason as strict JSON values."""
        return dict(jsonable(vars(self)))
