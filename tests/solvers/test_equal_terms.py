"""Every solver that stays loaded keeps the same promises. Absent ones are skipped."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.models.cones import extreme_ray
from teachopt.models.cover import set_cover
from teachopt.solvers import packages
from teachopt.solvers.options import engine_of
from teachopt.solvers.outcome import Ending
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel
from tests.linear_oracle import steiner_triples

COMMERCIAL = ["gurobi", "cplex", "xpress"]
PACKAGED = ["scip", *COMMERCIAL]
# The least covers of the affine spaces with 9 and 81 points have 5 and 61.
NINE_POINTS = to.families.from_set_cover(steiner_triples(2))


def installed(name):
    if engine_of(to.Solver(name)) not in to.available_solvers():
        pytest.skip(f"{name} is not installed")
    return name


def hard_cover():
    """81 points, and few enough of their 1080 lines for every free licence."""
    points = steiner_triples(4)
    matrix = np.array([[line in point for point in points] for line in range(990)])
    return set_cover(matrix, np.ones(81))


def test_loading_is_booked_apart_from_solving(solver):
    stats = to.solve_model(to.build_model(NINE_POINTS, "set-cover"), solver=solver).stats
    seconds = stats["seconds"]
    assert min(seconds["load"], seconds["solve"]) > 0
    assert seconds["load"] <= seconds["build"] <= seconds["total"] - seconds["solve"]
    assert stats["nodes"] is None if solver == "glpk" else stats["nodes"] >= 0


@pytest.mark.parametrize(
    "name",
    ["appsi_highs", "scip_persistent", *COMMERCIAL, *(f"{name}_persistent" for name in COMMERCIAL)],
)
def test_rays_covers_and_maximizing(name, capfd):
    keywords = {"solver": to.Solver(installed(name), threads=1), "presolve": False}
    lesson = to.teach(to.families.polygon_tower(6), **keywords)
    assert (lesson.size, lesson.status) == (3, "optimal")
    shattered = to.dimension(to.families.intervals(5), "vcd", **keywords)
    assert (shattered.value, shattered.status) == (2, "optimal")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", PACKAGED)
def test_changes_reach_the_loaded_model(name):
    run = Run(installed(name))
    loaded = LoadedModel(lambda: extreme_ray(np.array([[1.0, 0]]), np.ones(2)), run)
    assert loaded.solve().bound == pytest.approx(-1)
    loaded.add_rows({"weight": np.array([[0, 1.0]])}, 0)
    loaded.set_costs({"weight": [3, 1]})
    outcome = loaded.solve()
    assert outcome.bound == pytest.approx(0)
    assert name == "scip" or outcome.duals == pytest.approx([3, 1])
    for bound, optimum in [(-np.inf, -3), (0.5, 1.5)]:
        loaded.set_row_bound(0, bound)
        assert loaded.solve().bound == pytest.approx(optimum)


@pytest.mark.parametrize("name", PACKAGED)
def test_the_gap_is_zero_beside_a_large_cost(name):
    model = to.build_model(NINE_POINTS, "set-cover")
    model.large = pyo.Var(bounds=(1, 2))
    model.objective.expr += 1e6 * model.large + 7
    outcome = LoadedModel(lambda: model, Run(installed(name))).solve()
    assert outcome.ending is Ending.OPTIMAL
    assert outcome.bound == pytest.approx(1e6 + 12, abs=1e-3)


@pytest.mark.parametrize("name", PACKAGED)
@pytest.mark.parametrize("domain", [pyo.Reals, pyo.Integers], ids=str)
def test_models_without_an_optimum(name, domain):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(2), domain=domain)
    model.row = pyo.Constraint(expr=model.x[0] + model.x[1] >= 1)
    model.objective = pyo.Objective(expr=model.x[0], sense=pyo.maximize)
    assert to.solve_model(model, solver=installed(name)).objective == np.inf
    model.against = pyo.Constraint(expr=model.x[0] + model.x[1] <= 0)
    assert to.solve_model(model, solver=name).status == "infeasible"


@pytest.mark.parametrize("name", [*PACKAGED, "cp-sat", *(f"{name}_direct" for name in PACKAGED)])
def test_the_time_limit_is_kept(name):
    solution = to.solve_model(hard_cover(), solver=installed(name), time_limit=0.3)
    assert solution.stats["stopped"] == "time_limit"
    assert solution.bound <= 61


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", [*PACKAGED, "cp-sat"])
def test_ctrl_c_keeps_the_best_answer(name, capfd):
    loaded = LoadedModel(hard_cover, Run(installed(name), time_limit=20))
    timer = threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        outcome = loaded.solve({"show": np.ones(81)})
    finally:
        timer.cancel()
    assert outcome.ending is Ending.INTERRUPT
    assert outcome.bound <= outcome.point["show"].sum() <= 81 + 1e-6
    assert capfd.readouterr() == ("", "")


def test_no_banner_spoils_the_json():
    names = [name for name in COMMERCIAL if name in to.available_solvers()] or [installed("gurobi")]
    command = [sys.executable, "-m", "teachopt", "teach", "tower:4", "--no-presolve"]
    command += ["--format=json", *(f"--solver={name}" for name in names)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)


@pytest.mark.parametrize("name", COMMERCIAL)
def test_a_licences_size_limit_is_named(name, capfd):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(5100), domain=pyo.Binary)
    model.row = pyo.Constraint(expr=pyo.quicksum(model.x.values()) >= 1)
    model.objective = pyo.Objective(expr=pyo.quicksum(model.x.values()))
    try:
        said = to.solve_model(model, solver=installed(name)).objective  # with a full licence
    except to.SolverError as error:
        said = str(error)
    assert said == 1 or "too large for the licence" in said
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", PACKAGED)
def test_an_unknown_option_is_named(name):
    solver = to.Solver(installed(name), options={"nonesuch": 1})
    with pytest.raises(to.SolverError, match="nonesuch"), pytest.warns(match="proves nothing"):
        to.solve_model(to.build_model(NINE_POINTS, "set-cover"), solver=solver)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gurobi", {"TimeLimit": "0.2", "presolve": "0"}),
        ("cplex", {"timelimit": "0.2", "threads": 1.0}),
        ("xpress", {"TIMELIMIT": "0.2", "threads": 1.0}),
        ("xpress", {"maxtime": -1}),
        ("scip", {"limits/time": "0.2"}),
    ],
)
def test_a_maximization_stopped_by_the_solvers_own_limit_has_a_bound(name, options):
    model = hard_cover()
    model.objective.set_value(81 - model.objective.expr)
    model.objective.sense = pyo.maximize
    solution = to.solve_model(model, solver=to.Solver(installed(name), options=options))
    assert solution.stats["stopped"] == "time_limit"
    assert 81 - 61 <= solution.bound < np.inf


def test_a_gap_is_refused_however_it_is_spelled():
    with pytest.raises(to.InputError, match="must stay 0"):
        to.Solver("gurobi", options={"mip_gap_abs": 2})


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["cplex", "xpress"])
def test_ctrl_c_still_works_after_calls_from_several_threads(name):
    def size(corners):
        return to.teach(to.families.polygon_tower(corners), solver=name, presolve=False).size

    installed(name)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(size, [6] * 4)) == [3] * 4
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("name", PACKAGED)
def test_every_round_may_have_a_start(name):
    model = to.build_model(NINE_POINTS, "set-cover")
    loaded = LoadedModel(lambda: model, Run(installed(name)))
    assert [round(loaded.solve({"show": np.ones(9)}).bound) for _ in range(12)] == [5] * 12


@pytest.mark.parametrize("name", ["scip", "gurobi"])
def test_two_threads_search_side_by_side(name, monkeypatch):
    search, both = packages.search_until_ctrl_c, threading.Barrier(2, timeout=60)

    def meet_and_search(*arguments, **keywords):
        both.wait()
        return search(*arguments, **keywords)

    monkeypatch.setattr(packages, "search_until_ctrl_c", meet_and_search)
    models = [to.build_model(NINE_POINTS, "set-cover") for _ in range(2)]
    installed(name)
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda model: LoadedModel(lambda: model, Run(name)).solve(), models)
        assert [round(outcome.bound) for outcome in found] == [5, 5]


@pytest.mark.parametrize("name", PACKAGED)
def test_a_row_without_variables_holds_or_fails(name):
    loaded = LoadedModel(lambda: extreme_ray(np.zeros((1, 2)), np.ones(2)), Run(installed(name)))
    assert loaded.solve().bound == pytest.approx(-2)
    loaded.add_rows({"weight": np.zeros((1, 2))}, 1)
    assert loaded.solve().ending is Ending.INFEASIBLE
