"""Splitting a cone into independent parts, each of full rank."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from teachopt.cones.cone import Cone
from teachopt.cones.rational import nearby_fractions
from teachopt.core.matrices import Floats, Indices, Mask, column_max, row_max

# Soundness: a sum whose terms' sizes add up to less than this cannot overflow an int64. The sizes
# are added as Python integers, so no room is needed for rounding.
_INT64_LIMIT = 2**63

# Tuning values: they propose columns to drop or spare work, and each drop is checked.

# With each row divided by its uncertainty, a column of nothing but error is at most √rows long.
# A pivot counts toward the rank if it is this many times longer.
_PIVOT_FACTOR = 2
# If a coefficient needs a larger denominator, the columns are kept.
_LARGEST_DENOMINATOR = 10**4
_RANK_SAMPLE_ROWS = 4096
_FULL_ROW_SAMPLE = 64


def blocks(cone: Cone, wanted: Mask) -> Iterator[tuple[Indices, Indices]]:
    """(rows, columns) of the parts that share no coordinate and hold a wanted row."""
    if _sample_has_full_row(cone):
        if wanted.any():
            yield np.arange(len(cone)), np.arange(cone.width)
        return
    count, row_block, column_block = _label_blocks(cone)
    row_order, row_starts = _group_by_block(row_block, count)
    column_order, column_starts = _group_by_block(column_block, count)
    for block in np.unique(row_block[wanted]):
        yield (
            row_order[row_starts[block] : row_starts[block + 1]],
            column_order[column_starts[block] : column_starts[block + 1]],
        )


def _sample_has_full_row(cone: Cone) -> bool:
    """One row without a zero ties all the columns into one block."""
    if sparse.issparse(cone.unit):
        return False
    sample = cone.unit[:: max(1, len(cone) // _FULL_ROW_SAMPLE)]
    return bool(sample.all(axis=1).any())


def _label_blocks(cone: Cone) -> tuple[int, Indices, Indices]:
    """The number of blocks, the block of each row, and the block of each column."""
    pattern = sparse.csr_array(cone.unit != 0)
    # Each row links its first column to all of its columns.
    first_columns = pattern.indices[pattern.indptr[:-1]]
    links = np.repeat(first_columns, np.diff(pattern.indptr)), pattern.indices
    graph = sparse.csr_array((pattern.data, links), shape=(cone.width, cone.width))
    count, column_block = connected_components(graph, directed=False)
    return count, column_block[first_columns], column_block


def _group_by_block(block_of: Indices, count: int) -> tuple[Indices, Indices]:
    """The members in order of block, and where each block starts among them."""
    order = np.argsort(block_of, kind="stable")
    return order, np.searchsorted(block_of[order], np.arange(count + 1))


def without_dependent_columns(cone: Cone, interior: Floats) -> tuple[Cone, Floats, Indices]:
    """Drop the columns of a dense cone that the others determine, and carry the weight along.

    The certificate is a matrix C with dropped = kept · C in every row. A combination of rows that
    holds in the kept columns then holds in the dropped ones too. Their indices come last.
    """
    unchanged = cone, interior, np.arange(cone.width)
    stride = len(cone) // _RANK_SAMPLE_ROWS
    if stride > 1:
        sample_rank, _ = _rank_and_order(cone, slice(None, None, stride))
        if sample_rank == cone.width:
            return unchanged
    rank, order = _rank_and_order(cone, slice(None))
    if rank in (0, cone.width):
        return unchanged
    kept = np.sort(order[:rank])
    dropped = order[rank:]
    known, derived = cone.unit[:, kept], cone.unit[:, dropped]
    coefficients = _fit_columns(known, derived, cone.uncertainty)
    if cone.exact:
        holds = _holds_exactly(cone, kept, dropped, coefficients)
    else:
        holds = _holds_within_noise(known, derived, cone.noise, coefficients)
    if not holds:
        return unchanged
    return cone.columns(kept), interior[kept] + coefficients @ interior[dropped], kept


def _rank_and_order(cone: Cone, rows: slice) -> tuple[int, Indices]:
    """The number of columns that stand above the noise, and the columns in pivot order."""
    weighted = cone.unit[rows] / (cone.noise[rows] + cone.rounding)[:, None]
    triangle, order = linalg.qr(weighted, mode="r", pivoting=True, check_finite=False)
    above_noise = abs(np.diag(triangle)) > _PIVOT_FACTOR * math.sqrt(len(weighted))
    return int(above_noise.sum()), order


def _fit_columns(known: Floats, derived: Floats, uncertainty: Floats) -> Floats:
    """Propose C by least squares, trusting precise rows most, with one step of refinement."""
    precision = 1 / uncertainty[:, None]
    weighted = known * precision
    coefficients = np.linalg.lstsq(weighted, derived * precision)[0]
    coefficients += np.linalg.lstsq(weighted, (derived - known @ coefficients) * precision)[0]
    return np.asarray(coefficients)


def _holds_within_noise(
    known: Floats, derived: Floats, noise: Floats, coefficients: Floats
) -> bool:
    """Whether ‖derived − known · C‖∞ ≤ noise · (1 + ‖C‖₁) in every row.

    The 1 is the derived entry's own noise. C's largest column sum bounds what the known ones add.
    """
    allowance = noise * (1 + abs(coefficients).sum(axis=0).max())
    return bool((row_max(derived - known @ coefficients) <= allowance).all())


def _holds_exactly(cone: Cone, kept: Indices, dropped: Indices, coefficients: Floats) -> bool:
    """Whether q · column = kept · p in raw integers, for fractions p / q near each column of C."""
    # The 1 makes a factor fit an int64 even where its column is all zero.
    column_bounds = column_max(cone.raw).astype(object) + 1
    for column, shares in zip(dropped, coefficients.T, strict=True):
        raw_shares = shares * cone.column_scale[column] / cone.column_scale[kept]
        numerators, denominator = nearby_fractions(raw_shares, _LARGEST_DENOMINATOR)
        factors = np.zeros(cone.width, object)
        factors[kept] = numerators
        factors[column] = -denominator
        may_overflow = abs(factors) @ column_bounds >= _INT64_LIMIT
        if may_overflow or (cone.raw @ factors.astype(np.int64)).any():
            return False
    return True
