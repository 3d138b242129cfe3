"""Set cover: the last stage of TIE, and the shape of every teaching-set problem."""

from collections.abc import Sequence

import numpy as np
import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import Model, at_least, new_model, weighted_sum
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


def read_shown(point: Point) -> Indices:
    """The indices of `show` that were chosen: states, episodes or elements."""
    return np.array(point.chosen("show"), np.intp)
