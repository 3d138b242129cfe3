"""An LP that takes in rows only as they turn out to matter."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.solvers.outcome import Outcome
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

LP_ZERO = 1e-9
"""An LP's value this close to zero is read as zero. A tuning value: the proof comes afterward."""
_ABSENT = -1


class GrowingLP:
    """One LP that holds a growing subset of some rows, each of which must be at least 0.

    Parameters
    ----------
    count
        How many rows there are in all.
    rows
        Those to start with.
    build
        Makes the model with these rows.
    coefficients
        The coefficients of further rows, by variable name.
    """

    def __init__(
        self,
        count: int,
        rows: Indices,
        build: Callable[[Indices], "Model"],
        coefficients: Callable[[Indices], Mapping[str, Matrix]],
        run: Run,
    ) -> None:
        from teachopt.solvers.session import LoadedModel

        self._rows = rows
        self._coefficients = coefficients
        self._run = run
        self._position = np.full(count, _ABSENT)
        self._position[rows] = np.arange(len(rows))
        self._model = LoadedModel(lambda: build(rows), run)

    def solve(self) -> "Outcome[Point]":
        outcome = self._model.solve()
        self._run.check()
        return outcome

    def set_costs(self, costs: Mapping[str, Floats]) -> None:
        self._model.set_costs(costs)

    def absent(self) -> Mask:
        """The rows that the LP has not taken in."""
        return np.asarray(self._position == _ABSENT)

    def add(self, rows: Indices) -> None:
        self._position[rows] = len(self._rows) + np.arange(len(rows))
        self._rows = np.append(self._rows, rows)
        self._model.add_rows(self._coefficients(rows), 0)

    def switch(self, row: int, *, on: bool) -> None:
        """Enforce a row or lift its bound, if the LP holds it."""
        if self._position[row] != _ABSENT:
            self._model.set_row_bound(int(self._position[row]), 0 if on else -math.inf)

    def binding(self, outcome: "Outcome[Point]") -> Indices:
        """The rows that the solver leaned on, or all that it had if it does not say."""
        return self._rows if outcome.duals is None else self._rows[outcome.duals > 0]
