"""The whole model of a search, and the reading of its point."""

import math
from dataclasses import dataclass

import numpy as np
import pyomo.environ as pyo

from teachopt.core.limits import MAX_SEARCH_NONZEROS, require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import Check, never_stop
from teachopt.models.extremal.at_least import AT_LEAST
from teachopt.models.extremal.at_most import AT_MOST, WITNESSES
from teachopt.models.parts import Model, add_rows, checking, new_model, total
from teachopt.models.point import Point
from teachopt.problems.class_search import ClassSearch


@dataclass(frozen=True)
class Kept:
    """A class of the cube.

    Attributes
    ----------
    teachers
        Measure → concept → the set of points that its witness shows.
    """

    concepts: Indices
    teachers: dict[str, dict[int, int]]


def extremal_class(search: ClassSearch, least: int, most: int, check: Check = never_stop) -> Model:
    """The best class of `least` to `most` concepts. Every symmetry of the cube maps it to itself.

    minimize or maximize Σ keep[c]  subject to the rows of each limit
    """
    require_model_within(search)
    model = new_model("extremal-class", "The optimum is the number of concepts in the class.")
    model.keep = pyo.Var(range(2**search.points), domain=pyo.Binary)
    size = total(model.keep.values())
    with checking(model, check):
        for measure, limit in search.at_most.items():
            AT_MOST[measure](model, search.points, limit)
        for measure, limit in search.at_least.items():
            AT_LEAST[measure](model, search.points, limit)
    add_rows(model, "counted", [size >= least, size <= most])
    model.objective = pyo.Objective(
        expr=size, sense=pyo.maximize if search.largest else pyo.minimize
    )
    return model


def limit_witnesses_avoiding_a_point(model: Model, measure: str, points: int, most: int) -> None:
    """The concepts whose witnesses avoid a point are a class on the other points."""
    witnesses = model.component(WITNESSES[measure]).items()
    pairs = [(seen, variable) for (_, seen), variable in witnesses]
    rows = (
        total(variable for seen, variable in pairs if not (seen >> point) & 1) <= most
        for point in range(points)
    )
    add_rows(model, "avoiding", rows)


def read_kept(point: Point) -> Kept:
    teachers = {
        measure: dict(point.chosen(name))
        for measure, name in WITNESSES.items()
        if name in point.layout.columns
    }
    return Kept(np.array(point.chosen("keep"), np.intp), teachers)


def require_model_within(search: ClassSearch) -> None:
    points = search.points

    def cliques(size: int) -> int:
        unions = range(size, min(2 * size + 1, points) + 1)
        return sum(math.comb(points, union) * math.comb(union, size) for union in unions)

    def cell_mates(size: int) -> int:
        return int(math.comb(points, size) * 2 ** (points - size))

    # Each term counts the nonzeros of the largest block of rows, for one concept.
    each = sum(cell_mates(limit - 1) for m, limit in search.at_least.items() if m != "vcd")
    for measure, limit in search.at_most.items():
        each += 2 * math.comb(points, limit + 1) if measure == "vcd" else cliques(limit)
        each += cell_mates(limit) if measure in ("td", "rtd") else 0
    require_within(each * 2**points, MAX_SEARCH_NONZEROS, "nonzeros in the model of this search")
