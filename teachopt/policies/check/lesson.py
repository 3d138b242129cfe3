"""Do some states teach, and is all that a `Lesson` says of them true?"""

import math
from collections.abc import Sequence
from dataclasses import replace

from teachopt.core.labels import listed
from teachopt.core.status import ANSWERED, Status
from teachopt.core.verdict import Verdict, gives_verdict, require
from teachopt.core.wording import by_number, count_of
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.question import Question
from teachopt.policies.check.claims import (
    InfeasibilityCheck,
    Standing,
    check_bound,
    check_budget,
    check_dropped,
    claimed_determined,
    refute_by_spare_item,
    require_allowed,
    require_true_contents,
)
from teachopt.policies.check.evidence import CertificateCheck, RayCheck
from teachopt.policies.check.parts import Source


@gives_verdict
def check_states(source: Source, states: Sequence[int], question: Question) -> Verdict:
    """Whether these states may be shown, and teach."""
    seen = [*states, *question.shown]
    core = source.holding(seen, question)
    require_allowed(core, states, question)
    for part in source.around(core):
        part.require_taught(part.mask(seen), question.is_target(part.ids))
    return Verdict(True, _teaching_text(seen, question))


@gives_verdict
def check_lesson(source: Source, lesson: Lesson, question: Question) -> Verdict:
    """Every claim of a lesson, under its own question. Its state indices are in range."""
    _require_form(lesson, question)
    standings = _check_claims(source, lesson, question)
    if lesson.status == Status.INFEASIBLE:
        is_rechecked = standings[0].proved
        finding = (
            "it is right that no allowed lesson teaches" if is_rechecked else "it has no lesson"
        )
    else:
        finding = _teaching_text([*lesson.states, *question.shown], as_answered(lesson, question))
    notes = [finding, conditions_text(question), *(standing.note for standing in standings)]
    proved = all(standing.proved for standing in standings)
    return Verdict(True, "; ".join(filter(None, notes)), proved=proved)


def as_answered(lesson: Lesson, question: Question) -> Question:
    """Within a budget, a lesson answers for the states that it claims to determine."""
    if lesson.determined is None:
        return question
    targets = tuple(claimed_determined(lesson, question).nonzero()[0].tolist())
    return replace(question, targets=targets)


def conditions_text(question: Question) -> str:
    """What makes the claim weaker than teaching every state with a free choice."""
    conditions = []
    if question.tolerance is not None:
        conditions.append(f"the tolerance {question.tolerance:g}")
    for name, states in (
        ("dropped states", question.dropped or None),
        ("targets", question.targets),
        ("shown states", question.shown or None),
        ("forbidden states", question.forbidden or None),
    ):
        if states is not None:
            conditions.append(f"the {by_number(len(states), name[:-1], name)} [{listed(states)}]")
    if question.episodes is not None:
        conditions.append(f"a choice of {count_of(len(question.episodes), 'episode')}")
    if question.costs is not None:
        conditions.append("costs")
    if question.budget is not None:
        conditions.append(f"a budget of {question.budget}")
    if question.constraints:
        conditions.append("constraints of the user's own, which were not rechecked")
    if question.changed_model:
        conditions.append("a model that the user changed")
    return f"it was made with {' and '.join(conditions)}" if conditions else ""


def _require_form(lesson: Lesson, question: Question) -> None:
    """The status and the question decide which fields a lesson has."""
    require(lesson.status != Status.UNKNOWN, "it has no lesson: the search stopped before any")
    require(len(question.dropped) < question.count, "it drops every state, which is no lesson")
    require(set(lesson.states).isdisjoint(question.dropped), "it shows a state that it dropped")
    # Only the user's constraints can rule out every choice within a budget.
    is_ruled_out = lesson.status == Status.INFEASIBLE and question.constraints
    if question.budget is None or is_ruled_out:
        fields = lesson.order, lesson.determined, lesson.curve, lesson.most_determined
        require(
            all(field is None for field in fields),
            "it has the results of a budget, but its question sets no budget",
        )
    else:
        require(
            lesson.status in ANSWERED,
            "it is called infeasible, yet some lesson fits within any budget",
        )
        claimed_determined(lesson, question)
    if lesson.status in ANSWERED:
        require(
            not lesson.undetermined,
            "it lists undetermined states, which only an infeasible lesson may do",
        )
    else:
        is_empty = not lesson.states and not lesson.episodes and lesson.lower_bound == math.inf
        require(is_empty, "it is called infeasible, yet it has a lesson or a finite bound")


def _check_claims(source: Source, lesson: Lesson, question: Question) -> list[Standing]:
    seen = [*lesson.states, *question.shown]
    core = source.holding([*seen, *lesson.undetermined], question)
    require_allowed(core, lesson.states, question)
    infeasibility = None
    if lesson.status == Status.INFEASIBLE:
        infeasibility = InfeasibilityCheck(source, core, lesson, question)
        core = infeasibility.core

    # One pass serves every check that needs all the states. That it teaches is checked first,
    # since that fault comes with a counterexample.
    answered = as_answered(lesson, question)
    rays: RayCheck | None = None
    certificate: CertificateCheck | None = None
    for part in source.around(core):
        if infeasibility:
            infeasibility.visit(part)
        else:
            part.require_taught(part.mask(seen), answered.is_target(part.ids))
        width = part.found.cone.width
        rays = rays or RayCheck(source, lesson, width)
        rays.visit(part)
        if lesson.certificate is not None:
            certificate = certificate or CertificateCheck(lesson.certificate, question, width)
            certificate.visit(part)
    assert rays is not None
    require_true_contents(core, lesson, question)
    rays.finish(core)
    certified = certificate is not None and certificate.holds()

    if infeasibility:
        standings = [infeasibility.finish()]
    elif question.budget is not None:
        standings = [check_budget(core, lesson, question, question.budget)]
    else:
        standings = [check_bound(lesson, question, certified=certified)]
        # The user's constraints may want a demonstration that teaches nothing.
        if not standings[0].proved and not question.constraints:
            refute_by_spare_item(core, lesson, question)
    if lesson.dropped is not None:
        whole = source.holding((), replace(question, dropped=())) if question.dropped else core
        standings.append(check_dropped(whole, lesson.dropped))
    return standings


def _teaching_text(seen: Sequence[int], question: Question) -> str:
    targets, dropped = question.targets, set(question.dropped)
    counted = question.count - len(dropped) if targets is None else len({*targets, *seen} - dropped)
    states = count_of(counted, "state that counts", "states that count")
    where = f", in the {states}" if counted < question.count else ""
    return f"every weight that fits the demonstrations plays the policy{where}"
