"""What a lesson for one named learner must reach, and from which rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from teachopt.core.arguments import non_negative, whole_number
from teachopt.core.errors import InputError
from teachopt.problems.constraints import States, checked_constraints

PerClass = tuple[int, int | None]


@dataclass(frozen=True)
class Goal:
    """The keywords of `teach` that go with `learner`, checked and in plain form."""

    shown: States = ()
    forbidden: States = ()
    targets: States | None = None
    budget: int | None = None
    accuracy: float | None = None
    per_class: PerClass | None = None
    changed_model: bool = False
    """Whether the lesson was read from a model that the user had changed."""

    def question(self) -> dict[str, Any]:
        """Those that were given."""
        given = (field for field in fields(self) if getattr(self, field.name) != field.default)
        return {field.name: getattr(self, field.name) for field in given}


GOAL_KEYWORDS = tuple(field.name for field in fields(Goal))


def checked_goal(
    count: int, accuracy: object = None, per_class: object = None, **others: object
) -> Goal:
    """`count` is the number of rows."""
    for keyword in others:
        if keyword not in GOAL_KEYWORDS:
            raise InputError(
                f"{keyword} does not combine with learner, which takes budget or accuracy, "
                "per_class, shown, forbidden and targets"
            )
    shared = checked_constraints(count, **others)
    if accuracy is not None and shared.budget is not None:
        raise InputError(
            "give budget (the best lesson of a size) or accuracy (the smallest that reaches it), "
            "not both"
        )
    return Goal(
        shown=shared.shown,
        forbidden=shared.forbidden,
        targets=shared.targets,
        budget=shared.budget,
        accuracy=None if accuracy is None else _checked_accuracy(accuracy),
        per_class=None if per_class is None else _checked_per_class(per_class),
        changed_model=shared.changed_model,
    )


def require_no_goal(keywords: Mapping[str, object]) -> None:
    """For a call that names no learner."""
    for keyword in ("accuracy", "per_class"):
        if keywords.get(keyword) is not None:
            raise InputError(f"{keyword} needs a learner, such as learner='max-margin'")


def _checked_accuracy(accuracy: object) -> float:
    share = non_negative(accuracy, "accuracy")
    if share > 1:
        raise InputError(f"accuracy is a share from 0 to 1, such as 0.95; got {accuracy!r}")
    return share


def _checked_per_class(limits: object) -> PerClass:
    if isinstance(limits, np.ndarray):
        limits = limits.tolist()
    if isinstance(limits, str) or not isinstance(limits, Sequence) or len(limits) != 2:
        raise InputError(
            f"per_class must be (least, most), with None for no limit; got {limits!r:.60}"
        )
    least = 0 if limits[0] is None else whole_number(limits[0], "the least of per_class")
    if limits[1] is None:
        return least, None
    return least, whole_number(limits[1], "the most of per_class", least=least)
