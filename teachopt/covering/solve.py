"""The cheapest cover, or the best one found in time."""

import math

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Indices
from teachopt.covering.greedy import dual_bound, lean_greedy_cover, without_spares
from teachopt.covering.prices import priced
from teachopt.covering.problem import Cover, CoverProblem
from teachopt.covering.reduction import reduced
from teachopt.solvers.outcome import SOLVER_ERROR, Ending
from teachopt.solvers.run import Run

# Prices are set again once they have cut the columns to this share.
_WORTH_REPRICING = 0.6


def cheapest_cover(problem: CoverProblem, run: Run) -> Cover:
    """Never worse than greedy, however early the run stops. Every row must have a column."""
    search = _Search(problem, run)
    with run.stoppable():
        if run.presolve:
            search.presolve_and_solve()
        else:
            search.offer(*_by_model(problem, lean_greedy_cover(problem), run))
    if search.best is None or not problem.closes(search.best, search.bound):
        search.offer(lean_greedy_cover(problem), dual_bound(problem))
    assert search.best is not None
    return checked_cover(problem, search.best, search.bound)


class _Search:
    """The best cover and bound so far."""

    def __init__(self, problem: CoverProblem, run: Run) -> None:
        self._problem, self._run = problem, run
        self.best: Indices | None = None
        self.bound = 0.0

    def offer(self, cover: Indices, bound: float) -> None:
        self.best = min(cover if self.best is None else self.best, cover, key=self._problem.cost)
        self.bound = max(self.bound, bound)

    def presolve_and_solve(self) -> None:
        """Each step keeps a part of the problem that still holds a cheapest cover."""
        part = reduced(self._problem, self._run)
        paid = self._problem.cost(part.forced)

        def closed_by(cover: Indices, bound: float) -> bool:
            # Judged on the rest alone, since a large forced cost would hide its gap.
            closed = part.rest.closes(cover, bound)
            whole = np.union1d(part.forced, part.columns[cover])
            self.offer(whole, self._problem.cost(whole) if closed else paid + bound)
            return closed

        cover, width = lean_greedy_cover(part.rest), math.inf
        if closed_by(cover, dual_bound(part.rest)):
            return
        while len(part.columns) < _WORTH_REPRICING * width:
            width, pricing = len(part.columns), priced(part.rest, cover, self._run)
            if closed_by(pricing.cover, pricing.bound):
                return
            part, cover = part.only(pricing.useful), np.searchsorted(pricing.useful, pricing.cover)
        closed_by(*_by_model(part.rest, cover, self._run))


def quick_bound(problem: CoverProblem, run: Run) -> float:
    """A lower bound that needs no solver."""
    with run.stoppable():
        reduction = reduced(problem, run)
        return problem.cost(reduction.forced) + dual_bound(reduction.rest)
    return dual_bound(problem)


def checked_cover(problem: CoverProblem, columns: Indices, bound: float) -> Cover:
    if not problem.times_covered(columns).all():
        raise SolverError("the cover that was found leaves a row uncovered")
    cost = problem.cost(columns)
    return Cover(columns, cost, cost if problem.closes(columns, bound) else bound)


def _by_model(problem: CoverProblem, start: Indices, run: Run) -> tuple[Indices, float]:
    """The better of `start` and the solver's cover, and the solver's lower bound."""
    if problem.incidence.shape[0] == 0:
        return start, 0.0
    run.check()
    from teachopt.models.cover import read_shown, set_cover
    from teachopt.solvers.gateway import LoadedModel

    # Solvers' tolerances are absolute, and 1e20 is their infinity.
    ceiling = problem.cost(start)
    costs = np.minimum(problem.costs, 2 * ceiling + 1 if problem.has_whole_costs else 2 * ceiling)
    unit = 1.0 if problem.has_whole_costs else (ceiling or 1.0) / 1e6
    point = np.zeros(len(costs))
    point[start] = 1
    outcome = LoadedModel(lambda: set_cover(problem.incidence, costs / unit), run).solve(
        {"show": point}
    )

    name, best = run.solver.name, start
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise SolverError(f"solver {name!r} says {outcome.ending.value}, yet a cover exists")
    found = read_shown(outcome.point) if outcome.point is not None else start[:0]
    if problem.times_covered(found).all():
        best = min(start, without_spares(problem, found), key=problem.cost)
    elif outcome.ending is Ending.OPTIMAL:
        raise SolverError(f"solver {name!r} returned a cover that leaves a row uncovered")
    bound = problem.rounded_up(outcome.bound * unit, SOLVER_ERROR * unit)
    if bound > problem.cost(best) * (1 + 1e-6):
        raise SolverError(f"solver {name!r} claims a lower bound above the cost of a known cover")
    if not problem.closes(best, bound):
        run.give_up()
    return best, bound
