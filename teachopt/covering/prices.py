"""The best prices for a cover's rows, from the dual of its LP, and what follows from them.

A column's reduced cost is its cost less its rows' prices. Any cover costs at least the sum of the
prices plus the reduced costs of its columns.
"""

import math
from dataclasses import dataclass

import numpy as np

from teachopt.core.matrices import Floats, Indices, largest
from teachopt.covering.greedy import lean_greedy_cover
from teachopt.covering.problem import CoverProblem
from teachopt.solvers.run import Run
from teachopt.solvers.solver import solves_lps

# The LP is scaled so that the known cover costs about this much. The solver's absolute tolerance
# of 10⁻⁷ is then near the floats' own precision.
_SCALED_COVER = 2**20
# Tuning values. For each row, the LP starts with at most this many columns, and this many nonzeros.
# It gains the columns that its prices overpay by more than this share.
_FIRST_COLUMNS_A_ROW = 2
_FIRST_NONZEROS_A_ROW = 12
_OVERPAID = 1e-12
# A column with a reduced cost below this share of its cost may be in the LP's own solution.
_TIGHT = 1e-6
# Far more than the rounding of a reduced cost, relative to the cover's cost.
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Pricing:
    """Affordable `prices`, a `cover`, and the `useful` columns: its own, and any cheaper one's."""

    prices: Floats
    cover: Indices
    useful: Indices


def priced(problem: CoverProblem, cover: Indices, run: Run) -> Pricing:
    """Solve the LP, and use it to improve a known cover and to rule columns out."""
    prices, fractional = _solve_lp(problem, cover, run)
    reduced_costs = problem.costs - problem.by_column @ prices
    tight = np.flatnonzero(reduced_costs <= _TIGHT * problem.costs)
    for columns in (fractional, tight):
        part = CoverProblem(problem.incidence[:, columns], problem.costs[columns])
        if part.is_coverable:
            cover = min(cover, columns[lean_greedy_cover(part)], key=problem.cost)

    cost = problem.cost(cover)
    least_saving = 1 if problem.has_whole_costs else 0
    room = cost - least_saving - prices.sum() + _ROUNDING * cost
    return Pricing(prices, cover, np.union1d(np.flatnonzero(reduced_costs <= room), cover))


def _solve_lp(problem: CoverProblem, cover: Indices, run: Run) -> tuple[Floats, Indices]:
    """The prices, and the columns of the cheapest fractional cover if the solver names them."""
    run.check()
    from teachopt.models.cover import cover_prices, read_prices
    from teachopt.solvers.session import LoadedModel

    count = problem.incidence.shape[0]
    ceiling = float(problem.cost(cover))
    if ceiling == 0 or not solves_lps(run.solver.name):
        return np.zeros(count), cover
    scale = 2.0 ** math.ceil(math.log2(ceiling)) / _SCALED_COVER
    # The prices add up to no more than a cover's cost, so a dearer column never binds them.
    costs = np.minimum(problem.costs, ceiling) / scale

    # An empty column would be a constant row, which solvers drop from their duals.
    columns = _first_columns(problem, cover, run)
    columns = columns[np.diff(problem.by_column.indptr)[columns] > 0]
    lp = LoadedModel(lambda: cover_prices(problem.by_column[columns].T, costs[columns]), run)
    while (outcome := lp.solve()).point is not None:
        prices = read_prices(outcome.point)
        excess = problem.by_column @ prices - costs
        excess[columns] = 0
        overpaid = np.flatnonzero(excess > _OVERPAID * costs)
        if len(overpaid) == 0:
            used = columns[:0] if outcome.duals is None else np.sort(columns[outcome.duals > 0])
            return problem.affordable(prices * scale), used
        overpaid_share = excess[overpaid] / (costs + excess)[overpaid]
        entering = overpaid[largest(overpaid_share, _columns_at_once(problem))]
        lp.add_rows({"price": -problem.by_column[entering]}, -costs[entering])
        columns = np.append(columns, entering)
    # Prices only help: without them the cover's own model still decides.
    run.check()
    return np.zeros(count), cover


def _first_columns(problem: CoverProblem, cover: Indices, run: Run) -> Indices:
    """A cover, which bounds the LP, and the columns that give the most for their cost."""
    if not run.presolve:
        return np.arange(len(problem.costs))
    worth = problem.by_column @ problem.even_prices()
    value_for_cost = np.divide(
        worth, problem.costs, out=np.ones_like(worth), where=problem.costs > 0
    )
    return np.union1d(cover, largest(value_for_cost, _columns_at_once(problem)))


def _columns_at_once(problem: CoverProblem) -> int:
    count: int = problem.incidence.shape[0]
    mean_length: float = problem.incidence.nnz / len(problem.costs)
    for_each_row = min(_FIRST_COLUMNS_A_ROW, _FIRST_NONZEROS_A_ROW / mean_length)
    return math.ceil(for_each_row * count)
