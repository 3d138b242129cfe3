"""Teaching policies, against the paper's algorithm as one would script it."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from generated import normal_states
from measuring import Row, Timing, in_own_process, outside_data, timed, versus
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


def growth() -> Row:
    """Ten times the states, with about the same rays."""

    def measured(states: int) -> tuple[Timing, int]:
        random = np.random.default_rng(0)
        features = random.integers(-20, 21, (states, 4, 3))
        scores = features @ [3.1, -1.7, 0.9]
        instance = to.LinearInstance(features, scores >= scores.max(axis=1)[:, None] - 1e-9)
        timing = timed(lambda: len(to.teach(instance).rays))
        tracemalloc.start()
        to.teach(instance)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return timing, peak

    (small, small_peak), (large, large_peak) = measured(100_000), measured(1_000_000)
    factors = large.seconds / small.seconds, large_peak / small_peak
    note = "time grows {:.1f} times, memory {:.1f}".format(*factors)
    return Row("rays and lesson of a million states", large, "a tenth of them", small, note)


def normal_growth() -> Row:
    """Ten times the states, of which no two share a direction."""

    def measured(states: int) -> Timing:
        instance = normal_states(states, 5, 4)
        return timed(lambda: len(to.teach(instance).rays))

    small, large = measured(25_000), measured(250_000)
    note = f"time grows {large.seconds / small.seconds:.1f} times"
    return Row("rays and lesson of 250,000 normal states", large, "a tenth of them", small, note)


def in_chunks(*flags: str) -> Row:
    code = (
        "import contextlib, io, json; from teachopt.cli import main\n"
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n"
        f"    main(['teach', 'diamonds:10', '--format', 'json', *{flags}])\n"
        "print(json.loads(out.getvalue())[0]['size'])"
    )
    return in_own_process(" ".join(["teach diamonds:10", *flags]), code)


def two_workers() -> Row:
    """The middle one of three pairs of runs."""
    pairs = [(in_chunks("--workers", "2"), in_chunks()) for _ in range(3)]
    rows = [
        Row(two.work, two.ours, "no workers", one.ours, f"{two.note} in the caller; {one.note}")
        for two, one in pairs
    ]
    return sorted(rows, key=lambda row: row.ratio)[1]


CASES = {
    "chunks": two_workers,
    "growth": growth,
    "growth-normal": normal_growth,
    "tie-tower": partial(against_plain_tie, "tower:44", lambda: to.families.polygon_tower(44)),
    "tie-swissmetro": partial(
        against_plain_tie,
        "Swissmetro",
        lambda: to.read(outside_data("linear/swissmetro_clogit_allavail.npz")),
    ),
    "memory-maze": partial(memory, "maze", 10),
    "memory-diamonds": partial(memory, "diamonds", 8),
}
