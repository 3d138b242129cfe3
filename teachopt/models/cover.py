"""Set cover: the last stage of TIE, and the shape of every teaching-set problem."""

from typing import NamedTuple

import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Indices, Matrix
from teachopt.models.parts import (
    Members,
    Model,
    at_least,
    cost_param,
    for_each,
    index_set,
    new_model,
    row_sums,
    total,
    total_cost,
)
from teachopt.models.point import Point


class Side(NamedTuple):
    """The Set of a cover's columns, or of its rows: its name and its members."""

    name: str
    members: Members = None


STATES, RAYS = Side("states"), Side("rays")


def set_cover(
    incidence: Matrix,
    costs: Floats,
    columns: Side = STATES,
    rows: Side = RAYS,
    times: float | Floats = 1,
) -> Model:
    """The cheapest columns that cover every row, once or as many `times` as it asks.

    minimize Σ cost[s]·show[s]  subject to  Σ_{s covers r} show[s] ≥ times[r] for every row r
    """
    model = new_model("set-cover", "The optimum is the cost of the best lesson.")
    states, rays = _add_sets(model, incidence, columns, rows)
    model.cost = cost_param(states, costs)
    model.show = pyo.Var(states, domain=pyo.Binary)
    model.cover = at_least(rays, incidence, list(model.show.values()), times)
    model.objective = pyo.Objective(expr=total_cost(model.cost, model.show))
    return model


def add_spanning_rows(model: Model, gains: Matrix, lacking: float | Floats) -> None:
    """Σ gain[T, s]·show[s] ≥ lacking[T], for some lessons T that fail to span the ties."""
    model.doc = "A relaxation: of the rows that span the ties, it has those that the search needed."
    model.failures = index_set(gains.shape[0])
    model.spans = at_least(model.failures, gains, list(model.show.values()), lacking)


def cover_prices(incidence: Matrix, costs: Floats, columns: Side = STATES) -> Model:
    """The dual of the cover's LP: no cover costs less than the sum of these prices.

    minimize −Σ price[r]  subject to  Σ_{rows r that s covers} price[r] ≤ cost[s] for every s

    The duals of these rows, negated, are the cheapest fractional cover.
    """
    model = new_model("cover-prices", "No lesson costs less than minus the optimum.")
    states, rays = _add_sets(model, incidence, columns, RAYS)
    model.cost = cost_param(states, costs)
    model.price = pyo.Var(rays, bounds=(0, None))
    paid = zip(row_sums(incidence.T, list(model.price.values())), model.cost.values(), strict=True)
    model.affordable = for_each(states, rows=((None, prices, cost) for prices, cost in paid))
    model.objective = pyo.Objective(expr=-total(model.price.values()))
    return model


def _add_sets(
    model: Model, incidence: Matrix, columns: Side, rows: Side
) -> tuple[pyo.Set, pyo.Set]:
    model.add_component(columns.name, index_set(incidence.shape[1], columns.members))
    model.add_component(rows.name, index_set(incidence.shape[0], rows.members))
    return model.component(columns.name), model.component(rows.name)


def read_prices(point: Point) -> Floats:
    return point["price"]


def read_shown(point: Point) -> Indices:
    """The columns that were chosen."""
    return point.places("show")
