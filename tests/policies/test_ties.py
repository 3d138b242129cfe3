"""Lessons that also show the equalities between tied actions, against brute force."""

import math

import numpy as np
import pytest
from scipy.linalg import null_space

import teachopt as to
from tests.linear_oracle import differences_of, equalities_of, subsets, teaches

STATES = range(6)


def tied(seed, scale=1):
    """Small integers tie often. A `scale` of 0.1 makes them floats that tie only to rounding."""
    random = np.random.default_rng(seed)
    while True:
        features = random.integers(2, 5, (len(STATES), 3, 3))
        scores = features @ random.permutation([1, -1, random.integers(0, 3)])
        policy = scores == scores.max(axis=1, keepdims=True)
        if len(equalities_of(to.LinearInstance(features, policy, equal_ties=True), STATES)) > 2:
            return to.LinearInstance(features * scale, policy, equal_ties=True)


def fits(instance, states, weights):
    ties = np.reshape(equalities_of(instance, states), (-1, 3)) @ weights
    margins = np.reshape(differences_of(instance, states), (-1, 3)) @ weights
    return (abs(ties) <= 1e-9 * abs(weights).max()).all() and (margins > 0).all()


@pytest.mark.parametrize("scale", [1, 0.1])
@pytest.mark.parametrize("seed", range(12))
def test_the_smallest_lesson_and_each_verdict(seed, scale):
    exact, instance = tied(seed), tied(seed, scale)
    lessons = [states for states in subsets(STATES) if teaches(exact, states)]
    lesson = to.teach(instance)
    assert (lesson.size, lesson.status) == (len(lessons[0]), "optimal")
    assert lesson.states in lessons
    assert to.verify(instance, lesson).valid
    for states in list(subsets(STATES))[seed % 3 :: 3]:
        verdict = to.verify(instance, states)
        assert verdict.valid == (states in lessons)
        if not verdict.valid:
            weights = np.array(verdict.counterexample.weights, float)
            assert fits(exact, states, weights)
            assert not fits(exact, [verdict.counterexample.state], weights)


@pytest.mark.parametrize("seed", range(16))
def test_costs_with_shown_and_forbidden_states(seed):
    instance, costs = tied(seed), np.random.default_rng(seed).integers(1, 9, len(STATES))
    allowed = (list(s) for s in subsets(STATES[2:]) if teaches(instance, [0, *s]))
    cheapest = min((costs[states].sum() for states in allowed), default=math.inf)
    lesson = to.teach(instance, costs=costs, shown=[0], forbidden=[1])
    assert lesson.lower_bound == cheapest
    assert lesson.status == ("optimal" if cheapest < math.inf else "infeasible")
    assert to.verify(instance, lesson).valid
    if lesson.status == "infeasible":
        rest = [0, *STATES[2:]]
        assert list(lesson.undetermined) == [s for s in STATES if not teaches(instance, rest, [s])]


@pytest.mark.parametrize("seed", range(10))
def test_episodes_and_constraints(seed):
    instance, episodes = tied(seed), [[0, 1], [1, 2], [3], [4, 5], [0, 5]]
    chosen = next(c for c in subsets(episodes) if teaches(instance, [s for e in c for s in e]))
    assert to.teach(instance, episodes=episodes).cost == len(chosen)
    apart = (s for s in subsets(STATES) if not {0, 1} <= set(s) and 2 in s)
    fewest = next((len(s) for s in apart if teaches(instance, s)), math.inf)
    lesson = to.teach(instance, constraints=lambda m: [m.show[0] + m.show[1] <= 1, m.show[2] == 1])
    assert lesson.lower_bound == fewest


@pytest.mark.parametrize("seed", range(8))
def test_explain_train_and_worst_case_mean_the_same_learner(seed):
    instance = tied(seed)
    lesson = to.teach(instance)
    trained = to.train(instance, lesson)
    assert fits(instance, STATES, trained.weights)
    assert trained.disagreement == to.worst_case(instance, lesson).disagreement[1] == 0
    for reason in to.explain(instance, lesson):
        rest = [state for state in lesson.states if state != reason.index]
        assert fits(instance, rest, np.array(reason.weights, float))
        assert not fits(instance, STATES, np.array(reason.weights, float))
        others = [s for s in STATES if s != reason.index and teaches(instance, [*rest, s])]
        assert list(reason.replacements) == others
        open_states = sum(not teaches(instance, rest, [state]) for state in STATES)
        assert to.worst_case(instance, rest).disagreement[1] == pytest.approx(open_states / 6)


@pytest.mark.parametrize("seed", range(6))
def test_the_exported_cover_has_the_same_optimum(seed):
    instance = tied(seed)
    assert (
        to.solve_model(to.build_model(instance, "set-cover")).objective == to.teach(instance).size
    )


def test_the_rank_of_integers_is_exact():
    """The two ties differ by one part in 10¹⁵, so a float would take them for one."""
    big = 10**15
    features = [[[big, big + 1, 0], [0, 0, 0]], [[big + 1, big + 2, 0], [0, 0, 0]]]
    instance = to.LinearInstance(features, np.ones((2, 2), bool), equal_ties=True)
    assert null_space(np.array(features, float)[:, 0]).shape[1] == 2
    assert to.teach(instance).size == 2


@pytest.mark.parametrize(
    "keywords",
    [{"budget": 1}, {"targets": [0]}, {"on_conflict": "drop"}, {"learner": "max-margin"}],
)
def test_what_cannot_be_made_right_is_refused(keywords):
    with pytest.raises(to.InputError, match="equal_ties"):
        to.teach(tied(0), **keywords)


def test_chunks_and_tables_are_refused(tmp_path):
    with pytest.raises(to.InputError, match="equal_ties needs every state"):
        to.teach(to.ChunkedInstance([tied(0)]))
    with pytest.raises(to.InputError, match="no place for equal_ties"):
        to.write(tied(0), tmp_path / "tied.csv")


@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_a_file_keeps_the_meaning(tmp_path, suffix):
    to.write(tied(0), tmp_path / f"tied.{suffix}")
    assert to.read(tmp_path / f"tied.{suffix}").equal_ties
