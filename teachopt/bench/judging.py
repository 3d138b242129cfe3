"""Holding each answer against the known value and the other solvers' points.

Only evidence convicts: a known bound, or a point that passed its check. Inside this module every
value is that of a minimization.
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
    if fault := _fault(row, problem, rows):
        return replace(row, correct=False, note=fault)
    if row.is_wrong:
        # Convicted before, by a row that has since been deleted from the file.
        return row
    says_nothing = row.status == "unknown" and row.bound is None
    # Nothing checks a claim to be unbounded, and another solver's bound is only its word.
    is_disputed = row.status == "unbounded" and any(map(_denies_unbounded, rows))
    if is_disputed:
        return replace(row, correct=None, note="another solver says that it is not unbounded")
    return replace(row, correct=None if says_nothing else True)


def _denies_unbounded(row: Row) -> bool:
    return row.status in ("optimal", "infeasible") and not row.is_wrong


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
        if other.objective is not None and not is_too_good(other.objective):
            attained.append((sense * other.objective, f"{other.solver} has a checked point at"))
    best, evidence = min(attained, key=lambda pair: pair[0])
    if not is_below(best, sense * bound, offset):
        return None
    claims = {"infeasible": "infeasible", "optimal": f"that {bound:.12g} is optimal"}
    claim = claims.get(row.status, f"that nothing beats {bound:.12g}")
    return f"it says {claim}, but {evidence} {sense * best + 0.0:.12g}"
