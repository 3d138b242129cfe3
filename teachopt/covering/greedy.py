"""Quick covers, and quick lower bounds."""

import heapq

import numpy as np

from teachopt.core.matrices import Indices, distinct_rows
from teachopt.covering.problem import CoverProblem, row_lists


def distinct_columns(problem: CoverProblem) -> Indices:
    """The cheapest, then first, of each set of equal nonempty columns."""
    columns = np.flatnonzero(np.diff(problem.by_column.indptr))
    columns = columns[np.argsort(problem.costs[columns], kind="stable")]
    return np.sort(columns[distinct_rows(problem.by_column[columns])[0]])


def greedy_cover(problem: CoverProblem) -> Indices:
    """Take the column with the least cost per new row, the first on a tie, until done."""
    columns = distinct_columns(problem)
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


def dual_bound(problem: CoverProblem) -> float:
    """A price for each row such that no column is overpaid; any cover costs at least their sum."""
    incidence = problem.incidence
    if incidence.shape[0] == 0:
        return 0.0
    even = problem.even_prices()
    rows = sorted(row_lists(incidence), key=len)
    best = 0.0
    for prices in (np.zeros(len(even)), even):
        total = float(prices.sum())
        unpaid = np.maximum(problem.costs - problem.by_column @ prices, 0).tolist()
        for columns in rows:
            if raised := min(map(unpaid.__getitem__, columns)):
                total += raised
                for column in columns:
                    unpaid[column] -= raised
        best = max(best, total)
    return problem.rounded_up(best)
