"""Gymnasium and scikit-learn, the real packages."""

import gymnasium
import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets, linear_model, pipeline, preprocessing, svm, tree

import teachopt as to


@pytest.mark.parametrize(
    ("name", "options", "states", "value"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, 11, 0.9**5),
        ("FrozenLake8x8-v1", {}, 53, None),
        ("CliffWalking-v1", {}, 37, -(1 - 0.9**13) / 0.1),
        ("Taxi-v4", {}, 400, None),
    ],
)
def test_environments_wrapped_or_not(name, options, states, value):
    env = gymnasium.make(name, **options)
    table, values = env.unwrapped.P, np.zeros(env.observation_space.n)
    for _ in range(200):
        worth = np.array(
            [
                [
                    sum(p * (r + 0.9 * values[n] * (not end)) for p, n, r, end in steps)
                    for steps in row.values()
                ]
                for row in table.values()
            ]
        )
        values = worth.max(axis=1)
    for given in (env, env.unwrapped):
        instance = to.adapters.from_gymnasium(
            given, lambda s, a: [worth[s, a].round(9)], discount=0.9
        )
        assert len(instance.states) == states
        assert instance.mdp.value(instance.policy) == pytest.approx(
            value or env.unwrapped.initial_state_distrib @ values
        )
        assert to.teach(instance).size == 1


def test_naming_a_terminal_state_keeps_the_environments_own():
    cliff = gymnasium.make("CliffWalking-v1")
    instance = to.adapters.from_gymnasium(cliff, lambda _, a: a, discount=0.9, terminal=[47])
    assert instance.mdp.value(instance.policy) == pytest.approx(-(1 - 0.9**13) / 0.1)


def test_an_environment_without_a_table():
    with pytest.raises(to.InputError, match="CartPoleEnv has no transition table"):
        to.adapters.from_gymnasium(gymnasium.make("CartPole-v1"), lambda s, a: [a], discount=0.9)


def test_iris_needs_47_rows_from_arrays_frames_or_sparse():
    iris = datasets.load_iris(as_frame=True)
    names, frame = iris.target_names[iris.target], iris.data.set_axis(range(1000, 1150))
    for rows in (frame.to_numpy(), sparse.csr_array(frame.to_numpy()), frame):
        model = linear_model.LogisticRegression(max_iter=5000).fit(rows, names)
        lesson = to.teach(to.adapters.from_classifier(model, rows))
        assert (lesson.size, lesson.status) == (47, "optimal")
    row, species = lesson.demonstrations[0]
    assert model.predict(frame.loc[[row]])[0] == species


def test_iris_with_its_true_labels_loses_exactly_one_row():
    rows, labels = datasets.load_iris(return_X_y=True)
    part = to.realizable_part(to.adapters.from_classifier(labels, rows))
    assert (len(part.dropped), part.status) == (1, "optimal")


def test_a_threshold_on_a_line_needs_its_two_neighbors():
    rows = np.arange(10.0)[:, None]
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), svm.LinearSVC(C=100)).fit(
        rows, rows[:, 0] > 6
    )
    assert to.teach(to.adapters.from_classifier(model, rows)).demonstrations == (
        (6, False),
        (7, True),
    )
    assert to.teach(to.adapters.from_classifier([0, 1], [[-1], [2]], intercept=False)).size == 1


@pytest.mark.parametrize(
    ("model", "rows", "message"),
    [
        (linear_model.LogisticRegression(), [[0], [1]], "not a fitted linear"),
        (tree.DecisionTreeClassifier().fit([[0], [1]], [0, 1]), [[0], [1]], "plain labels"),
        (linear_model.Perceptron().fit([[0], [1]], [0, 1]), [[0, 1]], "cannot predict"),
        ([0], [[0], [1]], "one label for each"),
        ([0, np.nan], [[0], [1]], "row 1 is missing"),
        ([0, 1], [[0], [np.nan]], "row 1 is NaN"),
    ],
)
def test_bad_classifiers(model, rows, message):
    with pytest.raises(to.InputError, match=message):
        to.adapters.from_classifier(model, rows)
