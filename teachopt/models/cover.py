"""Set cover: the last stage of TIE, and the shape of every teaching-set problem."""

from collections.abc import Sequence

import numpy as np
import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import Model, at_least, new_model, row_sums, weighted_sum
from teachopt.models.point import Point


def set_cover(incidence: Matrix, costs: Floats, *, ids: Sequence[int] | None = None) -> Model:
    """The cheapest columns that cover every row. `ids` index the columns' variables.

    minimize Σ cost[s]·show[s]  subject to  Σ_{s covers r} show[s] ≥ 1 for every row r
    """
    model = new_model("set-cover", "The optimum is the cost of the best lesson.")
    model.show = pyo.Var(range(len(costs)) if ids is None else ids, domain=pyo.Binary)
    shows = list(model.show.values())
    model.cover = at_least(incidence, shows, 1)
    model.objective = pyo.Objective(expr=weighted_sum(costs, shows))
    return model


def cover_prices(incidence: Matrix, costs: Floats, *, ids: Sequence[int] | None = None) -> Model:
    """The dual of the cover's LP: no cover costs less than the sum of these prices.

    minimize −Σ price[r]  subject to  Σ_{rows r that s covers} price[r] ≤ cost[s] for every s
    """
    model = new_model("cover-prices", "No lesson costs less than minus the optimum.")
    model.price = pyo.Var(range(incidence.shape[0]), bounds=(0, None))
    prices = list(model.price.values())
    names = range(len(costs)) if ids is None else ids
    # As ≥ rows, their duals are the cheapest fractional cover.
    rows = {
        name: (-cost, unpaid, None)
        for name, cost, unpaid in zip(
            names, costs.tolist(), row_sums(-incidence.T, prices), strict=True
        )
    }
    model.affordable = pyo.Constraint(names, rule=lambda _, name: rows[name])
    model.objective = pyo.Objective(expr=weighted_sum(-np.ones(len(prices)), prices))
    return model


def read_prices(point: Point) -> Floats:
    return point["price"]


def read_shown(point: Point) -> Indices:
    """The indices of `show` that were chosen: states, episodes or elements."""
    return np.array(point.chosen("show"), np.intp)
