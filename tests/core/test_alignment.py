"""Every labelled input goes by its labels, or by position if it has none, or is refused."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import teachopt as to

NAMES = ["p", "q", "r"]
VALUES = [0, 1, 1]


def policy(values):
    return to.LinearInstance(np.ones((3, 2, 1)), values, states=NAMES).policy


def available(values):
    offered = pd.DataFrame({"b": values, "a": 1})
    options = {"available": offered, "states": NAMES, "actions": "ab"}
    return to.LinearInstance(np.ones((3, 2, 1)), [0, 0, 0], **options).available[:, 1]


def pool(values):
    return to.Pool(pd.DataFrame({"x": [1, 2, 3]}, NAMES), values).y


def classifier(values):
    return to.adapters.from_classifier(values, pd.DataFrame({"x": [1, 2, 3]}, NAMES)).policy


def costs(values):
    instance = to.LinearInstance([[[1], [0]]] * 3, [0, 0, 0], states=NAMES)
    return to.teach(instance, costs=values).question["costs"]


def concepts(values):
    return to.ConceptClass.from_matrix(values.to_frame(), concepts=NAMES).matrix[:, 0]


def elements(values):
    return to.ConceptClass.from_matrix(values.to_frame().T, domain=NAMES).matrix[0]


def ground(values):
    return 2 * to.WSCLearner(values.to_frame().T, domain=NAMES, replacement=True).ground[0]


def rewards(values):
    moves = {"stay": np.eye(3), "on": np.roll(np.eye(3), 1, axis=1)}
    found = to.adapters.from_mdp(moves, values, np.ones((3, 2, 1)), discount=0.5, states=NAMES)
    return found.mdp.rewards[:, 0]


def weights(values):
    table = {"state": [0] * 3, "action": list("abc"), **dict(zip(NAMES, np.eye(3), strict=True))}
    return to.adapters.from_choices(table, weights=values, features=NAMES).policy[0]


@pytest.mark.parametrize(
    "read",
    [policy, available, pool, classifier, costs, concepts, elements, ground, rewards, weights],
)
def test_by_label_by_position_or_not_at_all(read):
    assert list(read(pd.Series(VALUES, NAMES).iloc[[2, 0, 1]])) == VALUES
    assert list(read(pd.Series(VALUES))) == VALUES
    for index in ["p", "q", "z"], [1, 2, 3]:
        with pytest.raises(to.InputError, match=r"'[pr]'"):
            read(pd.Series(VALUES, index))


def test_a_default_index_beside_a_shuffled_one_could_go_both_ways():
    shuffled, counted = pd.Series(VALUES, [2, 0, 1]), pd.Series(VALUES)
    for X, y in (shuffled, counted), (counted, shuffled):
        with pytest.raises(to.InputError, match="by label or by position"):
            to.Pool(X.to_frame(), y)


def test_without_labels_the_states_of_an_mdp_are_its_numbers():
    moves = {"stay": np.eye(3), "on": np.roll(np.eye(3), 1, axis=1)}
    plan = partial(to.adapters.from_mdp, moves, features=np.ones((3, 2, 1)), discount=0.5)
    found = plan(pd.Series({2: 1, 0: 0, 1: 0}))
    assert (list(found.states), found.policy.tolist()) == ([0, 1, 2], [1, 1, 0])
    with pytest.raises(to.InputError, match="rewards has no entry for 0"):
        plan(pd.Series(VALUES, NAMES))


def test_inputs_that_go_together_are_matched_with_each_other():
    offered = pd.DataFrame([[0, 1], [1, 0]], ["q", "p"])
    found = to.LinearInstance(np.ones((2, 2, 1)), pd.Series({"p": 0, "q": 1}), available=offered)
    assert found.available.tolist() == [[1, 0], [0, 1]]
    table = pd.DataFrame({"state": 0, "action": ["a", "b"], "chosen": [1, 0]}, ["p", "q"])
    found = to.adapters.from_choices({**table, "x": pd.Series({"q": 5, "p": 7})})
    assert found.features.tolist() == [[[7], [5]]]


def test_new_names_may_not_be_the_old_ones_in_another_order():
    frame = pd.DataFrame({"u": [1, 2], "v": [3, 5]})
    assert to.Pool(frame, [0, 1], feature_names=["u", "w"]).feature_names == ("u", "w")
    with pytest.raises(to.InputError, match="'v' in another place"):
        to.Pool(frame, [0, 1], feature_names=["v", "u"])
    with pytest.raises(to.InputError, match="'v' in another place"):
        to.adapters.from_classifier([0, 1], frame, feature_names=["v", "u"])


@pytest.mark.parametrize("rows", [{"a": [1, 1, 0], "b": [0, 1, 0]}, {"a": [0, 1], "b": [1, 0]}])
def test_rows_of_a_table_are_no_sets(rows):
    with pytest.raises(to.InputError, match="from_matrix"):
        to.ConceptClass(rows)


def test_a_frame_does_not_round_its_integers():
    frame = pd.DataFrame({"n": [2**60, 2**60 + 1], "x": [0.5, 0.5]})
    with pytest.raises(to.InputError, match="would be rounded"):
        to.adapters.from_classifier([0, 1], frame)
    whole = to.adapters.from_classifier([0, 1], frame.assign(x=2.0))
    assert whole.features[1, 0, 0] == 2**60 + 1
