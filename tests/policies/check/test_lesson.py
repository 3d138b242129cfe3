import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import teachopt as to
from tests import linear_oracle as oracle


@settings(max_examples=200)
@given(oracle.small_instances, st.sets(st.integers(0, 4)), st.sampled_from([1, 0.375]))
def test_any_set_of_states_is_judged_as_brute_force_judges_it(instance, states, scale):
    states = {state for state in states if state < len(instance.states)}
    scaled = to.LinearInstance(
        instance.features * scale, instance.policy, available=instance.available
    )
    verdict = to.verify(scaled, states)
    assert verdict.valid == bool(verdict) == oracle.teaches(instance, states)
    if not verdict:
        oracle.assert_errs(scaled, states, verdict.counterexample)


@pytest.mark.parametrize("large", [10**9, 10**17])
def test_counterexamples_between_large_integers(large, solver):
    features = [[[large + step, large - 1], [0, 0]] for step in range(3)]
    instance = to.LinearInstance(features, [0, 0, 0])
    assert to.verify(instance, [0, 2], solver=solver).valid
    verdict = to.verify(instance, [0, 1], solver=solver)
    oracle.assert_errs(instance, [0, 1], verdict.counterexample)


def test_margins_below_the_solvers_tolerance():
    tower = to.families.polygon_tower(200)
    states = [state for state in range(99, 199) if state != 197]
    verdict = to.verify(tower, states)
    assert verdict.counterexample.state == 197
    oracle.assert_errs(tower, states, verdict.counterexample)


def test_no_lesson_for_an_unrealizable_policy_is_valid():
    instance = to.LinearInstance([[[1], [0]], [[0], [1]], [[1], [1]]], [0, 0, 0], states="abc")
    assert "conflict in 'a', 'b'" in to.verify(instance, [0, 1]).reason
    assert "conflict in 'c'" in to.verify(instance, [2]).reason
    oracle.assert_errs(instance, [0], to.verify(instance, [0]).counterexample)
    two_ways = to.LinearInstance(instance.features[:2], [0, 0])
    oracle.assert_errs(two_ways, [0], to.verify(two_ways, [0]).counterexample)


@pytest.mark.parametrize("answer", [[3], [-1], [0.5], "01", 2, np.array([True, False, True])])
def test_answers_must_be_state_indices(answer):
    with pytest.raises(to.InputError, match="ind"):
        to.verify(to.families.polygon_tower(4), answer)


def test_half_a_check_is_no_verdict():
    with pytest.raises(to.LimitError, match="time limit"):
        to.verify(to.families.diamonds(3), [0, 1], time_limit=0)


def test_indices_within_a_budget_must_still_teach_their_targets():
    tower = to.families.polygon_tower(6)
    assert not to.verify(tower, [], budget=1, targets=[3])
    assert to.verify(tower, [3], budget=1, targets=[3])
