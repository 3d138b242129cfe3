"""Recursive teaching, which on a finite class is also preference-based teaching.

Set aside the concepts that are easiest to tell from the rest, again and again. The dimension is
the largest witness on the way. A subclass in which no k − 1 examples single out any concept proves
that it is at least k, since one of that subclass has to go first.
"""

from functools import partial

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import PREFERENCE
from teachopt.classes.dimension import Evidence
from teachopt.classes.examples import Examples
from teachopt.classes.question import Answer, Measure, Question, Sample, starting_answer
from teachopt.classes.samples import (
    BY_MODEL,
    QUICK_STEPS,
    THOROUGH_STEPS,
    Stages,
    tree_teacher,
    with_partial_teacher,
)
from teachopt.classes.teacher import Teacher
from teachopt.core.wording import count_of


def recursive(question: Question) -> Answer:
    """Set aside any concept that `size` examples tell from the rest; when none is left, grow.

    Setting one aside never makes another harder, so the order does not matter.
    """
    answer = starting_answer(question)
    if answer.untaught:
        return with_partial_teacher(question, answer)
    stages = Stages(question)
    size = question.least
    plan: list[list[int]] = []
    with question.run.stoppable():
        while stages.remaining and answer.lower < question.start_value:
            stage = _next_stage(stages, size, question.run.presolve)
            if stage:
                plan.append(list(stage))
                answer.samples.update(
                    {c: question.padded(c, sample, question.least) for c, sample in stage.items()}
                )
                stages.remove(stage)
            else:
                size, evidence = _hard_subclass(question, stages)
                answer.raise_bound(size, evidence)
    plan += [[concept] for concept in answer.complete(question, tree_teacher)]
    if not answer.untaught:
        answer.plan = plan
    return answer


def _next_stage(stages: Stages, size: int, presolve: bool) -> dict[int, Sample]:
    """Some concepts that `size` examples single out. Empty only if there is none."""
    if not presolve:
        return dict(stages.teachable(size, BY_MODEL))
    # The dearer searches stop at one concept: without it, the quick search may succeed again.
    return (
        dict(stages.teachable(size, QUICK_STEPS))
        or dict(stages.teachable(size, THOROUGH_STEPS, first_only=True))
        or dict(stages.teachable(size, BY_MODEL, first_only=True))
    )


def _hard_subclass(question: Question, stages: Stages) -> tuple[int, Evidence]:
    """The size that even the easiest remaining concept needs."""
    refutations = stages.refutations()
    size = int(min(found.lower for found in refutations))
    return size, Evidence(
        "hard-subclass",
        f"in a group of {count_of(len(refutations), 'concept')}, each needs at least "
        f"{count_of(size, 'example')} to tell it from the rest of the group",
        question.labels(stages.remaining_rows()),
        rests_on_solver=any(found.by_solver for found in refutations),
    )


def plan_of(witnesses: Teacher) -> list[list[int]]:
    """Each stage has the concepts whose witnesses fit no other that is left. There is no cycle."""
    rivals = {row: witnesses.others_fitting(row) for row in sorted(witnesses.shown)}
    plan = []
    while rivals:
        left = sum(1 << row for row in rivals)
        stage = [row for row, fitting in rivals.items() if not fitting & left]
        assert stage
        plan.append(stage)
        for row in stage:
            del rivals[row]
    return plan


_measure = partial(
    Measure, algorithm=recursive, checker=TeacherChecker(PREFERENCE), formulation="preference-order"
)
MEASURES = (
    _measure("rtd", Examples.LABELED, summary="recursive: the easiest concepts go first"),
    _measure("rtd+", Examples.SETS, summary="rtd with positive examples"),
    _measure("pbtd", Examples.LABELED, summary="preference-based; equal to rtd"),
    _measure("pbtd+", Examples.SETS, summary="pbtd with positive examples"),
)
