"""Is some weight positive on every row? A solver answers, and its answer is proved before use."""

import numpy as np

from teachopt.cones.cone import Cone, product_error
from teachopt.cones.growing_lp import LP_ZERO, GrowingLP
from teachopt.cones.proofs import Inside, Outside, settle
from teachopt.cones.rational import as_floats
from teachopt.core.matrices import (
    EPSILON,
    Indices,
    Mask,
    append_column,
    append_row,
    divide_columns,
    divide_rows,
    largest,
    take_rows,
)
from teachopt.solvers.run import Run

# Tuning values: how many rows the LP starts with, and gains in a round.
_LEAST_BATCH = 200
_BATCH_PER_COLUMN = 4
# Tuning: a weight will do once every row has this share of the margin that the LP's own rows have.
_ENOUGH_MARGIN = 0.5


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
    return _settle_lifted(cone, lp.binding(outcome), run)


def _settle_lifted(cone: Cone, hint: Indices, run: Run) -> Inside | Outside:
    """Prove the answer by asking whether the apex is in the cone of the lifted rows.

    If not, some (w, t) has t < 0 and ψ·w + t ≥ 0 for every ψ, so w is positive on every row.
    """
    apex = len(cone)
    allowed = np.arange(len(cone) + 1) != apex
    answer = settle(lifted(cone), apex, allowed, hint, run)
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
