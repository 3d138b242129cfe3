"""Beginning from a teacher that the user has."""

from dataclasses import replace

from teachopt.catalogue.measures import Measure
from teachopt.checks.dimension import TeacherChecker
from teachopt.checks.rules import PREFERENCE
from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.recursive import plan_of
from teachopt.core.errors import InputError
from teachopt.core.pacing import never_stop
from teachopt.core.verdict import FalseClaimError
from teachopt.results.dimension import Aggregate
from teachopt.results.teacher import Teacher


def with_start(question: Question, record: Measure, start: object) -> Question:
    if not isinstance(record.checker, TeacherChecker):
        raise InputError(
            f"start does not apply to {record.name}, which no choice of teacher lowers"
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


def no_worse_than_start(question: Question, record: Measure, answer: Answer) -> Answer:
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
