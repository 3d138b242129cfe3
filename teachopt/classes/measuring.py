"""Running a measure's algorithm, and checking its answer before it is returned."""

from dataclasses import replace
from functools import partial

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import PREFERENCE
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.dimension import Aggregate, Dimension
from teachopt.classes.examples import PRIORS
from teachopt.classes.question import STOPPED_EARLY, AddLearner, Answer, Measure, Question
from teachopt.classes.recursive import plan_of
from teachopt.classes.teacher import Teacher
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.pacing import Check, never_stop
from teachopt.core.verdict import FalseClaimError, Verdict, checking_own_answer
from teachopt.solvers.run import Run

# About what a quick teacher and its check take, in a large class. A tuning value.
_FINISHING_SECONDS_A_CONCEPT = 1.2e-4


def measured(
    concepts: ConceptClass,
    record: Measure,
    run: Run,
    *,
    empty_witness: bool = True,
    prior: str = "free",
    start: object = None,
) -> Dimension:
    """After a stop, the teacher and then the learner are kept if there is time to check them."""
    require_concepts(concepts, "dimension")
    one_of(prior, PRIORS, "prior")
    question = Question(
        concepts, record.examples, bool(empty_witness), run, record.aggregate, prior
    )
    if start is not None:
        question = _with_start(question, record, start)
    with run.stage(record.name):
        answer = _no_worse_than_start(question, record, _answer(record, question))
    with run.stage("check"):
        result = run.finish(partial(_checked, record, question, answer, run.check))
        if result is None:
            answer = answer.without_teacher() if answer.samples else answer
            answer = _no_worse_than_start(question, record, answer)
            result = _checked(record, question, answer, never_stop)
    if record.learner is not None and not answer.untaught:
        with run.stage("learner"):
            answer = _with_learner_if_time(question, answer, record.learner)
    return replace(result, learner=answer.learner, stats=run.stats(**answer.counts))


def check_dimension(
    record: Measure, concepts: ConceptClass, result: Dimension, check: Check = never_stop
) -> Verdict:
    """All that a result says. A false claim raises `FalseClaimError`."""
    verdict = record.checker.check_result(record, concepts, result, check)
    if result.question.get("changed_model"):
        return replace(
            verdict, reason=f"{verdict.reason}; it came from a model that the user changed"
        )
    return verdict


def _answer(record: Measure, question: Question) -> Answer:
    run, count = question.run, len(question.matrix)
    if isinstance(record.checker, TeacherChecker):
        if not run.remaining and not run.grace_left:
            # Earlier measures of a profile have used it all, and even setting up takes a while.
            run.stopped = "time_limit"
            return Answer(lower=question.least, untaught=dict.fromkeys(range(count), STOPPED_EARLY))
        run.reserve(count * _FINISHING_SECONDS_A_CONCEPT)
    with run.stoppable():
        return record.algorithm(question)
    # Ctrl-C came outside the search. Now that the run is stopped, this returns at once.
    return record.algorithm(question)


def _checked(record: Measure, question: Question, answer: Answer, check: Check) -> Dimension:
    result = answer.dimension(question, record.name, check)
    with checking_own_answer():
        record.checker.require_answer(record, question.concepts, result, check)
    return result


def _with_learner_if_time(question: Question, answer: Answer, add_learner: AddLearner) -> Answer:
    run = question.run
    try:
        return run.finish(partial(add_learner, question, answer, run.check)) or answer
    except LimitError:
        # The quick teacher that a stop leaves may have witnesses too long for a learner.
        if run.stopped:
            return answer
        raise


# --------------------------------------------------------------------------------------------------
# Beginning from a teacher that the user has.


def _with_start(question: Question, record: Measure, start: object) -> Question:
    if not isinstance(record.checker, TeacherChecker):
        raise InputError(
            f"start does not apply to {record.name}, whose value does not depend on a choice of "
            "teacher; leave it out"
        )
    concepts = question.concepts
    try:
        record.checker.check_answer(
            record, concepts, start, question.empty_witness, question.prior, never_stop
        )
    except FalseClaimError as error:
        raise InputError(f"start is no teacher for {record.name}: {error}") from None
    shown = Teacher(concepts, start, record.examples).shown
    samples = {row: tuple(column for column, _ in shown[row].elements()) for row in shown}
    return replace(question, start=samples)


def _no_worse_than_start(question: Question, record: Measure, answer: Answer) -> Answer:
    if question.start_value >= answer.upper:
        return answer
    samples = dict(question.start)
    untaught = {row: why for row, why in answer.untaught.items() if row not in samples}
    upper = None if record.aggregate is Aggregate.LARGEST else question.start_value
    plan = None
    if isinstance(record.checker, TeacherChecker) and record.checker.rule is PREFERENCE:
        plan = plan_of(Teacher.of_columns(question.concepts, samples, question.examples))
    better = replace(answer, samples=samples, untaught=untaught, fixed_upper=upper, plan=plan)
    better.leave_untaught(set(range(len(question.matrix))).difference(samples))
    return better
