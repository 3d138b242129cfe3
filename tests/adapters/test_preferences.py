from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import nnls

import teachopt as to

from_preferences = to.adapters.from_preferences
BETTER = pd.DataFrame({"rent": [9, 7], "lift": [True, False]}, index=["p", "q"])
WORSE = pd.DataFrame({"lift": [False, False], "rent": [9.5, 8]}, index=["p", "q"])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix, pd.DataFrame])
def test_the_fewest_comparisons_by_brute_force(seed, form):
    pairs = np.random.default_rng(seed).normal(size=(7, 2, 3))
    better, worse = np.take_along_axis(
        pairs, np.argsort(-pairs.sum(axis=2))[..., None], 1
    ).swapaxes(0, 1)
    gaps = better - worse
    fewest = next(
        some
        for size in range(1, 8)
        for some in combinations(range(7), size)
        if all(nnls(gaps[list(some)].T, gap)[1] < 1e-9 for gap in gaps)
    )
    assert to.teach(from_preferences(form(better), form(worse))).states == fewest


def test_columns_are_matched_by_name():
    instance = from_preferences(BETTER, WORSE)
    assert instance.features.tolist() == [[[9, 1], [9.5, 0]], [[7, 0], [8, 0]]]
    assert (instance.feature_names, instance.states) == (("rent", "lift"), ("p", "q"))
    assert from_preferences(BETTER, WORSE.set_axis(["r", "r"])).states == (("p", "r"), ("q", "r"))


def test_sparse_beside_dense():
    instance = from_preferences([[1, 2], [3, 4]], sparse.csr_array([[5, 0], [0, 6]]))
    assert instance.features.toarray().tolist() == [[1, 2], [5, 0], [3, 4], [0, 6]]


@pytest.mark.parametrize(
    ("worse", "cause"),
    [
        (WORSE[["rent"]], "worse has no entry for 'lift'"),
        (WORSE.assign(area=1), "worse has the other labels 'area'"),
        (WORSE[:1], "same shape"),
        (WORSE[::-1], "different orders"),
        (WORSE.assign(rent=[1, np.nan]), "worse must be finite.*row 1"),
        (WORSE.assign(rent="high"), "worse must hold real numbers"),
        ([1, 2], "worse must have shape"),
    ],
)
def test_bad_input(worse, cause):
    with pytest.raises(to.InputError, match=cause):
        from_preferences(BETTER, worse)
