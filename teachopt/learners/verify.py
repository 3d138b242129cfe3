"""`verify` for a named learner, which is fitted again."""

from collections.abc import Mapping
from typing import Any

from teachopt.core.arguments import state_indices
from teachopt.core.errors import InputError
from teachopt.core.verdict import FalseClaimError, Verdict
from teachopt.learners.check import check_claims, check_rows
from teachopt.learners.judge import Judge
from teachopt.learners.learner import task_for
from teachopt.learners.teach import learner_on, resolved
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.lesson import Lesson, given_learner, learner_text
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool
from teachopt.lessons.question import ONLY_FOR_THE_FAMILY, Question
from teachopt.solvers.run import Run


def verify_named(
    instance: LinearInstance | ChunkedInstance | Pool,
    answer: object,
    asked: Mapping[str, Any],
    run: Run,
) -> Verdict:
    """`asked` has the keywords that the caller gave."""
    own = answer.question if isinstance(answer, Lesson) else {}
    kept = {key: value for key, value in own.items() if key not in ONLY_FOR_THE_FAMILY}
    learner = asked.get("learner")
    question = Question.of(instance, kept, **asked)
    assert not isinstance(instance, ChunkedInstance)  # the question refuses it
    task = task_for(instance, question)
    seed = answer.stats.get("seed", run.seed) if isinstance(answer, Lesson) else run.seed
    chosen = _own_learner(answer, seed) if learner is None else resolved(learner, seed)
    judge = Judge(task, learner_on(task.instance, chosen), run)
    states = answer.states if isinstance(answer, Lesson) else answer
    rows = state_indices(states, len(task.class_of), "the lesson")
    is_own_learner = learner is None or judge.learner.text == learner_text(answer)
    is_own_question = is_own_learner and question == Question.of(instance, kept, learner=learner)

    with run.stoppable(), run.stage("verify"), judge.learner.fitting():
        try:
            if isinstance(answer, Lesson) and is_own_question:
                return check_claims(judge, answer)
            finding = check_rows(judge, rows)
        except FalseClaimError as fault:
            return Verdict(False, str(fault), fault.counterexample)
        if isinstance(answer, Lesson):
            finding += "; it answers another question, so no bound is proved for this"
        return Verdict(True, finding)
    raise run.unfinished("the check was complete")


def _own_learner(lesson: object, seed: int) -> Any:
    assert isinstance(lesson, Lesson)
    kept = given_learner(lesson)
    try:
        return resolved(learner_text(lesson) if kept is None else kept, seed)
    except InputError as error:
        raise InputError(f"{error}. Give verify this lesson's learner, as learner=") from None
