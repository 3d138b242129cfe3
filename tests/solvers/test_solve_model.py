import json
import math

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.solvers import any_model
from teachopt.solvers.highs import HighsBackend
from teachopt.solvers.outcome import Ending, Outcome

COVER = to.families.from_set_cover([{1, 2}, {3, 4}, {1, 3}, {2}, {4}])


def test_a_side_constraint(solver):
    model = to.build_model(COVER, "set-cover")
    assert to.solve_model(model, solver=solver).chosen["show"] == (0, 1)
    model.apart = pyo.Constraint(expr=model.show[0] + model.show[1] <= 1)
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.objective, solution.bound) == ("optimal", 3, 3)
    assert to.verify(COVER, solution.chosen["show"]).valid
    assert pyo.value(model.objective) == json.loads(json.dumps(solution.to_dict()))["objective"]
    model.show[2].fix(0)
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.objective, solution.chosen) == ("infeasible", None, {})
    assert (model.show[0].value, model.show[2].value) == (None, 0)


def test_maximizing(solver):
    solution = to.solve_model(
        to.build_model(to.families.intervals(4), "shattered-set"), solver=solver
    )
    assert (solution.status, solution.objective, solution.bound) == ("optimal", 2, 2)


def test_an_unbounded_model(solver):
    model = to.build_model(to.families.polygon_tower(3), "extreme-ray-unbounded")
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.objective) == ("optimal", -math.inf)


def test_no_time():
    solution = to.solve_model(to.build_model(COVER, "set-cover"), time_limit=0)
    assert (solution.status, solution.stats["stopped"]) == ("unknown", "time_limit")


def test_a_solvers_claims_are_checked(monkeypatch):
    model = to.build_model(COVER, "set-cover")
    monkeypatch.setattr(HighsBackend, "solve", lambda *_: Outcome(Ending.OPTIMAL, np.zeros(5), 0))
    with pytest.raises(to.SolverError, match="infeasible"):
        to.solve_model(model)
    monkeypatch.setattr(HighsBackend, "solve", lambda *_: Outcome(Ending.OPTIMAL, np.ones(5), 2))
    # The stand-in could not answer the linear programs that check a lesson.
    assert any_model.solve_model(model).status == "feasible"


def test_bad_models():
    model = to.build_model(COVER, "set-cover")
    model.product = pyo.Constraint(expr=model.show[0] * model.show[1] <= 0)
    for bad, message in [(model, "linear"), (COVER, "Pyomo"), (pyo.ConcreteModel(), "objective")]:
        with pytest.raises(to.InputError, match=message):
            to.solve_model(bad)


def test_a_hitting_set_model_is_never_left_unfinished(monkeypatch):
    def out_of_time(search, exact):
        search._menu.run.stopped = "time_limit"

    monkeypatch.setattr("teachopt.policies.targets.TargetSearch.cheapest", out_of_time)
    with pytest.raises(to.LimitError):
        to.build_model(COVER, "hitting-set", targets=[0])


@pytest.mark.parametrize("unit", [1e-12, 1e-8, 1, 1e25])
def test_the_unit_of_the_costs_does_not_matter(solver, unit):
    model = to.build_model(COVER, "set-cover", costs=unit * np.array([9, 9, 1, 1, 1]))
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.chosen["show"]) == ("optimal", (2, 3, 4))
    assert solution.bound == pytest.approx(3 * unit, abs=0)


def test_costs_too_far_apart_prove_nothing(solver):
    model = to.build_model(COVER, "set-cover", costs=[1e12, 3, 1, 1, 1])
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.bound <= 3 <= solution.objective) == ("feasible", True)


def test_a_row_with_tiny_coefficients_binds(solver):
    model = to.build_model(COVER, "set-cover")
    model.apart = pyo.Constraint(expr=1e-10 * model.show[0] + 1e-10 * model.show[1] <= 1e-10)
    assert to.solve_model(model, solver=solver).objective == 3


@pytest.mark.parametrize(
    ("total", "bounds", "status", "objective"),
    [
        (1, (None, None), "infeasible", None),
        (2, (None, None), "optimal", math.inf),
        (2, (1.5, 3.5), "optimal", 3),
        (2, (2, 1), "infeasible", None),
    ],
)
def test_a_whole_number_that_nothing_else_holds(solver, total, bounds, status, objective):
    model = pyo.ConcreteModel()
    model.x, model.z = (
        pyo.Var([0, 1], domain=pyo.Binary),
        pyo.Var(domain=pyo.Integers, bounds=bounds),
    )
    model.even = pyo.Constraint(expr=2 * model.x[0] + 2 * model.x[1] == total)
    model.objective = pyo.Objective(expr=model.z, sense=pyo.maximize)
    solution = to.solve_model(model, solver=solver)
    assert (solution.status, solution.objective) == (status, objective)


def test_a_stepped_domain_is_refused():
    model = to.build_model(COVER, "set-cover")
    model.z = pyo.Var(domain=pyo.RangeSet(0, 10, 5))
    with pytest.raises(to.InputError, match="z must range"):
        to.solve_model(model)
