"""Small random changes to a lesson. Each keeps `per_class`, and takes only allowed rows."""

from functools import lru_cache

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Indices, dense, take_rows
from teachopt.learners.start import points_of
from teachopt.learners.task import Rows, Task
from teachopt.learners.trials import Trial

# Tuning values. The share of changes that drop a row; and of those that add one, if there is room.
_DROP_SHARE = 0.03
_ADD_SHARE = 0.5
# The shares of swaps that bring in a row where the learner errs, and a row near the one that
# leaves. The rest take any row.
_ERROR_SHARE = 0.4
_NEIGHBOR_SHARE = 0.4
# How often a swap need not keep the class.
_CROSS_CLASS_SHARE = 0.25
# How far down a list of neighbors, or past the errors, a draw reaches on average.
_REACH = 10
_KEPT_ORDERS = 256


class Moves:
    def __init__(self, task: Task, random: np.random.Generator) -> None:
        self._task, self._random = task, random
        self._points = points_of(task)
        self._nearest_first = lru_cache(_KEPT_ORDERS)(self._classmates_by_distance)
        self._ranked: tuple[Trial | None, Indices] = None, task.allowed

    def near(self, trial: Trial, most_size: int) -> Rows | None:
        """None if the change that was drawn cannot be made."""
        rows, random = trial.rows, self._random
        if rows and random.random() < _DROP_SHARE:
            return self._changed(rows, leaving=self._any_of(rows))
        has_room = len(rows) < most_size
        if has_room and (not rows or random.random() < _ADD_SHARE):
            return self._changed(rows, entering=self._doubtful(trial))
        if not rows:
            return None
        draw = random.random()
        leaving = self._any_of(rows)
        class_of = self._task.class_of
        if draw < _ERROR_SHARE:
            entering = self._doubtful(trial)
            classmates = [row for row in rows if class_of[row] == class_of[entering]]
            if classmates and random.random() >= _CROSS_CLASS_SHARE:
                leaving = self._any_of(classmates)
        elif draw < _ERROR_SHARE + _NEIGHBOR_SHARE and self._points is not None:
            entering = self._early_one_of(self._nearest_first(leaving), _REACH)
        elif random.random() < _CROSS_CLASS_SHARE:
            entering = self._any_of(self._task.allowed)
        else:
            entering = self._any_of(self._task.allowed_by_class[class_of[leaving]])
        return self._changed(rows, leaving, entering)

    def larger(self, trial: Trial, count: int) -> list[Rows]:
        """Lessons with up to `count` more rows: the worst errors, any errors, and any rows."""
        ranked = self.worst_first(trial)
        errors = ranked[: self._error_count(trial)]
        shuffled = self._random.permutation
        sources = ranked, shuffled(errors), shuffled(errors), shuffled(ranked)
        found = (self._with_first(trial.rows, source, count) for source in sources)
        return list(dict.fromkeys(rows for rows in found if rows != trial.rows))

    def smaller(self, rows: Rows) -> list[Rows]:
        """Each lesson with one row fewer, in random order."""
        found = (
            self._changed(rows, leaving=row) for row in self._random.permutation(rows).tolist()
        )
        return [fewer for fewer in found if fewer is not None]

    def worst_first(self, trial: Trial) -> Indices:
        """The allowed rows, by their margins."""
        if self._ranked[0] is not trial:
            allowed = self._task.allowed
            if trial.margins is None:
                self._ranked = trial, self._random.permutation(allowed)
            else:
                self._ranked = trial, allowed[np.argsort(trial.margins[allowed], kind="stable")]
        return self._ranked[1]

    def _error_count(self, trial: Trial) -> int:
        allowed = self._task.allowed
        if trial.margins is None:
            return len(allowed)
        return int(np.count_nonzero(trial.margins[allowed] <= 0))

    def _doubtful(self, trial: Trial) -> int:
        """Most often a row where the learner errs, or nearly does."""
        return self._early_one_of(self.worst_first(trial), self._error_count(trial) + _REACH)

    def _with_first(self, rows: Rows, candidates: Indices, count: int) -> Rows:
        task = self._task
        room = task.most_of_class - task.counts(rows)
        added: list[int] = []
        for row in candidates[~np.isin(candidates, rows)]:
            if len(added) == count:
                break
            if room[task.class_of[row]]:
                room[task.class_of[row]] -= 1
                added.append(int(row))
        return tuple(sorted((*rows, *added)))

    def _changed(
        self, rows: Rows, leaving: int | None = None, entering: int | None = None
    ) -> Rows | None:
        if entering in rows:
            return None
        changed = [row for row in (*rows, entering) if row is not None and row != leaving]
        return tuple(sorted(changed)) if self._task.is_balanced(changed) else None

    def _any_of(self, rows: Rows | list[int] | Indices) -> int:
        return int(rows[int(self._random.random() * len(rows))])

    def _early_one_of(self, rows: Indices, mean_place: float) -> int:
        return int(rows[int(self._random.exponential(mean_place)) % len(rows)])

    def _classmates_by_distance(self, row: int) -> Indices:
        assert self._points is not None
        classmates = self._task.allowed_by_class[self._task.class_of[row]]
        points = take_rows(self._points, classmates).astype(np.float64)
        center = dense(self._points[[row]])[0].astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            if sparse.issparse(points):
                distances = points.power(2).sum(axis=1) - 2 * (points @ center)
            else:
                distances = np.square(points - center).sum(axis=1)
        return np.asarray(classmates[np.argsort(distances, kind="stable")])
