"""A ground distribution q(c, x), kept as each concept's prior and its shares of the elements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachopt.core.matrices import Floats
from teachopt.probabilistic.distributions.numbers import Probability, logarithm

# Round numbers inside the range where floats have all their digits, 2.2e-308 to 1.8e308.
SMALLEST_FLOAT = 1e-300
LARGEST_FLOAT = 1e300


@dataclass(frozen=True)
class Ground:
    """q(c, x) is proportional to `masses[c] · weights[c, x] / weights[c].sum()`.

    The weights are integers when the distribution is exact, and otherwise floats.
    """

    weights: NDArray[Any]
    masses: Sequence[Probability]
    rounding: float = 0.0
    """The relative error of a weight, if it came from a shorter float than float64."""

    @property
    def exact(self) -> bool:
        return self.weights.dtype.kind != "f"

    @cached_property
    def totals(self) -> list[Any]:
        """The sum of each row's weights: Python's integers if exact, and otherwise floats."""
        return list(self.weights.sum(axis=1).tolist())

    @cached_property
    def total_mass(self) -> Probability:
        return sum(self.masses, Fraction(0)) if self.exact else math.fsum(self.masses)

    def prior(self, row: int) -> Probability:
        """q(c)."""
        return self.masses[row] / self.total_mass

    def share(self, row: int, column: int) -> Probability:
        """q(x | c)."""
        value, total = self.weights[row, column], self.totals[row]
        return Fraction(int(value), total) if self.exact else float(value / total)

    @cached_property
    def log_masses(self) -> Floats:
        """Relative to the first, so that priors that are alike have small, precise logs."""
        first = self.masses[0]
        return np.array([0.0 if mass is first else logarithm(mass / first) for mass in self.masses])

    @cached_property
    def log_shares(self) -> Floats:
        """−inf where the concept lacks the element."""
        shares = (self.weights / np.array(self.totals, self.weights.dtype)[:, None]).astype(float)
        # The logarithm of zero takes a slow path, and most shares may be zero.
        is_zero = shares == 0
        logs = np.where(is_zero, -np.inf, np.log(shares + is_zero))
        underflowed = (shares < SMALLEST_FLOAT) & (self.weights > 0)
        for row, column in np.argwhere(underflowed).tolist():
            logs[row, column] = math.log(self.weights[row, column]) - math.log(self.totals[row])
        return np.asarray(logs)
