"""Checking anyone's answer."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from numpy.typing import ArrayLike

from teachopt.classes.check.checkers import check_matching
from teachopt.classes.check.one_concept import check_concept_lesson
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import GIVEN_LEARNER, TEACHING_SIZE, Dimension, Guesser
from teachopt.classes.examples import PRIORS
from teachopt.classes.measuring import check_dimension
from teachopt.classes.teacher import Teacher
from teachopt.classes.witness_graph import is_graph
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict, gives_verdict
from teachopt.extremal.found_class import FoundClass
from teachopt.learners.check import verify_named
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.concept_lesson import ConceptLesson
from teachopt.lessons.lesson import Lesson, learner_text
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool, as_linear_instance
from teachopt.lessons.question import labelled_states
from teachopt.policies.verify import verify_lesson
from teachopt.probabilistic.check import check_learner_result, check_witnesses, is_same_learner
from teachopt.probabilistic.learner import ProbabilisticLearner
from teachopt.registry import measure_named
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

if TYPE_CHECKING:
    import networkx as nx

Instance: TypeAlias = LinearInstance | ChunkedInstance | Pool | ConceptClass | ProbabilisticLearner


def verify(
    instance: "Instance | nx.Graph[Any] | None",
    answer: object,
    *,
    measure: str | None = None,
    empty_witness: bool | None = None,
    prior: str | None = None,
    size: str | None = None,
    learner: object = None,
    accuracy: float | None = None,
    per_class: int | tuple[int | None, int | None] | None = None,
    scoring: str | None = None,
    tolerance: float | None = None,
    costs: ArrayLike | Mapping[Any, float] | None = None,
    shown: Iterable[Any] | None = None,
    forbidden: Iterable[Any] | None = None,
    targets: Iterable[Any] | None = None,
    budget: int | None = None,
    episodes: Iterable[Iterable[Any]] | str | None = None,
    by_label: bool = False,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Verdict:
    """Check that an answer teaches, and all else that a result says.

    Parameters
    ----------
    instance
        A `LinearInstance`, `ChunkedInstance`, `Pool` or `ConceptClass`, a probabilistic learner,
        the graph of `teaching_size`, or the None of a `find_class` that found no class.
    answer
        A result, which remembers its question; or state indices; or a mapping from each concept
        to its witness, with its `measure`. The other keywords are those of `teach`, `dimension`
        and `teaching_size`.
    by_label
        States are given by their labels, in `answer` too. A teacher always has labels.

    Returns
    -------
    Verdict
        It is `proved` if optimality was rechecked by arithmetic; otherwise the `reason` says what
        was left to a solver's or a search's word. For a lesson, the counterexample has `weights`
        that fit every demonstration, and a `state` where they go wrong. For a teacher, it has
        the `concepts` that are confused, and the `witness` where that happens. A named learner is
        fitted again, and the counterexample has the `states` where it errs.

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
        "size": size,
        "learner": learner,
        "accuracy": accuracy,
        "per_class": per_class,
        "scoring": scoring,
        "tolerance": tolerance,
        "costs": costs,
        "shown": shown,
        "forbidden": forbidden,
        "targets": targets,
        "budget": budget,
        "episodes": episodes,
    }
    asked: dict[str, Any] = {key: value for key, value in keywords.items() if value is not None}
    if isinstance(answer, FoundClass) and isinstance(instance, ConceptClass | None):
        # It loads Pyomo, which no other check of a class needs.
        from teachopt.extremal.find_class import verify_found

        _refuse_others(asked, [], "a result of find_class")
        with run.stoppable():
            return verify_found(instance, answer, run)
        raise run.unfinished("the check was complete")
    if isinstance(answer, ConceptLesson):
        _refuse_others(asked, [], "a lesson of teach_concept")
        require_concepts(instance, "verify, for a lesson of teach_concept,")
        return check_concept_lesson(cast(ConceptClass, instance), answer)
    if isinstance(instance, ConceptClass):
        _refuse_others(asked, ["measure", "empty_witness", "prior"], "a teacher")
        with run.stoppable():
            return verify_teacher(instance, answer, asked, run.check)
        raise run.unfinished("the check was complete")
    if isinstance(instance, ProbabilisticLearner):
        _refuse_others(asked, ["empty_witness"], "a given learner")
        with run.stoppable():
            return verify_guesses(instance, answer, empty_witness, run.check)
        raise run.unfinished("the check was complete")
    if not isinstance(instance, LinearInstance | ChunkedInstance | Pool):
        if instance is None or not is_graph(instance):
            raise InputError(f"verify takes an instance first, got {type(instance).__name__}")
        _refuse_others(asked, ["size"], "a graph")
        return check_matching(instance, answer, size)
    if size is not None:
        raise InputError("size applies only to a graph")
    if by_label:
        asked["by_label"] = True
        if not isinstance(answer, Lesson):
            answer = labelled_states(instance, answer, "the lesson")
    if learner is not None or learner_text(answer) is not None:
        return verify_named(instance, answer, asked, run)
    if isinstance(instance, Pool):
        instance = as_linear_instance(instance)
    return verify_lesson(instance, answer, asked, run)


def _refuse_others(asked: dict[str, Any], allowed: list[str], what: str) -> None:
    for keyword in asked:
        if keyword not in allowed:
            raise InputError(f"{keyword} does not apply to {what}")


@gives_verdict
def verify_teacher(
    concepts: ConceptClass, answer: object, asked: Mapping[str, Any], check: Check
) -> Verdict:
    """A result is checked whole, unless the keywords ask another question of its teacher."""
    if isinstance(answer, Dimension) and answer.measure == TEACHING_SIZE:
        raise InputError(
            "this result of teaching_size is about a graph; check it against that graph"
        )
    if isinstance(answer, Dimension) and answer.measure == GIVEN_LEARNER:
        answer = answer.teacher
    if isinstance(answer, Dimension):
        own = {"prior": "free", "empty_witness": True, **answer.question, "measure": answer.measure}
        if {**own, **asked} == own:
            return check_dimension(measure_named(answer.measure), concepts, answer, check)
        asked = {**own, **asked}
    if "measure" not in asked:
        raise InputError("say which measure to check the teacher under: measure=, or --measure")
    record = measure_named(asked["measure"])
    prior = one_of(asked.get("prior", "free"), PRIORS, "prior")
    empty_witness = asked.get("empty_witness", True)
    return record.checker.check_answer(record, concepts, answer, empty_witness, prior, check)


@gives_verdict
def verify_guesses(
    learner: Guesser, answer: object, empty_witness: bool | None, check: Check
) -> Verdict:
    """Run the learner on each witness. A result is also checked against its own learner."""
    teacher = Teacher(learner.support, answer, learner.examples, check)
    if not isinstance(answer, Dimension):
        allowed = empty_witness is None or empty_witness
        return check_witnesses(teacher, learner, empty_witness=allowed, complete=True)
    own_rule = answer.question.get("empty_witness", True)
    allowed = own_rule if empty_witness is None else empty_witness
    guessed = check_witnesses(teacher, learner, empty_witness=allowed, complete=False)
    own = learner
    if answer.learner is not None and not is_same_learner(learner, answer.learner):
        own = answer.learner
    if answer.measure == GIVEN_LEARNER:
        verdict = check_learner_result(own, answer, check)
    elif answer.learner is None:
        return Verdict(
            True, f"{guessed.reason}; the bounds are about a class, and were not checked"
        )
    else:
        verdict = check_dimension(measure_named(answer.measure), own.support, answer, check)
        if verdict.proved:
            verdict = replace(verdict, reason=guessed.reason)
    if own is learner and allowed == own_rule:
        return verdict
    other = "learner" if own is not learner else "empty_witness"
    reason = f"{guessed.reason}; the bounds are about another {other}, and for that one: "
    return Verdict(True, reason + verdict.reason)
