"""`verify` for a named learner, which is fitted again. A false claim raises `FalseClaimError`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from teachopt.core.arguments import state_indices
from teachopt.core.errors import InputError
from teachopt.core.labels import jsonable, listed
from teachopt.core.status import ANSWERED, Status
from teachopt.core.verdict import FalseClaimError, Verdict, require
from teachopt.learners.by_name import SEARCH_SEEDS, learner_on, resolved, with_seed
from teachopt.learners.judge import Bounds, Judge, counted_bounds
from teachopt.learners.learner import Learner, LessonRows, Task, task_for
from teachopt.learners.proofs import Enumeration
from teachopt.learners.report import demonstrations, rights_along
from teachopt.learners.search import Search
from teachopt.learners.teach import ENUMERATION_EFFORT, FRESH_SEEDS
from teachopt.lessons.chunked_instance import ChunkedInstance
from teachopt.lessons.lesson import Lesson, given_learner, learner_text, percent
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
    chosen = own_learner(answer) if learner is None else resolved(learner)
    judge = Judge(task, _as_judged(task, chosen, answer, seed, run), run)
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
            finding += "; the lesson was made for another question, so its bound was not checked"
        return Verdict(True, finding)
    raise run.unfinished("the check was complete")


def _as_judged(task: Task, learner: Any, answer: object, seed: int, run: Run) -> Learner:
    """With the one seed that the lesson names; and otherwise on its fresh seeds, or on ours."""
    seeded = learner_on(task, with_seed(learner, seed), run)
    if seeded.text == learner_text(answer):
        return seeded
    first = seed + SEARCH_SEEDS
    if isinstance(answer, Lesson):
        first = answer.stats.get("fresh_seed", first)
    return learner_on(task, learner, run).for_seeds(range(first, first + FRESH_SEEDS))


def own_learner(lesson: object) -> Any:
    """The learner that a lesson is for, as `resolved` returns it."""
    assert isinstance(lesson, Lesson)
    kept = given_learner(lesson)
    try:
        return resolved(learner_text(lesson) if kept is None else kept)
    except InputError as error:
        raise InputError(f"{error}. Give this lesson's learner again, as learner=") from None


@dataclass(frozen=True)
class Misclassified:
    """The indices of the targets where a named learner errs: the first, and all."""

    state: int
    states: tuple[int, ...]


def check_rows(judge: Judge, states: Sequence[int]) -> str:
    """That these rows may be shown and reach the goal. Returns how the learner fares."""
    task = judge.task
    rows = tuple(row for row in states if not task.is_shown[row])
    _require_allowed(judge, rows)
    trial = judge.offer(rows)
    finding = f"the learner is right on {trial.right} of {len(task.targets)} targets"
    goal: object = task.needed
    if task.question.scoring != "accuracy" or trial.right % 1:
        finding = f"the learner's agreement is {percent(task.share(trial.right))}"
        goal = percent(task.share(task.needed))
    if trial.margins is None:
        finding = f"the learner refuses these rows: {judge.learner.refusal_of(task.seen(rows))}"
    if task.question.budget is None and not judge.has_reached:
        if not judge.is_sure(trial):
            raise InputError(f"these rows cannot be judged: {judge.doubt}")
        erring = tuple(judge.erring(trial).tolist())
        if trial.margins is not None:
            names = listed(task.instance.states[row] for row in erring)
            finding += f", and the goal is {goal}; it errs on {names}"
        raise FalseClaimError(finding, Misclassified(erring[0], erring))
    return finding


def check_claims(judge: Judge, lesson: Lesson) -> Verdict:
    """Every claim but its `random_curve`, which is an estimate."""
    task = judge.task
    rows = lesson.states
    require(list(rows) == sorted(set(rows)), "its states are not sorted and distinct")
    require(not task.is_shown[list(rows)].any(), "it adds a state that was shown already")
    of_a_family = lesson.episodes, lesson.determined, lesson.dropped, lesson.certificate
    require(
        all(part is None for part in of_a_family) and not lesson.undetermined,
        "it has parts that only a lesson for every consistent learner has",
    )
    finding = check_rows(judge, rows)
    require(lesson.status in ANSWERED, f"it is called {lesson.status}, yet {finding}")
    is_named_right = jsonable(lesson.demonstrations) == jsonable(
        demonstrations(task.instance, rows)
    )
    require(is_named_right, "its demonstrations are not those of its states")
    require(lesson.cost == len(rows), f"it costs {len(rows)}, not {lesson.cost}")
    is_true = _is_share(lesson.agreement, task.share(judge.best_right))
    require(is_true, f"its agreement is given as {lesson.agreement}, and {finding}")
    _require_curve(judge, lesson)

    claimed = _claimed_bounds(judge, lesson)
    is_optimal = lesson.status is Status.OPTIMAL
    require(
        claimed.are_met(judge) or not is_optimal,
        "it is called optimal, yet it has a gap between its result and its bound",
    )
    if task.question.changed_model:
        require(not is_optimal, "it is called optimal, yet it comes from a model that was changed")
        return Verdict(True, f"{finding}; it comes from a model that the user changed")
    if judge.learner.is_random:
        require(not is_optimal, "it is called optimal, yet its learner is random")
        is_counted = _covers(counted_bounds(judge), claimed)
        require(
            is_counted,
            "its learner is random, yet its bound is more than counting the classes proves",
        )
        finding += f", on average over {FRESH_SEEDS} seeds"
        return Verdict(True, f"{finding}; nothing is proved about a random learner")
    is_proved = _recheck(judge, claimed)
    note = "its bound was rechecked"
    if not is_proved:
        note = "its bound was not rechecked, and rests on a solver or a longer search"
    elif not is_optimal and task.question.budget is None:
        note = f"a better lesson may exist: the proved limit is a size of {claimed.least_size}"
    elif not is_optimal:
        limit = percent(task.share(claimed.most_right))
        note = f"a better lesson may exist: the proved limit is {limit}"
    if judge.learner.is_promised_monotone:
        joint = "even without" if is_proved else "and on"
        note += f", {joint} your promise that the learner is monotone"
    return Verdict(True, f"{finding}; {note}", proved=is_proved and is_optimal)


def _require_allowed(judge: Judge, rows: LessonRows) -> None:
    task, question = judge.task, judge.task.question
    banned = [task.instance.states[row] for row in rows if not task.is_allowed[row]]
    require(not banned, f"it shows the forbidden {listed(banned)}")
    if question.budget is not None:
        require(
            len(rows) <= question.budget,
            f"its size is {len(rows)}, and the budget is {question.budget}",
        )
    counts = task.counts(rows)
    for label in task.present.tolist():
        require(
            task.least_of_class <= counts[label] <= task.most_of_class,
            f"it has {counts[label]} of class {task.classes[label]!r}, and per_class is "
            f"{question.per_class}",
        )


def _require_curve(judge: Judge, lesson: Lesson) -> None:
    if lesson.order is None and lesson.curve is None:
        return
    order, curve = lesson.order or (), lesson.curve or ()
    require(tuple(sorted(order)) == lesson.states, "its order does not list its states")
    require(len(curve) == len(order), "its curve and its order differ in length")
    for size, (claimed, right) in enumerate(zip(curve, rights_along(judge, order), strict=True), 1):
        share = judge.task.share(right)
        fault = f"its curve has {claimed:.4g} at size {size}, and a fit gives {share:.4g}"
        require(_is_share(claimed, share), fault)


def _claimed_bounds(judge: Judge, lesson: Lesson) -> Bounds:
    task = judge.task
    require(lesson.lower_bound <= lesson.size, "its lower bound is above its size")
    if task.question.budget is None:
        require(lesson.most_determined is None, "it gives most_determined, yet it has no budget")
        return Bounds(math.ceil(lesson.lower_bound), task.total)
    require(
        lesson.lower_bound <= task.least_size,
        "it has a budget, yet it claims a lower bound on its size that per_class does not set",
    )
    if lesson.most_determined is None:
        raise FalseClaimError("it has a budget, yet it does not give most_determined")
    return Bounds(task.least_size, lesson.most_determined)


def _recheck(judge: Judge, claimed: Bounds) -> bool:
    """Whether counting and a fixed effort of enumeration prove the claimed bounds."""
    task = judge.task
    proved = counted_bounds(judge)
    if not _covers(proved, claimed):
        Search(judge).drop_spare_rows(ENUMERATION_EFFORT)
        if not judge.has_reached:
            most = judge.learner.most_right(task, judge.run)
            proved.most_right = min(proved.most_right, most)
        Enumeration(judge, proved).spend(ENUMERATION_EFFORT, below=claimed.least_size)
    assert judge.best is not None
    if claimed.are_beaten_by(judge.best, task):
        raise FalseClaimError(f"the states [{listed(judge.best.rows, 20)}] beat its bound")
    return _covers(proved, claimed)


def _covers(proved: Bounds, claimed: Bounds) -> bool:
    return proved.least_size >= claimed.least_size and proved.most_right <= claimed.most_right


def _is_share(claimed: float | None, share: float) -> bool:
    return claimed is not None and math.isclose(claimed, share)
