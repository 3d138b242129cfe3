"""Weights proposed for sparse rows, which stay sparse. Nothing here is trusted."""

import numpy as np
from scipy import linalg, sparse

from teachopt.core.matrices import Floats, Matrix, batches, dense, divide_rows
from teachopt.solvers.run import Run

# Tuning values, all of them.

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
