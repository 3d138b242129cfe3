"""The traps of Pyomo and its solvers that could reach an answer."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.models.cones import extreme_ray, extreme_ray_unbounded
from teachopt.models.cover import set_cover
from teachopt.solvers.highs import HighsBackend
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel
from tests.linear_oracle import steiner_triples

NINE_POINTS = to.families.from_set_cover(steiner_triples(2))


def solve(model, solver="highs"):
    return LoadedModel(lambda: model, Run(solver)).solve()


def one_variable(coefficient=1, upper=None, domain=pyo.NonNegativeReals):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(domain=domain, bounds=(0, upper))
    model.unused = pyo.Var(bounds=(2, 3))
    model.row = pyo.Constraint(expr=coefficient * model.x >= 1)
    model.objective = pyo.Objective(expr=model.x)
    return model


@pytest.mark.parametrize("domain", [pyo.NonNegativeReals, pyo.NonNegativeIntegers], ids=str)
def test_no_optimum_never_comes_with_a_point(solver, domain):
    infeasible = solve(one_variable(0.25, upper=2, domain=domain), solver)
    assert infeasible.ending in (Ending.INFEASIBLE, Ending.UNDECIDED)
    unbounded = solve(extreme_ray_unbounded(np.array([[1.0, 0]]), np.array([0, 1.0])), solver)
    assert unbounded.ending in (Ending.UNBOUNDED, Ending.UNDECIDED)
    assert infeasible.point is None
    assert unbounded.point is None


def test_unused_variables_get_a_value(solver):
    point = solve(one_variable(), solver).point
    assert point["x"][0] == pytest.approx(1)
    assert 2 <= point["unused"][0] <= 3


def test_a_model_without_variables_is_optimal():
    model = pyo.ConcreteModel()
    model.objective = pyo.Objective(expr=7)
    assert (solve(model).ending, solve(model).bound) == (Ending.OPTIMAL, 7)


def test_an_empty_row_is_infeasible():
    assert solve(set_cover(np.array([[1, 1], [0, 0]]), np.ones(2))).ending is Ending.INFEASIBLE


def test_a_huge_coefficient_is_refused_and_not_dropped():
    with pytest.raises(to.SolverError, match="1e15"):
        solve(one_variable(1e16))


def test_a_tiny_coefficient_is_kept():
    assert solve(one_variable(1e-10)).point["x"][0] == pytest.approx(1e10)


def test_the_gap_is_zero(solver):
    matrix = np.array([[line in point for point in steiner_triples(2)] for line in range(12)])
    model = set_cover(matrix, np.ones(9))
    model.objective.expr += 1e6
    assert solve(model, solver).bound == pytest.approx(1e6 + 5, abs=1e-3)


def test_changed_rows_and_costs_reach_the_solver(solver):
    loaded = LoadedModel(lambda: extreme_ray(np.array([[1.0, 0]]), np.ones(2)), Run(solver))
    assert loaded.solve().bound == pytest.approx(-1)
    loaded.add_rows({"weight": np.array([[0, 1.0]])}, 0)
    assert loaded.solve().bound == pytest.approx(0)
    loaded.set_row_bound(0, -np.inf)
    loaded.set_costs({"weight": [3, 1]})
    assert loaded.solve().bound == pytest.approx(-3)


def test_lp_time_limits_do_not_accumulate(monkeypatch):
    random = np.random.default_rng(0)
    monkeypatch.setattr(Run, "remaining", 0.25)
    run = Run()
    loaded = LoadedModel(lambda: extreme_ray(random.random((400, 20)), np.ones(20)), run)
    while run.stats()["seconds"]["solve"] < 0.8:
        loaded.set_costs({"weight": random.standard_normal(20)})
        assert loaded.solve().ending is Ending.OPTIMAL


@pytest.mark.parametrize("options", [{"presolve": False}, {"no_such": 1}, {"mip_rel_gap": 0.1}])
def test_options_that_highs_would_ignore_or_that_void_the_proof(options):
    with pytest.raises(to.InputError, match=next(iter(options))):
        to.teach(NINE_POINTS, solver=to.Solver("highs", options=options))


def test_a_solvers_own_limit_gives_bounds():
    instance = to.families.from_set_cover(steiner_triples(3))
    lesson = to.teach(instance, solver=to.Solver("highs", options={"mip_max_nodes": 1}))
    assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "solver")
    assert lesson.lower_bound < 18 <= lesson.size


def test_the_thread_count_may_change():
    for threads in (1, 3, None, 2):
        lesson = to.teach(NINE_POINTS, solver=to.Solver("highs", threads=threads), presolve=False)
        assert (lesson.size, lesson.status) == (5, "optimal")


def test_the_users_own_highs_may_have_any_thread_count():
    for threads in (3, 2):
        assert to.teach(to.families.polygon_tower(6), presolve=False).size == 3
        own = highspy.Highs()
        own.setOptionValue("output_flag", False)
        own.setOptionValue("threads", threads)
        own.addVar(0, 1)
        assert own.run() == highspy.HighsStatus.kOk
    highspy.Highs.resetGlobalScheduler(True)


def solve_in_child():
    sys.exit(to.teach(NINE_POINTS, solver=to.Solver("highs", threads=4)).size)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_does_not_hang():
    to.teach(NINE_POINTS, solver=to.Solver("highs", threads=4))
    child = multiprocessing.get_context("fork").Process(target=solve_in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 5


def test_many_threads_at_once(solver):
    streams = sys.stdout, sys.stderr
    with ThreadPoolExecutor(4) as pool:
        sizes = pool.map(
            lambda _: to.teach(NINE_POINTS, solver=solver, presolve=False).size, range(8)
        )
        assert list(sizes) == [5] * 8
    assert (sys.stdout, sys.stderr) == streams


def test_threads_may_race_to_the_first_import():
    code = (
        "import teachopt as to, concurrent.futures as c\n"
        "job = lambda n: to.teach(to.families.polygon_tower(n), presolve=False).size\n"
        "print(list(c.ThreadPoolExecutor(4).map(job, [4, 6, 8, 10])))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("[2, 3, 4, 5]\n", "")


def test_any_name_that_pyomo_knows():
    lesson = to.teach(NINE_POINTS, solver="appsi_highs", presolve=False)
    assert (lesson.size, lesson.status) == (5, "optimal")


def test_a_missing_solver_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(to.SolverError, match="glpk-utils"):
        to.teach(to.families.diamonds(2), solver="glpk")
    with pytest.raises(to.SolverError, match="not installed"):
        to.teach(to.families.diamonds(2), solver="ipopt")
    with pytest.raises(to.SolverError, match="no solver named 'hihgs'"):
        to.teach(to.families.diamonds(2), solver="hihgs")


def test_verbose_prints_the_log(capfd):
    to.teach(NINE_POINTS, solver=to.Solver("highs", verbose=True))
    assert "HiGHS" in capfd.readouterr().out


@pytest.mark.parametrize(
    "lie",
    [
        Outcome(Ending.OPTIMAL, np.zeros(9), 0),
        Outcome(Ending.OPTIMAL, np.ones(9), 9),
        Outcome(Ending.INFEASIBLE),
    ],
    ids=["not a cover", "bound too high", "infeasible"],
)
def test_a_false_cover_is_caught(monkeypatch, lie):
    honest = HighsBackend.solve

    def solve(backend, start):
        return lie if backend._is_integer else honest(backend, start)

    monkeypatch.setattr(HighsBackend, "solve", solve)
    with pytest.raises(to.SolverError):
        to.teach(NINE_POINTS)


def test_a_nearly_whole_answer_is_rounded(monkeypatch):
    honest = HighsBackend.solve

    def blurred(*arguments):
        outcome = honest(*arguments)
        return Outcome(outcome.ending, abs(outcome.point - 5e-7), outcome.bound - 1e-6)

    monkeypatch.setattr(HighsBackend, "solve", blurred)
    assert to.teach(NINE_POINTS).lower_bound == 5


@pytest.mark.parametrize("value", [0.0, 1.0, None])
def test_a_false_or_missing_lp_answer_cannot_change_the_rays(monkeypatch, value):
    def lie(backend, start):
        point = None if value is None else np.full(len(backend._columns), value)
        return Outcome(Ending.UNDECIDED if value is None else Ending.OPTIMAL, point)

    monkeypatch.setattr(HighsBackend, "solve", lie)
    assert to.extreme_rays([[1, 1], [1, -2], [0, 1], [3, 1]], presolve=False).indices == (1, 2)


def test_an_option_that_only_looks_like_a_gap_is_taken():
    solver = to.Solver("highs", options={"allow_unbounded_or_infeasible": True})
    assert to.teach(to.families.polygon_tower(4), solver=solver, presolve=False).size == 2
