"""Checking anyone's answer."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from teachopt.api.verify_teacher import verify_guesses, verify_teacher
from teachopt.classes.check.checkers import check_matching
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.witness_graph import is_graph
from teachopt.core.errors import InputError
from teachopt.core.verdict import Verdict
from teachopt.extremal.found_class import FoundClass
from teachopt.learners.verify import verify_named
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.lesson import learner_text
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool, as_linear_instance
from teachopt.policies.verify import verify_lesson
from teachopt.probabilistic.learner import ProbabilisticLearner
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
    per_class: tuple[int | None, int | None] | None = None,
    tolerance: float | None = None,
    costs: ArrayLike | Mapping[Any, float] | None = None,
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
    if learner is not None or learner_text(answer) is not None:
        return verify_named(instance, answer, asked, run)
    if isinstance(instance, Pool):
        instance = as_linear_instance(instance)
    return verify_lesson(instance, answer, asked, run)


def _refuse_others(asked: dict[str, Any], allowed: list[str], what: str) -> None:
    for keyword in asked:
        if keyword not in allowed:
            raise InputError(f"{keyword} does not apply to {what}")
