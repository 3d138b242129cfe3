"""Teaching policies, against the paper's algorithm as one would script it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from measuring import Row, in_own_process, outside_data, versus
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

import teachopt as to


def distinct_directions(instance: to.LinearInstance) -> tuple[np.ndarray, np.ndarray]:
    """Unit difference vectors, and which states (columns) have each (rows)."""
    features, policy = instance.features, instance.policy
    state, action = np.nonzero(np.arange(features.shape[1]) != policy[:, None])
    vectors = features[state, policy[state]] - features[state, action]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    _, first, group = np.unique(vectors.round(10), axis=0, return_index=True, return_inverse=True)
    owners = np.zeros((len(first), len(policy)), bool)
    owners[group, state] = True
    return vectors[first], owners


def plain_tie(instance: to.LinearInstance) -> int:
    """One `linprog` call for each distinct vector, then set cover."""
    vectors, owners = distinct_directions(instance)
    kept = np.ones(len(vectors), bool)
    for row, vector in enumerate(vectors):
        kept[row] = False
        result = linprog(vector, -vectors[kept], -np.ones(kept.sum()), bounds=(None, None))
        kept[row] = result.status != 0 or result.fun <= 0
    ones = np.ones(owners.shape[1])
    covers = LinearConstraint(owners[kept], lb=1)
    return round(milp(ones, constraints=covers, integrality=ones, bounds=Bounds(0, 1)).fun)


def against_plain_tie(work: str, load: Callable[[], to.LinearInstance]) -> Row:
    instance = load()
    return versus(
        f"teach {work}", lambda: to.teach(instance).size, "plain TIE", lambda: plain_tie(instance)
    )


def memory(family: str, size: int) -> Row:
    return in_own_process(
        f"teach {family}:{size}", f"print(to.teach(to.families.{family}({size})).size)"
    )


CASES = {
    "tie-tower": partial(against_plain_tie, "tower:44", lambda: to.families.polygon_tower(44)),
    "tie-swissmetro": partial(
        against_plain_tie,
        "Swissmetro",
        lambda: to.read(outside_data("linear/swissmetro_clogit_allavail.npz")),
    ),
    "memory-maze": partial(memory, "maze", 10),
    "memory-diamonds": partial(memory, "diamonds", 8),
}
