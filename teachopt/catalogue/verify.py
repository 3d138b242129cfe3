"""Checking anyone's answer."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from teachopt.catalogue.measures import MEASURES
from teachopt.catalogue.verify_lesson import verify_lesson
from teachopt.checks.guesses import check_guesses
from teachopt.checks.rules import MATCHING, check_rule
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.verdict import Verdict
from teachopt.probabilistic.distributions.base import ProbabilisticLearner
from teachopt.problems.chunked_instance import ChunkedInstance
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import PRIORS
from teachopt.problems.linear_instance import LinearInstance
from teachopt.results.dimension import GIVEN_LEARNER, Dimension
from teachopt.results.teacher import Teacher
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver


def verify(
    instance: LinearInstance | ChunkedInstance | ConceptClass | ProbabilisticLearner,
    answer: object,
    *,
    measure: str | None = None,
    empty_witness: bool | None = None,
    prior: str | None = None,
    tolerance: float | None = None,
    costs: ArrayLike | None = None,
    shown: Iterable[int] | None = None,
    forbidden: Iterable[int] | None = None,
    targets: Iterable[int] | None = None,
    budget: int | None = None,
    episodes: Iterable[Iterable[int]] | str | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Verdict:
    """Check that an answer teaches. A `Dimension`'s bounds are checked too, as far as they can be.

    Parameters
    ----------
    instance
        A `LinearInstance`, a `ConceptClass`, or a learner, which is run on each witness.
    answer
        A result, which remembers its question; or state indices; or a mapping from each concept
        to its witness, with its `measure`. The other keywords are those of `teach` and `dimension`.

    Returns
    -------
    Verdict
        `valid`, `reason` and `counterexample`. For a lesson, the counterexample has `weights`
        that fit every demonstration, and a `state` where they go wrong. For a teacher, it has
        the `concepts` that are confused, and the `witness` where that happens.

    Raises
    ------
    TimeLimitError
        At the time limit, since half a check says nothing.

    Examples
    --------
    >>> from teachopt import families
    >>> verify(families.polygon_tower(4), [2]).counterexample.state
    1
    >>> verify(families.thresholds(2), {0: [], 1: [1], 2: [1]}, measure="nctd+").counterexample
    Clash(concepts=(1, 2), witness=(1,))
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    keywords: dict[str, Any] = {
        "measure": measure,
        "empty_witness": empty_witness,
        "prior": prior,
        "tolerance": tolerance,
        "costs": costs,
        "shown": shown,
        "forbidden": forbidden,
        "targets": targets,
        "budget": budget,
        "episodes": episodes,
    }
    asked: dict[str, Any] = {key: value for key, value in keywords.items() if value is not None}
    if isinstance(instance, ConceptClass):
        return _verify_teacher(instance, answer, asked)
    if isinstance(instance, ProbabilisticLearner):
        return _verify_guesses(instance, answer, asked)
    if not isinstance(instance, LinearInstance | ChunkedInstance):
        raise InputError(f"verify takes an instance first, got {type(instance).__name__}")
    return verify_lesson(instance, answer, asked, run)


def _verify_teacher(concepts: ConceptClass, answer: object, asked: dict[str, Any]) -> Verdict:
    _refuse_others(asked, ["measure", "empty_witness", "prior"], "a teacher")
    if isinstance(answer, Dimension) and answer.measure == GIVEN_LEARNER:
        answer = answer.teacher
    if isinstance(answer, Dimension):
        own = {"measure": answer.measure, "prior": "free", **answer.question}
        if {**own, **asked} == own:
            record = MEASURES[answer.measure]
            return record.checker.check_result(record, concepts, answer)
        asked = {**own, **asked}
    if "measure" not in asked:
        raise InputError("say which measure to check the teacher under: measure=, or --measure")
    record = MEASURES[one_of(asked["measure"], MEASURES, "measure")]
    prior = one_of(asked.get("prior", "free"), PRIORS, "prior")
    empty_witness = asked.get("empty_witness", True)
    return record.checker.check_answer(record, concepts, answer, empty_witness, prior)


def _verify_guesses(
    learner: ProbabilisticLearner, answer: object, asked: dict[str, Any]
) -> Verdict:
    _refuse_others(asked, ["empty_witness"], "a given learner")
    teacher = Teacher(learner.support, answer, learner.examples)
    is_result = isinstance(answer, Dimension)
    if isinstance(answer, Dimension):
        asked = {**answer.question, **asked}
    empty_witness = asked.get("empty_witness", True)
    fault = check_rule(teacher, MATCHING, empty_witness=empty_witness, complete=not is_result)
    fault = check_guesses(teacher, learner) if fault is None else fault
    taught = f"{len(teacher.shown)} of the {len(learner.concepts)} concepts"
    return (
        Verdict(True, f"the learner guesses {taught} from their witnesses")
        if fault is None
        else fault
    )


def _refuse_others(asked: dict[str, Any], allowed: list[str], what: str) -> None:
    for keyword in asked:
        if keyword not in allowed:
            raise InputError(f"{keyword} does not apply to {what}")
