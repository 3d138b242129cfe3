"""What is asked of a search over concept classes."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class ClassSearch:
    """The smallest or the largest class of distinct concepts whose measures are within limits.

    Attributes
    ----------
    at_most, at_least
        Measure → its limit.
    """

    points: int
    at_most: Mapping[str, int]
    at_least: Mapping[str, int]
    largest: bool

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys([*self.at_most, *self.at_least]))

    @property
    def may_flip(self) -> bool:
        """Whether swapping the two labels of a point changes none of the measures."""
        return not any(measure.endswith("+") for measure in self.measures)

    def limits_text(self) -> str:
        upper = [f"{measure} <= {limit}" for measure, limit in self.at_most.items()]
        lower = [f"{measure} >= {limit}" for measure, limit in self.at_least.items()]
        return ", ".join([*upper, *lower])
