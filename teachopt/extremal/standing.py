"""What a search knows so far."""

import math
from dataclasses import dataclass

from teachopt.models.extremal.model import Kept


@dataclass
class Standing:
    """The best class, and the sizes that a better one could have.

    Attributes
    ----------
    least, most
        The search is over once no size lies between them.
    evidence
        Why no class is beyond the one of those that bounds the optimum.
    """

    largest: bool
    least: int
    most: int
    evidence: str = "by counting"
    best: Kept | None = None

    @property
    def is_settled(self) -> bool:
        return self.least > self.most

    def record(self, found: Kept) -> None:
        size = len(found.concepts)
        if self.least <= size <= self.most:
            self.best = found
            self.least, self.most = (
                (size + 1, self.most) if self.largest else (self.least, size - 1)
            )

    def bound(self, size: int, evidence: str) -> None:
        """No class that beats the best one also beats this size."""
        if self.largest and size < self.most:
            self.most, self.evidence = size, evidence
        elif not self.largest and size > self.least:
            self.least, self.evidence = size, evidence

    def settle(self, evidence: str) -> None:
        self.bound(self.least - 1 if self.largest else self.most + 1, evidence)

    def bounds(self) -> tuple[float, float]:
        """On the optimum. With no class at all, the largest is 0 and the smallest infinite."""
        nothing = 0 if self.largest else math.inf
        found = nothing if self.best is None else len(self.best.concepts)
        if self.is_settled:
            return found, found
        return (found, self.most) if self.largest else (self.least, found)
