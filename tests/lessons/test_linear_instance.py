import numpy as np
import pytest
from scipy import sparse

import teachopt as to

GOOD = {"features": np.arange(12.0).reshape(2, 3, 2), "policy": [2, 2]}


def with_cell(value):
    features = GOOD["features"].copy()
    features[1, 0, 1] = value
    return features


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": with_cell(np.nan)}, "feature 1 of action 0 in state 1 is NaN"),
        ({"features": sparse.csr_array(with_cell(np.inf).reshape(6, 2))}, "state 1 is infinite"),
        ({"features": np.zeros((2, 3))}, r"\(states, actions, d\)"),
        ({"features": np.zeros((2, 3, 0))}, "empty"),
        ({"features": [[[1], [1, 2]]]}, "rectangular"),
        ({"features": [[["a"]]]}, "real numbers; found 'a'"),
        ({"features": [[[None]]]}, "real numbers"),
        ({"features": GOOD["features"] * 1j}, "real numbers"),
        ({"features": sparse.eye(5)}, "not a multiple"),
        ({"policy": [0]}, r"shape \(2,\) or \(2, 3\)"),
        ({"policy": [0, 3]}, "action 3 in state 1"),
        ({"policy": [0, -1]}, "action -1"),
        ({"policy": [0, 0.5]}, "action 0.5"),
        ({"policy": [0, np.nan]}, "action nan"),
        ({"policy": [[1, 0, 0], [0, 0, 0]]}, "no best action in state 1"),
        ({"policy": [[0.5, 0.5, 0], [1, 0, 0]]}, "true and false"),
        ({"available": [[1, 1, 1], [1, 1, 0]]}, "not available: action 2 in state 1"),
        ({"available": [1, 1]}, "available must have shape"),
        ({"states": ["a"]}, "expected 2 labels"),
        ({"actions": "aab"}, "'a' is used twice"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(to.InputError, match=message):
        to.LinearInstance(**{**GOOD, **change})


@pytest.mark.parametrize("value", [2**62, 10**30, 1e301])
def test_values_whose_differences_would_overflow_are_refused(value):
    with pytest.raises(to.LimitError):
        to.LinearInstance([[[value], [0]]], [0])


def test_missing_actions_may_be_padded_with_nan():
    instance = to.LinearInstance(with_cell(np.nan), [2, 2], available=[[1, 1, 1], [0, 1, 1]])
    assert to.teach(instance).size == 1


def test_an_instance_is_a_frozen_copy():
    features = GOOD["features"].copy()
    instance = to.LinearInstance(features, GOOD["policy"])
    features[:] = 0
    assert (instance.features == GOOD["features"]).all()
    with pytest.raises(ValueError, match="read-only"):
        instance.features[0] = 0
    with pytest.raises(AttributeError):
        instance.policy = None
