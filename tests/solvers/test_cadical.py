"""The encoder against brute force, and proofs against a checker that shares no code with us."""

import os
import signal
import threading
from dataclasses import replace
from itertools import product

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.api import modelling
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel

pytest.importorskip("pysat")
dratify = pytest.importorskip("dratify")


def random_program(seed):
    """A model, and the objective at each of its feasible points."""
    random = np.random.default_rng(seed)
    count, sense = int(random.integers(1, 6)), int(random.choice([1, -1]))
    lower = random.integers(-2, 2, count) * (seed % 2)
    upper = lower + (random.integers(0, 4, count) if seed % 2 else 1)
    weights = [[-1, 0, 1], [-3, 3], range(-9, 10), [-(2**30), 1, 7, 2**25]][seed // 2 % 4]
    rows, costs = random.choice(weights, (3, count)), random.integers(-5, 6, count)
    middle = rows @ random.integers(lower, upper + 1)
    least, most = middle - random.integers(-1, 9, 3), middle + random.integers(0, 9, 3)
    unit = 0.1 if seed % 3 == 0 and seed // 2 % 4 < 3 else 1

    model = pyo.ConcreteModel()
    bounds = {i: (int(lower[i]), int(upper[i])) for i in range(count)}
    model.x = pyo.Var(range(count), domain=pyo.Integers, bounds=bounds)

    def total(row):
        return sum(float(value) * model.x[i] for i, value in enumerate(row))

    model.rows = pyo.ConstraintList()
    for row, low, high in zip(rows, least.tolist(), most.tolist(), strict=True):
        if row.any():
            model.rows.add(total(row * unit) >= low * unit)
            model.rows.add(total(row * unit) <= high * unit)
    model.objective = pyo.Objective(expr=total(costs * unit) + 3, sense=sense)
    points = np.array(list(product(*map(range, lower, upper + 1))))
    holds = ((least <= points @ rows.T) & (points @ rows.T <= most)) | ~rows.any(axis=1)
    return model, points[holds.all(axis=1)] @ costs * unit + 3


def is_accepted(clauses, proof):
    return bool(dratify.check_proof(dratify.parse_dimacs(clauses), proof).ok)


def written(name):
    return [name.with_suffix(suffix).read_text("utf-8") for suffix in (".cnf", ".drat")]


@pytest.mark.parametrize("batch", range(8))
def test_optima_and_their_proofs_match_brute_force(batch, tmp_path):
    for seed in range(40 * batch, 40 * batch + 40):
        model, values = random_program(seed)
        solution = to.prove(model, tmp_path / "a", solver="cadical")
        if len(values):
            best = values.min() if model.objective.sense == pyo.minimize else values.max()
            assert (solution.status, solution.objective) == ("optimal", pytest.approx(best)), seed
        else:
            assert solution.status == "infeasible", seed
        assert is_accepted(*written(tmp_path / "a")), seed


@pytest.mark.parametrize("seed", range(24))
def test_added_rows_lead_through_every_point_in_order(seed):
    model, values = random_program(2 * seed)
    loaded, sense, found = LoadedModel(lambda: model, Run("cadical")), model.objective.sense, []
    while (outcome := loaded.solve()).point is not None:
        found.append(sense * outcome.bound)
        point = outcome.point["x"]
        loaded.add_rows({"x": (1 - 2 * point)[None]}, 1 - point.sum())
    assert found == pytest.approx(sorted(values, reverse=sense < 0))


def stn(points):
    return to.build_model(to.library.load(f"stn{points}"), "set-cover")


def test_the_command_and_a_proof_of_a_false_claim(tmp_path, cli):
    code, out, _ = cli("prove", "library:stn15", "-o", tmp_path / "a")
    assert (code, "drat-trim" in out, "still trusts" in out) == (0, True, True)
    clauses, proof = written(tmp_path / "a")
    assert "c 3 show[2] >= 1: show state" in clauses
    assert is_accepted(clauses, proof)
    # Without its last clause, the file no longer asks for fewer than 9 points.
    *lines, _ = clauses.splitlines()
    assert not is_accepted("\n".join([*lines, "1 -1 0"]), proof)


def test_a_solvers_false_optimum_gets_no_proof(tmp_path, monkeypatch):
    def everything(model, **keywords):
        solution = to.solve_model(model)
        model.show.set_values(dict.fromkeys(model.show, 1))
        return replace(solution, objective=9.0)

    solve = to.solve_model
    monkeypatch.setattr(to, "solve_model", solve)
    monkeypatch.setattr(modelling, "solve_model", everything)
    with pytest.raises(to.SolverError, match="found a better point"):
        to.prove(stn(9), tmp_path / "a")
    assert list(tmp_path.iterdir()) == []


def test_a_stop_keeps_a_point_and_leaves_no_file(tmp_path):
    model = stn(81)
    solution = to.solve_model(model, solver="cadical", time_limit=1)
    assert (solution.stats["stopped"], solution.bound <= 61) == ("time_limit", True)
    assert solution.objective is None or solution.objective >= 61
    (tmp_path / "a.cnf").write_text("kept")
    with pytest.raises(to.TimeLimitError):
        to.prove(model, tmp_path / "a", solver="cadical", time_limit=0.5)
    timer = threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        to.prove(model, tmp_path / "a", solver="cadical")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def wide(domain, bounds, count=1):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(count), domain=domain, bounds=bounds)
    model.objective = pyo.Objective(expr=sum((i + 1) * model.x[i] for i in range(count)))
    return model


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (wide(pyo.Reals, (0, 1)), "continuous variables"),
        (wide(pyo.Integers, (0, None)), "an upper bound on every variable"),
        (wide(pyo.Integers, (0, 10**9)), "more than 5,000,000 clauses"),
        (wide(pyo.Binary, (0, 1), 1000), "more than 5,000,000 clauses"),
    ],
)
def test_refusals(model, reason):
    with pytest.raises(to.SolverError, match=reason):
        to.solve_model(model, solver="cadical")


def test_it_serves_teach_and_dimension():
    assert to.teach(to.library.load("stn15"), solver="cadical").cost == 9
    warmuth = to.families.warmuth()
    values = [
        to.dimension(warmuth, m, solver="cadical", presolve=False).value for m in ("td", "nctd")
    ]
    assert values == [3, 2]
