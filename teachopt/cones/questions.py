"""The two questions about a cone that a solver answers, each answer proved before it is used."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from teachopt.cones.cone import Cone, slack
from teachopt.cones.proofs import Inside, Outside, separating_weight, settle
from teachopt.cones.rational import as_floats
from teachopt.core.matrices import (
    EPSILON,
    Floats,
    Indices,
    Mask,
    Matrix,
    append_column,
    append_row,
    dense,
    divide_columns,
    divide_rows,
    largest,
    take_rows,
)
from teachopt.solvers.outcome import Outcome
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

_VIOLATED = 1e-9


class _GrowingModel:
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


def find_interior(cone: Cone, run: Run) -> Inside | Outside:
    """A weight that is positive on every row (`Outside`), or rows that cancel (`Inside`)."""
    from teachopt.models.cones import read_margin, read_weight, realizability

    if len(zero := np.flatnonzero(cone.row_scale == 0)):
        return Inside(zero[:1])
    batch = max(200, 4 * cone.width)
    start = np.arange(0, len(cone), max(1, len(cone) // batch) if run.presolve else 1)
    lp = _GrowingModel(
        len(cone),
        start,
        lambda rows: realizability(cone.unit[rows]),
        lambda rows: {"weight": take_rows(cone.unit, rows), "margin": -np.ones((len(rows), 1))},
        run,
    )
    while (outcome := lp.solve()).point is not None:
        weight, margin = read_weight(outcome.point), read_margin(outcome.point)
        products = cone.unit @ weight
        if (products > np.maximum(slack(cone, weight), margin / 2)).all():
            return Outside(weight)
        missing = np.flatnonzero((lp.position < 0) & (products < margin))
        if margin <= _VIOLATED or len(missing) == 0:
            break
        lp.add(missing[largest(-products[missing], batch)])

    allowed = np.arange(len(cone) + 1) < len(cone)
    answer = settle(lifted(cone), len(cone), allowed, lp.binding(outcome), run)
    if isinstance(answer, Inside) or answer.integers is None:
        return answer
    return Outside(as_floats(answer.integers[:-1]) * cone.integer_scale, answer.integers[:-1])


def lifted(cone: Cone, strict: Mask | bool = True) -> Cone:
    """The rows (ψ, 1), or (ψ, 0) where not `strict`, and then (0, 1).

    That row is in the cone of the others exactly when some rows cancel, a strict one among them.
    """
    apex = np.append(np.zeros(cone.width, np.int64), 1)
    raw = append_row(append_column(cone.raw if cone.exact else cone.unit, strict), apex)
    if not cone.exact:
        # Rows cancel when their own noise explains the rest, so the apex adds only rounding.
        return Cone(
            raw, raw, np.append(cone.noise, EPSILON), np.ones(len(apex)), np.ones(len(cone) + 1)
        )
    row_scale = np.append(cone.row_scale, cone.row_scale.min())
    column_scale = np.append(cone.column_scale, 1 / row_scale[-1])
    unit = divide_rows(divide_columns(raw, column_scale), row_scale)
    return Cone(raw, unit, np.zeros(len(row_scale)), column_scale, row_scale)


class Membership:
    """Is a row in the cone of the allowed rows? One persistent LP answers for row after row.

    The LP starts with `start` and gains the rows that its answers violate, most violated first.
    Those are extreme, so it stays about as small as the answer (Clarkson's method).

    Parameters
    ----------
    interior
        A weight that is positive on every allowed row.
    """

    def __init__(
        self, cone: Cone, allowed: Mask, interior: Floats, start: Indices, run: Run
    ) -> None:
        from teachopt.models.cones import extreme_ray

        self._cone, self._run = cone, run
        self._allowed = allowed.copy()
        heights = cone.unit @ interior
        # Floats cannot see into a very thin cone; rationals then do all the proving.
        usable = (heights > slack(cone, interior))[allowed].all()
        self._interior = interior if usable else None
        self._heights = np.maximum(heights, _VIOLATED * abs(interior).sum() + 1e-300)
        self._lp = _GrowingModel(
            len(cone),
            start,
            lambda rows: extreme_ray(cone.unit[rows], np.ones(cone.width)),
            lambda rows: {"weight": take_rows(cone.unit, rows)},
            run,
        )

    def remove(self, row: int) -> None:
        self._allowed[row] = False
        self._lp.switch(row, on=False)

    def decide(self, target: int) -> Inside | Outside:
        """Test one row against the other allowed rows."""
        if not self._allowed[target]:
            return self._decide(target)
        self.remove(target)
        answer = self._decide(target)
        self._allowed[target] = True
        self._lp.switch(target, on=True)
        return answer

    def _decide(self, target: int) -> Inside | Outside:
        cone, lp, allowed = self._cone, self._lp, self._allowed
        vector = dense(take_rows(cone.unit, np.array([target])))[0]
        lp.model.set_costs({"weight": vector})
        while (outcome := lp.solve()).point is not None:
            proposed = outcome.point["weight"]
            if vector @ proposed >= -_VIOLATED:
                break
            if self._interior is not None:
                weight = separating_weight(cone, target, allowed, proposed, self._interior)
                if weight is not None:
                    return Outside(weight)
            products = cone.unit @ proposed
            missing = np.flatnonzero(allowed & (lp.position < 0) & (products < -_VIOLATED))
            if len(missing) == 0:
                break
            violation = -products[missing] / self._heights[missing]
            lp.add(missing[largest(violation, max(1, cone.width // 4))])
        hint = lp.binding(outcome)
        return settle(cone, target, allowed, hint[allowed[hint]], self._run)
