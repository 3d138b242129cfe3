"""What solving a Pyomo model returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from teachopt.core.display import Display, Displayed
from teachopt.core.labels import jsonable, listed
from teachopt.core.status import Status

_LISTED_INDICES = 20


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution(Displayed):
    """A solver's answer to a model, after its point was checked against every constraint.

    Attributes
    ----------
    objective
        The value of the point, or None without one. An unbounded model has no point, and is
        "optimal" at an infinite value.
    bound
        No point is better than this.
    chosen
        The name of each binary variable → the indices where it is 1. For a lesson, see "show".
    """

    status: Status
    objective: float | None
    bound: float
    chosen: Mapping[str, tuple[Any, ...]] = field(repr=False)
    stats: Mapping[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The solution as strict JSON values. Infinity is null."""
        return dict(jsonable(vars(self)))

    def _display(self) -> Display:
        rows = [
            (name, listed(indices, _LISTED_INDICES))
            for name, indices in self.chosen.items()
            if indices
        ]
        return Display(
            f"Objective {self.objective}: {self.status}, bound {self.bound}",
            header=("variable", "chosen"),
            rows=rows,
        )
