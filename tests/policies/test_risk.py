"""Corollaries 6 to 8 and Remark 2."""

import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import teachopt as to
from tests import linear_oracle as oracle

TRAINERS = ["sample", "perceptron", "svm", "logistic"]


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("instance", [to.families.diamonds(5), to.families.maze(4)], ids=repr)
def test_every_learner_has_zero_risk_after_a_full_lesson(instance, trainer):
    for seed in range(2):
        trained = to.train(instance, to.teach(instance), trainer, seed=seed)
        assert (trained.disagreement, trained.value_risk) == (0, 0)


def test_the_worst_case_after_a_full_lesson_is_zero():
    for instance in (to.families.diamonds(3), to.families.maze(3)):
        worst = to.worst_case(instance, to.teach(instance))
        assert (worst.disagreement, worst.value_risk) == ((0, 0), (0, 0))


def test_a_lesson_for_the_svm_fails_the_family():
    instance = to.LinearInstance([[v, [0, 0]] for v in ([1, 0], [2, 1], [2, -1])], [0, 0, 0])
    assert to.train(instance, [0], "svm").disagreement == 0
    assert not to.verify(instance, [0])
    assert to.worst_case(instance, [0]).disagreement == pytest.approx((1 / 3, 2 / 3))


@given(oracle.seeds)
def test_greedy_is_within_the_harmonic_number(seed):
    random = np.random.default_rng(seed)
    instance = to.families.from_set_cover([random.choice(12, 4) for _ in range(14)])
    assert (
        to.teach(instance, method="greedy").size
        <= (1 + 1 / 2 + 1 / 3 + 1 / 4) * to.teach(instance).size
    )


@settings(max_examples=40)
@given(oracle.small_instances, st.sets(st.integers(0, 1)), st.sampled_from([1, 0.3]))
def test_the_upper_bound_counts_the_states_where_a_wrong_action_can_come_first(
    exact, states, scale
):
    shown, features = oracle.differences_of(exact, states), exact.features

    def can_come_first(state, action):
        rows = [*shown, *(features[state, action] - features[state, exact.available[state]])]
        limits = [-1] * len(shown) + [0] * (len(rows) - len(shown))
        return linprog(
            np.zeros(features.shape[2]), -np.array(rows), limits, bounds=(None, None)
        ).success

    wrong = {s for s, a in np.argwhere(exact.available & ~exact.policy) if can_come_first(s, a)}
    instance = to.LinearInstance(features * scale, exact.policy, available=exact.available)
    worst = to.worst_case(instance, states, samples=2)
    assert worst.disagreement[1] == len(wrong) / len(features)
    assert (0 < worst.disagreement[0] <= worst.disagreement[1]) == bool(wrong)
    assert all(np.dot(vector, worst.learner.weights) > 0 for vector in shown)


def test_the_value_risk_of_knowing_nothing():
    # The worst learner always picks wrongly, for 2 a step forever.
    game = to.families.diamonds(2)
    lower, upper = to.worst_case(game, []).value_risk
    assert lower == upper == pytest.approx(20 - (8 + 16 * 1.9) / 24)


def risks(instance, lesson, trainer="sample"):
    trained, worst = to.train(instance, lesson, trainer), to.worst_case(instance, lesson, samples=2)
    assert trained.fits
    assert worst.learner.fits
    return {trained.disagreement, trained.value_risk, *worst.disagreement, *worst.value_risk}


@pytest.mark.parametrize("seed", range(6))
def test_no_risk_is_left_in_the_states_that_count(seed):
    # The features have nothing to do with the rewards, so some states conflict.
    random = np.random.default_rng(seed)
    moves, rewards = random.dirichlet(np.ones(8), (8, 2)), random.integers(0, 3, (8, 2))
    instance = to.adapters.from_mdp(moves, rewards, random.integers(-3, 4, (8, 2, 3)), discount=0.9)
    dropped = to.teach(instance, on_conflict="drop").dropped.states
    for asked in ({}, {"targets": [0, 1, 2]}, {"shown": dropped}, {"targets": dropped}):
        lesson = to.teach(instance, on_conflict="drop", **asked)
        assert to.verify(instance, lesson).valid
        assert risks(instance, lesson, TRAINERS[seed % 4]) == {0}
        counted = set(asked.get("targets", range(8))) - set(lesson.dropped.states)
        assert all(set(reason.errs_in) <= counted for reason in to.explain(instance, lesson))


def test_a_budget_is_judged_in_all_targets_that_are_not_dropped():
    # Each state ends the episode, and its wrong action loses 1, 2, 4, 8 or 16. The last conflicts.
    vectors = [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0]]
    rewards = [[2**state, 0] for state in range(5)]
    features = [[vector, [0, 0, 0]] for vector in vectors]
    instance = to.adapters.from_mdp(np.zeros((5, 2, 5)), rewards, features, discount=0.9)
    lesson = to.teach(instance, budget=1, targets=[0, 1, 2, 4], on_conflict="drop")
    worst = to.worst_case(instance, lesson)
    assert lesson.curve == pytest.approx([2 / 3])
    assert worst.disagreement == pytest.approx((1 / 3, 1 / 3))
    assert worst.value_risk == pytest.approx((4 / 5, 4 / 5))


def thin_instance(size):
    """Only weights with size < w₁ / w₀ < size + 1 fit, after a shear that no scaling undoes."""
    vectors = np.array([[-size, 1], [size + 1, -1]]) @ [[1, 1], [1, 2]]
    return to.LinearInstance([[vector, [0, 0]] for vector in vectors], [0, 0]), vectors


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_thin_lesson_gives_a_result(trainer):
    instance, vectors = thin_instance(10**4)
    trained = to.train(instance, [0, 1], trainer)
    wrong = vectors @ trained.weights <= 0
    assert (trained.disagreement, trained.fits) == (wrong.mean(), not wrong.any())
    if trainer == "perceptron":
        # Its best attempt fits one of two nearly opposite vectors.
        assert repr(trained) == "Trained(disagreement=0.5, value_risk=None, fits=False)"


def test_a_weight_that_rounding_spoils_is_no_lower_bound():
    instance, _ = thin_instance(10**9)
    worst = to.worst_case(instance, to.teach(instance))
    assert (worst.disagreement, worst.learner.fits) == ((0, 0), False)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(to.TeachoptError, match="pip install scikit-learn"):
        to.train(to.families.diamonds(2), [0], "svm")


def test_teaching_from_rays():
    rays = {(1, 0): "ab", (0, 1): "bc"}
    assert to.teach_from_rays(rays, str.upper, costs={"a": 1, "b": 3, "c": 1}.get).states == (0, 2)
    with pytest.raises(to.InputError, match="needs a list of states"):
        to.teach_from_rays({(1, 0): []}, str.upper)
