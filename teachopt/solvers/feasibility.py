"""Whether a solver's point satisfies the model."""

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats, Mask
from teachopt.solvers.compiled import NEARLY_WHOLE, Compiled
from teachopt.solvers.outcome import SOLVER_ERROR

# The error allowed in a sum of reals, relative to the sizes of its terms.
_RELATIVE_ERROR = 1e-9
_ROUNDING_STEPS = 4


def feasible_point(arrays: Compiled, values: Floats) -> Floats | None:
    """The values with the integer variables rounded, if they then satisfy the model.

    A row of whole coefficients on integer variables must hold exactly, whatever its size.
    """
    if not np.isfinite(values).all():
        return None
    point = np.where(arrays.integer, np.rint(values), values)
    integer, rows = arrays.integer, sparse.csr_array(arrays.matrix)
    is_whole_term = (rows.data == np.rint(rows.data)) & (integer[rows.indices] | (rows.data == 0))
    row_of_term = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    whole = np.bincount(row_of_term[~is_whole_term], minlength=rows.shape[0]) == 0
    holds = (
        _nearly_between(arrays.lower, point, arrays.upper, abs(point))
        and _nearly_between(
            arrays.row_lower, rows @ point, arrays.row_upper, abs(rows) @ abs(point)
        )
        and _between(arrays.lower[integer], point[integer].tolist(), arrays.upper[integer])
        and _between(
            arrays.row_lower[whole], _exact_sums(rows, whole, point), arrays.row_upper[whole]
        )
    )
    return point if holds else None


def _nearly_between(lower: Floats, values: Floats, upper: Floats, sizes: Floats) -> bool:
    slack = SOLVER_ERROR + _RELATIVE_ERROR * sizes
    return bool(((lower - slack <= values) & (values <= upper + slack)).all())


def _between(lower: Floats, values: list[int], upper: Floats) -> bool:
    # Python compares an int with a float exactly; NumPy would round the int.
    triples = zip(_as_meant(lower).tolist(), values, _as_meant(upper).tolist(), strict=True)
    return all(least <= value <= most for least, value, most in triples)


def _as_meant(bounds: Floats) -> Floats:
    finite = np.where(np.isfinite(bounds), bounds, 0.0)
    error = NEARLY_WHOLE + _ROUNDING_STEPS * np.spacing(abs(finite))
    return np.where(abs(finite - np.rint(finite)) <= error, np.rint(bounds), bounds)


def _exact_sums(rows: sparse.csr_array, whole: Mask, point: Floats) -> list[int]:
    """The sums of the whole rows. Floats give them while no partial sum can pass 2**53."""
    chosen = rows[np.flatnonzero(whole)]
    sums = [int(total) for total in (chosen @ point).tolist()]
    for row in np.flatnonzero(abs(chosen) @ abs(point) >= 2**53):
        span = slice(chosen.indptr[row], chosen.indptr[row + 1])
        terms = zip(chosen.data[span], point[chosen.indices[span]], strict=True)
        sums[row] = sum(int(coefficient) * int(value) for coefficient, value in terms)
    return sums
