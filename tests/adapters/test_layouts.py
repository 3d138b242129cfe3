"""The layouts of an MDP, Gymnasium's wrappers, and which classifiers are linear."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium import wrappers
from scipy import sparse
from sklearn import calibration, datasets, linear_model, multiclass, naive_bayes, neighbors, svm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import teachopt as to

RANDOM = np.random.default_rng(0)
MOVES = RANDOM.dirichlet(np.ones(4), (4, 3))
EARNED = RANDOM.normal(size=(4, 3, 4))


def planned(transitions, rewards, features=lambda state, action: [action], **options):
    return to.adapters.from_mdp(transitions, rewards, features, discount=0.5, **options)


def by_value_iteration(rewards):
    values = np.zeros(4)
    for _ in range(100):
        scores = rewards + 0.5 * MOVES @ values
        values = scores.max(axis=1)
    return scores.argmax(axis=1).tolist(), pytest.approx(values.mean())


def outcome(instance):
    return instance.policy.tolist(), instance.mdp.value(instance.policy)


@pytest.mark.parametrize(
    "layout",
    [
        lambda array: array,
        lambda array: sparse.csr_array(array.reshape(12, 4)),
        lambda array: [array[:, a] for a in range(3)],
        lambda array: [sparse.csr_matrix(array[:, a]) for a in range(3)],
        lambda array: {name: array[:, a] for a, name in enumerate("xyz")},
    ],
)
def test_transitions_and_rewards_in_each_layout(layout):
    by_transition = by_value_iteration((MOVES * EARNED).sum(axis=2))
    assert outcome(planned(layout(MOVES), layout(EARNED))) == by_transition
    by_state = EARNED[:, 0, 0]
    assert outcome(planned(layout(MOVES), by_state)) == by_value_iteration(by_state[:, None])


def test_a_terminal_state_earns_its_own_reward_once():
    stay, leave = [1, 0], [0, 1]
    door = planned(
        [stay, leave, stay, stay], [0, 8], np.eye(2), terminal=[1], successor_features=True
    )
    assert outcome(door) == ([1], 4)
    assert door.features[0, 1].tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MOVES.transpose(1, 0, 2), np.zeros(4)), r"pass np.transpose\(transitions, \(1, 0, 2\)\)"),
        ((MOVES, EARNED.transpose(1, 0, 2)), r"pass np.transpose\(rewards"),
        ((MOVES, np.zeros((3, 4))), r"pass rewards\.T"),
        ((MOVES, np.zeros(4), np.eye(4)), "successor_features=True"),
        (([sparse.eye_array(4), sparse.eye_array(3)], np.zeros(4)), "one shape"),
    ],
)
def test_hints(arguments, message):
    with pytest.raises(to.InputError, match=message):
        planned(*arguments)


def from_gymnasium(env):
    return to.adapters.from_gymnasium(env, lambda state, action: [action], discount=0.9)


def lake():
    return gymnasium.make("FrozenLake-v1")


class Restarted(gymnasium.Wrapper):
    def reset(self, **options):
        self.unwrapped.s = 14
        return 14, {}


class Windy(type(lake().unwrapped)):
    def step(self, action):
        return super().step(0)


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (wrappers.RecordEpisodeStatistics(wrappers.StickyAction(lake(), 0.5)), "StickyAction"),
        (wrappers.TransformReward(lake(), lambda reward: -reward), "TransformReward"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
        (Windy(), "Windy's own step"),
        (Restarted(lake()), "Restarted.*env.unwrapped"),
        (wrappers.TransformAction(lake(), lambda action: 0, None), "TransformAction"),
    ],
)
def test_hidden_dynamics_are_named(env, cause):
    with pytest.raises(to.InputError, match=cause):
        from_gymnasium(env)


def test_wrappers_that_only_watch_are_looked_through():
    env = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(lake()))
    assert len(from_gymnasium(env).states) == 11


def test_a_table_may_end_an_episode_in_a_state_that_is_played_from():
    table = {0: {0: [(1, 0, 1, True)], 1: [(1, 0, 0.5, False)], 2: []}}
    instance = from_gymnasium(SimpleNamespace(P=table, initial_state_distrib=[1]))
    assert outcome(instance) == ([1], pytest.approx(0.5 / (1 - 0.9)))


@pytest.mark.parametrize("form", [np.array, list, np.ndarray.tolist])
def test_as_many_actions_as_states_need_a_layout_that_shows_the_axes(form):
    # Action k leads to state k, and only state 2 pays.
    by_action = np.repeat(np.eye(3)[:, None], 3, axis=1)
    with pytest.raises(to.InputError, match=r"axes of transitions.*reshape.*dict"):
        planned(form(by_action), [0, 0, 1])
    for moves in dict(enumerate(by_action)), by_action.transpose(1, 0, 2).reshape(-1, 3):
        assert planned(moves, [0, 0, 1]).policy.tolist() == [2, 2, 2]
        with pytest.raises(to.InputError, match="axes of rewards"):
            planned(moves, form(by_action))


def test_a_row_of_zeros_beside_moves_is_refused_until_it_is_unavailable():
    moves, offered = MOVES.copy(), np.ones((4, 3), bool)
    moves[2, 1], offered[2, 1] = 0, False
    with pytest.raises(to.InputError, match=r"action 1 in state 2 are all 0.*available="):
        planned(moves, EARNED[:, :, 0])
    barred = np.where(offered, EARNED[:, :, 0], -np.inf)
    assert outcome(planned(moves, barred, available=offered)) == by_value_iteration(barred)
    with pytest.raises(to.InputError, match="available="):
        planned(MOVES, barred)


def test_states_with_differing_actions():
    table = {
        0: {0: [(1, 1, 0, False)], 1: [(1, 0, 0, False)]},
        1: {0: [(1, 2, 1, True)], 2: [(1, 2, 100, True)]},
        2: {},
    }
    instance = from_gymnasium(SimpleNamespace(P=table))
    assert (instance.policy.tolist(), instance.available.tolist()) == (
        [0, 2],
        [[1, 1, 0], [1, 0, 1]],
    )


def two_states(last_outcome):
    first = {0: [(1, 1, 0, False)], 1: [(1, 0, 0, False)]}
    return SimpleNamespace(P={0: first, 1: {0: [(1, 0, 0, False)], 1: [last_outcome]}})


@pytest.mark.parametrize("after", [2, -1, 0.5])
def test_a_move_to_a_state_that_the_table_lacks_is_refused(after):
    with pytest.raises(
        to.InputError, match=f"leads to the state {after}, but its states are 0 to 1"
    ):
        from_gymnasium(two_states((1, after, 1, False)))


@pytest.mark.parametrize("after", [2, -1])
def test_an_episode_may_end_outside_the_table(after):
    assert from_gymnasium(two_states((1, after, 1, True))).policy.tolist() == [0, 1]


X, Y = datasets.load_iris(return_X_y=True)
LOGISTIC = linear_model.LogisticRegression(max_iter=999)


@pytest.mark.parametrize(
    "model",
    [
        multiclass.OneVsRestClassifier(LOGISTIC),
        multiclass.OneVsRestClassifier(svm.SVC(kernel="linear")),
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(),
        neighbors.NearestCentroid(),
        LinearDiscriminantAnalysis(),
        linear_model.RidgeClassifierCV(),
        RFE(LOGISTIC),
        make_pipeline(StandardScaler(), GridSearchCV(LOGISTIC, {"C": [1, 9]}, cv=2)),
        GridSearchCV(make_pipeline(StandardScaler(), svm.LinearSVC()), {}, cv=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_linear_models(model):
    instance = to.adapters.from_classifier(FrozenEstimator(model.fit(X, Y)), X)
    assert instance.policy.tolist() == model.predict(X).tolist()
    assert to.teach(instance).status == "optimal"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (svm.SVC(kernel="linear"), "votes over their pairs"),
        (svm.SVC(), "its kernel is 'rbf'"),
        (multiclass.OneVsRestClassifier(svm.SVC()), "its kernel is 'rbf'"),
        (multiclass.OneVsOneClassifier(LOGISTIC), "does not score each class linearly"),
        (naive_bayes.GaussianNB(), "does not score"),
        (naive_bayes.BernoulliNB(), "binarizes X"),
        (QuadraticDiscriminantAnalysis(), "does not score"),
        (calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2), "does not score"),
        (linear_model.LinearRegression(), "no classes_"),
    ],
)
def test_other_models_are_refused(model, message):
    with pytest.raises(to.InputError, match=message):
        to.adapters.from_classifier(model.fit(X, Y), X)


def test_scikit_learns_errors_are_input_errors():
    pipeline = make_pipeline(StandardScaler(), linear_model.Perceptron())
    with pytest.raises(to.InputError, match=r"cannot transform X: .*not fitted"):
        to.adapters.from_classifier(pipeline, X)
    with pytest.raises(to.InputError, match="cannot transform X: X has 2 features"):
        to.adapters.from_classifier(pipeline.fit(X, Y), X[:, :2])
    with pytest.raises(to.InputError, match="cannot predict on X"):
        to.Pool([[{}], [{}]], pipeline)


@pytest.mark.parametrize(("keys", "actions"), [("abc", "abc"), (range(3), None), (range(3), "xyz")])
def test_a_dict_s_keys_say_which_matrix_is_whose(keys, actions):
    matrices = {keys[action]: MOVES[:, action] for action in (2, 0, 1)}
    rewards = EARNED[:, :, 0]
    assert outcome(planned(matrices, rewards, actions=actions)) == by_value_iteration(rewards)


def test_actions_that_are_only_some_of_a_dict_s_keys_are_refused():
    matrices = dict(zip("abc", MOVES.transpose(1, 0, 2), strict=True))
    with pytest.raises(to.InputError, match="transitions has no entry for 'x'"):
        planned(matrices, EARNED, actions="bax")


def test_frames_are_aligned_by_their_labels():
    states, actions, rewards = list("pqrs"), list("abc"), EARNED[:, :, 0]
    matrices = {
        action: pd.DataFrame(MOVES[:, a], states, states).loc[list("sqpr"), list("rspq")]
        for a, action in enumerate(actions)
    }
    frame = pd.DataFrame(rewards, states, actions).loc[list("qpsr"), list("cab")]
    assert outcome(planned(matrices, frame, states=states)) == by_value_iteration(rewards)
    unnamed = planned(matrices, frame)
    assert unnamed.states == tuple("sqpr")
    assert unnamed.policy[[2, 1, 3, 0]].tolist() == by_value_iteration(rewards)[0]
    by_state = planned(matrices, frame["a"], states=states)
    assert outcome(by_state) == by_value_iteration(rewards[:, :1])
    offered = pd.DataFrame(True, list("srqp"), list("cba"))
    offered.loc["p", "a"] = False
    start = pd.Series({"s": 1, "r": 0, "q": 0, "p": 0})
    found = planned(matrices, frame, states=states, available=offered, start=start)
    assert (np.argwhere(~found.available).tolist(), found.mdp.start[3]) == ([[0, 0]], 1)
