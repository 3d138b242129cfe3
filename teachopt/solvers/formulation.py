"""A formulation's record: how a problem becomes a model, and how its point becomes a result."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from teachopt.core.errors import SolverError
from teachopt.core.verdict import Verdict
from teachopt.models.parts import Model
from teachopt.models.point import Point
from teachopt.solvers.outcome import trusted
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Solution

if TYPE_CHECKING:
    from teachopt.classes.dimension import Dimension
    from teachopt.lessons.lesson import Lesson

SOLVING = ("solver", "presolve", "time_limit", "seed", "progress")
"""The options of a builder that must solve something first, such as the extreme rays."""


@dataclass(frozen=True, kw_only=True)
class Formulation:
    """One way to state a problem as a model.

    Attributes
    ----------
    takes
        The class of its instances. A `Pool` may stand for a `LinearInstance`, and a
        `ConceptClass` for its consistency graph.
    build
        From an instance and the `options` to the model.
    read
        From the solved model's variables, by name, to the answer in the model's own indices.
    answer
        From the source that the builder left on the model, and a `Solved`, to the checked result.
        None where the point is neither a lesson nor a teacher of a class.
    question
        What the optimum says.
    """

    name: str
    takes: type
    build: Callable[..., Model]
    read: Callable[[Point], object]
    answer: Callable[..., "Lesson | Dimension | None"] | None = None
    question: str

    @property
    def options(self) -> tuple[str, ...]:
        """The builder's keywords. Its `**solving` stands for all of `SOLVING`."""
        options: list[str] = []
        for parameter in inspect.signature(self.build).parameters.values():
            if parameter.kind is parameter.KEYWORD_ONLY:
                options.append(parameter.name)
            elif parameter.kind is parameter.VAR_KEYWORD:
                options.extend(SOLVING)
        return tuple(options)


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
