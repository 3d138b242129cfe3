"""What every `Dimension` says, whatever its measure. A false claim raises `FalseClaimError`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any, Protocol, TypeGuard

import numpy as np
from numpy.typing import NDArray

from teachopt.classes.check.rules import fault
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Aggregate, Dimension, Evidence, Guesser, Number
from teachopt.classes.examples import PRIORS, Examples
from teachopt.classes.teacher import NumberedWitness, Teacher, numbering
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.bits import lowest
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, listed
from teachopt.core.pacing import SCORES_A_CHECK, Check, paced, paced_chunks
from teachopt.core.status import Status
from teachopt.core.verdict import FalseClaimError, Verdict, require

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


def require_no(found: Verdict | None) -> None:
    """A rule returns its first fault, if there is one."""
    if found is not None:
        raise FalseClaimError(found.reason, found.counterexample)


def false_claim(
    teacher: Teacher, rows: list[int], template: str, shown: NumberedWitness | None = None
) -> FalseClaimError:
    """About these concepts, and about `shown` or else the first one's witness."""
    found = fault(teacher, rows, template, shown)
    return FalseClaimError(found.reason, found.counterexample)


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


def require_form(result: Dimension) -> None:
    """The result must not contradict itself."""
    _require_known_question(result)
    lower, upper = result.lower_bound, result.upper_bound
    if not is_number(lower) or not is_number(upper):
        raise InputError(f"the bounds must be numbers; got {lower!r} and {upper!r}")
    require_ordered_bounds(result)
    if upper == math.inf:
        status = Status.INFEASIBLE if lower == upper else Status.UNKNOWN
    else:
        status = Status.OPTIMAL if lower == upper else Status.FEASIBLE
    require(
        result.status == status,
        f"with bounds {lower} and {upper}, the status is {status}, not {result.status}",
    )
    _require_evidence_form(result.evidence)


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


def _require_evidence_form(evidence: Evidence) -> None:
    kind, named = evidence.kind, f"evidence of kind {evidence.kind!r}"
    if evidence.rests_on_solver:
        require(kind in _MAY_REST_ON_SOLVER, f"{named} cannot rest on a solver")
    else:
        require(kind != "solver", f"{named} must have rests_on_solver set")
    if evidence.elements:
        require(kind in ("shattered-set", "hard-labelling"), f"{named} must not list elements")
    if evidence.pairs:
        require(kind == "weighted-pairs", f"{named} must not list pairs")


def require_ordered_bounds(result: Dimension) -> None:
    require(result.lower_bound <= result.upper_bound, "the lower bound is above the upper bound")


def require_teacher_or_proof(result: Dimension) -> None:
    require(
        result.upper_bound < math.inf or result.lower_bound == math.inf,
        "the result leaves some concept untaught, and does not prove that no teacher exists",
    )


def require_evidence(holds: object, result: Dimension) -> None:
    require(holds, f"the evidence does not show that {result.measure} >= {result.lower_bound}")


def require_upper_bound(result: Dimension, attained: Number) -> None:
    """`attained` is the value of the result's own teacher."""
    require(
        attained <= result.upper_bound,
        f"the teacher shows only {result.measure} <= {attained}, not {result.upper_bound}",
    )


def require_bounds(result: Dimension, attained: Number) -> None:
    """The bounds must hold the value that the result's own teacher attains."""
    require_upper_bound(result, attained)
    require(
        attained >= result.lower_bound,
        f"the teacher shows that {result.measure} <= {attained}, "
        f"which is below the lower bound {result.lower_bound}",
    )


def require_partition(concepts: ConceptClass, result: Dimension) -> None:
    """Each concept either has a witness, or a reason why not."""
    rows = positions(concepts.concepts, [*result.teacher, *result.untaught], "result")
    _require_once_each(concepts, rows, "the result")


def require_plan(teacher: Teacher, result: Dimension) -> None:
    """A witness may fit only those other concepts that an earlier stage has set aside."""
    if result.plan is None:
        return
    concepts = teacher.concepts
    rows = positions(concepts.concepts, (c for stage in result.plan for c in stage), "plan")
    _require_once_each(concepts, rows, "the plan")
    set_aside = done = 0
    for stage in paced(result.plan, teacher.check):
        in_stage = rows[done : done + len(stage)]
        for row in paced(in_stage, teacher.check):
            if row not in teacher.shown:
                raise false_claim(teacher, [row], "the plan sets aside {0}, which has no witness")
            if rivals := teacher.others_fitting(row) & ~set_aside:
                template = "{1} fits the witness {witness} of {0}, and is no earlier in the plan"
                raise false_claim(teacher, [row, lowest(rivals)], template)
        set_aside |= sum(1 << row for row in paced(in_stage, teacher.check))
        done += len(stage)


def _require_once_each(concepts: ConceptClass, rows: list[int], what: str) -> None:
    seen = set(rows)
    missing = [label for row, label in enumerate(concepts.concepts) if row not in seen]
    require(not missing, f"{what} leaves out {listed(missing)}")
    require(len(rows) == len(seen), f"{what} names a concept twice")


# --------------------------------------------------------------------------------------------------
# What a measure's checker is given, and what it offers.


class Definition(Protocol):
    """The part of a measure's record that a checker may see: never its algorithm."""

    @property
    def name(self) -> str: ...

    @property
    def examples(self) -> Examples: ...

    @property
    def aggregate(self) -> Aggregate: ...


class Checker(Protocol):
    """Each method raises `FalseClaimError` at the first false claim, so its verdicts are valid.

    It calls `check` as it goes, so that its caller can stop it.
    """

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        """The verdict on anyone's bare answer, such as a mapping from concept to witness."""

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        """Check a result's own answer, and the bound that rests on it. This is quick."""

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        """The verdict on a result, with its evidence recounted."""


# --------------------------------------------------------------------------------------------------
# Running a probabilistic learner on a teacher's witnesses.


class Sampler(Guesser, Protocol):
    """A learner that takes witnesses to be drawn from a ground distribution."""

    @property
    def replacement(self) -> bool: ...

    @property
    def ground(self) -> NDArray[Any]: ...


def draws(learner: Guesser) -> TypeGuard[Sampler]:
    return hasattr(learner, "replacement")


def guesses_on(teacher: Teacher, learner: Guesser) -> Iterator[tuple[int, Label | None]]:
    """Each row that has a witness, with the learner's guess on it."""
    size = SCORES_A_CHECK // len(teacher.concepts)
    for rows in paced_chunks(teacher.shown, teacher.check, size):
        yield from zip(rows, learner.guesses(map(teacher.witness, rows)), strict=True)


def require_guesses(teacher: Teacher, learner: Guesser) -> None:
    """The learner must guess each concept from its witness."""
    labels = teacher.concepts.concepts
    for row, guess in guesses_on(teacher, learner):
        if guess is None and labels[row] is not None:
            template = "the learner has no single guess on the witness {witness} of {0}"
            raise false_claim(teacher, [row], template)
        if guess != labels[row]:
            template = "the learner guesses {1} on the witness {witness} of {0}"
            raise false_claim(teacher, [row, labels.index(guess)], template)


def require_learner(teacher: Teacher, learner: Guesser, prior: str) -> None:
    """Also that it has probability exactly where the class has elements, and the prior asked."""
    concepts, support = teacher.concepts, learner.support
    rows = _places(concepts.concepts, support.concepts)
    columns = _places(concepts.domain, support.domain)
    in_order = rows == sorted(rows) and columns == sorted(columns)
    matrix = concepts.matrix if in_order else concepts.matrix[np.ix_(rows, columns)]
    require(
        np.array_equal(support.matrix, matrix),
        "the learner's probabilities are not above zero exactly where the concepts fit",
    )
    require(
        learner.examples == teacher.examples,
        f"the learner takes {learner.examples}, and the measure {teacher.examples}",
    )
    if prior == "uniform":
        priors = set(map(learner.prior, paced(support.concepts, teacher.check)))
        require(len(priors) <= 1, "the learner's prior is not uniform")
    if support.concepts != concepts.concepts or support.domain != concepts.domain:
        teacher = _renumbered(teacher, support, rows, columns)
    require_guesses(teacher, learner)


def _places(labels: Sequence[Label], wanted: Sequence[Label]) -> list[int]:
    """Where each wanted label stands among `labels`, which must be the same labels."""
    if labels == wanted:
        return list(range(len(labels)))
    places = numbering(labels)
    found = [places[label] for label in wanted if label in places]
    require(
        len(set(found)) == len(labels) == len(wanted),
        "the learner's concepts or elements are not those of the class",
    )
    return found


def _renumbered(
    teacher: Teacher, support: ConceptClass, rows: list[int], columns: list[int]
) -> Teacher:
    """The same teacher, for a class that has these rows and columns of the teacher's own."""
    new_column = {old: new for new, old in enumerate(columns)}
    moved = Teacher(support, {}, teacher.examples, teacher.check)
    for new, old in paced(enumerate(rows), teacher.check):
        if old in teacher.shown:
            counts = teacher.shown[old].items()
            moved.shown[new] = Counter({(new_column[x], label): n for (x, label), n in counts})
    return moved
