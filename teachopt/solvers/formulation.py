"""A formulation's record: how a problem becomes a model, and how its point becomes a result."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats
from teachopt.core.verdict import Verdict
from teachopt.models.parts import Model
from teachopt.models.point import Point
from teachopt.solvers.outcome import trusted
from teachopt.solvers.run import Run
from teachopt.solvers.solution import Answer, Solution
from teachopt.solvers.solver import wrong_answer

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
    answer
        From the source that the builder left on the model, and a `Solved`, to the checked result.
        None where the point stands for no result.
    question
        What the optimum says.
    passed_on
        The options that the builder takes as `**options`, for a `Question` and a `Run`.
    """

    name: str
    takes: type
    build: Callable[..., Model]
    answer: Callable[..., "Answer | None"] | None = None
    question: str
    passed_on: tuple[str, ...] = ()

    @property
    def options(self) -> tuple[str, ...]:
        """The builder's keywords."""
        parameters = inspect.signature(self.build).parameters.values()
        return (*(one.name for one in parameters if one.kind is one.KEYWORD_ONLY), *self.passed_on)


def run_of(options: dict[str, Any]) -> Run:
    """Move the solving keywords out of a builder's options."""
    return Run(**{name: options.pop(name) for name in SOLVING if name in options})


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
    costs
        Those that the model holds, if the user has changed them.
    seeks_bound
        No solver gave a bound, so the reading should look for one that `verify` can recheck.
    """

    solution: Solution
    point: Point | None
    changed: bool
    run: Run
    costs: Floats | None = None
    seeks_bound: bool = False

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
        return wrong_answer(self.solution.stats["solver"], "says infeasible, yet an answer exists")


def require_valid(verdict: Verdict) -> None:
    if not verdict:
        raise SolverError(f"the answer failed its check: {verdict.reason}")
