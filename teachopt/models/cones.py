"""Linear programs over the difference vectors ψ (Bharti, Wright, Singla and Zhu, 2024)."""

import pyomo.environ as pyo

from teachopt.core.matrices import Floats, Matrix, append_column
from teachopt.models.parts import Members, Model, at_least, index_set, new_model, weighted_sum
from teachopt.models.point import Point


def read_weight(point: Point) -> Floats:
    return point["weight"]


def read_margin(point: Point) -> float:
    """Of `realizability`: the least product of the weight with a difference."""
    return float(point["margin"].item())


def realizability(vectors: Matrix, features: Members = None) -> Model:
    """Does some weight rank every target first? Yes exactly when the optimum is negative.

    minimize −t  subject to  ψ·w − t ≥ 0 for every ψ,  −1 ≤ w ≤ 1,  0 ≤ t ≤ 1
    """
    model = new_model("realizability", "The policy is realizable if the optimum is negative.")
    model.features = index_set(vectors.shape[1], features)
    model.directions = index_set(vectors.shape[0])
    model.weight = pyo.Var(model.features, bounds=(-1, 1))
    model.margin = pyo.Var(bounds=(0, 1))
    variables = [*model.weight.values(), model.margin]
    model.fits = at_least(model.directions, append_column(vectors, -1), variables, 0)
    model.objective = pyo.Objective(expr=-model.margin)
    return model


def extreme_ray(others: Matrix, vector: Floats, features: Members = None) -> Model:
    """Is `vector` outside the cone of `others`? Yes exactly when the optimum is negative.

    minimize v·w  subject to  ψ·w ≥ 0 for every other ψ,  −1 ≤ w ≤ 1

    It is always feasible and bounded, so every solver reports it the same way.
    """
    model = new_model("extreme-ray", "The direction is extreme if the optimum is negative.")
    model.features = index_set(len(vector), features)
    model.weight = pyo.Var(model.features, bounds=(-1, 1))
    return _ray_test(model, others, vector, 0)


def extreme_ray_unbounded(others: Matrix, vector: Floats, features: Members = None) -> Model:
    """The same test as Lemma 3 states it: the vector is extreme when the LP is unbounded.

    minimize v·w  subject to  ψ·w ≥ 1 for every other ψ
    """
    model = new_model("extreme-ray-unbounded", "The direction is extreme if this is unbounded.")
    model.features = index_set(len(vector), features)
    model.weight = pyo.Var(model.features)
    return _ray_test(model, others, vector, 1)


def _ray_test(model: Model, others: Matrix, vector: Floats, margin: float) -> Model:
    weights = list(model.weight.values())
    model.directions = index_set(others.shape[0])
    model.fits = at_least(model.directions, others, weights, margin)
    model.objective = pyo.Objective(expr=weighted_sum(vector, weights))
    return model
