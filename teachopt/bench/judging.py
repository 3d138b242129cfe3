"""Holding each answer against the known value and the other solvers' points.

Only evidence convicts: a known bound, or a point or a ray that passed its check. Inside this module
every value is that of a minimization.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from teachopt.bench.entrants import Problem
from teachopt.bench.rows import FAILURES, Row
from teachopt.solvers.outcome import trusted


def is_below(value: float, other: float, offset: float) -> bool:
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
        return replace(row, correct=False, note="it gives a bound, but a checked ray passes it")
    if fault := _fault(row, problem, rows):
        return replace(row, correct=False, note=fault)
    if row.is_wrong:
        # Convicted before, by a row that has since been deleted from the file.
        return row
    if row.status in ("unbounded", "infeasible"):
        if is_disputed and not has_ray:
            return replace(row, correct=None, note="it is disputed, and no evidence decides")
        return replace(row, correct=True, note="")
    says_nothing = row.status == "unknown" and row.bound is None
    return replace(row, correct=None if says_nothing else True)


def _fault(row: Row, problem: Problem, rows: Sequence[Row]) -> str | None:
    sense, offset = problem.model.sense, problem.model.arrays.offset
    least, most = sorted((sense * problem.lower, sense * problem.upper))
    known = "the known optimum" if least == most else "the known bound"

    def is_too_good(objective: float) -> bool:
        return is_below(sense * objective, least, offset)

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
    if not is_below(best, sense * bound, offset):
        return None
    claims = {"infeasible": "infeasible", "optimal": f"that {bound:.12g} is optimal"}
    claim = claims.get(row.status, f"that nothing beats {bound:.12g}")
    return f"it says {claim}, but {evidence} {sense * best + 0.0:.12g}"
