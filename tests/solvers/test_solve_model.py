import json
import math

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.solvers.gateway import LoadedModel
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


def test_an_unbounded_model():
    model = to.build_model(to.families.polygon_tower(3), "extreme-ray-unbounded")
    solution = to.solve_model(model)
    assert (solution.status, solution.objective) == ("optimal", -math.inf)


def test_no_time():
    solution = to.solve_model(to.build_model(COVER, "set-cover"), time_limit=0)
    assert (solution.status, solution.stats["stopped"]) == ("unknown", "time_limit")


def test_a_solvers_claims_are_checked(monkeypatch):
    model = to.build_model(COVER, "set-cover")
    monkeypatch.setattr(LoadedModel, "solve", lambda _: Outcome(Ending.OPTIMAL, np.zeros(5), 0))
    with pytest.raises(to.SolverError, match="infeasible"):
        to.solve_model(model)
    monkeypatch.setattr(LoadedModel, "solve", lambda _: Outcome(Ending.OPTIMAL, np.ones(5), 2))
    assert to.solve_model(model).status == "feasible"


def test_bad_models():
    model = to.build_model(COVER, "set-cover")
    model.product = pyo.Constraint(expr=model.show[0] * model.show[1] <= 0)
    for bad, message in [(model, "linear"), (COVER, "Pyomo"), (pyo.ConcreteModel(), "objective")]:
        with pytest.raises(to.InputError, match=message):
            to.solve_model(bad)


def test_a_hitting_set_model_is_never_left_unfinished(monkeypatch):
    def out_of_time(search, exact):
        search._menu.run.stopped = "time_limit"

    monkeypatch.setattr("teachopt.linear.targets.TargetSearch.cheapest", out_of_time)
    with pytest.raises(to.LimitError):
        to.build_model(COVER, "hitting-set", targets=[0])
