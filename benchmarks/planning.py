"""Solving large MDPs, against plain value iteration run to the same accuracy."""

import zlib
from functools import partial

import numpy as np
from measuring import Row, versus
from scipy import sparse

import teachopt as to

ACTIONS = 4
CHANCES = (0.8, 0.1, 0.1)
DISCOUNT = 0.95
# `from_mdp` tells actions apart down to about this share of the values, over 1 − discount.
ACCURACY = 1e-14


def slippery_mdp(states: int, *, grid: bool) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """Each action has three outcomes: neighbors on a wrapped grid, or any states at all."""
    random = np.random.default_rng(0)
    pairs = ACTIONS * states
    rows = np.repeat(np.arange(pairs), len(CHANCES))
    if grid:
        side = round(states**0.5)
        turns = np.tile(np.arange(len(CHANCES)), pairs)
        steps = np.array([1, -1, side, -side])[(rows + turns) % ACTIONS]
        columns = (rows // ACTIONS + steps) % states
    else:
        columns = random.integers(0, states, len(rows))
    moves = sparse.csr_array((np.tile(CHANCES, pairs), (rows, columns)), shape=(pairs, states))
    return moves, random.random((states, ACTIONS)), random.standard_normal((states, ACTIONS, 3))


def value_iteration(moves: sparse.csr_array, rewards: np.ndarray) -> np.ndarray:
    """A last change of δ leaves the values within δ / (1 − discount) of the optimum."""
    values = np.zeros(len(rewards))
    while True:
        worth = rewards + DISCOUNT * (moves @ values).reshape(rewards.shape)
        before, values = values, worth.max(axis=1)
        if abs(values - before).max() <= ACCURACY * abs(values).max():
            return worth.argmax(axis=1)


def checksum(policy: np.ndarray) -> str:
    return f"policy {zlib.crc32(policy.astype(np.uint8).tobytes()):08x}"


def against_value_iteration(states: int, *, grid: bool) -> Row:
    moves, rewards, features = slippery_mdp(states, grid=grid)
    return versus(
        f"from_mdp, {states:,} states {'on a grid' if grid else 'linked at random'}",
        lambda: checksum(to.adapters.from_mdp(moves, rewards, features, discount=DISCOUNT).policy),
        "value iteration with SciPy",
        lambda: checksum(value_iteration(moves, rewards)),
    )


CASES = {
    "grid-mdp": partial(against_value_iteration, 316**2, grid=True),
    "random-mdp": partial(against_value_iteration, 10_000, grid=False),
}
