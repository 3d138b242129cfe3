"""The guarantee for learners of a reward, tested by planning with rewards that fit a lesson."""

from collections import Counter

import gymnasium
import numpy as np
import pytest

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


@pytest.mark.parametrize("ties", ["all", "first"])
def test_unless_it_is_refused_every_fitting_reward_plans_the_policy(ties):
    right, refused = Counter(), Counter()
    for seed in range(80):
        moves, features, truth, kind = random_mdp(seed)
        try:
            instance = adapted(moves, features, truth, ties=ties)
            shown = list(to.teach(instance).states)
        except to.InputError:
            refused[kind] += 1
            continue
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
        assert (optimal == taught[:, :, None]).all()
        right[kind] += len(fitting) > 0
    # Each kind of tie is met, and only the harmful kinds are refused.
    assert min(right["none"], right["equal" if ties == "all" else "unequal"]) >= 10
    assert (refused["terminal"] > 0, refused["equal"]) == (True, 0)
    assert (refused["unequal"] > 0) == (ties == "all")


def fork():
    """From the hall, take 2 and leave, or go on to the room, where both actions pay 1."""
    moves = np.zeros((3, 2, 3))
    moves[0, 0, 1] = moves[0, 1, 2] = 1
    features = np.zeros((3, 2, 3), int)
    features[:2] = [[[0, 0, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0]]]
    return moves, features, [1, 1, 2]


PLACES = ["hall", "room", "street"]


@pytest.mark.parametrize("ties", ["all", "first"])
def test_a_terminal_tie_is_named_and_the_remedy_works(ties):
    with pytest.raises(to.InputError, match="terminal state 'room'"):
        adapted(*fork(), states=PLACES, ties=ties)
    assert adapted(*fork(), available=[[1, 1], [1, 0], [1, 1]], ties=ties).states == (0,)
    assert adapted(*fork(), terminal=[1], ties=ties).states == (0,)
    moves, features, weights = fork()
    assert adapted(0 * moves, features, weights, ties=ties).states == (0,)


def test_a_tie_is_named_by_its_label_and_the_remedy_works():
    moves, features, weights = fork()
    moves[1, :, 0] = 1
    with pytest.raises(to.InputError, match=r"in state 'room',.*ties='first'"):
        adapted(moves, features, weights, states=PLACES)
    assert adapted(moves, features, weights, ties="first").states == (0, 1)


def test_only_unequal_ties_are_refused():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    options = {"discount": 0.9, "successor_features": True}
    with pytest.raises(to.InputError, match="unequal successor features in states 0, 9,"):
        to.adapters.from_gymnasium(lake, lambda _, action: np.eye(4)[action], **options)
    # All shortest paths take equally many steps.
    assert len(to.adapters.from_gymnasium(lake, lambda _, action: [0.1], **options).states) == 11
