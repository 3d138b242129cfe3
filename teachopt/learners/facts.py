"""Cuts as the rows of a model for one task."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.learners.base import Cut
from teachopt.learners.task import Task
from teachopt.solvers.rows import Rows

if TYPE_CHECKING:
    from teachopt.models.parts import Model


class FactBook:
    """The distinct cuts so far. Rows that are shown or forbidden are constants in them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.missable = task.targets[:0] if task.must_be_all_right else task.targets
        self._cuts: dict[tuple[object, ...], Cut] = {}
        self.nonzeros = 0

    def __len__(self) -> int:
        return len(self._cuts)

    def add(self, cuts: Iterable[Cut]) -> list[Cut]:
        """Returns those that say something new."""
        new = []
        for cut in filter(None, map(self._on_allowed_rows, cuts)):
            parts = cut.helpers, cut.rivals, cut.targets
            key = (*(part.tobytes() for part in parts), cut.errors)
            if key not in self._cuts:
                self._cuts[key] = cut
                self.nonzeros += sum(map(len, parts))
                new.append(cut)
        return new

    def model(self, formulation: str) -> "Model":
        from teachopt.models.lessons import LessonModel

        task = self._task
        has_budget = task.question.budget is not None
        counted = "targets that the learner gets wrong" if has_budget else "rows in the lesson"
        lesson = LessonModel(
            formulation,
            f"It minimizes the number of {counted}.",
            task.question,
            task.allowed,
            self.missable.tolist(),
            most_missed=len(task.targets) - task.needed,
        )
        lesson.add_rows(*self.rows(list(self._cuts.values())))
        if task.question.per_class is not None:
            members = {label: rows for label, rows in enumerate(task.allowed_by_class) if len(rows)}
            lesson.limit_classes(members, task.least_of_class, task.most_of_class)
        return lesson.model

    def rows(self, cuts: list[Cut]) -> Rows:
        """e·(Σ_{helpers} show[s] + Σ_{rivals} (1 − show[s])) + Σ_{targets} missed[t] ≥ e

        Here e is a cut's number of errors.
        """
        allowed = self._task.allowed
        errors = np.array([cut.errors for cut in cuts], float)
        helpers = _rows_over(allowed, [cut.helpers for cut in cuts], errors)
        rivals = _rows_over(allowed, [cut.rivals for cut in cuts], errors)
        missed = _rows_over(self.missable, [cut.targets for cut in cuts], np.ones(len(cuts)))
        return Rows({"show": helpers - rivals, "missed": missed}, errors - rivals.sum(axis=1))

    def _on_allowed_rows(self, cut: Cut) -> Cut | None:
        """None if every lesson keeps it."""
        task = self._task
        rivals = cut.rivals[~task.is_shown[cut.rivals]]
        if task.is_shown[cut.helpers].any() or not task.is_allowed[rivals].all():
            return None
        helpers = cut.helpers[task.is_allowed[cut.helpers]]
        if len(self.missable) == 0:
            return Cut(helpers, rivals, self.missable)
        return Cut(helpers, rivals, cut.targets, cut.errors)


def _rows_over(columns: Indices, lists: list[Indices], values: Floats) -> Matrix:
    """A row for each list, with its value wherever the list has one of these sorted `columns`."""
    counts = [len(items) for items in lists]
    places = np.searchsorted(columns, np.concatenate([columns[:0], *lists]))
    starts = np.cumsum([0, *counts])
    shape = len(lists), len(columns)
    return sparse.csr_array((np.repeat(values, counts), places, starts), shape=shape)
