"""Shrinking a set cover without changing its optimum."""

from dataclasses import dataclass, replace

import numpy as np

from teachopt.core.matrices import Floats, Indices
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem
from teachopt.solvers.run import Run


@dataclass(frozen=True)
class Reduction:
    """A cheapest cover of `whole` is the `forced` columns, with a cheapest cover of the `rest`.

    Attributes
    ----------
    forcing
        For each forced column, a row that has no other.
    rows, columns
        Those of `whole` that make up the `rest`.
    """

    whole: CoverProblem
    forced: Indices
    forcing: Indices
    rest: CoverProblem
    rows: Indices
    columns: Indices

    def cover(self, of_rest: Indices) -> Indices:
        return np.union1d(self.forced, self.columns[of_rest])

    def prices(self, of_rest: Floats) -> Floats:
        """A forcing row pays for its column. A dropped column pays no more than one that stayed."""
        prices = np.zeros(self.whole.incidence.shape[0])
        prices[self.forcing] = self.whole.costs[self.forced]
        prices[self.rows] = of_rest
        return prices

    def part(self, rows: Indices, columns: Indices) -> "Reduction":
        """With just these rows and columns of the `rest`."""
        rest = self.rest.part(rows, columns)
        return replace(self, rest=rest, rows=self.rows[rows], columns=self.columns[columns])


def unreduced(problem: CoverProblem) -> Reduction:
    none = np.zeros(0, np.intp)
    rows, columns = map(np.arange, problem.incidence.shape)
    return Reduction(problem, none, none, problem, rows, columns)


def reduced(problem: CoverProblem, run: Run) -> Reduction:
    """Take forced columns, and drop repeated ones, until none is left."""
    reduction = unreduced(problem)
    while len(reduction.rows):
        run.check()
        rows = np.arange(len(reduction.rows))
        reduction = reduction.part(rows, distinct_columns(reduction.rest))
        if not (np.diff(reduction.rest.incidence.indptr) == 1).any():
            break
        reduction = _with_forced_columns(reduction)
    return reduction


def _with_forced_columns(reduction: Reduction) -> Reduction:
    rest = reduction.rest
    lone_rows = np.flatnonzero(np.diff(rest.incidence.indptr) == 1)
    their_columns = rest.incidence.indices[rest.incidence.indptr[lone_rows]]
    forced, first = np.unique(their_columns, return_index=True)
    taken = replace(
        reduction,
        forced=np.append(reduction.forced, reduction.columns[forced]),
        forcing=np.append(reduction.forcing, reduction.rows[lone_rows[first]]),
    )
    return taken.part(np.flatnonzero(rest.times_covered(forced) == 0), np.arange(len(rest.costs)))
