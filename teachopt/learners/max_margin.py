"""The learner that takes the shortest w with ψ·w ≥ 1 on every difference shown."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.optimize import lsq_linear, nnls

from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    Matrix,
    append_column,
    dense,
    entries,
    reduce_rows,
    take_rows,
)
from teachopt.geometry.differences import differences
from teachopt.geometry.rays import is_realizable
from teachopt.geometry.ties import refuse_ties
from teachopt.learners.learner import (
    NO_ROWS,
    TIE,
    TOO_THIN,
    Cut,
    Labelled,
    Learner,
    RefusalError,
    Task,
    UndecidedError,
)
from teachopt.lessons.linear_instance import LinearInstance, sub_instance
from teachopt.lessons.pool import Pool, as_linear_instance, class_indices, numeric_rows, sub_pool
from teachopt.solvers.run import Run

# A fit on more numbers than this would be refused anyway, so they are never made.
_MOST_CELLS = 30_000_000
_TOO_LARGE = (
    "one fit has {:,} difference vectors of {:,} features, which is too large for 'max-margin'; "
    "use fewer classes or features, or another learner"
)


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
        refuse_ties(instance, "the learner 'max-margin'")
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
        count = len(states) * (self._class_count - 1)
        width = self._class_count if sparse.issparse(self._rows) else self.width
        if count * width > _MOST_CELLS:
            raise UndecidedError(_TOO_LARGE.format(count, self.width))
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


# The shortest w with ψ·w ≥ 1 for every row ψ.
#
# Lawson and Hanson reduce this to non-negative least squares: project (0, 1) on the cone of the
# rows (ψ, 1). Nothing that comes back is trusted until the conditions of optimality are checked.

# How far a margin of 1 may be missed, and how small a combination of the rows, as a share of each
# column's largest entry, counts as zero.
_MARGIN_ERROR = 1e-7
_CANCELLED = 1e-13
_STEPS_PER_ROW = 30
# A fit cannot be interrupted, and one with more arithmetic than this would take seconds.
_MOST_STEPS = 3e9


def shortest_weight(vectors: Matrix) -> tuple[Floats, Mask]:
    """The weight, and the rows whose combination it is.

    Raises `RefusalError` if rows cancel in floats, which does not prove that there is no weight.
    """
    weight = np.zeros(vectors.shape[1])
    if vectors.shape[0] == 0:
        return weight, np.zeros(0, bool)
    columns = np.unique(vectors.indices) if sparse.issparse(vectors) else np.arange(len(weight))
    shape = vectors.shape[0], len(columns)
    if math.prod(shape) * min(shape) > _MOST_STEPS:
        raise UndecidedError(_TOO_LARGE.format(*shape))
    if sparse.issparse(vectors):
        vectors = dense(vectors[:, columns])
    scale = abs(vectors).max(initial=0)
    if scale == 0:
        raise RefusalError("no weight fits these rows")
    found, support = _for_unit_scale(vectors / scale)
    weight[columns] = found / scale
    return weight, support


def _for_unit_scale(vectors: Floats) -> tuple[Floats, Mask]:
    lifted = np.vstack([vectors.T, np.ones(len(vectors))])
    apex = np.zeros(len(lifted))
    apex[-1] = 1
    with suppress(RuntimeError, UndecidedError):
        return _checked(vectors, nnls(lifted, apex, maxiter=_STEPS_PER_ROW * len(vectors))[0])
    # SciPy's quick method can return a wrong point.
    careful = lsq_linear(lifted, apex, bounds=(0, np.inf), method="bvls", tol=_CANCELLED**2)
    return _checked(vectors, np.maximum(careful.x, 0))


def _checked(vectors: Floats, shares: Floats) -> tuple[Floats, Mask]:
    """A feasible w is shortest if it is a positive combination of rows on which it is tight."""
    support = shares > 0
    direction = shares @ vectors
    negligible = _CANCELLED * shares.sum() * abs(vectors).max(axis=0)
    if support.any() and (abs(direction) <= negligible).all():
        raise RefusalError("no weight fits these rows")
    if direction @ direction > 0:
        weight = direction * (shares.sum() / (direction @ direction))
        if _is_tight(vectors @ weight, support):
            return weight, support
        # A thin margin leaves few digits in the direction. The tight rows alone give more.
        weight = np.linalg.lstsq(vectors[support], np.ones(support.sum()))[0].astype(float)
        multipliers = np.linalg.lstsq(vectors[support].T, weight)[0]
        is_positive = multipliers.min() >= -_MARGIN_ERROR * multipliers.max()
        if is_positive and _is_tight(vectors @ weight, support):
            return weight, support
    raise UndecidedError(TOO_THIN)


def _is_tight(products: Floats, support: Mask) -> bool:
    return bool(products.min() >= 1 - _MARGIN_ERROR >= products[support].max() - 2 * _MARGIN_ERROR)


# The learner itself, and the cuts that account for its errors.

# A product ψ·w is a tie if it is below both this share of |ψ|·|w|, and this share of the margin of
# the rows shown. The weight is known to about that.
_TIED_COSINE = 1e-10
_TIED_MARGIN = 1e-7
_TINY = 1e-300
# A state may move the weight unless its margin is surely over 1.
_SURE_MARGIN = 1 + 1e-6
# Tuning values: the arithmetic for each unit of effort, the targets that a cut may draw on, and the
# largest instance to test for conflicts.
_CELLS_PER_EFFORT = 200_000
_MOST_BLAMED = 100
_MOST_CELLS_TESTED = 2_000_000


class MaxMargin(Learner):
    text = "max-margin"
    formulation = "margin-cover"
    has_necessary_sets = has_weak_model = True

    def __init__(self, instance: Labelled) -> None:
        self._instance = instance
        self._preferences: Preferences
        if isinstance(instance, Pool):
            self._preferences = ClassPreferences(instance)
            # Two classes that are both unseen have the same weights, and tie.
            self.unseen_classes = 1
        else:
            self._preferences = PolicyPreferences(instance)
            self.unseen_classes = None
        self._lengths = self._preferences.lengths
        self._conflicts: set[frozenset[int]] = set()

    def margins(self, seen: Indices) -> Floats:
        weight = self.fitted(seen)
        products = self._preferences.least_products(weight)
        scales = self._lengths * (np.hypot.reduce(weight) or 1)
        ties = np.minimum(_TIED_COSINE * scales, _TIED_MARGIN)
        # A state with no difference has an infinite product.
        return np.asarray(np.minimum((products - ties) / np.maximum(scales, _TINY), 1))

    def fitted(self, seen: Indices) -> Floats:
        return shortest_weight(self._preferences.of(seen)[0])[0]

    def effort(self, size: int) -> float:
        preferences = self._preferences
        shown = size * preferences.per_state
        width = min(preferences.width, size * preferences.cells / len(self._lengths))
        return 1 + (preferences.cells + shown**2 * width) / _CELLS_PER_EFFORT

    def most_right(self, task: Task, run: Run) -> int:
        """All but one, if no weight fits them all."""
        is_small = self._preferences.cells <= _MOST_CELLS_TESTED
        if is_small and self.surely_refuses(task.targets, run):
            return task.total - min(filter(None, task.class_weights))
        return task.total

    def surely_refuses(self, seen: Indices, run: Run) -> bool:
        """Whether no weight fits: exactly for integers, and to their rounding for floats."""
        states = frozenset(seen.tolist())
        if not any(states - {state} in self._conflicts for state in states):
            if isinstance(self._instance, Pool):
                part = as_linear_instance(sub_pool(self._instance, seen))
            else:
                part = sub_instance(self._instance, seen)
            cone = differences(part, tolerance=0).cone
            if len(cone) == 0 or is_realizable(cone, run):
                return False
        self._conflicts.add(states)
        return True

    def cuts(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        try:
            vectors, owners = self._preferences.of(seen)
            weight, support = shortest_weight(vectors)
        except UndecidedError:
            return
        except RefusalError:
            yield Cut(NO_ROWS, seen, erring, len(erring))
            return
        # More states that the weight fits already leave it as it is.
        movers = self._preferences.least_products(weight) < _SURE_MARGIN
        movers[seen] = False
        yield Cut(np.flatnonzero(movers), np.unique(owners[support]), erring, len(erring))
        yield from self.necessary_sets(seen, erring)

    def necessary_sets(self, seen: Indices, erring: Indices) -> Iterator[Cut]:
        """The weight is a combination of the differences shown. To be right on some targets it
        must be positive on any combination u of theirs, and so must a difference shown."""
        preferences = self._preferences
        try:
            wanted, owners = preferences.of(erring[:: 1 + len(erring) // _MOST_BLAMED])
            shown, _ = preferences.of(seen)
        except UndecidedError:
            return
        if shown.shape[0] * (shown.shape[0] + wanted.shape[0]) > _MOST_CELLS:
            return
        for shares in _opposed(dense(shown @ wanted.T)):
            helpers = preferences.may_be_positive(shares @ wanted, TIE * (shares @ abs(wanted)))
            yield Cut(np.flatnonzero(helpers), NO_ROWS, np.unique(owners[shares > 0]))


def _opposed(products: Floats) -> Iterator[Floats]:
    """Shares of the columns that make no row positive, as far as any are found."""
    if products.any():
        with_slacks = np.hstack([products / abs(products).max(), np.eye(len(products))])
        shares = np.zeros(products.shape[1])
        with suppress(RuntimeError):
            shares = nnls(with_slacks, -np.ones(len(products)))[0][: len(shares)]
        if (products @ shares < 0).all():
            yield shares
            return
    # Sparse differences often share no feature, and then no product is strictly negative.
    for column in np.flatnonzero((products <= 0).all(axis=0))[:_MOST_BLAMED].tolist():
        yield np.eye(1, products.shape[1], column)[0]
