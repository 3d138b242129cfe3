"""Finishing an answer after a stop takes a bounded time, and what it says stays true."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import nnls

import teachopt as to
from teachopt.policies import planning, risk
from tests.adapters.test_large_mdps import iteration_only, linked_at_random  # noqa: F401
from tests.policies.test_time_limits import TICK, clock  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")
# Each block that is left, and each that is then entered, looks at the clock once.
UNWINDING_CHECKS = 6


@pytest.fixture
def within(request):
    """Call with a limit of so many checks, and hold the call to it. None if it gave no answer."""
    state = request.getfixturevalue("clock")

    def call(checks, function, *arguments, **keywords):
        state.checks = 0
        limit = None if checks is None else checks * TICK
        try:
            answer = function(*arguments, time_limit=limit, **keywords)
        except to.TimeLimitError:
            answer = None
        call.checks = state.checks
        assert checks is None or state.checks <= 1.2 * checks + UNWINDING_CHECKS
        return answer

    return call


def spread(total, count):
    return np.unique(np.geomspace(2, total, count).astype(int)).tolist()


def plane_instance(states):
    random = np.random.default_rng(0)
    features = random.standard_normal((states, 3, 6))
    return to.LinearInstance(features, (features @ random.standard_normal(6)).argmax(axis=1))


def test_a_stopped_budget_claims_only_what_it_worked_out(within, tmp_path):
    instance, sizes = plane_instance(40), set()
    for checks, targets in product(spread(300, 14), [None, range(10, 40)]):
        lesson = within(checks, to.teach, instance, budget=6, method="greedy", targets=targets)
        if lesson.status != "unknown":
            to.write(lesson, tmp_path / "lesson.json")
            assert to.verify(instance, to.read(tmp_path / "lesson.json")).valid
            sizes.add(lesson.size)
    assert min(sizes) < max(sizes) == 6


def test_a_scored_choice_survives_ctrl_c_with_no_time_for_its_curve(request, within):
    instance, state = plane_instance(40), request.getfixturevalue("clock")
    state.interrupt_at = 300
    lesson = within(None, to.teach, instance, budget=6, method="greedy")
    assert within.checks <= state.interrupt_at + UNWINDING_CHECKS
    assert len(lesson.curve) < lesson.size == 6
    state.interrupt_at = None
    assert to.verify(instance, lesson).valid
    features, policy = instance.features, instance.policy
    gaps = features[range(40), policy][:, None] - features
    shown = gaps[list(lesson.states)].reshape(-1, 6).T
    implied = [all(nnls(shown, gap)[1] < 1e-9 for gap in own) for own in gaps]
    assert lesson.determined.tolist() == implied


def test_only_a_stop_excuses_a_short_curve():
    tower = to.families.polygon_tower(12)
    lesson = to.teach(tower, budget=2)
    stopped = {**lesson.stats, "stopped": "time_limit"}
    assert not to.verify(tower, replace(lesson, curve=lesson.curve[:1])).valid
    assert to.verify(tower, replace(lesson, curve=lesson.curve[:1], stats=stopped)).valid
    assert not to.verify(tower, replace(lesson, curve=lesson.curve[1:], stats=stopped)).valid


@pytest.mark.usefixtures("iteration_only")
def test_planning_stops_within_a_solve(within):
    given, asked = linked_at_random(50), {"discount": 0.9, "successor_features": True}
    within(None, to.adapters.from_mdp, *given, **asked)
    for checks in spread(within.checks - 1, 8):
        assert within(checks, to.adapters.from_mdp, *given, **asked) is None


def test_a_stopped_worst_case_still_brackets_the_risk(within):
    boards = to.families.diamonds(2)
    whole = within(None, to.worst_case, boards, [0], samples=2)
    uppers = []
    for checks in spread(within.checks, 12):
        if found := within(checks, to.worst_case, boards, [0], samples=2):
            assert found.value_risk[0] <= whole.value_risk[1] <= found.value_risk[1]
            assert found.disagreement[0] <= whole.disagreement[1] <= found.disagreement[1]
            uppers.append(found.value_risk[1])
    assert len(uppers) > 2


def test_rollouts_stop_at_the_limit(within, monkeypatch):
    maze, played, episode = to.families.maze(4), [], planning._episode
    monkeypatch.setattr(planning, "_episode", lambda *given: played.append(1) or episode(*given))
    assert within(3, to.teach, maze, episodes="policy").status == "unknown"
    assert len(played) == 3


def test_a_perceptron_stops_between_its_passes_and_goes_on_from_them(within, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.setattr(risk, "_CELLS_A_FIT", 1)
    instance = plane_instance(10)
    assert within(None, to.train, instance, range(10), "perceptron").fits
    assert within(within.checks - 20, to.train, instance, range(10), "perceptron") is None


def test_an_svm_fitted_in_steps_is_the_svm_of_all_the_examples(within, monkeypatch):
    pytest.importorskip("sklearn")
    instance = plane_instance(40)
    at_once = within(None, to.train, instance, range(40), "svm")
    checks = within.checks
    monkeypatch.setattr(risk, "_WORKING_CELLS", 1)
    in_steps = within(None, to.train, instance, range(40), "svm")
    assert in_steps.weights == pytest.approx(at_once.weights, rel=1e-4)
    assert within(checks + 1, to.train, instance, range(40), "svm") is None
