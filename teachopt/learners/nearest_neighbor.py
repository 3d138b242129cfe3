"""The learner that gives each row the class of the nearest row shown. A tie is an error."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy import sparse

from teachopt.core.errors import InputError
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import (
    Floats,
    Indices,
    Matrix,
    batches,
    dense,
    distinct_rows,
    entries,
    take_rows,
)
from teachopt.learners.learner import TIE, Cut, ModelledLearner, RefusalError
from teachopt.lessons.pool import Pool, class_indices, numeric_rows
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
_NO_ROWS = np.zeros(0, np.intp)


class NearestNeighbor(ModelledLearner):
    text = formulation = "nearest-neighbor"
    method = "exact"

    def __init__(self, pool: Pool) -> None:
        self._points = _subtractable(numeric_rows(pool))
        self._class_of = class_indices(pool)
        count = len(self._class_of)
        if sparse.issparse(self._points):
            self._squares = self._points.astype(np.float64, copy=False).power(2)
            self._by_column = self._points.tocsc()
        self._by_side = lru_cache(max(_KEPT_DISTANCES // count, 1))(self._distances_by_side)

    def margins(self, seen: Indices) -> Floats:
        if len(seen) == 0:
            raise RefusalError("it has seen no row")
        nearest = np.full((2, len(self._class_of)), np.inf)
        for row in seen.tolist():
            np.minimum(nearest, self._by_side(row), out=nearest)
        own, other = nearest
        own = own * _PADDING
        with np.errstate(invalid="ignore"):
            margins = (other - own) / (other + own)
        # That is NaN where a side is missing, or where both distances are zero.
        return np.where(np.isnan(margins), np.where(own < other, 1.0, -1.0), margins)

    def effort(self, size: int) -> float:
        return 1 + size * len(self._class_of) / _DISTANCES_PER_EFFORT

    def most_right(self, targets: Indices, run: Run) -> int:
        """Equal rows get the same class."""
        _, group = distinct_rows(take_rows(self._points, targets))
        by_class = sparse.coo_array((np.ones(len(targets)), (group, self._class_of[targets])))
        return int(by_class.tocsr().max(axis=1).sum())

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
        return Cut(helpers, _NO_ROWS, np.array([target]))

    def _rival_cut(self, target: int, rival: int) -> Cut:
        """If this row of another class is shown, the target needs a nearer one of its own."""
        own, other = self._by_side(target)
        helpers = np.flatnonzero(own * _PADDING < other[rival])
        return Cut(helpers, np.array([rival]), np.array([target]))

    def _distances_by_side(self, row: int) -> Floats:
        """(2, rows): the squared distances to those of its class, and to the others; else inf."""
        distances = self._distances(row)
        is_own = self._class_of == self._class_of[row]
        return np.stack([np.where(is_own, distances, np.inf), np.where(is_own, np.inf, distances)])

    def _distances(self, row: int) -> Floats:
        """Always by subtraction: expanding the square would lose the digits of close rows."""
        if not sparse.issparse(self._points):
            return _squared_gaps(self._points, self._points[row])
        center = self._points[[row]]
        elsewhere = np.ones(center.shape[1])
        elsewhere[center.indices] = 0
        in_its_columns = _squared_gaps(self._by_column[:, center.indices].tocsr(), center.data)
        return np.asarray(in_its_columns + self._squares @ elsewhere)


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
                f"the features span too much for distances in floats: one reaches {largest:.3g}, "
                f"and rows differ by under {_LEAST_ENTRY:g} of that; drop the outlier, or rescale"
            )
    return points
