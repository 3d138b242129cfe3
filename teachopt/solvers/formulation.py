"""What every reading starts from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from teachopt.core.errors import SolverError
from teachopt.core.verdict import Verdict
from teachopt.models.point import Point
from teachopt.solvers.outcome import trusted
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Solution


@dataclass(frozen=True)
class Solved:
    """A model from `build_model`, after a solve.

    Attributes
    ----------
    point
        None if the solver says that the model, which is then unchanged, is infeasible.
    changed
        If so, the solution's status and bound say nothing about the instance.
    run
        For the reading's own work.
    """

    solution: Solution
    point: Point | None
    changed: bool
    run: Run

    def whole_bound(self, *, maximizes: bool = False) -> int:
        """For a count: the least that is proved of it, or of minus it if the model maximizes."""
        bound = -self.solution.bound if maximizes else self.solution.bound
        return math.ceil(trusted(bound))

    @property
    def has_bound(self) -> bool:
        return not self.changed and math.isfinite(self.solution.bound)

    def stats(self, counts: Mapping[str, Any]) -> dict[str, Any]:
        """The solve's effort, with the counts that the reading made."""
        return {**counts, **self.solution.stats}

    def wrongly_infeasible(self) -> SolverError:
        name = self.solution.stats["solver"]
        return SolverError(f"solver {name!r} says infeasible, yet an answer exists")


def require_valid(verdict: Verdict) -> None:
    if not verdict:
        raise SolverError(f"the answer failed its check: {verdict.reason}")
