"""The learner that gives each row the class of the nearest row shown. A tie is an error."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from teachopt.core.errors import InputError
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    Matrix,
    batches,
    dense,
    distinct_rows,
    entries,
)
from teachopt.learners.learner import NO_ROWS, TIE, Cut, Learner, LessonRows, RefusalError, Task
from teachopt.learners.starts import first_lesson
from teachopt.lessons.pool import Pool, clashing_rows, class_indices, numeric_rows
from teachopt.solvers.run import Run

# Tuning values: the distances kept between fits, and how many a fit reads for each unit of effort.
_KEPT_DISTANCES = 10_000_000
_DISTANCES_PER_EFFORT = 100_000
# The model starts with this many rows for each rival and class, if there are few enough pairs.
_FIRST_CUTS = 2
_MOST_PAIRS_COMPARED = 4_000_000
# A distance within a class counts as this much longer, so that round-off never wins a tie.
_PADDING = 1 + TIE
# A gap beside an entry of this size, where the largest is 1, still has a square in floats.
_LEAST_ENTRY = 1e-120
# Where the distances cannot be kept, k-d trees are quicker for few features and so many rows each.
_WIDEST_TREE, _ROWS_A_TREE = 10, 50
# When a row leaves, so many of its nearest classmates are asked first to take its place.
_NEAR_HELPERS = 4
_EVERY_ROW = slice(None)


class NearestNeighbor(Learner):
    text = formulation = "nearest-neighbor"
    goes_by_nearest = True

    def __init__(self, pool: Pool) -> None:
        self._points = _subtractable(numeric_rows(pool))
        self._pool, self._class_of = pool, class_indices(pool)
        count, width = self._points.shape
        self._cells = entries(self._points).size
        self._are_floats = not sparse.issparse(self._points) and self._points.dtype == np.float64
        self._suits_trees = self._are_floats and width <= _WIDEST_TREE
        self._latest: tuple[list[int], Floats] = [], np.zeros(0)
        if sparse.issparse(self._points):
            self._squares = self._points.astype(np.float64, copy=False).power(2)
            self._by_column = self._points.tocsc()
        self._by_side = lru_cache(max(_KEPT_DISTANCES // count, 1))(self._distances_by_side)

    def margins(self, seen: Indices) -> Floats:
        if len(seen) == 0:
            raise RefusalError("it has seen no row")
        own, other = self._nearest(seen)
        own = own * _PADDING
        with np.errstate(invalid="ignore"):
            margins = (other - own) / (other + own)
        # That is NaN where a side is missing, or where both distances are zero.
        return np.where(np.isnan(margins), np.where(own < other, 1.0, -1.0), margins)

    def effort(self, size: int) -> float:
        count = len(self._class_of)
        # A distance that is not kept takes a pass over the features.
        passes = 1 if size * count <= _KEPT_DISTANCES else 1 + self._cells // count // 2
        return 1 + passes * size * count / _DISTANCES_PER_EFFORT

    def most_right(self, task: Task, run: Run) -> int:
        """Equal rows get the same class."""
        most = task.total
        for rows in clashing_rows(self._pool, task.targets):
            labels = self._class_of[rows]
            best = max(task.worth(rows[labels == label]) for label in np.unique(labels))
            most -= task.worth(rows) - best
        return most

    def starts(self, task: Task, run: Run) -> Iterator[LessonRows]:
        """Hart's rule (1968), and then that lesson less each row that it does not need."""
        kept = _Condensed(self, task, run)
        with run.stoppable():
            kept.add_errors()
            kept.drop_spare_rows()
        yield tuple(sorted(kept.rows))

    def _nearest(self, seen: Indices) -> Floats:
        """(2, rows): the squared distance to the nearest row seen of its class, and of another."""
        rows, (known, nearest) = seen.tolist(), self._latest
        if not known or rows[: len(known)] != known:
            known, nearest = [], np.full((2, len(self._class_of)), np.inf)
        least = max(_ROWS_A_TREE * len(self._pool.classes), _KEPT_DISTANCES // len(self._class_of))
        if self._suits_trees and len(rows) - len(known) > least:
            known, nearest = rows, self._by_trees(seen)
        nearest = nearest.copy()
        for row in rows[len(known) :]:
            np.minimum(nearest, self._by_side(row), out=nearest)
        # A curve asks for ever longer beginnings of one lesson.
        self._latest = rows, nearest
        return nearest

    def _by_trees(self, seen: Indices) -> Floats:
        nearest = np.full((2, len(self._class_of)), np.inf)
        every_row = np.arange(len(self._class_of))
        for label in np.unique(self._class_of[seen]):
            tree = KDTree(self._points[seen[self._class_of[seen] == label]])
            cells = (self._class_of != label).astype(np.intp), every_row
            nearest[cells] = np.minimum(nearest[cells], tree.query(self._points)[0] ** 2)
        return nearest

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        for target in erring.tolist():
            rivals = seen[self._class_of[seen] != self._class_of[target]]
            if len(rivals) == 0:
                yield self._class_cut(target)
                continue
            _, distances = self._by_side(target)
            yield self._rival_cut(target, int(rivals[distances[rivals].argmin()]))

    def first_cuts(self, targets: Indices) -> Iterator[Cut]:
        """Against each rival, those few targets of each class that have the fewest helpers."""
        if len(targets) * len(self._class_of) > _MOST_PAIRS_COMPARED:
            return
        for label in np.unique(self._class_of[targets]):
            members = targets[self._class_of[targets] == label]
            yield self._class_cut(int(members[0]))
            helper_counts = np.array([self._helper_counts(target) for target in members.tolist()])
            fewest = np.argsort(helper_counts, axis=0, kind="stable")[:_FIRST_CUTS]
            for rival in np.flatnonzero(self._class_of != label).tolist():
                for place in fewest[:, rival].tolist():
                    yield self._rival_cut(int(members[place]), rival)

    def every_cut(self, targets: Indices) -> Iterator[Cut]:
        """All but those whose helpers are a whole class, which say no more than `_class_cut`."""
        class_sizes = np.bincount(self._class_of)
        for target in targets.tolist():
            yield self._class_cut(target)
            label = self._class_of[target]
            is_news = self._helper_counts(target) < class_sizes[label]
            for rival in np.flatnonzero(is_news & (self._class_of != label)).tolist():
                yield self._rival_cut(target, rival)

    def _helper_counts(self, target: int) -> Indices:
        """For each row of another class, how many helpers its `_rival_cut` has."""
        own, other = self._by_side(target)
        nearest_first = np.sort(own * _PADDING)
        return np.asarray(np.searchsorted(nearest_first, other))

    def _class_cut(self, target: int) -> Cut:
        """A target needs some row of its class."""
        helpers = np.flatnonzero(self._class_of == self._class_of[target])
        return Cut(helpers, NO_ROWS, np.array([target]))

    def _rival_cut(self, target: int, rival: int) -> Cut:
        """If this row of another class is shown, the target needs a nearer one of its own."""
        own, other = self._by_side(target)
        helpers = np.flatnonzero(own * _PADDING < other[rival])
        return Cut(helpers, np.array([rival]), np.array([target]))

    def _distances_by_side(self, row: int) -> Floats:
        """(2, rows): the squared distances to those of its class, and to the others; else inf."""
        distances = self.distances(row)
        is_own = self._class_of == self._class_of[row]
        return np.stack([np.where(is_own, distances, np.inf), np.where(is_own, np.inf, distances)])

    def distances(self, row: int, to: Indices | slice = _EVERY_ROW) -> Floats:
        """Squared, and always by subtraction: expanding would lose the digits of close rows."""
        if self._are_floats:
            return np.asarray(cdist(self._points[[row]], self._points[to], "sqeuclidean")[0])
        if not sparse.issparse(self._points):
            return _squared_gaps(self._points[to], self._points[row])
        center = self._points[[row]]
        elsewhere = np.ones(center.shape[1])
        elsewhere[center.indices] = 0
        in_its_columns = _squared_gaps(self._by_column[:, center.indices].tocsr(), center.data)
        return np.asarray(in_its_columns + self._squares @ elsewhere)[to]


class _Condensed:
    """A lesson that changes a row at a time. Each row knows a classmate that makes it right."""

    def __init__(self, learner: NearestNeighbor, task: Task, run: Run) -> None:
        self._distances, self._task, self._run = learner.distances, task, run
        self.rows = dict.fromkeys(first_lesson(task, task.least_size, run.random))
        self._counts = task.counts(list(self.rows))
        self._own, self._other = np.full((2, len(task.class_of)), np.inf)
        self._helper = np.full(len(task.class_of), -1)
        self._is_target = np.isin(np.arange(len(task.class_of)), task.targets)

    def add_errors(self) -> None:
        """Go through the rows again and again, and add each that is wrong, until none is."""
        task, is_open = self._task, self._is_target.copy()
        for row in (*task.question.shown, *self.rows):
            self._see(row)
        place = 0
        while True:
            erring = np.flatnonzero(self._is_wrong())
            has_reached = task.total - task.worth(erring) >= task.needed
            erring = erring[is_open[erring]]
            if has_reached or len(erring) == 0:
                return
            place = int(erring[np.searchsorted(erring, place) % len(erring)])
            if (mending := self._mending(place)) is None:
                is_open[place] = False
            else:
                self.rows[mending] = None
                self._counts[task.class_of[mending]] += 1
                self._see(mending)

    def drop_spare_rows(self) -> None:
        """Each target that is right stays so. Only those whose helper goes can turn wrong."""
        task, is_right = self._task, self._is_target & ~self._is_wrong()
        kept = np.array([*task.question.shown, *self.rows], np.intp)
        for row in list(self.rows):
            self._run.check()
            label, rest = task.class_of[row], kept[kept != row]
            helped = np.flatnonzero((self._helper == row) & is_right)
            if self._counts[label] > task.least_of_class and self._find_helpers(helped, row, rest):
                kept = rest
                self._counts[label] -= 1
                del self.rows[row]

    def _find_helpers(self, targets: Indices, leaving: int, rest: Indices) -> bool:
        """Give each a row of the `rest` that is nearer than any rival. False if one has none."""
        is_classmate = self._task.class_of[rest] == self._task.class_of[leaving]
        classmates, rivals = rest[is_classmate], rest[~is_classmate]
        # Rivals only leave, so `_other` errs on the safe side. That settles most targets at once.
        for helper in classmates[self._distances(leaving, classmates).argsort()[:_NEAR_HELPERS]]:
            is_helped = self._distances(helper, targets) * _PADDING < self._other[targets]
            self._helper[targets[is_helped]], targets = helper, targets[~is_helped]
        for target in targets[np.argsort(self._other[targets])].tolist():
            own = self._distances(target, classmates)
            self._other[target] = self._distances(target, rivals).min(initial=np.inf)
            if own.min(initial=np.inf) * _PADDING >= self._other[target]:
                return False
            self._helper[target] = classmates[own.argmin()]
        return True

    def _is_wrong(self) -> Mask:
        return np.asarray(self._is_target & (self._own * _PADDING >= self._other))

    def _mending(self, target: int) -> int | None:
        """The target itself, or else the nearest row that may be shown, if that makes it right."""
        task, label = self._task, self._task.class_of[target]
        members = np.array([target]) if task.is_allowed[target] else task.allowed_by_class[label]
        if self._counts[label] >= task.most_of_class or len(members) == 0:
            return None
        distances = self._distances(target, members)
        is_near_enough = distances.min() * _PADDING < self._other[target]
        return int(members[distances.argmin()]) if is_near_enough else None

    def _see(self, row: int) -> None:
        self._run.check()
        distances, is_own = self._distances(row), self._task.class_of == self._task.class_of[row]
        nearer = np.flatnonzero(is_own & (distances < self._own))
        self._own[nearer], self._helper[nearer] = distances[nearer], row
        np.minimum(self._other, distances, out=self._other, where=~is_own)


def _squared_gaps(points: Matrix, center: Floats) -> Floats:
    distances = np.empty(points.shape[0])
    for batch in batches(*points.shape):
        gaps = np.asarray(dense(points[batch]) - center, np.float64)
        distances[batch] = np.einsum("ij,ij->i", gaps, gaps)
    return distances


def _subtractable(rows: Matrix) -> Matrix:
    """The rows in a form whose gaps keep their digits, and can be squared."""
    points = rows.astype(np.float64)
    values = entries(points)
    largest = max(values.max(initial=0), -values.min(initial=0))
    if rows.dtype.kind in "iu" and largest >= EXACT_INTEGER_LIMIT:
        return rows.astype(np.int64)
    # A power of two rounds nothing.
    np.ldexp(values, -np.frexp(largest)[1], out=values)
    is_tiny = (abs(values) < _LEAST_ENTRY) & (entries(rows) != 0)
    if is_tiny.any():
        coarse = points.copy()
        entries(coarse)[is_tiny] = 0
        if len(distinct_rows(coarse)[0]) < len(distinct_rows(rows)[0]):
            raise InputError(
                f"the features span too much to compute distances: one value is {largest:.3g}, "
                f"and some rows differ by less than {_LEAST_ENTRY:g} times that; "
                "drop the outlier, or rescale the features"
            )
    return points
