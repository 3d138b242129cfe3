from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from teachopt.geometry.cover import CoverProblem, mended
from teachopt.solvers.run import Run


@pytest.mark.parametrize("seed", range(20))
def test_a_pair_is_mended_just_when_some_pair_covers(seed):
    ones = np.random.default_rng(seed).random((12, 9)) < 0.45
    ones[np.arange(12), np.arange(12) % 9] = True
    problem = CoverProblem(sparse.csr_array(ones.astype(np.int32)), np.ones(9))
    pairs = [pair for pair in combinations(range(9), 2) if ones[:, pair].any(axis=1).all()]
    found = mended(problem, np.array([0, 1]), Run())
    assert tuple(found) in pairs if pairs else found is None


@pytest.mark.parametrize(("cost", "expected"), [(1.0, [1]), (1.5, None)])
def test_no_dearer_column_comes_in(cost, expected):
    problem = CoverProblem(sparse.csr_array([[1, 1], [0, 1]]), np.array([1, cost]))
    found = mended(problem, np.array([0]), Run())
    assert (found if found is None else found.tolist()) == expected
