"""Set cover: the cheapest columns that cover every row, with prices that bound their cost.

The greedy cover gives the solver a start, and stands in after an early stop. The solver decides.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from teachopt.core.costs import are_whole, bound_from, meets, total_cost
from teachopt.core.errors import SolverError
from teachopt.core.limits import EXACT_INTEGER_LIMIT
from teachopt.core.matrices import EPSILON, Floats, Indices, Matrix, distinct_rows
from teachopt.solvers.exact import Exclusion, exact_minimum
from teachopt.solvers.outcome import SOLVER_PRECISION, Ending, Outcome
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver, solves_lps, wrong_answer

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


# The LP is scaled so that no price is much above this. The solver's absolute tolerance of 10⁻⁷ is
# then near the floats' own precision.
_SCALED_PRICE = 2**20
# Among whole costs a difference of 1 decides the answer, so it must stay above that tolerance.
_LARGEST_WHOLE_SCALE = 2**16


def cheapest_cover(problem: CoverProblem, run: Run, *, with_prices: bool = False) -> Cover:
    """Never worse than greedy, however early the run stops. Every row must have a column.

    Without presolve, or with a solver that takes no LP, the integer model always decides. The LP
    is then solved only `with_prices`.
    """
    search = _Search(problem, run)
    lp_may_decide = run.presolve and solves_lps(run.solver.name)
    if problem.incidence.shape[0]:
        with run.stoppable(), run.watching("cover", search.bounds):
            if lp_may_decide or with_prices:
                search.solve_lp()
            if not (lp_may_decide and search.is_closed):
                search.solve_integer_model()
    columns, prices = search.cover(), search.prices()
    if not search.is_closed:
        # Merging rows changes the greedy choice, and not always for the better.
        columns = min(columns, lean_greedy_cover(problem), key=problem.cost)
    return checked_cover(problem, columns, max(search.bound, problem.bound(prices)), prices)


def quick_prices(problem: CoverProblem, run: Run) -> Floats:
    """The best prices, from the LP alone. After a stop they are still affordable, but lower."""
    search = _Search(problem, run)
    if problem.incidence.shape[0]:
        with run.stoppable():
            search.solve_lp()
    return search.prices()


def quick_bound(problem: CoverProblem, run: Run) -> float:
    return problem.bound(quick_prices(problem, run))


def checked_cover(
    problem: CoverProblem, columns: Indices, bound: float, prices: Floats | None
) -> Cover:
    if not problem.times_covered(columns).all():
        raise SolverError("the cover that was found leaves a row uncovered")
    cost = problem.cost(columns)
    return Cover(columns, cost, cost if problem.closes(columns, bound) else bound, prices)


class _Search:
    """The best cover, prices and bound so far, of a problem whose repeats are merged."""

    def __init__(self, whole: CoverProblem, run: Run) -> None:
        self._whole, self._run = whole, run
        if run.presolve:
            self._columns = distinct_columns(whole)
            self._rows, _ = distinct_rows(whole.incidence)
        else:
            # An empty column would be a constant row of the LP, which solvers drop from the duals.
            self._columns = np.flatnonzero(np.diff(whole.by_column.indptr))
            self._rows = np.arange(whole.incidence.shape[0])
        incidence = whole.incidence[self._rows][:, self._columns]
        self._merged = CoverProblem(incidence, whole.costs[self._columns])
        self._best = self._lean_cover(np.arange(len(self._columns)))
        self._prices = np.zeros(len(self._rows))
        self.bound: float = 0

    @property
    def is_closed(self) -> bool:
        return self._whole.closes(self.cover(), self.bound)

    def bounds(self) -> tuple[float, float]:
        return self.bound, self._merged.cost(self._best)

    def cover(self) -> Indices:
        return self._columns[self._best]

    def prices(self) -> Floats:
        """The LP's prices, unless it was cut short. A row that was merged away gets none."""
        whole, best = self._whole, self._prices
        if not whole.closes(self.cover(), whole.bound(best)):
            best = max(best, greedy_prices(self._merged), key=whole.bound)
        prices = np.zeros(whole.incidence.shape[0])
        prices[self._rows] = best
        return prices

    def solve_lp(self) -> None:
        merged = self._merged
        self._prices, used = _by_lp(merged, self._run)
        self.bound = self._whole.bound(self._prices)
        if not self.is_closed and merged.times_covered(used).all():
            self._best = min(self._best, self._lean_cover(used), key=merged.cost)

    def solve_integer_model(self) -> None:
        self._best, bound = _by_model(self._merged, self._best, self._run)
        self.bound = max(self.bound, bound)
        if not self.is_closed:
            self._run.give_up()

    def _lean_cover(self, columns: Indices) -> Indices:
        return without_spares(self._merged, greedy_among(self._merged, columns))


def _by_lp(problem: CoverProblem, run: Run) -> tuple[Floats, Indices]:
    """The prices, and the columns of the cheapest fractional cover if the solver names them."""
    run.check()
    from teachopt.models.cover import cover_prices, read_prices
    from teachopt.solvers.session import LoadedModel

    # No row's price is above the cost of its cheapest column, so a column that costs more than
    # all of those together never binds the prices.
    ceilings = problem.least_in_each_row(problem.costs)
    scale = math.ldexp(1 / _SCALED_PRICE, math.frexp(ceilings.max())[1])
    if problem.has_whole_costs:
        scale = min(scale, _LARGEST_WHOLE_SCALE)
    costs = np.minimum(problem.costs, 2 * ceilings.sum()) / scale
    # HiGHS stands in for a solver that takes no LP, so that a lesson still has its certificate.
    chosen = run.solver
    try:
        run.solver = chosen if solves_lps(chosen.name) else Solver("highs")
        outcome = LoadedModel(lambda: cover_prices(problem.incidence, costs), run).solve()
    finally:
        run.solver = chosen
    # Prices only help: without them the integer model still decides.
    prices = np.zeros(len(ceilings)) if outcome.point is None else read_prices(outcome.point)
    used = np.zeros(0, np.intp) if outcome.duals is None else np.flatnonzero(outcome.duals < 0)
    return problem.affordable(prices * scale), used


def _by_model(problem: CoverProblem, start: Indices, run: Run) -> tuple[Indices, float]:
    """The better of `start` and the solver's cover, and a lower bound."""
    run.check()
    from teachopt.models.cover import read_shown, set_cover
    from teachopt.solvers.session import LoadedModel

    name = run.solver.name

    def as_point(columns: Indices) -> Floats:
        return np.bincount(columns, minlength=len(problem.costs)).astype(float)

    def solve(costs: Floats, exclusions: Sequence[Exclusion]) -> Outcome[Floats]:
        model = LoadedModel(lambda: set_cover(problem.incidence, costs), run)
        for row in exclusions:
            model.add_rows({"show": row.coefficients[None]}, row.bound)
        outcome = model.solve(None if exclusions else {"show": as_point(start)})
        found = start[:0] if outcome.point is None else read_shown(outcome.point)
        if problem.times_covered(found).all():
            return Outcome(outcome.ending, as_point(without_spares(problem, found)), outcome.bound)
        if outcome.ending is Ending.OPTIMAL:
            raise wrong_answer(name, "returned a cover that leaves a row uncovered")
        return Outcome(outcome.ending, None, outcome.bound)

    # A column as dear as the known cover is in no cheaper one, whatever more it costs.
    costs = np.minimum(problem.costs, float(problem.cost(start)))
    outcome = exact_minimum(costs, solve, run, binary=True)
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise wrong_answer(name, f"says {outcome.ending.value}, yet a cover exists")
    best = start
    if outcome.point is not None:
        best = min(start, np.flatnonzero(outcome.point), key=problem.cost)
    if outcome.bound > problem.cost(best) * (1 + SOLVER_PRECISION):
        raise wrong_answer(name, "claims a lower bound above the cost of a known cover")
    return best, min(outcome.bound, problem.cost(best))
