"""The guarantee for learners of a reward, tested by planning with rewards that fit a lesson."""

import warnings
from collections import Counter

import gymnasium
import numpy as np
import pytest

import teachopt as to

DISCOUNT = 0.8


def adapted(moves, features, weights, **options):
    """The instance, and the text of each warning."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        instance = to.adapters.from_mdp(
            moves,
            features @ weights,
            features,
            discount=DISCOUNT,
            successor_features=True,
            **options,
        )
    return instance, [str(warning.message) for warning in said]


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


@pytest.mark.parametrize("ties", ["all", "first"])
def test_without_a_warning_every_fitting_reward_plans_the_policy(ties):
    right, wrong = Counter(), Counter()
    for seed in range(80):
        moves, features, truth, kind = random_mdp(seed)
        instance, said = adapted(moves, features, truth, ties=ties)
        try:
            shown = list(to.teach(instance).states)
        except to.NotRealizableError:
            assert ties == "first"
            continue
        policy = instance.policy
        taught = policy if policy.ndim == 2 else np.eye(3, dtype=bool)[policy]
        random = np.random.default_rng(seed)
        weights = truth + random.standard_normal((600, 3)) * np.geomspace(0.01, 10, 600)[:, None]
        scores, best = instance.features[shown] @ weights.T, taught[shown, :, None]
        least_best = np.where(best, scores, np.inf).min(axis=1)
        most_other = np.where(best, -np.inf, scores).max(axis=1)
        fitting = weights[(least_best > most_other + 1e-6).all(axis=0)]
        optimal = planned(moves, features, fitting)[list(instance.states)]
        if said:
            wrong[kind] += (optimal & ~taught[:, :, None]).any()
        else:
            assert (optimal == taught[:, :, None]).all()
            right[kind] += len(fitting) > 0
        if kind == "equal":
            assert not said
    # Each kind of tie is met, and each kind of warning has its cause.
    assert min(right["none"], right["equal" if ties == "all" else "unequal"]) >= 10
    assert wrong["terminal"] > 0
    assert (wrong["unequal"] > 0) == (ties == "all")


def fork():
    """From the hall, take 2 at once or go on to the room, where both actions pay 1."""
    moves = np.zeros((2, 2, 2))
    moves[0, 0, 1] = 1
    return moves, np.array([[[0, 0, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0]]]), [1, 1, 2]


@pytest.mark.parametrize("ties", ["all", "first"])
def test_a_terminal_tie_is_named_and_the_remedy_works(ties):
    _, (message,) = adapted(*fork(), states=["hall", "room"], ties=ties)
    assert "terminal state 'room'" in message
    assert adapted(*fork(), available=[[True, True], [True, False]], ties=ties)[1] == []
    assert adapted(*fork(), terminal=[1], ties=ties)[1] == []
    moves, features, weights = fork()
    assert adapted(0 * moves, features, weights, ties=ties)[1] == []


def test_a_tie_is_named_by_its_label_and_the_remedy_works():
    moves, features, weights = fork()
    moves[1, :, 0] = 1
    _, (message,) = adapted(moves, features, weights, states=["hall", "room"])
    assert "in state 'room'," in message
    assert "ties='first'" in message
    assert adapted(moves, features, weights, ties="first")[1] == []


def test_gymnasium_warns_at_the_callers_line_and_only_of_unequal_ties():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    options = {"discount": 0.9, "successor_features": True}
    with pytest.warns(UserWarning, match="unequal successor features in states 0, 9,") as said:
        to.adapters.from_gymnasium(lake, lambda _, action: np.eye(4)[action], **options)
    assert said[0].filename == __file__
    # All shortest paths take equally many steps.
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        to.adapters.from_gymnasium(lake, lambda _, action: [0.1], **options)
