"""Teaching a reward against SCOT, and one concept against STRICT. Both scripts are ours."""

from functools import partial

import numpy as np
from measuring import Row, outside_data, timed, versus
from scipy.optimize import linprog

import teachopt as to

DISCOUNT = 0.95
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
SLIP = 0.2


def gridworld(side: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell has one of 8 terrains, and a move may slip to either side."""
    random, count = np.random.default_rng(seed), side * side
    moves = np.zeros((count, len(STEPS), count))
    for cell, action in np.ndindex(count, len(STEPS)):
        for turn, chance in ((0, 1 - SLIP), (1, SLIP / 2), (-1, SLIP / 2)):
            after = np.add(divmod(cell, side), STEPS[(action + turn) % 4]).clip(0, side - 1)
            moves[cell, action, after @ (side, 1)] += chance
    terrains = np.eye(8)[random.integers(0, 8, count)]
    return moves, np.repeat(terrains[:, None], len(STEPS), axis=1), random.uniform(-1, 1, 8)


def scot(moves: np.ndarray, features: np.ndarray, weights: np.ndarray) -> int:
    """Brown and Niekum (AAAI 2019): half-spaces, an LP to test each, and a greedy cover."""
    states, policy = np.arange(len(moves)), np.zeros(len(moves), int)
    while True:
        steps = np.eye(len(moves)) - DISCOUNT * moves[states, policy]
        sums = features + DISCOUNT * moves @ np.linalg.solve(steps, features[states, policy])
        gains = (sums - sums[states, policy, None]) @ weights
        if gains.max() < 1e-10:
            break
        policy = gains.argmax(axis=1)
    normals = sums[states, policy, None] - sums
    lengths = np.linalg.norm(normals, axis=2)
    owners = np.nonzero(lengths > 1e-9)[0]
    units = normals[lengths > 1e-9] / lengths[lengths > 1e-9, None]
    is_equal = units @ units.T > 1 - 1e-12
    kept = np.unique(is_equal.argmax(axis=1))
    for row in kept:
        others = units[kept[kept != row]]
        if linprog(units[row], -others, np.zeros(len(others)), bounds=(-1, 1)).fun > -1e-9:
            kept = kept[kept != row]
    uncovered, size = (owners == states[:, None]) @ is_equal[:, kept], 0
    while uncovered.any():
        uncovered, size = uncovered[:, ~uncovered[uncovered.sum(axis=1).argmax()]], size + 1
    return size


def taught(moves: np.ndarray, features: np.ndarray, weights: np.ndarray) -> int:
    instance = to.adapters.from_mdp(
        moves, features @ weights, features, discount=DISCOUNT, successor_features=True
    )
    return to.teach(instance).size


def against_scot(side: int) -> Row:
    worlds = [gridworld(side, seed) for seed in range(5)]
    return versus(
        f"rewards of five {side} × {side} gridworlds",
        lambda: [taught(*world) for world in worlds],
        "SCOT",
        lambda: [scot(*world) for world in worlds],
    )


def strict(differs: np.ndarray, noise: float, error: float) -> int:
    """Singla et al. (ICML 2014), stopped as soon as the true expected error is low enough."""
    shares, belief, shown = differs.mean(axis=1), np.ones(len(differs)), []
    while belief @ shares > error * belief.sum():
        gains = (belief * shares) @ differs
        gains[shown] = -1
        shown.append(gains.argmax())
        belief[differs[:, shown[-1]]] *= noise
    return len(shown)


def against_strict() -> list[Row]:
    concepts = to.read(outside_data("contexts/butterflies.csv"))
    differs = concepts.matrix != concepts.matrix[list(concepts).index("target")]
    goals = {0.7: [0.05], 0.5: [0.05, 0.01], 0.3: [0.05, 0.01], 0.1: [0.05, 0.01, 0.001]}

    def row(noise: float, error: float) -> Row:
        ours = timed(lambda: to.teach_concept(concepts, "target", noise=noise, error=error).size)
        theirs = timed(partial(strict, differs, noise, error))
        note = "ANSWERS DIFFER" * (ours.answer > theirs.answer)
        return Row(f"butterflies, noise {noise}, error {error}", ours, "STRICT", theirs, note)

    return [row(noise, error) for noise, errors in goals.items() for error in errors]


CASES = {
    "scot-9": partial(against_scot, 9),
    "scot-15": partial(against_scot, 15),
    "strict": against_strict,
}
