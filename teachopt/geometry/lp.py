"""The two questions about a cone that take an LP. Each answer is proved before it is used.

Is some weight positive on every row? And is a row in the cone of some others?
"""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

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
from teachopt.geometry.cone import Cone, product_error
from teachopt.geometry.proofs import TINY, Inside, Outside, as_floats, separating_weight, settle
from teachopt.solvers.outcome import Outcome
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.parts import Model
    from teachopt.models.point import Point

LP_ZERO = 1e-9
"""An LP's value this close to zero is read as zero. A tuning value: the proof comes afterward."""
_ABSENT = -1

# Tuning values: how many rows the LP starts with, and gains in a round.
_LEAST_BATCH = 200
_BATCH_PER_COLUMN = 4
# Tuning: a weight will do once every row has this share of the margin that the LP's own rows have.
_ENOUGH_MARGIN = 0.5

# Tuning: in a round the LP gains one row for this many columns.
_COLUMNS_PER_NEW_ROW = 4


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
        self._position = np.full(count, _ABSENT)
        self._position[rows] = np.arange(len(rows))
        self.model = LoadedModel(lambda: build(rows), run)

    def solve(self) -> "Outcome[Point]":
        outcome = self.model.solve()
        self.model.run.check()
        return outcome

    def absent(self) -> Mask:
        """The rows that the LP has not taken in."""
        return np.asarray(self._position == _ABSENT)

    def add(self, rows: Indices) -> None:
        self._position[rows] = len(self._rows) + np.arange(len(rows))
        self._rows = np.append(self._rows, rows)
        self.model.add_rows(self._coefficients(rows), 0)

    def switch(self, row: int, *, on: bool) -> None:
        """Enforce a row or lift its bound, if the LP holds it."""
        if self._position[row] != _ABSENT:
            self.model.set_row_bound(int(self._position[row]), 0 if on else -math.inf)

    def binding(self, outcome: "Outcome[Point]") -> Indices:
        """The rows that the solver leaned on, or all that it had if it does not say."""
        return self._rows if outcome.duals is None else self._rows[outcome.duals > 0]


def find_interior(cone: Cone, run: Run) -> Inside | Outside:
    """A weight that is positive on every row (`Outside`), or rows that cancel (`Inside`).

    The LP's weight w is accepted only if ψ·w > slack for every row ψ. Otherwise `settle` decides.
    """
    from teachopt.models.cones import read_margin, read_weight, realizability

    zero_rows = np.flatnonzero(cone.row_scale == 0)
    if len(zero_rows):
        return Inside(zero_rows[:1])
    batch = max(_LEAST_BATCH, _BATCH_PER_COLUMN * cone.width)
    stride = max(1, len(cone) // batch) if run.presolve else 1
    lp = GrowingLP(
        len(cone),
        np.arange(0, len(cone), stride),
        lambda rows: realizability(cone.unit[rows]),
        lambda rows: {"weight": take_rows(cone.unit, rows), "margin": -np.ones((len(rows), 1))},
        run,
    )
    while (outcome := lp.solve()).point is not None:
        weight = read_weight(outcome.point)
        margin = read_margin(outcome.point)
        products = cone.unit @ weight
        if (products > np.maximum(product_error(cone, weight), _ENOUGH_MARGIN * margin)).all():
            return Outside(weight)
        missing = np.flatnonzero(lp.absent() & (products < margin))
        if margin <= LP_ZERO or len(missing) == 0:
            break
        lp.add(missing[largest(-products[missing], batch)])
    # If the apex is not in the cone of the lifted rows, some (w, t) has t < 0 and ψ·w + t ≥ 0 for
    # every ψ, so w is positive on every row.
    apex = len(cone)
    allowed = np.arange(len(cone) + 1) != apex
    answer = settle(lifted(cone), apex, allowed, lp.binding(outcome), run)
    if isinstance(answer, Inside) or answer.integers is None:
        return answer
    integers = answer.integers[: cone.width]
    return Outside(as_floats(integers) * cone.integer_scale, integers)


def lifted(cone: Cone, strict: Mask | bool = True) -> Cone:
    """The rows (ψ, 1), or (ψ, 0) where not `strict`, and then the apex (0, 1).

    The apex is in the cone of the others exactly when some rows cancel, a strict one among them.
    """
    apex = np.append(np.zeros(cone.width, np.int64), 1)
    raw = append_row(append_column(cone.raw if cone.exact else cone.unit, strict), apex)
    if not cone.exact:
        # Rows cancel when their own noise explains the rest, so the apex adds only rounding.
        noise = np.append(cone.noise, EPSILON)
        return Cone(
            raw, raw, noise, column_scale=np.ones(cone.width + 1), row_scale=np.ones(len(cone) + 1)
        )
    # The least row scale keeps the new column's entries within 1, as `Cone.rounding` needs.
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

        self._cone = cone
        self._run = run
        self._allowed = allowed.copy()
        heights = cone.unit @ interior
        # Floats cannot see into a very thin cone; rationals then do all the proving.
        usable = (heights > product_error(cone, interior))[allowed].all()
        self._interior = interior if usable else None
        # These only rank the violated rows, and are kept positive to divide by.
        self._heights = np.maximum(heights, LP_ZERO * abs(interior).sum() + TINY)
        self._lp = GrowingLP(
            len(cone),
            start,
            lambda rows: extreme_ray(cone.unit[rows], np.ones(cone.width)),
            lambda rows: {"weight": take_rows(cone.unit, rows)},
            run,
        )

    def remove(self, row: int) -> None:
        """Stop allowing a row."""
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
        """Test a row that is not itself allowed."""
        cone, lp, allowed = self._cone, self._lp, self._allowed
        vector = dense(take_rows(cone.unit, np.array([target])))[0]
        lp.model.set_costs({"weight": vector})
        while (outcome := lp.solve()).point is not None:
            proposed = outcome.point["weight"]
            seems_inside = vector @ proposed >= -LP_ZERO
            if seems_inside:
                break
            if self._interior is not None:
                weight = separating_weight(cone, target, allowed, proposed, self._interior)
                if weight is not None:
                    return Outside(weight)
            violated = self._most_violated(proposed)
            if len(violated) == 0:
                break
            lp.add(violated)
        hint = lp.binding(outcome)
        return settle(cone, target, allowed, hint[allowed[hint]], self._run)

    def _most_violated(self, weight: Floats) -> Indices:
        """A few allowed rows that the LP lacks, and on which its weight is negative."""
        products = self._cone.unit @ weight
        missing = np.flatnonzero(self._allowed & self._lp.absent() & (products < -LP_ZERO))
        violation = -products[missing] / self._heights[missing]
        return missing[largest(violation, max(1, self._cone.width // _COLUMNS_PER_NEW_ROW))]
