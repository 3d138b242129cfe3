"""Frames of polars and pyarrow; and pickles."""

import copy
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import teachopt as to

FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])


@FRAMES
def test_classes_and_learners(frame):
    table = frame({"fur": [1, 0], "wings": [1, 1]})
    assert to.ConceptClass.from_matrix(table)[1] == ("wings",)
    assert to.WSCLearner(table, replacement=True).guess(["fur"]) == 0


@FRAMES
def test_rows_with_classes(frame):
    X, y = frame({"a": [0.5, 1, 5], "b": [2, 2, 3]}), frame({"y": ["lo", "lo", "hi"]})["y"]
    pool = to.Pool(X, y)
    assert (pool.feature_names, pool.y.tolist()) == (("a", "b"), ["lo", "lo", "hi"])
    lesson = to.teach(pool, learner=LogisticRegression(), budget=2)
    assert list(lesson.to_frame(pool).columns) == ["state", "action", "a", "b"]
    instance = to.adapters.from_classifier(y, X)
    assert (instance.policy.tolist(), instance.feature_names[0]) == ([1, 1, 0], "hi: a")


@FRAMES
def test_choices_and_preferences(frame):
    large = 2**60 + 1
    table = {"state": [1, 1], "action": ["a", "b"], "chosen": [False, True], "x": [large, 2]}
    instance = to.adapters.from_choices(frame(table))
    assert (instance.actions, instance.features.tolist()) == (("a", "b"), [[[large], [2]]])
    with pytest.raises(to.InputError, match="row 1, column 'x'"):
        to.adapters.from_choices(frame({**table, "x": [1, None]}))
    compared = to.adapters.from_preferences(
        frame({"p": [1], "q": [2]}), frame({"q": [4], "p": [3]})
    )
    assert (compared.feature_names, compared.features.tolist()) == (("p", "q"), [[[1, 2], [3, 4]]])
    assert to.teach(instance, costs=frame({"cost": [7]})["cost"]).cost == 7


def test_a_lazy_frame_is_refused():
    with pytest.raises(to.InputError, match="collect it first"):
        to.ConceptClass.from_matrix(pl.LazyFrame({"a": [1]}))


@pytest.mark.parametrize("again", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x, 4))])
def test_copies_stay_read_only(again):
    boards = to.families.diamonds(2)
    instance, mdp, pool = map(again, [boards, boards.mdp, to.Pool([[0], [1]], [0, 1])])
    learner = to.WSCLearner([[1, 2]], replacement=True)
    assert learner.ground.shape == (1, 2)
    arrays = [
        *(instance.features, instance.policy, instance.available, pool.X, pool.y),
        *(mdp.rewards, mdp.start, mdp.transitions.data, again(learner).ground),
        again(to.families.warmuth()).matrix,
        again(to.LinearInstance(sparse.csr_array(np.eye(2)), [0])).features.data,
        again(to.teach(boards)).certificate.weights,
        again(to.teach(boards, budget=1)).determined,
    ]
    assert [array.flags.writeable for array in arrays] == [False] * len(arrays)


def test_pyarrow_columns_as_labels_and_indices():
    table = pa.table({"name": ["a", "b"], "index": [0, 0]})
    instance = to.LinearInstance([[[1], [0]], [[2], [0]]], [0, 0], states=table["name"])
    assert instance.states == ("a", "b")
    assert to.teach(instance, forbidden=table["index"]).states == (1,)


def test_decimal_columns_keep_their_values():
    def features(*prices):
        rows = {"state": [1, 1], "action": ["a", "b"], "chosen": [1, 0]}
        table = pa.table({**rows, "price": list(map(Decimal, prices))})
        return to.adapters.from_choices(table).features.ravel().tolist()

    assert features("1.125", "2") == [1.125, 2]
    assert features(2**60 + 1, 0) == [2**60 + 1, 0]
