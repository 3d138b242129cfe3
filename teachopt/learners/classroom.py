"""Several learners who all get the same lesson. A target counts only if each gets it right."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce

import numpy as np

from teachopt.core.matrices import Floats, Indices
from teachopt.learners.learner import Cut, Learner, LessonRows, RefusalError, Task
from teachopt.solvers.run import Run


class Classroom(Learner):
    """What is true of one member's errors is true of the classroom's, so it has all their cuts."""

    def __init__(self, members: Sequence[Learner]) -> None:
        self.members = members
        self.text = f"[{', '.join(member.text for member in members)}]"
        unseen = [one.unseen_classes for one in members if one.unseen_classes is not None]
        self.unseen_classes = min(unseen, default=None)
        self.fits_at_once = min(member.fits_at_once for member in members)
        if all(member.formulation for member in members):
            self.formulation = "classroom"
        self.has_weak_model = any(member.has_weak_model for member in members)
        self.is_random = any(member.is_random for member in members)
        self.is_promised_monotone = any(member.is_promised_monotone for member in members)
        self.goes_by_nearest = any(member.goes_by_nearest for member in members)
        self.knows_rows_by_index = any(member.knows_rows_by_index for member in members)

    def margins(self, seen: Indices) -> Floats:
        each = (np.atleast_2d(member.margins(seen)) for member in self.members)
        # Each member's margins are in units of its own.
        return np.asarray(reduce(np.minimum, (own / (abs(own).mean() or 1) for own in each)))

    def effort(self, size: int) -> float:
        return sum(member.effort(size) for member in self.members)

    @contextmanager
    def fitting(self) -> Iterator[None]:
        with ExitStack() as settings:
            for member in self.members:
                settings.enter_context(member.fitting())
            yield

    def surely_refuses(self, seen: Indices, run: Run) -> bool:
        return any(one.refusal_of(seen) and one.surely_refuses(seen, run) for one in self.members)

    def most_right(self, task: Task, run: Run) -> int:
        return min(member.most_right(task, run) for member in self.members)

    def starts(self, task: Task, run: Run) -> Iterator[LessonRows]:
        for member in self.members:
            yield from member.starts(task, run)

    def for_seeds(self, seeds: Sequence[int]) -> "Classroom":
        return Classroom([member.for_seeds(seeds) for member in self.members])

    def first_cuts(self, targets: Indices) -> Iterator[Cut]:
        for member in self.members:
            yield from member.first_cuts(targets)

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        for member in self.members:
            try:
                own = erring[np.atleast_2d(member.margins(seen))[0, erring] <= 0]
            except RefusalError:
                own = erring
            if len(own):
                yield from member.cuts(seen, own)
