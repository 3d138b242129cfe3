"""The `Dimension` of a solved model of a concept class."""

from dataclasses import replace

from teachopt.api.dimension import dimension
from teachopt.api.verify_teacher import verify_teacher
from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import PREFERENCE, SAMPLING, check_rule
from teachopt.classes.dimension import Dimension, Evidence
from teachopt.classes.extended import first_bounds, raise_by_labelling
from teachopt.classes.formulations import ClassSource, GraphSource
from teachopt.classes.question import TRIVIAL, Answer, Question, Sample
from teachopt.classes.recursive import plan_of
from teachopt.classes.teacher import Teacher
from teachopt.classes.teaching_size import MatchingSearch
from teachopt.classes.vc import largest_shatterable, shattering_evidence
from teachopt.core.errors import SolverError
from teachopt.core.status import Status
from teachopt.models.classes import read_shattered_set
from teachopt.models.labellings import read_labelling
from teachopt.models.matching import read_matched_edges
from teachopt.models.point import Point
from teachopt.probabilistic.best import give_longest_runs, sampling_learner, with_learner
from teachopt.registry import MEASURES
from teachopt.solvers.formulation import Solved, require_valid

_NO_BOUND = Evidence("trivial", "the solver proved no lower bound")
_CHANGED = Evidence("trivial", "the model was changed, so it gives no lower bound")


def teacher(source: ClassSource, solved: Solved) -> Dimension | None:
    """None if the point of a changed model is no teacher under the measure's rule."""
    if solved.point is None:
        return _infinite(source, solved)
    question = _question(source, solved)
    checker = MEASURES[source.measure].checker
    assert isinstance(checker, TeacherChecker)
    samples = _samples(source, solved.point)
    if samples is None:
        return None
    answer = Answer(samples, question.least, _CHANGED if solved.changed else _NO_BOUND)
    if checker.rule is SAMPLING and not solved.changed:
        # The swaps keep the optimum, but could break a constraint of the user's.
        give_longest_runs(question, answer)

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
        bound = solved.whole_bound()
        summary = f"the solver found no teacher with witnesses of size {bound - 1} or less"
        answer.raise_bound(bound, Evidence("solver", summary, rests_on_solver=True))
    if checker.rule is PREFERENCE:
        answer.plan = plan_of(witnesses)
    if checker.rule is SAMPLING:
        answer = with_learner(question, answer, sampling_learner)
    return _checked(source, question, answer, solved)


def shattered_set(source: ClassSource, solved: Solved) -> Dimension | None:
    """None if the picks of a changed model are not shattered."""
    if solved.point is None:
        raise solved.wrongly_infeasible()
    question = _question(source, solved)
    columns = sorted(set(read_shattered_set(solved.point)))
    evidence = shattering_evidence(source.concepts, columns)
    is_shattered = verify_teacher(source.concepts, evidence.elements, {"measure": source.measure})
    if solved.changed and not is_shattered:
        return None
    most = largest_shatterable(question.matrix)
    if solved.has_bound:
        most = min(most, -solved.whole_bound(maximizes=True))
    answer = Answer(lower=len(columns), evidence=evidence, fixed_upper=most)
    return _checked(source, question, answer, solved)


def hard_labelling(source: ClassSource, solved: Solved) -> Dimension | None:
    """The labelling's own need is found again, since a changed model need not count it."""
    if solved.point is None:
        raise solved.wrongly_infeasible()
    question = _question(source, solved)
    answer = first_bounds(question)
    raise_by_labelling(question, answer, read_labelling(solved.point))
    if solved.has_bound:
        answer.fixed_upper = min(answer.upper, -solved.whole_bound(maximizes=True))
    return _checked(source, question, answer, solved)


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
        raise SolverError("the answer failed its check: it is no matching of enough concepts")
    result = search.result()
    changed = {"changed_model": True} if solved.changed else {}
    return replace(result, question={**result.question, **changed}, stats=solved.stats({}))


def _question(source: ClassSource, solved: Solved) -> Question:
    examples = MEASURES[source.measure].examples
    return Question(source.concepts, examples, source.empty_witness, solved.run, prior=source.prior)


def _samples(source: ClassSource, point: Point) -> dict[int, Sample] | None:
    """None unless each concept has exactly one witness."""
    count, width = source.concepts.matrix.shape
    if source.edges is not None:
        matched = source.edges.take(read_matched_edges(point))
        has_one_each = sorted(matched.concept.tolist()) == list(range(count))
        return matched.samples(width) if has_one_each else None
    samples: dict[int, Sample] = dict.fromkeys(range(count), ())
    for concept, element in point.chosen("show"):
        samples[concept] += (element,)
    return samples


def _infinite(source: ClassSource, solved: Solved) -> Dimension | None:
    """An infinite value has a reason that needs no solver, and `dimension` names it."""
    if source.has_size_limit:
        return None
    result = dimension(
        source.concepts, source.measure, empty_witness=source.empty_witness, prior=source.prior
    )
    if result.stats["stopped"] == "interrupt":
        raise KeyboardInterrupt
    if result.status is not Status.INFEASIBLE:
        raise solved.wrongly_infeasible()
    return replace(result, stats=solved.stats({}))


def _checked(source: ClassSource, question: Question, answer: Answer, solved: Solved) -> Dimension:
    if solved.changed:
        answer.asked = {**answer.asked, "changed_model": True}
    result = answer.dimension(question, source.measure)
    require_valid(verify_teacher(source.concepts, result, {}))
    return replace(result, stats=solved.stats(result.stats))
