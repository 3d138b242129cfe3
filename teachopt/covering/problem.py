"""A set cover, and what is known about it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats, Indices, Matrix

_RELATIVE_ERROR = 1e-9


@dataclass(frozen=True)
class CoverProblem:
    """Choose columns of `incidence`, a 0/1 CSR array, so that every row has a one."""

    incidence: Matrix
    costs: Floats

    @cached_property
    def by_column(self) -> Matrix:
        return self.incidence.T.tocsr()

    @cached_property
    def has_whole_costs(self) -> bool:
        """Whether every cost is whole, and small enough for a solver to tell two sums apart."""
        return bool((self.costs == np.rint(self.costs)).all() and self.costs.max(initial=0) < 1e9)

    @property
    def is_coverable(self) -> bool:
        return bool(np.diff(self.incidence.indptr).all())

    def cost(self, columns: Indices) -> float:
        return math.fsum(self.costs[columns].tolist())

    def times_covered(self, columns: Indices) -> Indices:
        return np.bincount(self.by_column[columns].indices, minlength=self.incidence.shape[0])

    def even_prices(self) -> Floats:
        """For each row, the least cost per row among its columns. No column is overpaid."""
        shares = self.costs / np.maximum(np.diff(self.by_column.indptr), 1)
        return np.minimum.reduceat(shares[self.incidence.indices], self.incidence.indptr[:-1])

    def part(self, rows: Indices, columns: Indices) -> "CoverProblem":
        return CoverProblem(self.incidence[rows][:, columns], self.costs[columns])

    def rounded_up(self, bound: float, error: float = 0.0) -> float:
        """Sharpen a lower bound that may be too high by `error`, if every cost is whole."""
        if not self.has_whole_costs or not math.isfinite(bound):
            return max(bound, 0.0)
        return float(max(0, math.ceil(bound - error - min(0.25, _RELATIVE_ERROR * bound))))

    def closes(self, columns: Indices, bound: float) -> bool:
        """Whether the bound proves these columns cheapest."""
        return bound >= self.cost(columns) * (1 if self.has_whole_costs else 1 - _RELATIVE_ERROR)


@dataclass(frozen=True)
class Cover:
    """Columns that cover every row. `lower_bound` equals `cost` once they are proved cheapest."""

    columns: Indices
    cost: float
    lower_bound: float


def incidence_matrix(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    """A one at each (row, column), however often it is listed."""
    ones = np.ones(len(rows), bool)
    return sparse.csr_array((ones, (rows, columns)), shape=shape).astype(np.int32)


def incidence_of_lists(lists: Sequence[Sequence[int] | Indices], width: int) -> Matrix:
    """A row for each list, with a one in each of its columns."""
    rows = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), np.intp))
    return incidence_matrix(rows, np.concatenate([rows[:0], *lists]), (len(lists), width))


def row_lists(matrix: Matrix) -> list[list[int]]:
    """Each row's columns as a list, which Python loops read faster than an array."""
    starts, columns = matrix.indptr.tolist(), matrix.indices.tolist()
    return [columns[starts[row] : starts[row + 1]] for row in range(matrix.shape[0])]
