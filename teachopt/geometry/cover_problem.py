"""A set cover, and the quick covers and prices that need no solver."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from teachopt.core.costs import are_whole, bound_from, meets, total_cost
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import EPSILON, Floats, Indices, Matrix, distinct_rows
from teachopt.solvers.run import Run

# A solver's price this near a whole number is taken for that number.
_NEARLY_WHOLE = 1e-7

# Tuning values: the exchanges to try before giving up, and the largest dense table to do them on.
_MOST_EXCHANGES = 60
_MOST_CELLS = 2_000_000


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
        return are_whole(self.costs)

    @property
    def is_coverable(self) -> bool:
        return bool(np.diff(self.incidence.indptr).all())

    def cost(self, columns: Indices) -> float:
        return total_cost(self.costs[columns], whole=self.has_whole_costs)

    def times_covered(self, columns: Indices) -> Indices:
        return np.bincount(self.by_column[columns].indices, minlength=self.incidence.shape[0])

    def affordable(self, prices: Floats) -> Floats:
        """These prices, lowered until no column costs less than its rows' prices, even exactly."""
        prices = np.maximum(prices, 0)
        if self.has_whole_costs:
            nearest = np.rint(prices)
            prices = np.where(abs(prices - nearest) < _NEARLY_WHOLE, nearest, prices)
        paid = self.by_column @ prices
        if not are_whole(prices) or paid.max(initial=0) >= EXACT_INTEGER_LIMIT:
            # Each addition may lose ε/2 of the sum. As much again covers anyone else's rounding.
            additions = self.by_column @ (prices > 0).astype(float) - 1
            paid = paid * (1 + 2 * EPSILON * np.maximum(additions, 0))
        overpaid = paid > self.costs
        if not overpaid.any():
            return prices
        shares = np.ones(len(paid))
        shares[overpaid] = self.costs[overpaid] / paid[overpaid] * (1 - 2 * EPSILON)
        return np.asarray(prices * self.least_in_each_row(shares))

    def bound(self, prices: Floats) -> float:
        """No cover costs less than this, if the prices are affordable."""
        return bound_from(prices, whole=self.has_whole_costs)

    def closes(self, columns: Indices, bound: float) -> bool:
        """Whether the bound proves these columns cheapest."""
        return meets(bound, self.cost(columns), whole=self.has_whole_costs)

    def least_in_each_row(self, of_column: Floats) -> Floats:
        """For each row, the least of these values among its columns."""
        return np.minimum.reduceat(of_column[self.incidence.indices], self.incidence.indptr[:-1])


@dataclass(frozen=True)
class Cover:
    """Columns that cover every row. `lower_bound` equals `cost` once they are proved cheapest.

    Attributes
    ----------
    prices
        An affordable price for each row, if any are known. A solver may have proved more.
    """

    columns: Indices
    cost: float
    lower_bound: float
    prices: Floats | None = None


def greedy_prices(problem: CoverProblem) -> Floats:
    """Affordable prices that take no solver and no search, for a run that has stopped.

    A row with only one column pays for that column. The rows that such columns leave uncovered
    share the cost of each of their columns evenly.
    """
    incidence = problem.incidence
    lone_rows = np.flatnonzero(np.diff(incidence.indptr) == 1)
    needed, first = np.unique(incidence.indices[incidence.indptr[lone_rows]], return_index=True)
    is_left = problem.times_covered(needed) == 0
    sharers = np.maximum(problem.by_column @ is_left.astype(float), 1)
    prices = problem.least_in_each_row(problem.costs / sharers) * is_left
    prices[lone_rows[first]] = problem.costs[needed]
    return problem.affordable(prices)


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


def distinct_columns(problem: CoverProblem) -> Indices:
    """The cheapest, then first, of each set of equal nonempty columns."""
    columns = np.flatnonzero(np.diff(problem.by_column.indptr))
    columns = columns[np.argsort(problem.costs[columns], kind="stable")]
    return np.sort(columns[distinct_rows(problem.by_column[columns])[0]])


def greedy_cover(problem: CoverProblem) -> Indices:
    """Take the column with the least cost per new row, the first on a tie, until done."""
    return greedy_among(problem, distinct_columns(problem))


def greedy_among(problem: CoverProblem, columns: Indices) -> Indices:
    """The greedy cover by these columns. None may be empty, and they must cover every row."""
    members, costs = row_lists(problem.by_column[columns]), problem.costs[columns].tolist()
    queue = [(costs[column] / len(rows), column) for column, rows in enumerate(members)]
    heapq.heapify(queue)
    uncovered, chosen = set(range(problem.incidence.shape[0])), []
    while uncovered:
        price, column = heapq.heappop(queue)
        if not (fresh := uncovered.intersection(members[column])):
            continue
        if (current := costs[column] / len(fresh)) > price:
            heapq.heappush(queue, (current, column))
        else:
            chosen.append(column)
            uncovered -= fresh
    return np.sort(columns[chosen])


def without_spares(problem: CoverProblem, columns: Indices) -> Indices:
    """Drop columns, dearest first, whose rows are all covered twice."""
    counts = problem.times_covered(columns).tolist()
    columns = columns[np.argsort(-problem.costs[columns], kind="stable")]
    kept = []
    for column, rows in zip(columns.tolist(), row_lists(problem.by_column[columns]), strict=True):
        if any(counts[row] == 1 for row in rows):
            kept.append(column)
        else:
            for row in rows:
                counts[row] -= 1
    return np.array(sorted(kept), dtype=np.intp)


def lean_greedy_cover(problem: CoverProblem) -> Indices:
    return without_spares(problem, greedy_cover(problem))


def mended(problem: CoverProblem, columns: Indices, run: Run) -> Indices | None:
    """A cover that comes of exchanging these columns for others that are no dearer, if found.

    Each exchange takes a column of some uncovered row, and leaves the least weight uncovered. A
    row gains weight while it is uncovered, which leads the search out of local optima.
    """
    incidence, costs = problem.incidence, problem.costs
    longest_row = np.diff(incidence.indptr).max(initial=0)
    if not 0 < len(columns) * (incidence.shape[0] + longest_row) <= _MOST_CELLS:
        return None
    columns = columns.copy()
    weights = np.ones(incidence.shape[0])
    covers = problem.by_column[columns].toarray()
    for _ in range(_MOST_EXCHANGES):
        run.check()
        times = covers.sum(axis=0)
        if times.all():
            return np.unique(columns)
        weights[times == 0] += 1
        row = np.where(times == 0, weights, 0).argmax()
        entering = incidence.indices[incidence.indptr[row] : incidence.indptr[row + 1]]
        # For each column that may leave: the weights of the rows that are uncovered without it.
        open_rows = (covers == times) * weights
        left_open = open_rows.sum(axis=1) - problem.by_column[entering] @ open_rows.T
        left_open[costs[entering, None] > costs[columns]] = np.inf
        if np.isinf(left_open.min()):
            break
        best, place = np.unravel_index(left_open.argmin(), left_open.shape)
        columns[place] = entering[best]
        covers[place] = problem.by_column[entering[[best]]].toarray()[0]
    return None
