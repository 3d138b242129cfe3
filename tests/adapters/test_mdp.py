from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse

import teachopt as to
from tests import linear_oracle as oracle
from tests.readers import optimum

from_mdp = to.adapters.from_mdp


def rows_of(thirds):
    """As (S·A, S), which shows the axes even if A = S."""
    return thirds.reshape(-1, len(thirds)) / 3


def random_mdp(seed, states=3, actions=3):
    """Thirds and small rewards: exact ties that floats do not compute as equal."""
    random = np.random.default_rng(seed)
    thirds = random.multinomial(3, np.ones(states) / states, (states, actions))
    thirds[:, 0] = np.roll(3 * np.eye(states, dtype=int), 1, axis=1)
    return (
        thirds,
        random.integers(0, 2, (states, actions)),
        random.integers(-2, 3, (states, actions, 3)),
    )


def exact_best(thirds, rewards):
    """By valuing every policy in rationals, at a discount of 9/10."""
    count, moves = len(rewards), thirds * Fraction(3, 10)
    values = [
        oracle.coefficients(
            (np.eye(count, dtype=int) - moves[range(count), p]).T.tolist(),
            rewards[range(count), p].tolist(),
        )
        for p in product(range(rewards.shape[1]), repeat=count)
    ]
    best = np.max(np.array(values, object), axis=0)
    return rewards + moves @ best == best[:, None], best


@settings(max_examples=60)
@given(oracle.seeds)
def test_ties_and_values_match_rational_arithmetic(seed):
    thirds, rewards, features = random_mdp(seed)
    best, values = exact_best(thirds, rewards)
    for moves, presolve in [
        (rows_of(thirds), True),
        (sparse.csr_array(thirds.reshape(9, 3) / 3), False),
    ]:
        instance = from_mdp(
            moves, rewards, features, discount=0.9, start=[2, 0, 0], presolve=presolve
        )
        mask = (
            instance.policy if instance.policy.ndim == 2 else np.eye(3, dtype=bool)[instance.policy]
        )
        assert (mask == best).all()
        assert instance.mdp.value(instance.policy) == pytest.approx(float(values[0]))
    first = from_mdp(rows_of(thirds), rewards, features, discount=0.9, ties="first")
    assert (first.policy == best.argmax(axis=1)).all()


@settings(max_examples=60)
@given(oracle.seeds)
def test_a_realizable_optimal_policy_is_found_whenever_there_is_one(seed):
    thirds, rewards, features = random_mdp(seed)
    rewards = rewards | (features[:, :, 0] > 0)
    rewards[:, 0] = 1
    policies = product(*map(np.flatnonzero, exact_best(thirds, rewards)[0]))
    realizable = [
        p
        for p in policies
        if oracle.is_pointed(oracle.differences_of(to.LinearInstance(features, p), range(3)))
    ]
    if realizable:
        assert (
            tuple(
                from_mdp(rows_of(thirds), rewards, features, discount=0.9, ties="realizable").policy
            )
            in realizable
        )
    else:
        with pytest.raises(to.NotRealizableError, match="no optimal deterministic policy"):
            from_mdp(rows_of(thirds), rewards, features, discount=0.9, ties="realizable")


def corridor(length):
    """Step left or right; the last cell is absorbing, and pays 1 on every step."""
    cells = np.arange(length)
    after = np.column_stack([np.maximum(cells - 1, 0), cells + 1])
    after[-1] = length - 1
    return np.eye(length)[after], np.outer(cells == length - 1, [1, 1])


def test_terminal_states_go_and_tiny_values_still_decide():
    labels = [f"cell {n}" for n in range(200)]
    instance = from_mdp(
        *corridor(200), lambda _, action: action, discount=0.5, states=labels, start=np.eye(200)[0]
    )
    assert (list(instance.states), set(instance.policy)) == (labels[:-1], {1})
    assert instance.mdp.value(instance.policy) == pytest.approx(0.5**199 * 2, rel=1e-12, abs=0)


def test_successor_features_make_the_true_reward_a_fitting_weight():
    thirds, _, features = random_mdp(1, states=6)
    weights = np.array([1.0, -0.3, 0.7])
    instance = from_mdp(
        thirds / 3, features @ weights, features, discount=0.9, successor_features=True
    )
    scores = instance.features @ weights
    assert (scores.argmax(axis=1) == instance.policy).all()
    assert scores.max(axis=1).mean() == pytest.approx(instance.mdp.value(instance.policy))
    assert to.verify(instance, to.teach(instance)).valid


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"discount": 1}, "below 1"),
        ({"transitions": corridor(3)[0] * 0.9}, "action 0 in state 0 sum to 0.9"),
        ({"transitions": corridor(3)[0] * np.nan}, "sum to nan"),
        ({"transitions": corridor(4)[0]}, r"rewards must have shape \(4, 2\)"),
        ({"rewards": np.full((3, 2), np.inf)}, "not finite"),
        ({"start": [0, 0, 1]}, "not terminal"),
        ({"terminal": [0, 1]}, "every state is terminal"),
        ({"features": lambda state, _: [0] * (state + 1)}, r"features\(1, 0\)"),
        ({"features": np.zeros((2, 2, 1))}, "features must have shape"),
        ({"ties": "any"}, "all, first, realizable"),
    ],
)
def test_bad_input(change, message):
    moves, rewards = corridor(3)
    good = {"transitions": moves, "rewards": rewards, "features": lambda _, a: a, "discount": 0.9}
    with pytest.raises(to.InputError, match=message):
        from_mdp(**{**good, **change})


@pytest.mark.parametrize(
    ("family", "n"), [("diamonds", 2), ("diamonds", 4), *product(["maze"], range(3, 8))]
)
def test_the_families_policies_are_optimal_in_their_mdps(family, n):
    instance = getattr(to.families, family)(n)
    mdp, values = instance.mdp, np.zeros(len(instance.states))
    for _ in range(60):
        worth = mdp.rewards + 0.9 * (mdp.transitions @ values).reshape(mdp.rewards.shape)
        values = worth.max(axis=1)
    assert worth[np.arange(len(values)), instance.policy] == pytest.approx(values)
    assert mdp.value(instance.policy) == pytest.approx(values.mean())


def test_two_diamonds_cost_two_picks(tmp_path, solver):
    # Of the 24 boards, 8 have one diamond and 16 have two.
    expected = -(8 + 16 * 1.9) / 24
    game = to.families.diamonds(2)
    to.write_model(to.build_model(game, "optimal-values"), tmp_path / "values.lp")
    assert optimum(tmp_path / "values.lp", solver) == pytest.approx(expected)
    for name in ("game.json", "game.npz"):
        to.write(game, tmp_path / name)
        assert to.read(tmp_path / name).mdp.value(game.policy) == pytest.approx(expected)


def test_successor_features_keep_what_absorbing_states_show():
    goal_or_pit, features = np.eye(3)[[[1, 2], [1, 1], [2, 2]]], np.repeat(np.eye(3)[:, None], 2, 1)
    arguments = goal_or_pit, features @ [0, 1, -1], features
    instance = from_mdp(*arguments, discount=0.9, successor_features=True)
    assert instance.features == pytest.approx(np.array([[[1, 9, 0], [1, 0, 9]]]))
    with pytest.raises(to.InputError, match="depend on how ties"):
        from_mdp(*arguments, discount=0.9, successor_features=True, ties="realizable")


def test_float32_probabilities_neither_hide_a_gap_nor_break_a_tie():
    even = np.full((2, 2, 2), 0.5, np.float32)
    assert from_mdp(even, [[1, 1.01]] * 2, lambda _, a: a, discount=0.999).policy.tolist() == [1, 1]
    for seed in range(30):
        thirds, rewards, features = random_mdp(seed)
        policy = from_mdp(
            rows_of(thirds).astype("f4"), rewards, features, discount=0.9, ties="first"
        ).policy
        assert (policy == exact_best(thirds, rewards)[0].argmax(axis=1)).all()
