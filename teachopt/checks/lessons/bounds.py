"""The lower bound and the status of a lesson that teaches all its targets."""

from typing import NamedTuple

from teachopt.checks.containment import STRICTNESS
from teachopt.checks.lessons.contents import cost_of, items_of
from teachopt.checks.lessons.part import Part
from teachopt.core.costs import bound_from, meets
from teachopt.core.status import Status
from teachopt.core.verdict import FalseClaimError, require
from teachopt.problems.question import Question
from teachopt.results.lesson import Lesson

# A bound without a proof is put to a test only in a case this small. Tuning values.
_MOST_TRIED_ITEMS = 12
_MOST_TRIED_ROWS = 2_000


class Standing(NamedTuple):
    """Whether arithmetic proves a claim in full, and what the verdict should add about it."""

    proved: bool
    note: str = ""


def check_bound(lesson: Lesson, question: Question, *, certified: bool) -> Standing:
    """`certified` says that there is a certificate, and that it holds beyond doubt."""
    claimed, whole = lesson.lower_bound, question.has_whole_costs
    require(
        0 <= claimed <= lesson.cost, f"its lower bound is {claimed}, and it costs {lesson.cost}"
    )
    if lesson.status == Status.OPTIMAL:
        require(
            meets(claimed, lesson.cost, whole=whole),
            f"it is called optimal, yet its lower bound {claimed} is below its cost {lesson.cost}",
        )
    if lesson.cost == 0:
        return Standing(proved=True)
    word = "a solver's or a search's word"
    if lesson.certificate is None:
        rest = f"its lower bound of {claimed} rests on {word}" if claimed else "it claims no bound"
        return Standing(False, f"it has no certificate, and {rest}")

    reached = bound_from(lesson.certificate.prices, whole=whole)
    is_backed = meets(reached, claimed, whole=whole)
    require(
        is_backed or lesson.method == "exact",
        f"its lower bound is {claimed}, its certificate gives only {reached}, "
        f"and the method {lesson.method!r} runs no search",
    )
    if not certified:
        doubt = "the features' rounding leaves its certificate in doubt"
        return Standing(False, f"{doubt}, so its lower bound of {claimed} rests on {word}")
    if meets(reached, min(lesson.cost, cost_of(items_of(lesson), question)), whole=whole):
        return Standing(proved=True)
    note = f"arithmetic proves that no lesson costs less than {reached}"
    if is_backed:
        return Standing(False, f"{note}, and this one costs {lesson.cost}")
    return Standing(False, f"{note}, and the rest of its bound of {claimed} is the solver's word")


def refute_by_spare_item(core: Part, lesson: Lesson, question: Question) -> None:
    """For a lesson that teaches: does it still, below its bound, without one of its items?"""
    items, shown = items_of(lesson), question.shown
    # The core of a chunked instance may lack targets. The lesson's own states then stand for them.
    has_targets = question.targets is not None and len(core.ids) == question.count
    wanted = question.is_target(core.ids) if has_targets else core.mask(lesson.states)
    seen = core.mask([*lesson.states, *shown])
    if len(items) > _MOST_TRIED_ITEMS or len(core.rows_of(seen, wanted)) > _MOST_TRIED_ROWS:
        return
    for item in items:
        rest = [other for other in items if other != item]
        cost = cost_of(rest, question)
        if meets(cost, lesson.lower_bound, whole=question.has_whole_costs):
            continue
        if core.teaches(core.mask([*question.states_of(rest), *shown]), wanted, STRICTNESS):
            is_state = lesson.episodes is None
            name = f"state {core.labels([item])[0]!r}" if is_state else f"episode {item}"
            raise FalseClaimError(
                f"its lower bound is {lesson.lower_bound}, "
                f"yet it teaches without {name}, at a cost of {cost}"
            )
