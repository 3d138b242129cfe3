"""What judging a learner returns."""

from dataclasses import dataclass, field

from teachopt.core.matrices import Floats


@dataclass(frozen=True, eq=False)
class Trained:
    """A learner after a lesson. Its ties are broken in the worst way.

    Attributes
    ----------
    disagreement
        The share of states where it may play an action that is not a best one.
    value_risk
        The target's expected return minus its own, or None without an MDP.
    """

    weights: Floats = field(repr=False)
    disagreement: float
    value_risk: float | None


@dataclass(frozen=True, eq=False)
class WorstCase:
    """(lower, upper) bounds on the worst consistent learner's disagreement and value risk.

    `learner` attains the lower bound on the value risk, or without an MDP on the disagreement.
    """

    disagreement: tuple[float, float]
    value_risk: tuple[float, float] | None
    learner: Trained
