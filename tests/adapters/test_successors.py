"""The guarantee for learners of a reward, tested by planning with rewards that fit a lesson."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from scipy.linalg import null_space

import teachopt as to

DISCOUNT = 0.8


def adapted(moves, features, weights, **options):
    options = {"discount": DISCOUNT, "successor_features": True, **options}
    return to.adapters.from_mdp(
        moves.reshape(-1, len(moves)), features @ weights, features, **options
    )


def planned(moves, features, weights):
    """By value iteration: the (S, A, n) optimal actions for each of n rewards."""
    rewards = features @ weights.T
    values = np.zeros((len(moves), len(weights)))
    for _ in range(160):
        worth = rewards + DISCOUNT * moves @ values
        values = worth.max(axis=1)
    return worth >= values[:, None] - 1e-10


def random_mdp(seed):
    """Five states and an absorbing one. The seed decides which kind of tie is put in, if any."""
    random = np.random.default_rng(seed)
    moves = random.multinomial(1 + seed % 3, np.ones(6) / 6, (6, 3)) / (1 + seed % 3)
    moves[5] = np.eye(6)[5]
    features = random.integers(-3, 4, (6, 3, 3))
    features[5] = features[5, 0]
    unrewarded = np.array([2, -1, 0])
    kind = ["none", "equal", "unequal", "terminal"][seed % 4]
    if kind in ("equal", "unequal"):
        moves[:2, 1] = moves[:2, 0]
        features[:2, 1] = features[:2, 0] + (kind == "unequal") * 3 * unrewarded
    if kind == "terminal":
        features[5, 1] += 3 * unrewarded
    return moves, features, np.array([1, 2, -1]), kind


def rewards_that_fit(instance, shown, truth, taught, seed):
    """Near the true one and far from it, among those that keep the ties that were shown."""
    random, rows, best = np.random.default_rng(seed), instance.features[shown], taught[shown]
    first = rows[np.arange(len(shown)), best.argmax(axis=1), None]
    free = null_space(np.vstack([(rows - first)[best], np.zeros(len(truth))]), rcond=1e-9)
    steps = random.standard_normal((600, free.shape[1])) * np.geomspace(0.01, 10, 600)[:, None]
    weights = truth + steps @ free.T
    scores = rows @ weights.T
    least_best = np.where(best[..., None], scores, np.inf).min(axis=1)
    most_other = np.where(best[..., None], -np.inf, scores).max(axis=1)
    return weights[(least_best > most_other + 1e-6).all(axis=0)]


@pytest.mark.parametrize("ties", ["all", "first"])
def test_every_reward_that_fits_a_lesson_plans_the_policy(ties):
    tried = Counter()
    for seed in range(80):
        moves, features, truth, kind = random_mdp(seed)
        try:
            instance = adapted(moves, features, truth, ties=ties)
            shown = list(to.teach(instance).states)
        except to.NotRealizableError:
            assert ties == "first"
            continue
        policy = instance.policy
        taught = policy if policy.ndim == 2 else np.eye(3, dtype=bool)[policy]
        fitting = rewards_that_fit(instance, shown, truth, taught, seed)
        optimal = planned(moves, features, fitting)[list(instance.states)]
        assert (optimal == taught[:, :, None]).all()
        tried[kind] += len(fitting) > 0
    kinds = ["none", "unequal", *(["equal", "terminal"] if ties == "all" else [])]
    assert min(tried[kind] for kind in kinds) >= 10


def test_a_tie_must_be_shown():
    """State 3 is the end. Without the tie in state 0, the reward (1, 2.5) errs in state 2."""
    moves, features = np.zeros((4, 2, 4)), np.zeros((4, 2, 2))
    moves[:, :, 3] = 1
    moves[2, 1] = [1, 0, 0, 0]
    features[:3, 0, 0] = features[0, 1, 1] = 1
    lesson = to.teach(adapted(moves, features, [1, 1], discount=0.5, terminal=[3]))
    assert (lesson.size, lesson.states[0], lesson.status) == (2, 0, "optimal")


def test_an_end_is_kept_where_another_reward_could_be_earned():
    moves, features = np.zeros((3, 2, 3)), np.zeros((3, 2, 2))
    moves[0, 0, 1] = moves[0, 1, 2] = moves[1, :, 1] = moves[2, :, 2] = 1
    features[0, 0, 0] = features[2, 1, 1] = 1
    lesson = to.teach(adapted(moves, features, [1, 0]))
    assert [state for state, _ in lesson.demonstrations] == [0, 2]


def test_frozen_lake_with_a_feature_for_each_cell():
    lake = gymnasium.make("FrozenLake8x8-v1").unwrapped
    moves = np.zeros((64, 4, 64))
    for state, actions in lake.P.items():
        for action, outcomes in actions.items():
            for chance, after, *_ in outcomes:
                moves[state, action, after] += chance
    cells = np.repeat(np.eye(64)[:, None], 4, axis=1)
    instance = adapted(moves, cells, np.eye(64)[63], discount=0.99)
    lesson = to.teach(instance)
    assert (lesson.size, lesson.status, to.verify(instance, lesson).valid) == (44, "optimal", True)


def test_ties_that_differ_only_by_rounding_are_no_equalities():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    options = {"discount": 0.9, "successor_features": True}
    # All shortest paths take equally many steps.
    instance = to.adapters.from_gymnasium(lake, lambda _, action: [-0.1], **options)
    assert instance.policy.sum() > len(instance.states) == 11
    tied = instance.features[0][instance.policy[0]]
    assert (tied == tied[0]).all()
