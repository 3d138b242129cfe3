"""Certificates, checked from their definition in rationals."""

import doctest
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

import teachopt as to
from tests import linear_oracle as oracle
from tests.policies.test_constraints import question

exact = np.frompyfunc(Fraction, 1, 1)


def ruled_out(instance, weights, convert=np.asarray):
    """For each state and weight: whether some best action fails to beat another."""
    features, (count, width) = instance.features, instance.available.shape
    features = features.toarray() if sparse.issparse(features) else features
    scores = convert(features.reshape(count, width, -1).astype(float)) @ convert(weights.T)
    policy = instance.policy
    best = policy if policy.ndim == 2 else policy[:, None] == np.arange(width)
    least_best = np.where(best[..., None], scores, np.inf).min(axis=1)
    most_other = np.where((instance.available & ~best)[..., None], scores, -np.inf).max(axis=1)
    return least_best <= most_other


def proved_bound(instance, lesson, convert=np.asarray):
    asked, certificate = lesson.question, lesson.certificate
    states = range(len(instance.states))
    out, prices = ruled_out(instance, certificate.weights, convert), exact(certificate.prices)
    assert (certificate.prices > 0).all()
    assert out[list(asked.get("targets", states))].any(axis=0).all()
    assert not out[list(asked.get("shown", ()))].any()
    for item in map(list, asked.get("episodes", [[state] for state in states])):
        cost = sum(asked["costs"][state] for state in item) if "costs" in asked else 1
        if not set(item) & set(asked.get("forbidden", ())):
            assert prices[out[item].any(axis=0)].sum() <= cost * (1 + 1e-15 * (len(item) - 1))
    return prices.sum()


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize(
    ("instance", "size"),
    [
        (to.families.diamonds(4), 2),
        (to.families.maze(4), 5),
        (to.families.maze(3, features="global"), 56),
        (to.families.polygon_tower(13), 7),
        (to.families.from_set_cover([[1, 2], [2, 3], [3, 1]]), 2),
        (to.LinearInstance([[[2], [0]], [[1], [0]]], [0, 0]), 1),
        (to.LinearInstance([[[1]]], [0]), 0),
    ],
    ids=repr,
)
def test_the_families_carry_their_proof(instance, size, presolve):
    lesson = to.teach(instance, presolve=presolve)
    assert math.ceil(proved_bound(instance, lesson)) == size
    assert to.verify(instance, lesson).proved


@pytest.mark.parametrize("width", [2, 3, 4, 7, 12])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rays_from_each_piece_of_presolve(width, dtype):
    random = np.random.default_rng(width)
    features = random.standard_normal((300, 2, width))
    features = np.dstack([features, 2 * features[..., :1]]).astype(dtype)
    instance = to.LinearInstance(features, features[..., 0].argmax(axis=1))
    lesson = to.teach(instance)
    assert proved_bound(instance, lesson) == lesson.size


def test_a_lesson_from_chunks_is_proved_for_every_state():
    features = np.random.default_rng(0).standard_normal((3000, 3, 3))
    policy = features[..., 0].argmax(axis=1)
    parts = [
        to.LinearInstance(features[s : s + 500], policy[s : s + 500]) for s in range(0, 3000, 500)
    ]
    lesson = to.teach(to.ChunkedInstance(parts))
    assert math.ceil(proved_bound(to.LinearInstance(features, policy), lesson)) == lesson.size


@pytest.mark.parametrize(
    "names",
    [
        ("costs",),
        ("shown", "forbidden"),
        ("episodes", "costs"),
        ("targets",),
        ("targets", "shown", "costs"),
    ],
    ids="+".join,
)
@settings(max_examples=25)
@given(seed=oracle.seeds, method=st.sampled_from(["exact", "greedy"]), presolve=st.booleans())
def test_every_option_keeps_the_certificate_true(names, seed, method, presolve):
    instance, asked = question(seed, names)
    lesson = to.teach(instance, method=method, presolve=presolve, **asked)
    if lesson.status != "infeasible":
        bound = proved_bound(instance, lesson, exact)
        if all(float(cost).is_integer() for cost in asked.get("costs", ())):
            bound = math.ceil(bound)
        assert bound <= lesson.lower_bound * (1 + 1e-12)
        assert method == "exact" or bound == pytest.approx(lesson.lower_bound)
        is_tight = lesson.status == "optimal" and bound == pytest.approx(lesson.cost)
        assert to.verify(instance, lesson).proved == is_tight


@pytest.mark.parametrize("seed", range(3))
def test_the_prices_reach_the_lps_optimum(solver, seed):
    random = np.random.default_rng(seed)
    holds = random.random((120, 25)) < 0.15
    costs = random.integers(100, 200, 120)
    relaxed = linprog(costs, A_ub=-1.0 * holds.T, b_ub=-np.ones(25)).fun
    instance = to.families.from_set_cover([np.flatnonzero(row).tolist() for row in holds])
    lesson = to.teach(instance, costs=costs, solver=solver)
    assert math.ceil(proved_bound(instance, lesson)) == math.ceil(relaxed - 1e-6)
    model = to.build_model(instance, "cover-prices", costs=costs)
    assert to.solve_model(model, solver=solver).objective == pytest.approx(-relaxed)


def test_a_gap_in_the_lp_is_left_to_the_solver():
    instance = to.families.from_set_cover(oracle.steiner_triples(3))
    lesson = to.teach(instance)
    assert (lesson.lower_bound, math.ceil(proved_bound(instance, lesson))) == (18, 9)
    verdict = to.verify(instance, lesson)
    assert (verdict.valid, verdict.proved) == (True, False)
    assert " 9" in verdict.reason


def test_rays_that_floats_cannot_separate_have_no_certificate():
    vectors = [[10**17, 1], [10**17 + 1, 1], [10**17 + 2, 1]]
    lesson = to.teach(to.LinearInstance([[v, [0, 0]] for v in vectors], [0, 0, 0]))
    assert (lesson.size, lesson.status, lesson.certificate) == (2, "optimal", None)


@pytest.mark.parametrize(("offset", "dtype"), [(10**15, int), (10**15, float), (100, np.uint8)])
def test_the_manuals_check_holds_with_an_offset(tmp_path, monkeypatch, offset, dtype):
    page = (Path(__file__).parents[2] / "docs/proofs.md").read_text("utf-8")
    *steps, last = doctest.DocTestParser().get_examples(page.partition("those two files")[2])
    monkeypatch.chdir(tmp_path)
    for seed in range(10):
        features = np.random.default_rng(seed).integers(-9, 10, (12, 3, 3))
        instance = to.LinearInstance(
            (features + offset).astype(dtype), (features @ [401, -20, 1]).argmax(axis=1)
        )
        to.write(instance, "tower.npz")
        to.write(to.teach(instance), "lesson.json")
        names = {}
        exec("".join(step.source for step in steps), names)
        bound, size = eval(last.source, names)
        assert bound == size
