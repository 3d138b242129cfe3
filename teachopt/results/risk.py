"""What judging a learner returns."""

from dataclasses import dataclass

from teachopt.core.matrices import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Trained:
    """A learner after a lesson. Its ties are broken in the worst way.

    Attributes
    ----------
    disagreement
        The share of the states that count where it may play an action that is not a best one.
        Those are the lesson's targets, by default all states, less any that it dropped.
    value_risk
        The target's expected return minus its own, or None without an MDP. In the states that
        do not count, it plays the target.
    fits
        Whether it fits every demonstration: each best action outscores each other one, by more
        than rounding. A trainer can fail at that when the margin is thin.
    """

    weights: Floats
    disagreement: float
    value_risk: float | None
    fits: bool

    def __repr__(self) -> str:
        misfit = "" if self.fits else ", fits=False"
        return f"Trained(disagreement={self.disagreement}, value_risk={self.value_risk}{misfit})"


@dataclass(frozen=True, eq=False)
class WorstCase:
    """(lower, upper) bounds on the worst consistent learner's disagreement and value risk.

    `learner` attains the lower bound on the value risk, or without an MDP on the disagreement.
    If the lesson is so thin that no weight in floats is found to fit it, the lower bounds are 0.
    """

    disagreement: tuple[float, float]
    value_risk: tuple[float, float] | None
    learner: Trained
