"""An LP that takes in rows only as they turn out to matter."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from teachopt.core.matrices import (
    Indices,
    Matrix,
)
from teachopt.solvers.outcome import Outcome
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

LP_ZERO = 1e-9


class GrowingLP:
    """One LP that holds a growing subset of some rows, each of which must be at least 0.

    `build` makes the model with some of the rows, and `coefficients` gives further ones.
    """

    def __init__(
        self,
        count: int,
        rows: Indices,
        build: Callable[[Indices], "Model"],
        coefficients: Callable[[Indices], Mapping[str, Matrix]],
        run: Run,
    ) -> None:
        from teachopt.solvers.gateway import LoadedModel

        self.rows, self._coefficients, self._run = rows, coefficients, run
        self.position = np.full(count, -1)
        self.position[rows] = np.arange(len(rows))
        self.model = LoadedModel(lambda: build(rows), run)

    def solve(self) -> "Outcome[Point]":
        outcome = self.model.solve()
        self._run.check()
        return outcome

    def add(self, rows: Indices) -> None:
        self.position[rows] = len(self.rows) + np.arange(len(rows))
        self.rows = np.append(self.rows, rows)
        self.model.add_rows(self._coefficients(rows), 0)

    def switch(self, row: int, *, on: bool) -> None:
        if self.position[row] >= 0:
            self.model.set_row_bound(int(self.position[row]), 0 if on else -math.inf)

    def binding(self, outcome: "Outcome[Point]") -> Indices:
        """The rows that the solver leaned on, or all that it had if it does not say."""
        return self.rows if outcome.duals is None else self.rows[outcome.duals > 0]
