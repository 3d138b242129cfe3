"""The `Dimension` of a solved model of a concept class."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.evidence import evidence_holds
from teachopt.classes.check.rules import PREFERENCE, check_rule
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension, Evidence, Number
from teachopt.classes.extended import first_bounds, raise_by_labelling
from teachopt.classes.measures import MEASURES
from teachopt.classes.measuring import check_dimension, measured
from teachopt.classes.question import TRIVIAL, Answer, Measure, Question, Sample
from teachopt.classes.recursive import plan_of
from teachopt.classes.teacher import Teacher
from teachopt.classes.teaching_size import MatchingSearch
from teachopt.classes.vc import largest_shatterable, shattering_evidence
from teachopt.classes.witness_graph import WitnessGraph
from teachopt.classes.witnesses import Edges
from teachopt.core.errors import SolverError
from teachopt.core.matrices import Mask
from teachopt.core.pacing import never_stop
from teachopt.core.status import Status
from teachopt.core.verdict import checking_own_answer
from teachopt.models.classes import read_shattered_set, read_witnesses
from teachopt.models.labellings import read_labelling
from teachopt.models.matching import read_matched_edges
from teachopt.models.point import Point
from teachopt.solvers.formulation import Solved, require_valid
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class ClassSource:
    """What it takes to read a model's point as a dimension.

    Attributes
    ----------
    edges
        For a matching: what each index of `match` stands for.
    has_size_limit
        Whether the model may be infeasible where the measure is finite.
    """

    concepts: ConceptClass
    measure: str
    empty_witness: bool = True
    prior: str = "free"
    edges: Edges | None = None
    has_size_limit: bool = False


@dataclass(frozen=True)
class GraphSource:
    """What it takes to read a model's point as the teaching size of a graph."""

    graph: WitnessGraph
    size: str
    partial: bool


# For finding a bound where no solver gave one.
_BOUNDING_SECONDS = 2
_NO_BOUND = Evidence("trivial", "the solver proved no lower bound")
_CHANGED = Evidence("trivial", "the model was changed, so it gives no lower bound")


def teacher(
    measures: Mapping[str, Measure],
    source: ClassSource,
    solved: Solved,
    tidy: Callable[[Question, Answer], None] | None = None,
) -> Dimension | None:
    """None if the point of a changed model is no teacher under the measure's rule.

    `tidy` mends the point of an unchanged model, where the model states less than the rule.
    """
    record = measures[source.measure]
    if solved.point is None:
        return _infinite(record, source, solved)
    question = _question(record, source, solved)
    checker = record.checker
    assert isinstance(checker, TeacherChecker)
    samples = _samples(source, solved.point, question.usable)
    if samples is None:
        return None
    answer = Answer(samples, question.least, _CHANGED if solved.changed else _NO_BOUND)
    if tidy is not None and not solved.changed:
        # It keeps the optimum, but could break a constraint of the user's.
        tidy(question, answer)

    witnesses = Teacher.of_columns(source.concepts, answer.samples, question.examples)
    fault = check_rule(
        witnesses, checker.rule, empty_witness=source.empty_witness, prior=source.prior
    )
    if fault is not None:
        if solved.changed:
            return None
        require_valid(fault)

    if answer.upper == question.least:
        answer.evidence = TRIVIAL
    if solved.has_bound:
        answer.raise_by_solver(solved.whole_bound())
    if solved.seeks_bound and not solved.changed:
        own = _measured(record, source, _BOUNDING_SECONDS)
        if evidence_holds(record, checker.rule, source.concepts, own):
            answer.raise_bound(own.lower_bound, own.evidence)
    if checker.rule is PREFERENCE:
        answer.plan = plan_of(witnesses)
    if record.learner is not None:
        answer = record.learner(question, answer, never_stop)
    return _checked(record, question, answer, solved)


def shattered_set(source: ClassSource, solved: Solved) -> Dimension | None:
    """None if the picks of a changed model are not shattered."""
    if solved.point is None:
        raise solved.wrongly_infeasible()
    record = MEASURES[source.measure]
    question = _question(record, source, solved)
    columns = sorted(set(read_shattered_set(solved.point, len(source.concepts.domain))))
    evidence = shattering_evidence(source.concepts, columns)
    if solved.changed and len(np.unique(question.matrix[:, columns], axis=0)) < 2 ** len(columns):
        return None
    most: Number = largest_shatterable(question.matrix)
    if solved.has_bound:
        most = min(most, -solved.whole_bound(maximizes=True))
    most = min(most, _proved_value(record, source, solved))
    answer = Answer(lower=len(columns), evidence=evidence, fixed_upper=most)
    return _checked(record, question, answer, solved)


def hard_labelling(source: ClassSource, solved: Solved) -> Dimension | None:
    """The labelling's own need is found again, since a changed model need not count it."""
    if solved.point is None:
        raise solved.wrongly_infeasible()
    record = MEASURES[source.measure]
    question = _question(record, source, solved)
    answer = first_bounds(question)
    raise_by_labelling(question, answer, read_labelling(solved.point))
    if solved.has_bound:
        answer.fixed_upper = min(answer.upper, -solved.whole_bound(maximizes=True))
    answer.fixed_upper = min(answer.upper, _proved_value(record, source, solved))
    return _checked(record, question, answer, solved)


def graph_matching(source: GraphSource, solved: Solved) -> Dimension | None:
    """None if the point of a changed model is no largest matching. Flow gives the lower bound."""
    search = MatchingSearch(source.graph, source.size, source.partial, solved.run)
    search.by_flow()
    solved.run.check()
    if solved.point is None:
        if search.result().status is not Status.INFEASIBLE:
            raise solved.wrongly_infeasible()
    elif not search.take(read_matched_edges(solved.point)):
        if solved.changed:
            return None
        raise SolverError("the answer failed its check: too few concepts have their own witness")
    result = search.result()
    changed = {"changed_model": True} if solved.changed else {}
    return replace(result, question={**result.question, **changed}, stats=solved.stats({}))


def _question(record: Measure, source: ClassSource, solved: Solved) -> Question:
    return Question(
        source.concepts, record.examples, source.empty_witness, solved.run, prior=source.prior
    )


def _measured(record: Measure, source: ClassSource, seconds: float | None = None) -> Dimension:
    """By the measure's own algorithm, and not by this model."""
    run = Run(time_limit=seconds)
    result = measured(
        source.concepts, record, run, empty_witness=source.empty_witness, prior=source.prior
    )
    if run.stopped == "interrupt":
        raise KeyboardInterrupt
    return result


def _proved_value(record: Measure, source: ClassSource, solved: Solved) -> Number:
    """An upper bound for a measure that the model maximizes. It may be infinite."""
    if not solved.seeks_bound or solved.changed:
        return math.inf
    own = _measured(record, source, _BOUNDING_SECONDS)
    return own.upper_bound if check_dimension(record, source.concepts, own).proved else math.inf


def _samples(source: ClassSource, point: Point, usable: Mask) -> dict[int, Sample] | None:
    """None unless each concept has exactly one witness."""
    count, width = source.concepts.matrix.shape
    if source.edges is not None:
        matched = source.edges.take(read_matched_edges(point))
        has_one_each = sorted(matched.concept.tolist()) == list(range(count))
        return matched.samples(width) if has_one_each else None
    return read_witnesses(point, usable)


def _infinite(record: Measure, source: ClassSource, solved: Solved) -> Dimension | None:
    """An infinite value has a reason that needs no solver, and `dimension` names it."""
    if source.has_size_limit:
        return None
    result = _measured(record, source)
    if result.status is not Status.INFEASIBLE:
        raise solved.wrongly_infeasible()
    return replace(result, stats=solved.stats({}))


def _checked(record: Measure, question: Question, answer: Answer, solved: Solved) -> Dimension:
    if solved.changed:
        answer.asked = {**answer.asked, "changed_model": True}
    result = answer.dimension(question, record.name)
    with checking_own_answer():
        check_dimension(record, question.concepts, result)
    return replace(result, stats=solved.stats(result.stats))
