"""Quick covers."""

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
