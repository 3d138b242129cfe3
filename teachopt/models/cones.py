"""Linear programs over the difference vectors ψ (Bharti, Wright, Singla and Zhu, 2024)."""

import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Matrix, append_column
from teachopt.models.parts import Model, at_least, new_model, weighted_sum
from teachopt.models.point import Point


def read_weight(point: Point) -> Floats:
    return point["weight"]


def read_margin(point: Point) -> float:
    """Of `realizability`: the least product of the weight with a difference."""
    return float(point["margin"].item())


def realizability(vectors: Matrix) -> Model:
    """Does some weight rank every target first? Yes exactly when the optimum is negative.

    minimize −t  subject to  ψ·w − t ≥ 0 for every ψ,  −1 ≤ w ≤ 1,  0 ≤ t ≤ 1
    """
    model = new_model("realizability", "The policy is realizable if the optimum is negative.")
    model.weight = pyo.Var(range(vectors.shape[1]), bounds=(-1, 1))
    model.margin = pyo.Var(bounds=(0, 1))
    model.fits = at_least(append_column(vectors, -1), [*model.weight.values(), model.margin], 0)
    model.objective = pyo.Objective(expr=-model.margin)
    return model


def extreme_ray(others: Matrix, vector: Floats) -> Model:
    """Is `vector` outside the cone of `others`? Yes exactly when the optimum is negative.

    minimize v·w  subject to  ψ·w ≥ 0 for every other ψ,  −1 ≤ w ≤ 1

    It is always feasible and bounded, so every solver reports it the same way.
    """
    model = new_model("extreme-ray", "The direction is extreme if the optimum is negative.")
    model.weight = pyo.Var(range(len(vector)), bounds=(-1, 1))
    return _ray_test(model, others, vector, 0)


def extreme_ray_unbounded(others: Matrix, vector: Floats) -> Model:
    """The same test as Lemma 3 states it: the vector is extreme when the LP is unbounded.

    minimize v·w  subject to  ψ·w ≥ 1 for every other ψ
    """
    model = new_model("extreme-ray-unbounded", "The direction is extreme if this is unbounded.")
    model.weight = pyo.Var(range(len(vector)))
    return _ray_test(model, others, vector, 1)


def _ray_test(model: Model, others: Matrix, vector: Floats, margin: float) -> Model:
    weights = list(model.weight.values())
    model.fits = at_least(others, weights, margin)
    model.objective = pyo.Objective(expr=weighted_sum(vector, weights))
    return model
