"""Shrinking a set cover without changing its optimum."""

from dataclasses import dataclass

import numpy as np

from teachopt.core.matrices import Floats, Indices, Mask, Matrix, distinct_rows
from teachopt.covering.greedy import distinct_columns
from teachopt.covering.problem import CoverProblem
from teachopt.solvers.run import Run

# Past this many multiplications, looking for dominance costs more than the solver's own presolve.
_DOMINANCE_WORK = 20_000_000


@dataclass(frozen=True)
class Reduction:
    """A cheapest cover is `forced`, with a cheapest cover of `rest` mapped through `columns`."""

    forced: Indices
    rest: CoverProblem
    columns: Indices

    def only(self, kept: Indices) -> "Reduction":
        """With just these columns of `rest`."""
        rest = CoverProblem(self.rest.incidence[:, kept], self.rest.costs[kept])
        return Reduction(self.forced, rest, self.columns[kept])


def reduced(problem: CoverProblem, run: Run) -> Reduction:
    """Take forced columns, and drop repeated and dominated rows and columns, until none is left."""
    forced, columns = np.zeros(0, np.intp), np.arange(len(problem.costs))
    while problem.incidence.shape[0]:
        run.check()
        before = problem.incidence.shape
        kept = distinct_columns(problem)
        problem, columns = problem.part(np.arange(before[0]), kept), columns[kept]

        incidence = problem.incidence
        only = np.unique(incidence.indices[incidence.indptr[:-1][np.diff(incidence.indptr) == 1]])
        rows = np.flatnonzero(problem.times_covered(only) == 0)
        if len(only):
            forced = np.append(forced, columns[only])
            problem = problem.part(rows, np.arange(len(columns)))
            continue
        rows = distinct_rows(incidence)[0]
        rows = rows[~_nested(incidence[rows], np.zeros(len(rows)))[1]]
        kept = np.flatnonzero(~_nested(problem.by_column, problem.costs)[0])
        problem, columns = problem.part(rows, kept), columns[kept]
        if problem.incidence.shape == before:
            break
    return Reduction(forced, problem, columns)


def _nested(sets: Matrix, costs: Floats) -> tuple[Mask, Mask]:
    """Among distinct sets: those inside one that costs no more, and those that contain another."""
    inner, outer = np.zeros((2, sets.shape[0]), bool)
    frequency = np.bincount(sets.indices)
    if frequency @ frequency <= _DOMINANCE_WORK:
        shared = (sets @ sets.T).tocoo()
        found = (shared.data == np.diff(sets.indptr)[shared.row]) & (shared.row != shared.col)
        found &= costs[shared.col] <= costs[shared.row]
        inner[shared.row[found]] = outer[shared.col[found]] = True
    return inner, outer
