"""MDPs that are too widely linked for elimination."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import teachopt as to
from teachopt.lessons import mdp
from tests.adapters.test_mdp import corridor, exact_best, random_mdp, rows_of

from_mdp = to.adapters.from_mdp


@pytest.fixture
def iteration_only(monkeypatch):
    monkeypatch.setattr(mdp, "_ALWAYS_ELIMINATED", 0)
    monkeypatch.setattr(mdp, "_sweeps_like_elimination", lambda _: np.inf)
    monkeypatch.delattr(mdp, "splu")


def linked_at_random(states, seed=0):
    random = np.random.default_rng(seed)
    rows = np.repeat(np.arange(2 * states), 4)
    columns = random.integers(0, states, len(rows))
    moves = sparse.csr_array((np.full(len(rows), 0.25), (rows, columns)), (2 * states, states))
    return moves, random.standard_normal((states, 2)), random.standard_normal((states, 2, 2))


@pytest.mark.parametrize("seed", range(20))
def test_iteration_finds_the_ties_of_rational_arithmetic(iteration_only, seed):
    thirds, rewards, features = random_mdp(seed)
    policy = from_mdp(rows_of(thirds), rewards, features, discount=0.9).policy
    mask = policy if policy.ndim == 2 else np.eye(3, dtype=bool)[policy]
    assert (mask == exact_best(thirds, rewards)[0]).all()


def test_iteration_keeps_the_digits_of_tiny_values(iteration_only):
    instance = from_mdp(*corridor(600), lambda _, action: action, discount=0.5)
    values = instance.mdp.discounted(instance.policy, instance.mdp.rewards)
    assert set(instance.policy) == {1}
    assert values == pytest.approx(2 * 0.5 ** np.arange(599, 0, -1), rel=1e-12, abs=0)


@pytest.mark.parametrize("discount", [0, 0.95, 0.9999])
def test_successor_features_match_a_dense_solve(iteration_only, discount):
    moves, rewards, features = linked_at_random(300)
    instance = from_mdp(moves, rewards, features, discount=discount, successor_features=True)
    taken = np.arange(300), instance.policy
    steps = discount * moves.toarray().reshape(300, 2, 300)
    system = np.eye(300) - steps[taken]
    worth = rewards + steps @ np.linalg.solve(system, rewards[taken])
    assert (worth.argmax(axis=1) == instance.policy).all()
    expected = features + steps @ np.linalg.solve(system, features[taken])
    assert instance.features == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("discount", [0.95, 0.9999])
def test_mirrored_halves_tie_and_a_small_gap_does_not(monkeypatch, discount):
    """Each action leads into one of two copies of a chain, which are numbered differently."""
    monkeypatch.delattr(mdp, "splu")
    half = 2000
    moves, rewards, _ = linked_at_random(half)
    random = np.random.default_rng(1)
    place = random.permutation(2 * half)
    first, second = place[:half], place[half:]
    cells = moves[::2].tocoo()
    parts = [
        (2 * own[cells.row] + action, other[cells.col])
        for own in (first, second)
        for action, other in enumerate((first, second))
    ]
    mirrored = sparse.csr_array((np.tile(cells.data, 4), tuple(np.hstack(parts))))
    payoffs = np.zeros((2 * half, 2))
    payoffs[first] = payoffs[second] = rewards[:, :1]
    features = np.zeros((2 * half, 2, 1))
    assert from_mdp(mirrored, payoffs, features, discount=discount).policy.all()
    payoffs[:, 1] += 1e-12 / (1 - discount) ** 2
    policy = from_mdp(mirrored, payoffs, features, discount=discount).policy
    assert policy.tolist() == [1] * 2 * half


def test_elimination_takes_over_when_iteration_is_slow(monkeypatch):
    monkeypatch.setattr(mdp, "_sweeps_like_elimination", lambda _: 400)
    count, discount = 1000, 1 - 2.0**-20
    ring = sparse.csr_array(np.roll(np.eye(count), 1, axis=1))
    sums = mdp.Chain(discount * ring, lambda: None).sums(np.eye(count)[0])
    assert sums[0] == pytest.approx(float(1 / (1 - Fraction(discount) ** count)), rel=1e-10)


def ring_with_known_best(states, discount, gap, seed):
    """Rewards made from chosen values and regrets. All are dyadic, so nothing is rounded."""
    random = np.random.default_rng(seed)
    regrets = random.choice([0, gap, gap, 1], (states, 3))
    regrets -= regrets.min(axis=1, keepdims=True)
    values = random.integers(-512, 512, states)
    origins = np.arange(3 * states) // 3
    ends = (origins + random.integers(-2, 3, (2, len(origins)))) % states
    moves = sum(sparse.eye_array(states, format="csr")[end] for end in ends) / 2
    rewards = values[origins] - discount * values[ends].mean(axis=0) - regrets.ravel()
    return moves, rewards.reshape(states, 3), regrets


@pytest.mark.parametrize(
    ("states", "horizon", "gap"), [(30, 10, 20), (30, 20, 24), (300, 16, 14), (1000, 16, 18)]
)
def test_every_optimal_action_is_found_at_a_long_horizon(states, horizon, gap):
    discount = 1 - 2.0**-horizon
    for seed in range(3000 // states):
        moves, rewards, regrets = ring_with_known_best(states, discount, 2.0**-gap, seed)
        found = from_mdp(moves, rewards, np.ones((states, 3, 1)), discount=discount, time_limit=60)
        regrets = regrets[list(found.states)]
        assert found.policy[regrets == 0].all()
        assert not found.policy[regrets > 0.5].any()
