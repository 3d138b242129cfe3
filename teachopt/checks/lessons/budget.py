"""What a lesson within a budget says that it determines."""

import math

import numpy as np

from teachopt.checks.containment import STRICTNESS
from teachopt.checks.lessons.bounds import Standing
from teachopt.checks.lessons.part import Part
from teachopt.core.matrices import Mask
from teachopt.core.status import Status
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.problems.question import Question
from teachopt.results.lesson import Lesson

# A share in the curve is one division, and survives being written with 15 digits.
_SHARE_PRECISION = 1e-14


def claimed_determined(lesson: Lesson, question: Question) -> Mask:
    determined = lesson.determined
    if determined is None or determined.shape != (question.count,):
        raise FalseClaimError(f"it must say which states it determines, out of {question.count}")
    return determined


def check_budget(whole: Part, lesson: Lesson, question: Question, budget: int) -> Standing:
    """For a lesson that is known to determine the states that it claims."""
    determined, order = claimed_determined(lesson, question), lesson.order
    if order is None or sorted(order) != list(lesson.states):
        raise FalseClaimError("its order is not an order of its states")
    require(not determined[list(question.dropped)].any(), "it claims to determine a dropped state")
    seen = whole.mask([*order, *question.shown])
    rest = ~determined & ~whole.mask(question.dropped)
    if len(missed := np.flatnonzero(whole.determined(seen, rest, STRICTNESS))):
        name = whole.instance.states[missed[0]]
        raise FalseClaimError(f"it determines state {name!r}, and says that it does not")
    _require_curve(whole, lesson, question, budget)
    require(
        0 <= lesson.lower_bound <= min(lesson.size, 1),
        f"within a budget, nothing supports a lower bound of {lesson.lower_bound}",
    )
    return _check_most_determined(whole, lesson, question, budget)


def _require_curve(whole: Part, lesson: Lesson, question: Question, budget: int) -> None:
    curve, order = lesson.curve, lesson.order or ()
    length = min(budget, question.count)
    if curve is not None and len(curve) < len(order) and lesson.stats.get("stopped"):
        # A stop may leave no time for the rest of the curve.
        length = len(curve)
    if curve is None or len(curve) != length:
        raise FalseClaimError(f"its curve should have {count_of(length, 'entry', 'entries')}")
    targets = question.is_target(whole.ids)
    total = int(targets.sum())
    # Going backwards, only the states that are still determined need another look.
    determined = targets & claimed_determined(lesson, question)
    most = least = int(determined.sum())
    for size in range(length, 0, -1):
        share = curve[size - 1]
        if size < len(order):
            seen = whole.mask([*order[:size], *question.shown])
            determined = whole.determined(seen, determined)
            most = least = int(determined.sum())
            if not _is_share(share, least, most, total):
                # Noise may leave some states open.
                least = int(whole.determined(seen, determined, STRICTNESS).sum())
        require(
            _is_share(share, least, most, total),
            f"entry {size} of its curve is {share}, "
            f"where it determines {most} of {count_of(total, 'target')}",
        )


def _is_share(share: float, least: int, most: int, total: int) -> bool:
    if total == 0 or not 0 <= share <= 1:
        return share == 1
    count = round(share * total)
    return least <= count <= most and math.isclose(share, count / total, rel_tol=_SHARE_PRECISION)


def _check_most_determined(
    whole: Part, lesson: Lesson, question: Question, budget: int
) -> Standing:
    targets, determined = question.is_target(whole.ids), claimed_determined(lesson, question)
    score, total, most = int(determined[targets].sum()), int(targets.sum()), lesson.most_determined
    if most is None or not score <= most <= total:
        raise FalseClaimError(
            f"it determines {score} of {count_of(total, 'target')}, "
            f"so most_determined cannot be {most}"
        )
    require(
        lesson.status != Status.OPTIMAL or score == most,
        f"it is called optimal, yet it determines {count_of(score, 'target')} "
        f"and its bound is {most}",
    )
    if score == total or budget == 0:
        return Standing(proved=True)
    if most == total:
        return Standing(False, "it does not claim that no other choice determines more")
    # Showing a target determines it.
    showable = int((targets & ~determined & question.can_be_added(whole.ids)).sum())
    reachable = score + min(budget - lesson.size, showable)
    require(
        reachable <= most or bool(question.constraints),
        f"it says that no choice determines more than {count_of(most, 'target')}, "
        f"yet the rest of its budget would bring it to {reachable}",
    )
    return Standing(False, f"that no choice determines more than {most} is a search's word")
