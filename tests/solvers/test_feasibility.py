"""A solver's point is read in full, and whole rows hold exactly."""

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.solvers.compiled import compile_model, feasible_point


@pytest.mark.parametrize(
    ("domain", "total", "least"),
    [(pyo.Reals, 100_000, 100_000 / 7), (pyo.Integers, 7 * 123_456_741, 123_456_741)],
    ids=["real", "whole"],
)
def test_a_point_with_more_than_eight_digits(solver, domain, total, least):
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(domain=domain, bounds=(0, 1e9)), pyo.Var(bounds=(0, 1))
    model.row = pyo.Constraint(expr=7 * model.x >= total)
    model.third = pyo.Constraint(expr=3 * model.y == 1)
    model.objective = pyo.Objective(expr=model.x)
    assert to.solve_model(model, solver=solver).objective == pytest.approx(least, rel=1e-13)
    assert model.y.value == pytest.approx(1 / 3, rel=1e-13)


@pytest.mark.parametrize(
    ("coefficients", "most", "holds"),
    [
        ([10**12, 1, 0], 10**12, False),
        ([10**12, 1, 0], 10**12 + 1, True),
        ([2**60, 1, -(2**60)], 0, False),
        ([2**60, 1, -(2**60)], 1, True),
        ([2**60, 1, 0], 2**60, False),
        ([1, 1, 1], 0.3 / 0.1, True),
        ([1, 1, 1], 2.999999, False),
        ([0.1, 0.1, 0.1], 0.3, True),
    ],
)
def test_whole_rows_hold_exactly(coefficients, most, holds):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(3), domain=pyo.Binary)
    model.row = pyo.Constraint(expr=sum(c * model.x[i] for i, c in enumerate(coefficients)) <= most)
    model.objective = pyo.Objective(expr=model.x[0])
    assert (feasible_point(compile_model(model), np.full(3, 1 - 1e-7)) is not None) == holds
