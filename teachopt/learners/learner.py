"""A named learner, and the task of teaching it."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.lessons.linear_instance import LinearInstance, best_actions
from teachopt.lessons.pool import Pool, class_of_rows
from teachopt.lessons.question import Question, among
from teachopt.solvers.run import Run

Labelled: TypeAlias = Pool | LinearInstance
LessonRows: TypeAlias = tuple[int, ...]
"""The rows of a lesson, sorted. Those already shown are not among them."""
NO_ROWS = np.zeros(0, np.intp)

TIE = 1e-12
"""Two distances or scores this close, relative to their size, may differ by round-off alone."""
TOO_THIN = "a margin is too thin for floating-point arithmetic; try standardizing the features"


class RefusalError(Exception):
    """The learner cannot be fitted on these rows."""


class UndecidedError(RefusalError):
    """The fit is in doubt, or too large, so these rows can be neither used nor ruled out."""


@dataclass(frozen=True)
class Cut:
    """A fact about every lesson: if it has all the `rivals` and none of the `helpers`, then the
    learner errs on at least `errors` of these `targets`."""

    helpers: Indices
    rivals: Indices
    targets: Indices
    errors: int = 1


class Learner(ABC):
    """One learner, on the rows of one instance.

    Attributes
    ----------
    text
        Its name in a saved lesson.
    unseen_classes
        How many classes it may get right with no example of them. None if there is no telling.
    fits_at_once
        How many fits the search proposes at a time, for an executor to share.
    formulation
        The name of its model, if its errors can be written as the rows of one.
    has_weak_model
        Those rows may rule out little more than the lessons that they were made from.
    is_random
        Its fits depend on a seed that the user left unset, so nothing is proved about it.
    is_promised_monotone
        Its cuts rest on the user's word.
    goes_by_nearest
        It is more like nearest neighbor than like a linear learner.
    knows_rows_by_index
        It cannot be put on a sample of the rows.
    """

    text: str
    unseen_classes: int | None = 0
    fits_at_once = 1
    formulation: str | None = None
    has_necessary_sets = has_weak_model = is_random = is_promised_monotone = False
    goes_by_nearest = knows_rows_by_index = False

    @abstractmethod
    def margins(self, seen: Indices) -> Floats:
        """Fit on these rows, in order. For every row: positive if right, and more so if clearly.

        A random learner gives such an array for each of its seeds.
        """

    @abstractmethod
    def effort(self, size: int) -> float:
        """What a fit on so many rows counts for, where the quickest counts for 1."""

    def fitted(self, seen: Indices) -> Any:
        """What a fit on these rows leaves, if anything: a model, or a linear learner's weights."""
        return None

    def fitting(self) -> AbstractContextManager[object]:
        """Settings of the whole process, which must hold while it is being fitted."""
        return nullcontext()

    def necessary_sets(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """Cuts with no rivals, and none of these rows as a helper, if it finds any."""
        yield from ()

    def refusal_of(self, seen: Indices) -> str | None:
        try:
            self.margins(seen)
        except RefusalError as refusal:
            return str(refusal)
        return None

    def surely_refuses(self, seen: Indices, run: Run) -> bool:
        """Whether a proof may rest on its refusal of these rows. This may cost many fits."""
        return True

    def most_right(self, task: "Task", run: Run) -> int:
        """A `Task.worth` that it never exceeds, whatever it is shown."""
        return task.total

    def starts(self, task: "Task", run: Run) -> Iterator[LessonRows]:
        """Good first lessons for a goal, by a method of its own."""
        yield from ()

    def for_seeds(self, seeds: Sequence[int]) -> "Learner":
        """A random learner with these seeds in place of its own."""
        return self

    def first_cuts(self, targets: Indices) -> Iterator[Cut]:
        """Facts that are likely to be needed, to start a model with."""
        yield from ()

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """Facts that account for its errors on these targets, after it has seen these rows."""
        yield from ()


@dataclass(frozen=True)
class Task:
    """A question on an instance. A row is a state, whose class is its first best action."""

    instance: Labelled
    question: Question

    @property
    def classes(self) -> Sequence[Label]:
        instance = self.instance
        return instance.classes if isinstance(instance, Pool) else instance.actions

    @cached_property
    def class_of(self) -> Indices:
        return class_of_rows(self.instance)

    @cached_property
    def present(self) -> Indices:
        """The classes that some row has."""
        return np.unique(self.class_of)

    @cached_property
    def is_shown(self) -> Mask:
        return among(np.arange(self.question.count), self.question.shown)

    @cached_property
    def is_allowed(self) -> Mask:
        return self.question.can_be_added(np.arange(self.question.count))

    @cached_property
    def allowed(self) -> Indices:
        return self.question.allowed_items

    @cached_property
    def allowed_by_class(self) -> list[Indices]:
        of_allowed = self.class_of[self.allowed]
        return [self.allowed[of_allowed == label] for label in range(len(self.classes))]

    @cached_property
    def targets(self) -> Indices:
        return np.flatnonzero(self.question.is_target(np.arange(self.question.count)))

    @cached_property
    def class_weights(self) -> list[int]:
        """What a target of each class counts for. They are whole, so that sums are exact."""
        if self.question.scoring == "accuracy":
            return [1] * len(self.classes)
        counts = self.counts(self.targets).tolist()
        each_class = math.lcm(*filter(None, counts))
        return [each_class // count if count else 0 for count in counts]

    def worth(self, targets: Indices) -> int:
        """What it counts for to get these right."""
        if self.question.scoring == "accuracy":
            return len(targets)
        return sum(map(operator.mul, self.counts(targets).tolist(), self.class_weights))

    @cached_property
    def total(self) -> int:
        return self.worth(self.targets)

    @cached_property
    def weights(self) -> Floats:
        """The targets' own, scaled to a mean of 1."""
        scaled = [weight * len(self.targets) / (self.total or 1) for weight in self.class_weights]
        return np.array(scaled)[self.class_of[self.targets]]

    @cached_property
    def needed(self) -> int:
        """The worth of the targets that must be right. With a budget, more is always better."""
        accuracy = self.question.accuracy
        if accuracy is None or accuracy == 1:
            return self.total
        # A product may be rounded either way, and `agreement >= accuracy` must hold as written.
        too_little, enough = -1, self.total
        while enough - too_little > 1:
            middle = (too_little + enough) // 2
            too_little, enough = (
                (too_little, middle) if self.share(middle) >= accuracy else (middle, enough)
            )
        return enough

    @property
    def must_be_all_right(self) -> bool:
        return self.question.budget is None and self.needed == self.total

    @property
    def least_of_class(self) -> int:
        return self.question.per_class[0] if self.question.per_class else 0

    @property
    def most_of_class(self) -> int:
        most = self.question.per_class[1] if self.question.per_class else None
        return len(self.class_of) if most is None else min(most, len(self.class_of))

    @property
    def least_size(self) -> int:
        return self.least_of_class * len(self.present)

    @cached_property
    def most_size(self) -> int:
        room = sum(min(len(rows), self.most_of_class) for rows in self.allowed_by_class)
        return room if self.question.budget is None else min(room, self.question.budget)

    def share(self, right: int | Fraction) -> float:
        return float(right / self.total) if self.total else 1.0

    def counts(self, rows: Sequence[int] | Indices) -> Indices:
        """How many of these rows each class has."""
        return np.bincount(self.class_of[np.asarray(rows, np.intp)], minlength=len(self.classes))

    def is_balanced(self, rows: Sequence[int]) -> bool:
        """Whether these rows keep `per_class`."""
        if self.question.per_class is None:
            return True
        counts = self.counts(rows)[self.present]
        return bool(self.least_of_class <= counts.min() and counts.max() <= self.most_of_class)

    def seen(self, rows: Sequence[int]) -> Indices:
        """All that the learner is fitted on, in the instance's order."""
        return np.array(sorted((*rows, *self.question.shown)), np.intp)


def task_for(instance: Labelled, question: Question) -> Task:
    """Refuses a `per_class` that no lesson of this instance can keep."""
    task = Task(instance, question)
    if question.per_class is None:
        return task
    if isinstance(instance, LinearInstance) and best_actions(instance).sum() > len(task.class_of):
        raise InputError("per_class needs one target action in each state; this policy has ties")
    least = task.least_of_class
    for label in task.present.tolist():
        if (count := len(task.allowed_by_class[label])) < least:
            raise InputError(
                f"per_class asks for at least {least} of each class, but class "
                f"{task.classes[label]!r} has only {count} that may be shown"
            )
    if question.budget is not None and question.budget < task.least_size:
        raise InputError(
            f"per_class asks for at least {task.least_size} in all, "
            f"but the budget is {question.budget}; raise the budget, or lower per_class"
        )
    return task
