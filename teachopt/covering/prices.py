"""The Lagrangian bound on a cover, and the columns that it rules out.

Give each row a price of at least 0. A column's reduced cost is its cost less its rows' prices.
Any cover costs at least the sum of the prices plus the reduced costs of its columns.
"""

from dataclasses import dataclass

import numpy as np

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.covering.greedy import without_spares
from teachopt.covering.problem import CoverProblem, row_lists
from teachopt.solvers.run import Run

_STEPS, _PATIENCE, _SHORTEST_STEP = 150, 6, 0.02
_MOST_GUIDED_WORK = 100_000_000
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Pricing:
    """A `cover`, a lower `bound`, and the `useful` columns: its own, and any in a cheaper one."""

    cover: Indices
    bound: float
    useful: Indices


def priced(problem: CoverProblem, cover: Indices, run: Run) -> Pricing:
    prices = _ascend(problem, cover, run)
    paid = problem.by_column @ prices
    reduced_costs = problem.costs - paid
    error = _ROUNDING * (prices.sum() + paid.sum())
    bound = prices.sum() + np.minimum(reduced_costs, 0).sum() - error
    with_column = bound + np.maximum(reduced_costs, 0) * (1 - _ROUNDING)

    def useful() -> Indices:
        cheaper = with_column <= problem.cost(cover) - problem.has_whole_costs
        return np.union1d(np.flatnonzero(cheaper), cover)

    columns = useful()
    if len(cover) * len(columns) <= _MOST_GUIDED_WORK:
        guided = _guided_cover(problem.by_column[columns], reduced_costs[columns], prices, run)
        cover = min(cover, without_spares(problem, columns[guided]), key=problem.cost)
    return Pricing(cover, problem.rounded_up(bound), useful())


def _guided_cover(by_column: Matrix, reduced_costs: Floats, prices: Floats, run: Run) -> list[int]:
    """Greedy by reduced cost per new row, where a row that is covered no longer pays."""
    rows, columns = row_lists(by_column), by_column.T.tocsr()
    fresh, open_rows = np.diff(by_column.indptr).astype(float), set(range(len(prices)))
    chosen: list[int] = []
    while open_rows:
        run.check()
        scores = np.where(
            reduced_costs > 0, reduced_costs / np.maximum(fresh, 1), reduced_costs * fresh
        )
        chosen.append(int(np.where(fresh > 0, scores, np.inf).argmin()))
        for row in open_rows.intersection(rows[chosen[-1]]):
            holders = columns.indices[columns.indptr[row] : columns.indptr[row + 1]]
            reduced_costs[holders] += prices[row]
            fresh[holders] -= 1
            open_rows.remove(row)
    return chosen


def _ascend(problem: CoverProblem, cover: Indices, run: Run) -> Floats:
    """Subgradient steps with momentum, halved whenever the bound stalls."""
    incidence, by_column = problem.incidence.astype(float), problem.by_column.astype(float)
    costs, ceiling = problem.costs, problem.cost(cover)
    best = prices = problem.even_prices()
    highest, scale, stalled, heading = -np.inf, 1.0, 0, np.zeros(len(prices))
    for _ in range(_STEPS):
        run.check()
        reduced_costs = costs - by_column @ prices
        taken = (reduced_costs < 0).astype(float)
        if (bound := prices.sum() + reduced_costs @ taken) > highest:
            best, highest, stalled = prices, bound, 0
        elif (stalled := stalled + 1) == _PATIENCE:
            scale, stalled = scale / 2, 0
        heading = 0.7 * heading + 0.3 * (1 - incidence @ taken)
        heading[(prices == 0) & (heading < 0)] = 0
        length = heading @ heading
        if length < 1e-12 or scale < _SHORTEST_STEP or bound > ceiling - problem.has_whole_costs:
            break
        prices = np.maximum(prices + heading * (0.5 * scale * (ceiling - bound) / length), 0)
    return best
