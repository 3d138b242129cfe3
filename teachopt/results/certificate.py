"""The proof that no lesson costs less."""

from dataclasses import dataclass

from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.matrices import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(ReadOnlyArrays):
    """Wrong weights, each with a price. No lesson costs less than the sum of the prices.

    A state rules out a weight w if ψ·w ≤ 0 for one of its differences ψ, and a lesson must rule out
    every one of these. No allowed state costs less than the prices of those that it rules out.

    Attributes
    ----------
    weights
        (k, d), in the features' own units. Each errs in some target, and fits all that is `shown`.
    prices
        (k,), none below 0.
    """

    weights: Floats
    prices: Floats

    def __post_init__(self) -> None:
        read_only(self.weights)
        read_only(self.prices)

    def __repr__(self) -> str:
        return f"Certificate(weights={len(self.weights)}, total_price={self.prices.sum():.12g})"
