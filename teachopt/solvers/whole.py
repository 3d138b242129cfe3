"""A model in whole numbers, for the solvers that take no others: CP-SAT and CaDiCaL."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from teachopt.core.costs import are_whole
from teachopt.core.errors import SolverError
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import Floats, Matrix
from teachopt.solvers.outcome import common_unit

if TYPE_CHECKING:
    from teachopt.solvers.compiled import Compiled

NO_BOUND = 2**63 - 1
"""Stands for infinity."""


class WholeRow(NamedTuple):
    """least ≤ Σ weights·x[columns] ≤ most."""

    columns: list[int]
    weights: list[int]
    least: int
    most: int


def variable_ranges(arrays: "Compiled", solver: str) -> list[tuple[int, int]]:
    """Each variable's least and greatest value. Any but a bounded integer is refused."""
    is_whole_constant = (arrays.lower == arrays.upper) & (arrays.lower == np.rint(arrays.lower))
    if not (arrays.integer | is_whole_constant).all():
        raise refusal(
            solver,
            "takes only pure integer models, and this call needs one with continuous variables",
        )
    if (np.maximum(abs(arrays.lower), abs(arrays.upper)) >= EXACT_INTEGER_LIMIT).any():
        raise refusal(solver, "needs a lower and an upper bound on every variable")
    return list(zip(*_whole_ranges(arrays.lower, arrays.upper), strict=True))


def whole_rows(matrix: Matrix, lower: Floats, upper: Floats, solver: str) -> Iterator[WholeRow]:
    rows = sparse.csr_array(matrix, dtype=float)
    starts, units = rows.indptr.tolist(), np.ones(rows.shape[0])
    if not are_whole(rows.data):
        found = [common_unit(rows.data[start:end]) for start, end in pairwise(starts)]
        units = np.array(found, float)
    scaled = rows.data / np.repeat(units, np.diff(rows.indptr))
    if not (abs(scaled) < EXACT_INTEGER_LIMIT).all():
        raise refusal(solver, "takes only constraints that scale to whole numbers below 2^53")
    columns, weights = rows.indices.tolist(), np.rint(scaled).astype(np.int64).tolist()
    ranges = _whole_ranges(lower / units, upper / units)
    for (start, end), least, most in zip(pairwise(starts), *ranges, strict=True):
        yield WholeRow(columns[start:end], weights[start:end], least, most)


def _whole_ranges(lower: Floats, upper: Floats) -> tuple[list[int], list[int]]:
    least = [math.ceil(one) if one > -NO_BOUND else -NO_BOUND for one in _snapped(lower).tolist()]
    most = [math.floor(one) if one < NO_BOUND else NO_BOUND for one in _snapped(upper).tolist()]
    return least, most


def _snapped(bounds: Floats) -> Floats:
    """A bound such as 0.3 / 0.1 means the whole number beside it."""
    nearest = np.rint(bounds)
    return np.where(np.isclose(bounds, nearest, rtol=1e-14, atol=1e-9), nearest, bounds)


def refusal(solver: str, reason: str) -> SolverError:
    return SolverError(f"solver {solver!r} {reason}; use another solver, such as 'highs'")
