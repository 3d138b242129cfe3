"""Costs so nearly equal that a solver's tolerance could hide the difference."""

from fractions import Fraction

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from tests.linear_oracle import steiner_triples

COLUMNS = 16
CHOICES = (np.arange(2**COLUMNS)[:, None] >> np.arange(COLUMNS)) & 1


def cover_and_optimum(seed, costs_of):
    random = np.random.default_rng(seed)
    holds = random.random((COLUMNS, 11)) < 0.3
    holds[random.integers(COLUMNS, size=11), range(11)] = True
    costs = costs_of(random)
    covers = CHOICES[(CHOICES @ holds).all(axis=1)]
    totals = covers @ costs
    nearly_best = covers[totals <= totals.min() * (1 + 1e-9)]
    optimum = min(sum(map(Fraction, costs[cover == 1].tolist())) for cover in nearly_best)
    subsets = [np.flatnonzero(row).tolist() for row in holds]
    return to.families.from_set_cover(subsets), costs, optimum


@pytest.mark.parametrize("power", range(3, 13))
def test_nearly_equal_whole_costs_are_decided_exactly(solver, power):
    for seed in range(3):
        instance, costs, optimum = cover_and_optimum(
            [power, seed], lambda random: 10**power + random.integers(10, size=COLUMNS)
        )
        lesson = to.teach(instance, costs=costs, solver=solver, presolve=seed > 0)
        assert (lesson.status, lesson.cost, lesson.lower_bound) == ("optimal", optimum, optimum)
    solution = to.solve_model(to.build_model(instance, "set-cover", costs=costs), solver=solver)
    assert (solution.status, solution.objective, solution.bound) == ("optimal", optimum, optimum)


@pytest.mark.parametrize("size", [1e3, 1e7, 1e9, 1e12])
@pytest.mark.parametrize("unit", [1, 0.375])
def test_no_bound_is_false_with_several_tiers_of_close_costs(solver, size, unit):
    def costs_of(random):
        tiers = random.integers(2, 5, COLUMNS)
        return (tiers * size + random.integers(10, size=COLUMNS)) * unit

    slack = 1 if unit == 1 else 1 + Fraction(1, 10**12)
    for seed in range(3):
        instance, costs, optimum = cover_and_optimum(seed, costs_of)
        lesson = to.teach(instance, costs=costs, solver=solver, presolve=seed > 0)
        assert lesson.lower_bound <= optimum * slack
        assert lesson.status == "feasible" or lesson.cost <= optimum * slack


def test_too_many_points_within_the_tolerance_leave_a_gap():
    instance = to.families.from_set_cover(steiner_triples(2))
    costs = 1 + np.random.default_rng(0).random(9) * 1e-9
    lesson = to.teach(instance, costs=costs)
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "solver")
    assert 4.999 < lesson.lower_bound < 5 < lesson.cost


@pytest.mark.parametrize("cost", [0.1, 1 / 3, 7e15])
def test_equal_costs_of_any_size_are_proved(cost):
    lesson = to.teach(to.families.from_set_cover(steiner_triples(2)), costs=[cost] * 9)
    assert (lesson.status, lesson.size) == ("optimal", 5)


def test_a_sum_of_whole_costs_is_never_rounded():
    costs = [2**52 + 1, 2**52 + 1, 2**52 + 1]
    instance = to.families.from_set_cover([[1], [2], [3]])
    assert to.teach(instance, costs=costs).cost == sum(costs)
    with pytest.raises(to.LimitError, match="would be rounded"):
        to.teach(instance, costs=[2**53 + 1, 1, 1])


@pytest.mark.parametrize("seed", range(4))
def test_a_users_knapsack_with_close_gains(solver, seed):
    random = np.random.default_rng(seed)
    gains, sizes = 10**9 + random.integers(10, size=COLUMNS), random.integers(5, 20, COLUMNS)
    optimum = (CHOICES @ gains)[CHOICES @ sizes <= 40].max()
    model = pyo.ConcreteModel()
    model.take = pyo.Var(range(COLUMNS), domain=pyo.Binary)
    model.fits = pyo.Constraint(expr=pyo.sum_product(sizes.tolist(), model.take) <= 40)
    model.gain = pyo.Objective(expr=pyo.sum_product(gains.tolist(), model.take), sense=pyo.maximize)
    solution = to.solve_model(model, solver=solver)
    assert solution.objective <= optimum <= solution.bound
    assert solution.status == "feasible" or solution.objective == optimum
