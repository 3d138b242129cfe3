"""`verify` for a policy: which question an answer is held to."""

from collections.abc import Mapping

from teachopt.core.arguments import state_indices
from teachopt.core.verdict import Verdict
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import narrowed_instance
from teachopt.lessons.question import Question
from teachopt.policies.check.lesson import as_answered, check_lesson, check_states, conditions_text
from teachopt.policies.check.parts import Chunks, Whole
from teachopt.policies.teach import question_for
from teachopt.policies.widths import columns_to_check, narrowed_answer, widened_verdict
from teachopt.solvers.run import Run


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
        columns = columns_to_check(instance, answer)
        instance, answer = narrowed_instance(instance, columns), narrowed_answer(answer, columns)
        return widened_verdict(_verdict(instance, answer, asked, run), columns)
    raise run.unfinished("the check was complete")


def _verdict(
    instance: LinearInstance | ChunkedInstance,
    answer: object,
    asked: Mapping[str, object],
    run: Run,
) -> Verdict:
    source = Whole(instance, run) if isinstance(instance, LinearInstance) else Chunks(instance, run)
    count = source.count

    def checked(remembered: Mapping[str, object], **keywords: object) -> Question:
        if isinstance(instance, ChunkedInstance):
            keywords["chunks"] = "checked in chunks"
        question = question_for(instance, run, remembered, **keywords)
        run.check()
        return question if question.count == count else question.counted(count)

    if not isinstance(answer, Lesson):
        question = checked({}, **asked)
        return check_states(source, state_indices(answer, count, "the lesson"), question)

    dropped = None if answer.dropped is None else answer.dropped.states
    own = checked(answer.question, dropped=dropped)
    new = checked(answer.question, dropped=dropped, **asked)
    states = state_indices(answer.states, count, "the lesson")
    state_indices(answer.undetermined, count, "undetermined")
    verdict = check_lesson(source, answer, own)
    if not verdict or new.is_same_as(own):
        return verdict

    retargeted = new.targets != own.targets
    verdict = check_states(source, states, new if retargeted else as_answered(answer, new))
    if not verdict:
        return verdict
    kept = {key: value for key, value in answer.question.items() if key not in asked}
    conditions = conditions_text(checked(kept, dropped=dropped))
    caveat = "the options given here differ from its own, so its bound is not proved for them"
    notes = [verdict.reason, conditions, caveat]
    return Verdict(True, "; ".join(filter(None, notes)))
