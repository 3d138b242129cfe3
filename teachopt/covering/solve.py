"""The cheapest cover, or the best one found in time."""

import numpy as np

from teachopt.covering.greedy import dual_bound, greedy_cover, without_spares
from teachopt.covering.problem import Cover, CoverProblem
from teachopt.covering.reduction import reduced
from teachopt.data.matrices import Indices
from teachopt.errors import SolverError
from teachopt.solvers.outcome import SOLVER_ERROR, Ending
from teachopt.solvers.run import Run


def cheapest_cover(problem: CoverProblem, run: Run) -> Cover:
    """Never worse than greedy, however early the run stops. Every row must have a column."""
    best = without_spares(problem, greedy_cover(problem))
    bound = None
    with run.stoppable():
        if not run.presolve:
            best, bound = _by_model(problem, best, run)
        else:
            reduction = reduced(problem, run)
            rest, paid = reduction.rest, problem.cost(reduction.forced)
            columns, rest_bound = without_spares(rest, greedy_cover(rest)), dual_bound(rest)
            bound = paid + rest_bound
            if not rest.closes(columns, rest_bound) and not problem.closes(best, bound):
                with run.stoppable():
                    columns, proved = _by_model(rest, columns, run)
                    bound = max(bound, paid + proved)
            columns = np.union1d(reduction.forced, reduction.columns[columns])
            best = min(best, columns, key=problem.cost)
    if bound is None or (run.stopped and not run.presolve):
        bound = max(bound or 0.0, dual_bound(problem))
    return checked_cover(problem, best, bound)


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
    from teachopt.models.cover import set_cover
    from teachopt.solvers.gateway import LoadedModel

    # Solvers' tolerances are absolute, and 1e20 is their infinity.
    ceiling = problem.cost(start)
    costs = np.minimum(problem.costs, 2 * ceiling + 1 if problem.has_whole_costs else 2 * ceiling)
    unit = 1.0 if problem.has_whole_costs else (ceiling or 1.0) / 1e6
    point = np.zeros(len(costs))
    point[start] = 1
    outcome = LoadedModel(lambda: set_cover(problem.incidence, costs / unit), run).solve(point)

    name, best = run.solver.name, start
    if outcome.ending in (Ending.INFEASIBLE, Ending.UNBOUNDED):
        raise SolverError(f"solver {name!r} says {outcome.ending.value}, yet a cover exists")
    found = np.flatnonzero(outcome.point > 0.5) if outcome.point is not None else start[:0]
    if problem.times_covered(found).all():
        best = min(start, without_spares(problem, found), key=problem.cost)
    elif outcome.ending is Ending.OPTIMAL:
        raise SolverError(f"solver {name!r} returned a cover that leaves a row uncovered")
    bound = problem.rounded_up(outcome.bound * unit, SOLVER_ERROR * unit)
    if bound > problem.cost(best) * (1 + 1e-6):
        raise SolverError(f"solver {name!r} claims a lower bound above the cost of a known cover")
    if not problem.closes(best, bound):
        run.stopped = run.stopped or Ending.UNDECIDED.value
    return best, bound
