"""The differences ψ of an instance, as the max-margin learner uses them."""

from typing import Protocol

import numpy as np
from scipy import sparse

from teachopt.cones.cone import differences
from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    Matrix,
    append_column,
    entries,
    reduce_rows,
    take_rows,
)
from teachopt.problems.linear_instance import LinearInstance
from teachopt.problems.pool import Pool, class_indices, numeric_rows


class Preferences(Protocol):
    """Each state prefers its best actions to the others.

    Attributes
    ----------
    lengths
        The length of each state's longest difference.
    width, per_state, cells
        The features; the differences that a state has on average; and the numbers that
        `least_products` reads.
    """

    lengths: Floats
    width: int
    per_state: float
    cells: int

    def of(self, states: Indices) -> tuple[Matrix, Indices]:
        """The differences of these states, and the state that each belongs to."""

    def least_products(self, weight: Floats) -> Floats:
        """Each state's least ψ·w, which is inf where it has no difference."""

    def may_be_positive(self, vector: Floats, error: Floats) -> Mask:
        """The states with a difference that may be positive on a vector known to this error."""


class PolicyPreferences:
    def __init__(self, instance: LinearInstance) -> None:
        found = differences(instance, None)
        self._vectors = found.cone.raw.astype(np.float64)
        self._owners = found.state
        self._starts = np.searchsorted(found.state, np.arange(len(instance.states) + 1))
        self._has_any = np.diff(self._starts) > 0
        self.lengths = self._by_state(np.maximum, _lengths(self._vectors), 0.0)
        self.width = self._vectors.shape[1]
        self.per_state = len(self._owners) / len(instance.states)
        self.cells = entries(self._vectors).size

    def of(self, states: Indices) -> tuple[Matrix, Indices]:
        starts = self._starts[states]
        counts = self._starts[states + 1] - starts
        first_places = np.cumsum(counts) - counts
        rows = np.arange(counts.sum()) + np.repeat(starts - first_places, counts)
        return take_rows(self._vectors, rows), self._owners[rows]

    def least_products(self, weight: Floats) -> Floats:
        return self._by_state(np.minimum, self._vectors @ weight, np.inf)

    def may_be_positive(self, vector: Floats, error: Floats) -> Mask:
        products = self._vectors @ vector + abs(self._vectors) @ error
        return self._by_state(np.maximum, products, 0.0) > 0

    def _by_state(self, fold: np.ufunc, values: Floats, without_any: float) -> Floats:
        folded = np.full(len(self._has_any), without_any)
        folded[self._has_any] = fold.reduceat(values, self._starts[:-1][self._has_any])
        return folded


class ClassPreferences:
    """Those of `as_linear_instance(pool)`, without its block of features for each class."""

    def __init__(self, pool: Pool) -> None:
        self._rows = append_column(numeric_rows(pool).astype(np.float64, copy=False), 1)
        self._class_of = class_indices(pool)
        self._class_count = len(pool.classes)
        self._own_cells = self._class_of * len(self._class_of) + np.arange(len(self._class_of))
        self.lengths = np.sqrt(2) * _lengths(self._rows)
        self.width = self._class_count * self._rows.shape[1]
        self.per_state = self._class_count - 1.0
        self.cells = entries(self._rows).size * self._class_count

    def of(self, states: Indices) -> tuple[Matrix, Indices]:
        classes = np.arange(self._class_count)
        places, others = np.nonzero(self._class_of[states][:, None] != classes)
        owners = states[places]
        rows, own = take_rows(self._rows, owners), self._class_of[owners]
        signs = (own[:, None] == classes).astype(float) - (others[:, None] == classes)
        if sparse.issparse(rows):
            blocks = [rows.multiply(column[:, None]) for column in signs.T]
            vectors = sparse.hstack(blocks, format="csr")
            vectors.eliminate_zeros()
            return vectors, owners
        return (signs[:, :, None] * rows[:, None]).reshape(len(owners), self.width), owners

    def least_products(self, weight: Floats) -> Floats:
        scores = np.ascontiguousarray(weight.reshape(self._class_count, -1) @ self._rows.T)
        own = scores.take(self._own_cells)
        scores.put(self._own_cells, -np.inf)
        return np.asarray(own - scores.max(axis=0))

    def may_be_positive(self, vector: Floats, error: Floats) -> Mask:
        return np.asarray(self.least_products(-vector) < self.lengths * np.hypot.reduce(error))


def _lengths(vectors: Matrix) -> Floats:
    """By `hypot`, since the squares may overflow."""
    return reduce_rows(np.hypot, vectors)
