"""Splitting a cone into independent parts, each of full rank."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from teachopt.cones.cone import Cone
from teachopt.cones.rational import over_common_denominator
from teachopt.core.matrices import Floats, Indices, Mask, column_max, row_max

_SAMPLE_ROWS = 4096


def blocks(cone: Cone, wanted: Mask) -> Iterator[tuple[Indices, Indices]]:
    """(rows, columns) of the parts that share no coordinate and hold a wanted row."""
    count, width = len(cone), cone.width
    if not sparse.issparse(cone.unit) and cone.unit[:: max(1, count // 64)].all(axis=1).any():
        if wanted.any():
            yield np.arange(count), np.arange(width)
        return
    pattern = sparse.csr_array(cone.unit != 0)
    firsts = pattern.indices[pattern.indptr[:-1]]
    links = np.repeat(firsts, np.diff(pattern.indptr)), pattern.indices
    graph = sparse.csr_array((pattern.data, links), shape=(width, width))
    total, column_block = connected_components(graph, directed=False)
    row_block = column_block[firsts]
    row_order, column_order = (np.argsort(b, kind="stable") for b in (row_block, column_block))
    row_starts = np.searchsorted(row_block[row_order], np.arange(total + 1))
    column_starts = np.searchsorted(column_block[column_order], np.arange(total + 1))
    for block in np.unique(row_block[wanted]):
        yield (
            row_order[row_starts[block] : row_starts[block + 1]],
            column_order[column_starts[block] : column_starts[block + 1]],
        )


def without_dependent_columns(cone: Cone, interior: Floats) -> tuple[Cone, Floats]:
    """Drop the columns of a dense cone that the others determine, and carry the weight along."""
    stride = len(cone) // _SAMPLE_ROWS
    if stride > 1 and _rank_and_order(cone, slice(None, None, stride))[0] == cone.width:
        return cone, interior
    rank, order = _rank_and_order(cone, slice(None))
    if rank in (0, cone.width):
        return cone, interior
    kept, dropped = np.sort(order[:rank]), order[rank:]
    precision = 1 / cone.uncertainty[:, None]
    known, derived = cone.unit[:, kept], cone.unit[:, dropped]
    recipe = np.linalg.lstsq(known * precision, derived * precision)[0]
    recipe += np.linalg.lstsq(known * precision, (derived - known @ recipe) * precision)[0]
    if cone.exact:
        holds = _holds_exactly(cone, kept, dropped, recipe)
    else:
        allowance = cone.noise * (1 + abs(recipe).sum(axis=0).max())
        holds = bool((row_max(derived - known @ recipe) <= allowance).all())
    if not holds:
        return cone, interior
    return cone.columns(kept), interior[kept] + recipe @ interior[dropped]


def _rank_and_order(cone: Cone, rows: slice) -> tuple[int, Indices]:
    """The number of columns that stand above the noise, and the columns, most telling first."""
    weighted = cone.unit[rows] / (cone.noise[rows] + cone.rounding)[:, None]
    triangle, order = linalg.qr(weighted, mode="r", pivoting=True, check_finite=False)
    return int((abs(np.diag(triangle)) > 2 * math.sqrt(len(weighted))).sum()), order


def _holds_exactly(cone: Cone, kept: Indices, dropped: Indices, recipe: Floats) -> bool:
    largest = column_max(cone.raw).astype(object)
    for column, shares in zip(dropped, recipe.T, strict=True):
        shares = shares * cone.column_scale[column] / cone.column_scale[kept]
        fractions = [Fraction(share).limit_denominator(10**4) for share in shares.tolist()]
        whole, common = over_common_denominator(fractions)
        factors = np.zeros(cone.width, object)
        factors[kept], factors[column] = whole, -common
        if abs(factors) @ (largest + 1) >= 2**63 or (cone.raw @ factors.astype(np.int64)).any():
            return False
    return True
