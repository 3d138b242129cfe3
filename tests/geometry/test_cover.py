import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from teachopt.geometry.cover import CoverProblem, cheapest_cover, quick_bound, quick_prices
from teachopt.solvers.run import Run
from tests.linear_oracle import seeds, subsets

COSTS = {
    "unit": lambda random: np.ones(9),
    "whole": lambda random: random.integers(0, 6, 9) * 1.0,
    "close": lambda random: random.integers(0, 6, 9) + 1e6,
    "tiny": lambda random: random.random(9) * 1e-9,
    "huge": lambda random: random.random(9) * 1e25,
}


@settings(max_examples=200)
@given(seeds, st.sampled_from(list(COSTS)), st.booleans())
def test_covers_match_enumeration(seed, costs, presolve):
    random = np.random.default_rng(seed)
    matrix = random.random((14, 9)) < 0.35
    matrix = matrix[matrix.any(axis=1)]
    problem = CoverProblem(sparse.csr_array(matrix.astype(np.int32)), COSTS[costs](random))
    covers = (list(s) for s in subsets(range(9)) if matrix[:, list(s)].any(axis=1).all())
    best = min(problem.costs[columns].sum() for columns in covers)
    cover = cheapest_cover(problem, Run(presolve=presolve))
    assert cover.cost == cover.lower_bound == pytest.approx(best, rel=1e-9, abs=0)
    assert quick_bound(problem, Run()) <= best * (1 + 1e-9)


@settings(max_examples=200)
@given(seeds, st.sampled_from(list(COSTS)))
def test_prices_are_affordable_with_or_without_time(seed, costs):
    random = np.random.default_rng(seed)
    matrix = random.random((14, 9)) < 0.2
    matrix[range(14), random.integers(9, size=14)] = True
    problem = CoverProblem(sparse.csr_array(matrix.astype(np.int32)), COSTS[costs](random))
    covers = (list(s) for s in subsets(range(9)) if matrix[:, list(s)].any(axis=1).all())
    cheapest = min(map(problem.cost, covers))
    in_every_cover = np.flatnonzero(matrix[matrix.sum(axis=1) == 1].any(axis=0))
    for time_limit in (None, 0):
        prices = quick_prices(problem, Run(time_limit=time_limit))
        assert (prices >= 0).all()
        assert (prices @ matrix <= problem.costs).all()
        assert problem.cost(in_every_cover) <= problem.bound(prices) <= cheapest


def test_a_small_whole_cost_is_priced_beside_a_huge_one():
    matrix = np.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]], np.int32)
    problem = CoverProblem(sparse.csr_array(matrix), np.array([1e15, 1, 3, 5]))
    assert quick_bound(problem, Run()) == 10**15 + 3


@pytest.mark.parametrize("seed", range(12))
def test_larger_covers_match_a_plain_milp(seed):
    random = np.random.default_rng(seed)
    matrix = random.random((60, 300)) < 0.04
    costs = random.uniform(1, 30, 300).round(seed % 2 * 8)
    plain = milp(
        costs,
        constraints=LinearConstraint(matrix, lb=1),
        integrality=np.ones(300),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    cover = cheapest_cover(CoverProblem(sparse.csr_array(matrix.astype(np.int32)), costs), Run())
    assert cover.cost == cover.lower_bound == pytest.approx(plain.fun)


def test_a_huge_forced_cost_hides_no_gap():
    matrix = np.array(
        [[0, 0, 1, 1, 0], [1, 1, 1, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 1]], np.int32
    )
    cover = cheapest_cover(
        CoverProblem(sparse.csr_array(matrix), np.array([2, 2, 5, 4, 1e12])), Run()
    )
    assert cover.cost == cover.lower_bound == 1e12 + 5
