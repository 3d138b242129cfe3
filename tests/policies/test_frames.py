"""`Lesson.to_frame`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import teachopt as to

FEATURES = [[[2, 30], [9, 25]], [[2, 60], [5, 20]]]
LABELS = {"states": ["work", "airport"], "actions": ["bus", "taxi"]}
TRIPS = to.LinearInstance(FEATURES, [0, 1], feature_names=["price", "minutes"], **LABELS)
X = np.array([[1, 0], [2, 0], [5, 0], [6, 0]])
Y = ["low", "low", "high", "high"]
BORDER = to.teach(to.adapters.from_classifier(Y, X))


def frame_of(instance, **how):
    return to.teach(instance).to_frame(instance, **how)


@pytest.mark.parametrize("features", [FEATURES, sparse.csr_array(np.reshape(FEATURES, (4, 2)))])
def test_the_features_of_the_action_shown(features):
    frame = frame_of(to.LinearInstance(features, [0, 1], **LABELS))
    assert list(frame) == ["state", "action", "x1", "x2"]
    assert frame.to_numpy().tolist() == [["work", "bus", 2, 30], ["airport", "taxi", 5, 20]]


def test_ties_and_alternatives():
    tied = to.LinearInstance(
        [[[1, 5], [1, 7], [0, 0], [9, 9]]], [[1, 1, 0, 0]], available=[[1, 1, 1, 0]]
    )
    assert frame_of(tied).to_numpy().tolist() == [[0, (0, 1), 1, (5, 7)]]
    rows = frame_of(tied, alternatives=True).to_numpy().tolist()
    assert rows == [[0, 0, True, 1, 5], [0, 1, True, 1, 7], [0, 2, False, 0, 0]]


@pytest.mark.parametrize("suffix", ["csv", "npz"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_classifiers_rows_are_their_own(tmp_path, suffix, intercept, form):
    rows = X - [3, 0]
    instance = to.adapters.from_classifier(
        Y, form(rows), intercept=intercept, feature_names=["p", "q"]
    )
    to.write(instance, tmp_path / f"a.{suffix}")
    for frame in frame_of(instance), frame_of(to.read(tmp_path / f"a.{suffix}")):
        assert list(frame) == ["state", "action", "p", "q"]
        assert frame[["p", "q"]].to_numpy().tolist() == rows[frame.index].tolist() != []


def test_names_alone_do_not_make_a_classifier():
    instance = to.LinearInstance(FEATURES, [0, 1], feature_names=["bus: x", "taxi: x"], **LABELS)
    assert frame_of(instance)["taxi: x"].tolist() == [30, 20]


def test_wide_sparse_rows_keep_the_columns_in_use():
    rows = sparse.csr_array((X[:, 0], (range(4), [70_000] * 4)), shape=(4, 100_000))
    instance = to.adapters.from_classifier(Y, rows)
    lesson = replace(BORDER, _rays=np.zeros((0, 0)))
    for source in instance, to.Pool(rows, Y):
        assert lesson.to_frame(source).to_dict("list") == {
            "state": [1, 2],
            "action": Y[1:3],
            "x70001": [2, 5],
        }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (X, {"x1": [2, 5], "x2": [0, 0]}),
        (list("abcd"), {"text": ["b", "c"]}),
        (pd.Series(list("abcd"), name="mail"), {"mail": ["b", "c"]}),
        (pd.DataFrame({"town": list("abcd"), "age": X[:, 0]}), {"town": ["b", "c"], "age": [2, 5]}),
        (pd.DataFrame(X, columns=["a", "a"]), {"a": [2, 5], "a (2)": [0, 0]}),
    ],
)
def test_pools(rows, expected):
    frame = BORDER.to_frame(to.Pool(rows, Y))
    assert frame.to_dict("list") == {"state": [1, 2], "action": ["low", "high"], **expected}


def test_a_clash_of_names_loses_nothing():
    frame = BORDER.to_frame(to.Pool(X, Y, feature_names=["state", "state_"]))
    assert frame.to_dict("list") == {
        "state__": [1, 2],
        "action": Y[1:3],
        "state": [2, 5],
        "state_": [0, 0],
    }


def test_chunks():
    parts = [
        to.LinearInstance([[[1, slope], [0, 0]]], [0], feature_names=["p", "q"])
        for slope in range(5)
    ]
    assert frame_of(to.ChunkedInstance(parts)).to_numpy().tolist() == [[0, 0, 1, 0], [4, 0, 1, 4]]
    cut = to.ChunkedInstance.from_arrays(FEATURES, [0, 1], feature_names=["p", "q"])
    assert frame_of(cut)["q"].tolist() == [30, 20]


def test_an_empty_lesson_has_its_columns():
    for how in {}, {"alternatives": True}:
        frame = to.teach(TRIPS, shown=[0, 1]).to_frame(TRIPS, **how)
        assert (len(frame), list(frame)[-2:]) == (0, ["price", "minutes"])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (to.LinearInstance(FEATURES[:1], [0]), "this one has 1 state$"),
        (to.LinearInstance(FEATURES, [0, 1]), "calls state 0 'work', not 0"),
        (to.LinearInstance(FEATURES, [0, 0], **LABELS), "shows 'taxi', not 'bus'"),
        (to.LinearInstance(np.ones((2, 2, 3)), [0, 1], **LABELS), "for 2 features"),
        (to.Pool(X, Y), "calls state 0"),
    ],
)
def test_another_instance_is_refused(other, cause):
    with pytest.raises(to.InputError, match=f"another instance.*{cause}"):
        to.teach(TRIPS).to_frame(other)
