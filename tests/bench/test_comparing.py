"""Seeds, settings, known optima, and the tables that compare solvers."""

import math
from pathlib import Path

import psutil
import pytest

import teachopt as to
from teachopt.bench.results import Row
from teachopt.solvers.solver import usable_solver


def test_every_seed_is_run_and_shown(triangle, solved_here, cli):
    flags = "--seed", "11", "--seed", "22", "--report", "a.html"
    code, out, _ = cli("bench", triangle, "--solver", "highs(presolve=off, threads=1)", *flags)
    summary = [line.split()[3] for line in out.splitlines()[-4:-1]]
    assert (code, len(solved_here), summary) == (0, 2, ["median", "11", "22"])
    assert max(map(len, out.splitlines())) <= 100
    page = Path("a.html").read_text("utf-8")
    assert all(text in page for text in ("Seeds: 11, 22", "highs (presolve=off, threads=1)"))
    with pytest.raises(to.InputError, match="different seeds"):
        to.benchmark(triangle, "highs", seed=[1, 1])


@pytest.mark.parametrize(
    "solver",
    [
        to.Solver("highs", options={"presolve": "off", "mip_heuristic_effort": 0.5}, threads=2),
        to.Solver("highs", options={"mip_detect_symmetry": False, "mip_max_nodes": 7}),
        to.Solver("cp-sat", options={"subsolvers": ["default_lp", "core"]}),
    ],
)
def test_a_solver_is_spelled_as_it_is_printed(solver, triangle, solved_here):
    assert usable_solver(to.benchmark(triangle, [solver])["solver"][0]) == solver


@pytest.mark.parametrize("text", ["highs(presolve)", "highs(a=1", "highs(threads=1, threads=2)"])
def test_settings_that_cannot_be_read(text):
    with pytest.raises(to.InputError, match="write a solver's settings as"):
        usable_solver(text)


@pytest.mark.parametrize("value", [1, 2, 3, math.inf])
def test_a_known_optimum_convicts_a_model_that_misses_it(value, triangle, solved_here, recwarn):
    runs = to.benchmark({"mine": triangle}, "highs", known={"mine": value})
    assert (runs["correct"][0], len(recwarn)) == (value == 2, value != 2)
    facts = {"variables": 3, "rows": 3, "nonzeros": 6, "sense": "min"}
    assert runs.attrs["problems"]["mine"] == {**facts, "lower": value, "upper": value}
    with pytest.raises(to.InputError, match="did you mean 'mine'"):
        to.benchmark({"mine": triangle}, "highs", known={"mien": 2})


@pytest.mark.parametrize(
    ("objective", "bound", "gap"), [(20, 15, 0.25), (0, 0, 0), (-3, -4, 0.25), (2, None, None)]
)
def test_the_gap(objective, bound, gap):
    keys = {"problem": "p", "solver": "s", "model": "m", "repeat": 1, "time_limit": 1, "seed": 0}
    assert Row(**keys, status="feasible", objective=objective, bound=bound).gap == gap


def test_one_server_makes_the_runs_and_then_ends(triangle):
    before = set(psutil.Process().children())
    runs = to.benchmark(triangle, ["highs", "crashes"], repeat=2)
    assert runs["status"].tolist() == ["optimal", "error"] * 2
    assert (runs["cpu_seconds"][::2] > 0).all()
    assert set(psutil.Process().children()) <= before
