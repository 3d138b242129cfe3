"""Wide sparse cones, where most rows are extreme: prove those, many at a time.

The weights are proposed by fits that keep the rows sparse, and none is trusted until it is checked.

A state that alone shows a proved ray is in every lesson. So each state gets one ray before any
gets a second, and a run that stops early has the best bound for its time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import linalg, sparse

from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    Matrix,
    batches,
    dense,
    divide_columns,
    divide_rows,
)
from teachopt.geometry.cone import Cone
from teachopt.geometry.presolve.certificates import is_interior
from teachopt.geometry.proofs import Keep
from teachopt.solvers.run import Run

# Tuning values of the fits.

LARGEST_GRAM = 3_000
"""The side of the largest Gram matrix to invert. That takes 72 MB, and under a second."""
# Dependent rows or columns make a Gram matrix singular, so its diagonal gains this share.
_RIDGE = 1e-8
# From this density up, dense blocks multiply faster.
_DENSE_FROM = 0.03
_BLOCK_CELLS = 2**21
_MOST_DESCENT_STEPS = 1_000
# The descent aims at a product of 1 with every row, and is content with this.
_ENOUGH_MARGIN = 0.5
# Where the squared slope is this small a share of the loss, the rows probably conflict.
_LEVEL = 1e-6
_MOST_LINE_STEPS = 10
_MOST_NEWTON_STEPS = 10
# A Newton step stops this share of the way to the nearest face.
_STEP_TO_FACE = 0.9

# Soundness: `Slice.prove` needs a factor of 2. As much again covers the rounding of its divisions
# and sums, which is below ρ ‖v‖₁ / 4 for each score.
_GAP_FACTOR = 4

# Tuning values: they choose what is proposed, and `Slice.prove` checks all of it.

_BATCH_CELLS = 2**20
_MOST_BATCH = 64
# A method is left after this many misses. Each ray that it proves makes up for a few.
_MOST_MISSES = 64
_MISSES_PER_PROOF = 3
_MOST_CORRECTIONS = 8
_MOST_REFLECTIONS = 50
# Douglas–Rachford steps converge for any factor below 2.
_RELAXATION = 1.7
# Centering inverts about ten Gram matrices.
_WIDEST_CENTERED = 1_500


def column_squares(rows: Matrix) -> Floats:
    """Each column's sum of squares, or 1 if it is empty."""
    squares = np.zeros(rows.shape[1])
    for part in batches(rows.nnz, 1):
        np.add.at(squares, rows.indices[part], rows.data[part] ** 2)
    return np.where(squares > 0, squares, 1)


def weight_by_descent(rows: Matrix, run: Run) -> Floats:
    """Lower Σ max(1 − ψ·w, 0)² by conjugate gradients, until every product is near 1 or above."""
    squares = column_squares(rows)
    weight, direction, last_gradient = np.zeros((3, rows.shape[1]))
    shortfalls, last_size = np.ones(rows.shape[0]), np.inf
    for _ in range(_MOST_DESCENT_STEPS):
        run.check()
        lacking = np.maximum(shortfalls, 0)
        downhill = lacking @ rows
        scaled = downhill / squares
        # Polak and Ribière's rule.
        direction = scaled + max(scaled @ (downhill - last_gradient) / last_size, 0) * direction
        last_gradient, last_size = downhill, scaled @ downhill
        if last_size <= _LEVEL * (lacking @ lacking):
            break
        gains = rows @ direction
        step = _best_step(shortfalls, gains)
        weight += step * direction
        shortfalls -= step * gains
        if shortfalls.max() <= 1 - _ENOUGH_MARGIN:
            break
    return np.asarray(weight)


def _best_step(shortfalls: Floats, gains: Floats) -> float:
    """Newton's method for the t that minimizes Σ max(shortfall − t · gain, 0)²."""
    step, short = 0.0, shortfalls > 0
    for _ in range(_MOST_LINE_STEPS):
        counted = gains * short
        if (curvature := counted @ counted) == 0:
            break
        step = float(counted @ shortfalls / curvature)
        before, short = short, shortfalls > step * gains
        if np.array_equal(before, short):
            break
    return step


def centered(rows: Matrix, interior: Floats, run: Run) -> Floats:
    """Newton's steps toward the most of Σ log ψ·w − n ‖w‖² / 2, where no row is very low."""
    count, width = rows.shape
    weight = interior / np.linalg.norm(interior)
    for _ in range(_MOST_NEWTON_STEPS):
        points = divide_rows(rows, rows @ weight)
        gradient = points.sum(axis=0) - count * weight
        hessian = _gram(points, run)
        hessian.flat[:: width + 1] += count + _RIDGE * hessian.diagonal()
        step = linalg.cho_solve(linalg.cho_factor(hessian, overwrite_a=True), gradient)
        weight += step * _STEP_TO_FACE / max(-(points @ step).min(), _STEP_TO_FACE)
        if gradient @ step < 1:
            break
    return np.asarray(weight)


class LeastSquares:
    """Weights whose products with the rows come closest to given scores.

    One Cholesky factor serves them all: of the rows' Gram matrix or the columns', the smaller.
    """

    def __init__(self, rows: Matrix, run: Run) -> None:
        self._scales = 1 / np.sqrt(column_squares(rows))
        self._rows = rows @ sparse.diags_array(self._scales)
        self._is_tall = rows.shape[0] > rows.shape[1]
        gram = _gram(self._rows if self._is_tall else self._rows.T.tocsr(), run)
        self._ridge = _RIDGE * gram.diagonal().max()
        gram.flat[:: len(gram) + 1] += self._ridge
        factor = linalg.cholesky(gram.T, overwrite_a=True)
        run.check()
        triangle, _ = linalg.lapack.dpotri(factor, overwrite_c=True)
        self._inverse = np.ascontiguousarray(triangle + np.triu(triangle, 1).T)

    def weights(self, scores: Matrix) -> Floats:
        """A column of weights for each column of scores."""
        if self._is_tall:
            fitted = self._inverse @ (self._rows.T @ scores)
        else:
            fitted = self._rows.T @ (self._inverse @ scores)
        return np.asarray(fitted * self._scales[:, None])

    def leverages(self, run: Run) -> Floats:
        """How much of a row's own score its fit keeps: all, if no other rows span it."""
        if not self._is_tall:
            return np.asarray(1 - self._ridge * self._inverse.diagonal())
        count, width = self._rows.shape
        leverages = np.zeros(count)
        for part in batches(count, width, cells=_BLOCK_CELLS):
            run.check()
            block = self._rows[part]
            leverages[part] = block.multiply(block @ self._inverse).sum(axis=1)
        return leverages


def _gram(rows: Matrix, run: Run) -> Floats:
    """The product of every two columns."""
    count, width = rows.shape
    gram = np.zeros((width, width))
    is_dense = rows.nnz > _DENSE_FROM * count * width
    for part in batches(count, width, cells=_BLOCK_CELLS):
        run.check()
        block = rows[part].toarray() if is_dense else rows[part]
        gram += dense(block.T @ block)
    return gram


def prove_sparse_rays(
    cone: Cone,
    interior: Floats,
    extreme: Mask,
    owner: Indices,
    keeper: Callable[[Floats], Keep],
    run: Run,
) -> None:
    """Add to `extreme`. `owner` has each row's state."""
    run.check()
    if not is_interior(cone, interior):
        return
    cut = Slice(cone, interior, extreme, keeper(interior))
    _in_batches(
        cut, partial(_by_corrections, cut, column_squares(cone.unit), run), -cut.heights, owner, run
    )
    if extreme.all() or min(cone.unit.shape) > LARGEST_GRAM:
        return
    if cone.width <= min(len(cone), _WIDEST_CENTERED):
        center = centered(cone.unit, interior, run)
        if is_interior(cone, center):
            cut = Slice(cone, center, extreme, keeper(center))
    fit = LeastSquares(divide_rows(cone.unit, cut.heights), run)
    _in_batches(cut, partial(_by_reflections, cut, fit, run), fit.leverages(run), owner, run)


@dataclass(frozen=True)
class Slice:
    """A sparse cone cut where `interior` is 1, and the rows that are proved `extreme`."""

    cone: Cone
    interior: Floats
    extreme: Mask
    keep: Keep

    @cached_property
    def heights(self) -> Floats:
        return np.asarray(self.cone.unit @ self.interior)

    @cached_property
    def _blur(self) -> float:
        return float((self.cone.uncertainty / self.heights).max())

    @cached_property
    def _by_column(self) -> Matrix:
        return self.cone.unit.T.tocsr()

    def prove(self, rows: Indices, outward: Matrix) -> Indices:
        """Mark each row that goes clearly farther than all others in its own direction v.

        With c the interior weight, a row's score is ψ·v / ψ·c. Let s be the row's own, s' the best
        of the others, and ρ the most uncertainty per height of any row. The certificate is

            s − s' > 4ρ (‖v‖₁ + |t| ‖c‖₁),  where t = (s + s') / 2.

        The weight v − tc is then positive on the row and negative on all others, by more than their
        uncertainty. It is never formed, so a sparse v stays sparse.

        Returns the best other row in each direction.
        """
        scores = dense(outward @ self._by_column) / self.heights
        own, rival, best_others = _own_and_best_other(scores, rows)
        norms = abs(outward).sum(axis=1) + abs(own + rival) / 2 * abs(self.interior).sum()
        proved = np.asarray(own - rival > _GAP_FACTOR * self._blur * norms)
        self.keep(rows[proved], outward[np.flatnonzero(proved)])
        self.extreme[rows[proved]] = True
        return best_others


def _own_and_best_other(scores: Floats, rows: Indices) -> tuple[Floats, Floats, Indices]:
    """In each row's line of scores, which it spoils: its own, the best other, and whose it is."""
    lines = np.arange(len(rows))
    own = scores[lines, rows]
    scores[lines, rows] = -np.inf
    best_others = scores.argmax(axis=1)
    return own, scores[lines, best_others], best_others


def _in_batches(
    cut: Slice, attempt: Callable[[Indices], None], promise: Floats, owner: Indices, run: Run
) -> None:
    """Try each row once, the most promising first, for as long as that pays."""
    extreme = cut.extreme
    size = max(1, min(_MOST_BATCH, _BATCH_CELLS // len(extreme)))
    waiting = np.flatnonzero(~extreme)
    waiting = waiting[np.argsort(-promise[waiting], kind="stable")]
    misses = 0
    while len(waiting):
        without_ray = np.flatnonzero(~np.isin(owner[waiting], owner[extreme]))
        _, firsts = np.unique(owner[waiting[without_ray]], return_index=True)
        places = without_ray[np.sort(firsts)] if len(firsts) else np.arange(len(waiting))
        turn, waiting = waiting[places], np.delete(waiting, places)
        for start in range(0, len(turn), size):
            run.check()
            run.report(int(extreme.sum()), len(extreme))
            batch = turn[start : start + size]
            attempt(batch)
            proved = int(extreme[batch].sum())
            misses = max(0, misses + len(batch) - proved - _MISSES_PER_PROOF * proved)
            if misses >= _MOST_MISSES:
                return


def _by_corrections(cut: Slice, squares: Floats, run: Run, rows: Indices) -> None:
    """A row that shares few columns is farthest in its own direction, if rare columns count most.

    While another row goes farther, a Kaczmarz step brings that one's score to zero.
    """
    unit = cut.cone.unit
    outward = divide_columns(unit[rows], squares)
    for _ in range(_MOST_CORRECTIONS):
        run.check()
        best_others = cut.prove(rows, outward)
        left = np.flatnonzero(~cut.extreme[rows])
        if len(left) == 0:
            return
        rows, outward, rivals = rows[left], outward[left], unit[best_others[left]]
        steps = divide_columns(rivals, squares)
        shares = rivals.multiply(outward).sum(axis=1) / rivals.multiply(steps).sum(axis=1)
        outward = outward - sparse.diags_array(shares) @ steps


def _by_reflections(cut: Slice, fit: LeastSquares, run: Run, rows: Indices) -> None:
    """Douglas–Rachford steps toward scores that some weight gives: 1 for the row, and at most 0.

    The first step is plain least squares. It gives 1 and 0 exactly if no other rows span the row.
    """
    iterate = np.zeros((len(cut.cone), len(rows)))
    for _ in range(_MOST_REFLECTIONS):
        run.check()
        wanted = np.minimum(iterate, 0)
        wanted[rows, np.arange(len(rows))] = 1
        weights = fit.weights(2 * wanted - iterate)
        scores = cut.cone.unit @ weights / cut.heights[:, None]
        iterate += _RELAXATION * (scores - wanted)
        own, rival, _ = _own_and_best_other(scores.T, rows)
        if (ahead := own > rival).any():
            cut.prove(rows[ahead], weights.T[ahead])
            left = ~cut.extreme[rows]
            rows, iterate = rows[left], iterate.compress(left, axis=1)
        if len(rows) == 0:
            return
