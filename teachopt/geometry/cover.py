"""The cheapest cover, or the best one found in time, with prices that bound it.

Presolve only merges equal rows and equal columns. The solver then gets the cover's LP, whose duals
are the prices. If those do not prove a known cover cheapest, it gets the integer model.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices, distinct_rows
from teachopt.geometry.cover_problem import (
    Cover,
    CoverProblem,
    distinct_columns,
    greedy_among,
    greedy_prices,
    lean_greedy_cover,
    without_spares,
)
from teachopt.solvers.exact import Exclusion, exact_minimum
from teachopt.solvers.outcome import SOLVER_PRECISION, Ending, Outcome
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver, solves_lps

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


@dataclass(frozen=True)
class Pricing:
    prices: Floats


def priced(problem: CoverProblem, cover: Indices, run: Run) -> Pricing:
    """The same as `quick_prices`. The LP has no use for the `cover`."""
    return Pricing(quick_prices(problem, run))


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
    with _with_lp_solver(run):
        outcome = LoadedModel(lambda: cover_prices(problem.incidence, costs), run).solve()
    # Prices only help: without them the integer model still decides.
    prices = np.zeros(len(ceilings)) if outcome.point is None else read_prices(outcome.point)
    used = np.zeros(0, np.intp) if outcome.duals is None else np.flatnonzero(outcome.duals > 0)
    return problem.affordable(prices * scale), used


@contextmanager
def _with_lp_solver(run: Run) -> Iterator[None]:
    """HiGHS stands in for a solver that takes no LP, so that a lesson still has its certificate."""
    chosen = run.solver
    if not solves_lps(chosen.name):
        run.solver = Solver("highs")
    try:
        yield
    finally:
        run.solver = chosen


def _by_model(problem: CoverProblem, start: Indices, run: Run) -> tuple[Indices, float]:
    """The better of `start` and the solver's cover, and a lower bound."""
    run.check()
    from teachopt.models.cover import read_shown, set_cover
    from teachopt.solvers.session import LoadedModel

    name, count = run.solver.name, len(problem.costs)

    def as_point(columns: Indices) -> Floats:
        return np.bincount(columns, minlength=count).astype(float)

    def solve(costs: Floats, exclusions: Sequence[Exclusion]) -> Outcome[Floats]:
        model = LoadedModel(lambda: set_cover(problem.incidence, costs), run)
        for row in exclusions:
            model.add_rows({"show": row.coefficients[None]}, row.bound)
        outcome = model.solve(None if exclusions else {"show": as_point(start)})
        found = start[:0] if outcome.point is None else read_shown(outcome.point)
        if problem.times_covered(found).all():
            return Outcome(outcome.ending, as_point(without_spares(problem, found)), outcome.bound)
        if outcome.ending is Ending.OPTIMAL:
            raise SolverError(f"solver {name!r} returned a cover that leaves a row uncovered")
        return Outcome(outcome.ending, None, outcome.bound)

    # A column as dear as the known cover is in no cheaper one, whatever more it costs.
    costs = np.minimum(problem.costs, float(problem.cost(start)))
    outcome = exact_minimum(costs, solve, run, binary=True)
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise SolverError(f"solver {name!r} says {outcome.ending.value}, yet a cover exists")
    best = start
    if outcome.point is not None:
        best = min(start, np.flatnonzero(outcome.point), key=problem.cost)
    if outcome.bound > problem.cost(best) * (1 + SOLVER_PRECISION):
        raise SolverError(f"solver {name!r} claims a lower bound above the cost of a known cover")
    return best, min(outcome.bound, problem.cost(best))
