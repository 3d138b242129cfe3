"""What every `Dimension` says, whatever its measure. Each check returns the first fault, if any."""

import math
from collections.abc import Iterable
from numbers import Real

from teachopt.checks.rules import fault
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.bits import lowest
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.pacing import paced
from teachopt.core.status import Status
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import PRIORS
from teachopt.results.dimension import Dimension, Evidence, Number
from teachopt.results.teacher import Teacher, numbering

_FLAGS = ("empty_witness", "changed_model")
_MAY_REST_ON_SOLVER = (
    "solver",
    "hard-concept",
    "hard-subclass",
    "each-concept",
    "stages",
    "search",
    "hard-labelling",
)


def is_number(value: object) -> bool:
    """Infinity is one, and NaN is not."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return isinstance(value, Real) and not isinstance(value, bool) and not is_nan


def rounded_up(bound: Number) -> Number:
    """A lower bound on a size says as much as the next whole number."""
    return bound if bound == math.inf else math.ceil(max(bound, 0))


def least_size(result: Dimension) -> int:
    """The size of the smallest witness allowed."""
    return 0 if result.question.get("empty_witness", True) else 1


def positions(labels: Iterable[Label], wanted: Iterable[Label], source: str) -> list[int]:
    places = numbering(labels)
    try:
        return [places[label] for label in wanted]
    except KeyError as error:
        raise InputError(f"the {source} names {error}, which is not in the class") from None


def not_rechecked(claim: str, *, by_solver: bool) -> str:
    source = "solver" if by_solver else "search"
    return f"{claim} was not rechecked, and is left to a {source}'s word"


def fault_in_form(result: Dimension) -> Verdict | None:
    """A way in which the result contradicts itself."""
    _require_known_question(result)
    lower, upper = result.lower_bound, result.upper_bound
    if not is_number(lower) or not is_number(upper):
        raise InputError(f"the bounds must be numbers; got {lower!r} and {upper!r}")
    if lower > upper:
        return Verdict(False, "the lower bound is above the upper bound")
    if upper == math.inf:
        status = Status.INFEASIBLE if lower == upper else Status.UNKNOWN
    else:
        status = Status.OPTIMAL if lower == upper else Status.FEASIBLE
    if result.status != status:
        bounds = f"with bounds {lower} and {upper}"
        return Verdict(False, f"{bounds}, the status is {status}, not {result.status}")
    return _fault_in_evidence(result.evidence)


def _require_known_question(result: Dimension) -> None:
    question = result.question
    for keyword in question:
        one_of(keyword, [*_FLAGS, "prior", "max_size"], "keyword of the question")
    for flag in _FLAGS:
        if not isinstance(value := question.get(flag, True), bool):
            raise InputError(f"{flag} must be True or False; got {value!r:.60}")
    one_of(question.get("prior", "free"), PRIORS, "prior")
    if question.get("max_size") is not None:
        whole_number(question["max_size"], "max_size")


def _fault_in_evidence(evidence: Evidence) -> Verdict | None:
    kind = evidence.kind
    if evidence.rests_on_solver and kind not in _MAY_REST_ON_SOLVER:
        return Verdict(False, f"evidence of kind {kind!r} does not rest on a solver")
    if kind == "solver" and not evidence.rests_on_solver:
        return Verdict(False, "evidence of kind 'solver' rests on a solver, and this denies it")
    if evidence.elements and kind not in ("shattered-set", "hard-labelling"):
        return Verdict(False, f"evidence of kind {kind!r} has no elements")
    if evidence.pairs and kind != "weighted-pairs":
        return Verdict(False, f"evidence of kind {kind!r} has no pairs")
    return None


def fault_in_bounds(result: Dimension, attained: Number) -> Verdict | None:
    """The bounds must hold the value that the result's own teacher attains."""
    shown = f"{result.measure} <= {attained}"
    if attained > result.upper_bound:
        return Verdict(False, f"the teacher shows only {shown}, not {result.upper_bound}")
    if attained < result.lower_bound:
        lower = f"the lower bound {result.lower_bound}"
        return Verdict(False, f"the teacher shows that {shown}, which is below {lower}")
    return None


def fault_in_partition(concepts: ConceptClass, result: Dimension) -> Verdict | None:
    """Each concept either has a witness, or a reason why not."""
    rows = positions(concepts.concepts, [*result.teacher, *result.untaught], "result")
    return _not_once_each(concepts, rows, "the teacher, with the untaught,")


def fault_in_plan(teacher: Teacher, result: Dimension) -> Verdict | None:
    """A witness may fit only those other concepts that an earlier stage has set aside."""
    if result.plan is None:
        return None
    concepts = teacher.concepts
    rows = positions(concepts.concepts, (c for stage in result.plan for c in stage), "plan")
    if (miscount := _not_once_each(concepts, rows, "the plan")) is not None:
        return miscount
    set_aside = done = 0
    for stage in paced(result.plan, teacher.check):
        in_stage = rows[done : done + len(stage)]
        for row in paced(in_stage, teacher.check):
            if row not in teacher.shown:
                return fault(teacher, [row], "the plan sets aside {0}, which has no witness")
            if rivals := teacher.others_fitting(row) & ~set_aside:
                template = "{1} fits the witness {witness} of {0}, and is no earlier in the plan"
                return fault(teacher, [row, lowest(rivals)], template)
        set_aside |= sum(1 << row for row in paced(in_stage, teacher.check))
        done += len(stage)
    return None


def _not_once_each(concepts: ConceptClass, rows: list[int], what: str) -> Verdict | None:
    seen = set(rows)
    if missing := [label for row, label in enumerate(concepts.concepts) if row not in seen]:
        return Verdict(False, f"{what} leaves out {listed(missing)}")
    if len(rows) > len(seen):
        return Verdict(False, f"{what} names a concept twice")
    return None
