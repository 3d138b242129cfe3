"""What a printed lesson says of its named learner."""

from typing import TYPE_CHECKING

from teachopt.core.labels import listed, printable
from teachopt.core.status import ANSWERED, Status

if TYPE_CHECKING:
    from teachopt.results.lesson import Lesson

_LISTED_STEPS = 20
_LONGEST_NAME = 200


def named_notes(lesson: "Lesson") -> list[str]:
    name = printable(lesson.question["learner"])
    notes = [f"Learner: {name[:_LONGEST_NAME]}{'...' if len(name) > _LONGEST_NAME else ''}"]
    agreement = f"Agreement: {percent(lesson.agreement or 0)}"
    if lesson.size and lesson.random_agreement is not None:
        agreement += f"; random picks of this size: {percent(lesson.random_agreement)}"
    notes.append(agreement)
    if lesson.most_determined is not None and lesson.status is Status.OPTIMAL:
        notes.append("No choice within the budget does better.")
    if lesson.status not in ANSWERED:
        goal = percent(lesson.question.get("accuracy", 1))
        verdict = "No lesson reaches" if lesson.status is Status.INFEASIBLE else "Did not reach"
        notes.append(f"{verdict} the goal of {goal}; this is the best lesson found.")
    if lesson.stats.get("refused") and not lesson.agreement:
        notes.append(f"Fits refused: {lesson.stats['refused']} of {lesson.stats.get('fits')}")
    if lesson.order and lesson.curve:
        shares = " ".join(f"{share:.2f}" for share in lesson.curve[:_LISTED_STEPS])
        rest = " ..." if len(lesson.curve) > _LISTED_STEPS else ""
        notes.append(f"Order, by index: {listed(lesson.order, _LISTED_STEPS)}")
        notes.append(f"Agreement along it: {shares}{rest}")
    return notes


def percent(share: float) -> str:
    """Never 100% unless it is."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"
