"""Bringing a cone to full rank."""

import math

import numpy as np
from scipy import linalg

from teachopt.cones.cone import Cone
from teachopt.cones.rational import nearby_fractions
from teachopt.core.matrices import Floats, Indices, column_max, row_max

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
