"""Feature names come from every reader and adapter, and survive every file and repair."""

import json
import pickle

import gymnasium
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import teachopt as to
from teachopt.lessons.pool import as_linear_instance

PEOPLE = pd.DataFrame({"age": [20, 30, 50, 60], "town": list("abab"), "pay": [1, 3, 2, 5]})
NUMBERS = PEOPLE[["age", "pay"]]
LABELS = ["no", "no", "yes", "yes"]
LONG = {"state": [0, 0], "action": ["a", "b"], "chosen": [1, 0], "Price": [1, 2], "Größe": [3, 5]}


def named(names):
    return to.LinearInstance([[range(len(names)), [0] * len(names)]], [0], feature_names=names)


def blocks(*stems):
    return tuple(f"{label}: {stem}" for label in ("no", "yes") for stem in (*stems, "(bias)"))


@pytest.mark.parametrize(
    ("names", "cause"), [(["a"], "expected 2"), ("ab", "list"), (["a", "a"], "twice")]
)
def test_bad_names(names, cause):
    with pytest.raises(to.InputError, match=f"feature_names.*{cause}"):
        to.LinearInstance([[[1, 0], [0, 1]]], [0], feature_names=names)


@pytest.mark.parametrize("suffix", ["csv", "json", "npz"])
def test_awkward_names_round_trip(tmp_path, suffix):
    names = (
        "State",
        "available",
        "",
        " a",
        "x",
        "X",
        "=1+1",
        "a\nb",
        7,
        "7",
        ("p", 1),
        'feature 1: "y"',
    )
    to.write(named(names), tmp_path / f"a.{suffix}")
    assert to.read(tmp_path / f"a.{suffix}").feature_names == names


@given(names=st.lists(st.text(), min_size=1, max_size=4, unique=True))
def test_any_text_survives_a_table(tmp_path, names):
    to.write(named(names), tmp_path / "a.csv")
    assert to.read(tmp_path / "a.csv").feature_names == tuple(names)


def test_an_unnamed_instance_is_written_in_the_latest_version(tmp_path):
    to.write(to.LinearInstance([[[1], [0]]], [0]), tmp_path / "a.json")
    document = json.loads((tmp_path / "a.json").read_text())
    assert (document["version"], "feature_names" in document) == (3, False)
    assert to.read(tmp_path / "a.json").feature_names is None
    to.write(to.read(tmp_path / "a.json"), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as archive:
        assert json.loads(archive["teachopt"].tobytes())["version"] == 3


def test_tables(tmp_path):
    frame = pd.DataFrame(LONG)
    frame.to_excel(tmp_path / "a.xlsx")
    large = pd.concat([frame] * 15_000).assign(state=np.arange(30_000) // 2)
    large.to_csv(tmp_path / "large.csv", index=False)
    wide = {"chosen": ["A"], "Price.A": [1], "Price.B": [2], "Größe.A": [3], "Größe.B": [5]}
    for instance in (
        to.adapters.from_choices(frame),
        to.adapters.from_choices(wide, wide=True, actions=["A", "B"]),
        to.read(tmp_path / "a.xlsx"),
        to.read(tmp_path / "large.csv"),
    ):
        assert instance.feature_names == ("Price", "Größe")
    assert to.adapters.from_choices(LONG, features=["price"]).feature_names == ("Price",)
    (tmp_path / "a.train").write_text("1 qid:1 2:1 7:1\n0 qid:1 2:3\n")
    assert to.read(tmp_path / "a.train").feature_names == ("x2", "x7")


def test_a_users_own_archive(tmp_path):
    arrays = {"features": [[[1, 0], [0, 1]]], "policy": [0]}
    np.savez(tmp_path / "a.npz", **arrays, feature_names=["p", "q"])
    assert to.read(tmp_path / "a.npz").feature_names == ("p", "q")
    for unusable in ["p"], np.array(["p", "q"], object):
        np.savez(tmp_path / "a.npz", **arrays, feature_names=unusable)
        with pytest.warns(UserWarning, match="feature_names is ignored"):
            assert to.read(tmp_path / "a.npz").feature_names is None


@pytest.mark.parametrize(
    ("steps", "X", "stems"),
    [
        ([], NUMBERS, ["age", "pay"]),
        ([], NUMBERS.to_numpy(), ["x1", "x2"]),
        ([StandardScaler()], NUMBERS.to_numpy(), ["x1", "x2"]),
        ([make_pipeline(StandardScaler())], NUMBERS, ["age", "pay"]),
        ([FunctionTransformer(lambda X: X.to_numpy()[:, ::-1])], NUMBERS, ["x1", "x2"]),
        ([CountVectorizer()], ["ham", "ham", "spam", "spam"], ["ham", "spam"]),
        (
            [make_column_transformer((OneHotEncoder(), ["town"]), verbose_feature_names_out=False)],
            PEOPLE,
            ["town_a", "town_b"],
        ),
    ],
)
def test_classifiers(steps, X, stems):
    model = make_pipeline(*steps, LogisticRegression()).fit(X, LABELS)
    assert to.adapters.from_classifier(model, X).feature_names == blocks(*stems)


def test_given_names_pass_through_a_pipeline():
    X = NUMBERS.to_numpy()
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, LABELS)
    assert to.adapters.from_classifier(model, X, feature_names=["p", "q"]).feature_names == blocks(
        "p", "q"
    )
    assert as_linear_instance(to.Pool(NUMBERS, LABELS)).feature_names == blocks("age", "pay")


def test_very_many_names_are_made_on_demand():
    words = [f"w{number}" for number in range(60_000)]
    instance = to.adapters.from_classifier(LABELS, sparse.eye_array(4, 60_000), feature_names=words)
    assert pickle.loads(pickle.dumps(instance)).feature_names[60_002] == "yes: w1"


@pytest.mark.parametrize(
    "how", [{}, {"ties": "realizable"}, {"ties": "first", "successor_features": True}]
)
def test_decision_processes(how):
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    names = tuple(f"f{column}" for column in range(64))
    features = np.eye(64).reshape(16, 4, 64)
    features[[5, 7, 11, 12, 15]] = 0
    instance = to.adapters.from_gymnasium(
        env, features, discount=0.9, feature_names=iter(names), **how
    )
    assert instance.feature_names == names


def test_parts_the_library_and_legends(tmp_path):
    odd_one = to.LinearInstance([[[1], [0]]] * 3, [0, 1, 0], feature_names=["price"])
    assert to.realizable_part(odd_one).instance.feature_names == ("price",)
    assert to.library.load("iris").feature_names[0] == "setosa: sepal length (cm)"
    to.write_model(to.build_model(odd_one, "realizability"), tmp_path / "a.lp")
    assert "the weight of feature 'price'" in (tmp_path / "a.lp").read_text()


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ("local", "R3 if goal 3 ahead"),
        ("global", "R3 if goal southeast, facing east, 3 from level"),
    ],
)
def test_a_maze_names_its_situations(features, expected):
    maze = to.families.maze(4, features=features)
    state = list(maze.states).index("(0,0) facing east, goal (1,3)")
    (column,) = maze.features[[state * 4 + 3]].indices
    assert maze.feature_names[column] == expected
