"""Mending a cover that new rows have broken, at no greater cost."""

import numpy as np

from teachopt.core.matrices import Indices
from teachopt.covering.problem import CoverProblem
from teachopt.solvers.run import Run

# Tuning values: the exchanges to try before giving up, and the largest dense table to do them on.
_MOST_EXCHANGES = 60
_MOST_CELLS = 2_000_000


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
