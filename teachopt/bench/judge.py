"""Holding each answer against the known value and the other solvers' points.

Only evidence convicts: a known bound, or a point or a ray that passed its check. Values are
compared as those of a minimization.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from teachopt.bench.isolation import solve_once
from teachopt.bench.results import FAILURES, Row
from teachopt.core.errors import TeachoptError
from teachopt.core.files import PathLike
from teachopt.core.matrices import Floats
from teachopt.solvers.compiled import Compiled
from teachopt.solvers.outcome import Ending, Outcome, trusted
from teachopt.solvers.portable import PortableModel
from teachopt.solvers.solver import Solver


@dataclass(frozen=True)
class Facts:
    """A problem's size, its `sense` ("min" or "max"), and what is known of its optimum."""

    variables: int
    rows: int
    nonzeros: int
    sense: str
    lower: float
    upper: float


@dataclass(frozen=True)
class Problem:
    """A model, whose optimum is known to lie from `lower` to `upper`."""

    name: str
    model: PortableModel
    lower: float = -math.inf
    upper: float = math.inf
    path: PathLike | None = None
    _recessions: dict[float, tuple[bool, bool]] = field(default_factory=dict, init=False)

    @cached_property
    def digest(self) -> str:
        return self.model.digest()

    def facts(self) -> Facts:
        matrix, sense = self.model.arrays.matrix, "min" if self.model.sense > 0 else "max"
        rows, variables = matrix.shape
        return Facts(variables, rows, int(matrix.count_nonzero()), sense, self.lower, self.upper)

    def recession(self, time_limit: float) -> tuple[bool, bool]:
        """Whether HiGHS finds a feasible point, and then an improving ray, that pass the checks."""
        if time_limit not in self._recessions:
            model = self.model
            point = _proposed(model.arrays.without_objective(), time_limit)
            has_point = point is not None and model.objective_at(point) is not None
            ray = _proposed(model.arrays.directions(), time_limit) if has_point else None
            has_ray = ray is not None and model.is_improving_ray(ray)
            self._recessions[time_limit] = has_point, has_ray
        return self._recessions[time_limit]


def _proposed(arrays: Compiled, time_limit: float) -> Floats | None:
    try:
        outcome = solve_once(arrays, Solver("highs"), time_limit, 0, list).outcome
    except TeachoptError:
        return None
    if outcome.ending is Ending.INTERRUPT:
        raise KeyboardInterrupt
    return outcome.point


def with_answer(row: Row, outcome: Outcome[Floats], model: PortableModel) -> Row:
    """A row that is "optimal" or "feasible" with no objective had a point that failed."""
    ending, sense, offset = outcome.ending, model.sense, model.arrays.offset
    if ending is Ending.INFEASIBLE:
        return replace(row, status="infeasible")
    if ending is Ending.UNBOUNDED:
        return replace(row, status="unbounded")
    least = float(outcome.bound + offset) if math.isfinite(outcome.bound) else -math.inf
    objective = None if outcome.point is None else model.objective_at(outcome.point)
    # No bound is a blank, since a spreadsheet takes "-inf" for a formula.
    bound = None if least == -math.inf else sense * least + 0.0
    row = replace(row, objective=objective, bound=bound)
    if ending is Ending.OPTIMAL:
        if bound is None:
            return replace(row, status="optimal", bound=objective)
        if objective is not None and _is_below(least, sense * objective, offset):
            return replace(row, status="feasible", note="it said optimal, but left a gap")
        return replace(row, status="optimal")
    if ending is Ending.TIME_LIMIT:
        # A solver that is cut short may hand over a point that it does not claim to be feasible.
        status = "unknown" if objective is None else "feasible"
        return replace(row, status=status, note="time limit")
    status = "unknown" if outcome.point is None else "feasible"
    return replace(row, status=status, note="it stopped without a proof")


def _is_below(value: float, other: float, offset: float) -> bool:
    """By more than the tolerances of two solvers. They never see the objective's constant."""
    return -trusted(offset - value) < trusted(other - offset)


def judged(row: Row, problem: Problem, rows: Sequence[Row]) -> Row:
    """The row with its verdict. `rows` are all that ran on the same model, this one included."""
    if row.status in FAILURES:
        return row
    standing = {one.status for one in rows if not one.is_wrong}
    # A convicted "infeasible" still counts: a point alone does not show the other side right.
    is_disputed = "unbounded" in standing and (
        "optimal" in standing or any(one.status == "infeasible" for one in rows)
    )
    has_point, has_ray = problem.recession(row.time_limit) if is_disputed else (False, False)
    if row.status == "infeasible" and has_point:
        return replace(row, correct=False, note="it says infeasible, but a point passed the check")
    if has_ray and row.bound is not None:
        return replace(row, correct=False, note="it gives a bound, but the model is unbounded")
    if fault := _fault(row, problem, rows):
        return replace(row, correct=False, note=fault)
    if row.is_wrong:
        # Convicted before, by a row that has since been deleted from the file.
        return row
    if row.status in ("unbounded", "infeasible"):
        if is_disputed and not has_ray:
            return replace(row, correct=None, note="solvers disagree, and no check settles it")
        return replace(row, correct=True, note="")
    says_nothing = row.status == "unknown" and row.bound is None
    return replace(row, correct=None if says_nothing else True)


def _fault(row: Row, problem: Problem, rows: Sequence[Row]) -> str | None:
    sense, offset = problem.model.sense, problem.model.arrays.offset
    least, most = sorted((sense * problem.lower, sense * problem.upper))
    known = "the known optimum" if least == most else "the known bound"

    def is_too_good(objective: float) -> bool:
        return _is_below(sense * objective, least, offset)

    if row.status in ("optimal", "feasible") and row.objective is None:
        return f"it says {row.status}, but gave no point that satisfies the model"
    if row.objective is not None and is_too_good(row.objective):
        return f"its objective {row.objective:.12g} beats {known} {sense * least:.12g}"
    if row.status == "unbounded" and least > -math.inf:
        return f"it says unbounded, but {known} is {sense * least:.12g}"
    if row.status == "unbounded" and problem.model.is_boxed():
        return "it says unbounded, but the variables' bounds limit the objective"
    bound = sense * math.inf if row.status == "infeasible" else row.bound
    if bound is None:
        return None

    attained = [(most, f"{known} is")]
    for other in rows:
        if other.objective is None:
            continue
        if row.status == "infeasible" or not is_too_good(other.objective):
            attained.append((sense * other.objective, f"{other.solver} has a checked point at"))
    best, evidence = min(attained, key=lambda pair: pair[0])
    if not _is_below(best, sense * bound, offset):
        return None
    claims = {"infeasible": "infeasible", "optimal": f"that {bound:.12g} is optimal"}
    claim = claims.get(row.status, f"that nothing beats {bound:.12g}")
    return f"it says {claim}, but {evidence} {sense * best + 0.0:.12g}"
