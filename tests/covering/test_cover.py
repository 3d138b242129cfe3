import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from teachopt.covering.problem import CoverProblem
from teachopt.covering.solve import cheapest_cover, quick_bound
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
