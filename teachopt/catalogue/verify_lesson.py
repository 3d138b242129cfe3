"""`verify` for a policy: which question an answer is held to."""

from collections.abc import Mapping
from dataclasses import fields, replace

from teachopt.checks.lesson import as_answered, check_lesson, check_states, conditions_text
from teachopt.checks.lessons.question import Question
from teachopt.checks.lessons.source import Chunks, Whole
from teachopt.core.arguments import non_negative, state_indices
from teachopt.core.errors import InputError
from teachopt.core.verdict import Verdict
from teachopt.linear.lessons import constraints_for
from teachopt.linear.widths import narrowed_together, widened_verdict
from teachopt.problems.chunked_instance import ChunkedInstance
from teachopt.problems.constraints import Constraints, checked_constraints
from teachopt.problems.linear_instance import LinearInstance
from teachopt.results.lesson import Lesson
from teachopt.solvers.run import Run

_KEYWORDS = ("tolerance", *(field.name for field in fields(Constraints)))


def verify_lesson(
    instance: LinearInstance | ChunkedInstance,
    answer: object,
    asked: Mapping[str, object],
    run: Run,
) -> Verdict:
    """`asked` has the keywords that the caller gave."""
    with run.stoppable(), run.stage("verify"):
        if isinstance(instance, ChunkedInstance):
            return _verdict(instance, answer, asked, run)
        instance, answer = narrowed_together(instance, answer)
        return widened_verdict(_verdict(instance, answer, asked, run), instance)
    raise run.unfinished("the check was complete")


def _verdict(
    instance: LinearInstance | ChunkedInstance,
    answer: object,
    asked: Mapping[str, object],
    run: Run,
) -> Verdict:
    source = Whole(instance, run) if isinstance(instance, LinearInstance) else Chunks(instance, run)
    count = source.count
    if not isinstance(answer, Lesson):
        question = _question(instance, count, asked, run)
        return check_states(source, state_indices(answer, count, "the lesson"), question)

    if answer.dropped is not None:
        _require_whole(instance, "a lesson with dropped states")
    dropped = state_indices(answer.dropped.states, count, "dropped") if answer.dropped else ()
    own = replace(_question(instance, count, answer.question, run), dropped=dropped)
    new = replace(_question(instance, count, {**answer.question, **asked}, run), dropped=dropped)
    states = state_indices(answer.states, count, "the lesson")
    state_indices(answer.undetermined, count, "undetermined")
    verdict = check_lesson(source, answer, own)
    if new == own or not verdict:
        return verdict

    retargeted = new.constraints.targets != own.constraints.targets
    verdict = check_states(source, states, new if retargeted else as_answered(answer, new))
    if not verdict:
        return verdict
    kept = {key: value for key, value in answer.question.items() if key not in asked}
    brought = conditions_text(replace(_question(instance, count, kept, run), dropped=dropped))
    notes = [verdict.reason, brought, "it answers another question, so no bound is proved for this"]
    return Verdict(True, "; ".join(filter(None, notes)))


def _question(
    instance: LinearInstance | ChunkedInstance, count: int, asked: Mapping[str, object], run: Run
) -> Question:
    for keyword, value in asked.items():
        if keyword not in _KEYWORDS:
            raise InputError(f"{keyword} does not apply to a lesson")
        if keyword in ("budget", "episodes") and value is not None:
            _require_whole(instance, keyword)
    keywords = dict(asked)
    given = keywords.pop("tolerance", None)
    tolerance = None if given is None else non_negative(given, "tolerance")
    if isinstance(instance, LinearInstance):
        constraints = constraints_for(instance, run, **keywords)
        run.check()
        return Question(count, constraints, tolerance)
    return Question(count, checked_constraints(count, **keywords), tolerance)


def _require_whole(instance: LinearInstance | ChunkedInstance, what: str) -> None:
    if isinstance(instance, ChunkedInstance):
        raise InputError(f"{what} needs every state at once; it does not work in chunks")
