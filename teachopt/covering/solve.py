"""The cheapest cover, or the best one found in time, with prices that bound it."""

from collections.abc import Sequence

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices
from teachopt.covering.greedy import greedy_prices, lean_greedy_cover, without_spares
from teachopt.covering.prices import priced
from teachopt.covering.problem import Cover, CoverProblem
from teachopt.covering.reduction import Reduction, reduced, unreduced
from teachopt.solvers.exact import Exclusion, exact_minimum
from teachopt.solvers.outcome import SOLVER_PRECISION, Ending, Outcome
from teachopt.solvers.run import Run


def cheapest_cover(problem: CoverProblem, run: Run, *, with_prices: bool = False) -> Cover:
    """Never worse than greedy, however early the run stops. Every row must have a column.

    Presolve always finds prices. Without it they take one more model, so only `with_prices`.
    """
    reduction = _reduced_in_time(problem, run) if run.presolve else unreduced(problem)
    search = _Search(reduction.rest)
    forced = problem.cost(reduction.forced)

    def bounds() -> tuple[float, float]:
        return forced + search.bound, forced + reduction.rest.cost(search.best)

    with run.stoppable(), run.watching("cover", bounds):
        if run.presolve:
            search.solve_in_steps(run)
        else:
            search.solve_by_models(run, with_prices)

    # The rest is judged alone, since a large forced cost would hide its gap.
    columns = reduction.cover(search.best)
    prices = reduction.prices(search.prices)
    if search.is_closed:
        return checked_cover(problem, columns, problem.cost(columns), prices)
    bound = forced + search.bound
    columns = min(columns, lean_greedy_cover(problem), key=problem.cost)
    _require_cover(problem, columns)
    return Cover(columns, problem.cost(columns), min(bound, problem.cost(columns)), prices)


class _Search:
    """The best cover, prices and bound so far."""

    def __init__(self, problem: CoverProblem) -> None:
        self._problem = problem
        self.best = lean_greedy_cover(problem)
        self.prices = greedy_prices(problem)
        self.bound = problem.bound(self.prices)

    @property
    def is_closed(self) -> bool:
        return self._problem.closes(self.best, self.bound)

    def solve_in_steps(self, run: Run) -> None:
        """The LP if the greedy prices fall short, and the integer model if the LP does."""
        if not self.is_closed:
            useful = self._price(run)
            if not self.is_closed:
                self._solve(useful, run)

    def solve_by_models(self, run: Run, with_prices: bool) -> None:
        if self._problem.incidence.shape[0]:
            if with_prices and not self.is_closed:
                self._price(run)
            self._solve(np.arange(len(self._problem.costs)), run)

    def _price(self, run: Run) -> Indices:
        pricing = priced(self._problem, self.best, run)
        self.best = pricing.cover
        self.prices = max(self.prices, pricing.prices, key=self._problem.bound)
        self.bound = self._problem.bound(self.prices)
        return pricing.useful

    def _solve(self, columns: Indices, run: Run) -> None:
        """The columns must hold the best cover so far, and any cheaper one."""
        problem = self._problem
        part = CoverProblem(problem.incidence[:, columns], problem.costs[columns])
        found, bound = _by_model(part, np.searchsorted(columns, self.best), run)
        self.best = columns[found]
        self.bound = max(self.bound, bound)
        if not self.is_closed:
            run.give_up()


def quick_prices(problem: CoverProblem, run: Run) -> Floats:
    """Affordable prices that need no solver."""
    reduction = _reduced_in_time(problem, run)
    return reduction.prices(greedy_prices(reduction.rest))


def quick_bound(problem: CoverProblem, run: Run) -> float:
    return problem.bound(quick_prices(problem, run))


def checked_cover(
    problem: CoverProblem, columns: Indices, bound: float, prices: Floats | None
) -> Cover:
    _require_cover(problem, columns)
    cost = problem.cost(columns)
    return Cover(columns, cost, cost if problem.closes(columns, bound) else bound, prices)


def _require_cover(problem: CoverProblem, columns: Indices) -> None:
    if not problem.times_covered(columns).all():
        raise SolverError("the cover that was found leaves a row uncovered")


def _reduced_in_time(problem: CoverProblem, run: Run) -> Reduction:
    with run.stoppable():
        return reduced(problem, run)
    return unreduced(problem)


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
