"""The shortest w with ψ·w ≥ 1 for every row ψ.

Lawson and Hanson reduce this to non-negative least squares: project (0, 1) on the cone of the rows
(ψ, 1). Nothing that comes back is trusted until the conditions of optimality are checked.
"""

import math
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.optimize import lsq_linear, nnls

from teachopt.core.matrices import Floats, Mask, Matrix, dense
from teachopt.learners.base import TOO_THIN, RefusalError, UndecidedError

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
        raise UndecidedError(f"one fit has {shape[0]:,} differences of {shape[1]:,} features")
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
    if (
        support.any()
        and (abs(direction) <= _CANCELLED * shares.sum() * abs(vectors).max(axis=0)).all()
    ):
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
