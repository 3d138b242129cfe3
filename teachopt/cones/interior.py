"""Is some weight positive on every row? A solver answers, and its answer is proved before use."""

import numpy as np

from teachopt.cones.cone import Cone, slack
from teachopt.cones.growing_lp import LP_ZERO, GrowingLP
from teachopt.cones.proofs import Inside, Outside, settle
from teachopt.cones.rational import as_floats
from teachopt.core.matrices import (
    EPSILON,
    Mask,
    append_column,
    append_row,
    divide_columns,
    divide_rows,
    largest,
    take_rows,
)
from teachopt.solvers.run import Run


def find_interior(cone: Cone, run: Run) -> Inside | Outside:
    """A weight that is positive on every row (`Outside`), or rows that cancel (`Inside`)."""
    from teachopt.models.cones import read_margin, read_weight, realizability

    if len(zero := np.flatnonzero(cone.row_scale == 0)):
        return Inside(zero[:1])
    batch = max(200, 4 * cone.width)
    start = np.arange(0, len(cone), max(1, len(cone) // batch) if run.presolve else 1)
    lp = GrowingLP(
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
        if margin <= LP_ZERO or len(missing) == 0:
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
