"""How much a result proves."""

from enum import StrEnum


class Status(StrEnum):
    """The standing of an answer. Each member equals its lower-case name."""

    OPTIMAL = "optimal"
    """Valid, and proved smallest."""
    FEASIBLE = "feasible"
    """Valid, and not proved smallest."""
    INFEASIBLE = "infeasible"
    """Proved that no answer exists."""
    UNKNOWN = "unknown"
    """Stopped before any answer was found."""

    def __repr__(self) -> str:
        return repr(self.value)


ANSWERED = (Status.OPTIMAL, Status.FEASIBLE)
"""The statuses of a result that has a valid answer."""
