"""Linear teaching by brute force in rationals, and inputs to try it on. Shares no code."""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st

import teachopt as to


def coefficients(vectors, target):
    """The unique combination of `vectors` that gives `target`, or None."""
    rows = [[Fraction(x) for x in row] for row in zip(*vectors, target, strict=True)]
    for column in range(len(vectors)):
        pivot = next((i for i in range(column, len(rows)) if rows[i][column]), None)
        if pivot is None:
            return None
        rows[column], rows[pivot] = rows[pivot], rows[column]
        rows[column] = [x / rows[column][column] for x in rows[column]]
        for i, row in enumerate(rows):
            if i != column:
                rows[i] = [x - row[column] * y for x, y in zip(row, rows[column], strict=True)]
    if any(row[-1] for row in rows[len(vectors) :]):
        return None
    return [row[-1] for row in rows[: len(vectors)]]


@cache
def _spans(vectors, target):
    found = coefficients(vectors, target)
    return found is not None and min(found) >= 0


def in_cone(vectors, target):
    """By Carathéodory's theorem, independent subsets are enough."""
    vectors = sorted(set(vectors))
    return any(
        _spans(subset, target)
        for size in range(1, len(target) + 1)
        for subset in combinations(vectors, size)
    )


def is_pointed(vectors):
    return not any(not any(v) or in_cone(vectors, tuple(-x for x in v)) for v in vectors)


def ray_indices(vectors):
    vectors = [tuple(vector) for vector in vectors]
    return tuple(
        index
        for index, vector in enumerate(vectors)
        if any(vector)
        and not any(in_cone([earlier], vector) for earlier in vectors[:index])
        and not in_cone([other for other in vectors if not in_cone([other], vector)], vector)
    )


def differences_of(instance, states):
    features = instance.features
    if not isinstance(features, np.ndarray):
        features = features.toarray().reshape(*instance.available.shape, -1)
    found = []
    for state in states:
        policy = instance.policy[state]
        best = np.flatnonzero(policy) if np.ndim(policy) else [policy]
        others = [a for a in np.flatnonzero(instance.available[state]) if a not in best]
        rows = features[state].tolist()
        found += [
            tuple(x - y for x, y in zip(rows[a], rows[b], strict=True))
            for a, b in product(best, others)
        ]
    return found


def equalities_of(instance, states):
    """With `equal_ties`: each difference between two best actions, both ways round."""
    if not instance.equal_ties or instance.policy.ndim == 1:
        return []
    tied = (instance.features[state][instance.policy[state]] for state in states)
    found = (tuple((a - b).tolist()) for rows in tied for a, b in product(rows, rows))
    return list(filter(any, found))


def teaches(instance, states, targets=None):
    shown = differences_of(instance, states) + equalities_of(instance, states)
    targets = range(len(instance.states)) if targets is None else targets
    wanted = differences_of(instance, targets) + equalities_of(instance, targets)
    return all(in_cone(shown, vector) for vector in wanted)


def subsets(items):
    items = list(items)
    return (subset for size in range(len(items) + 1) for subset in combinations(items, size))


def smallest_lesson(instance):
    return next(len(s) for s in subsets(range(len(instance.states))) if teaches(instance, s))


def assert_errs(instance, states, counterexample):
    """The weights fit every demonstration strictly, and fail in their state."""
    weights = [Fraction(weight) for weight in counterexample.weights.tolist()]

    def margins(states):
        return [np.dot(list(map(Fraction, v)), weights) for v in differences_of(instance, states)]

    assert all(margin > 0 for margin in margins(states))
    assert min(margins([counterexample.state])) <= 0


def random_instance(seed, states=5, actions=3, width=3, spread=2):
    """Small integer features, with ties and missing actions; the policy comes from a weight."""
    random = np.random.default_rng(seed)
    features = random.integers(-spread, spread + 1, (states, actions, width))
    available = random.random((states, actions)) < 0.85
    available[:, 0] = True
    scores = np.where(available, features @ random.integers(-4, 5, width), -np.inf)
    return to.LinearInstance(features, scores == scores.max(axis=1)[:, None], available=available)


seeds = st.integers(0, 10**6)
small_instances = st.builds(
    random_instance, seeds, st.integers(2, 5), st.integers(2, 3), st.integers(1, 4)
)


def steiner_triples(levels):
    """The lines of the affine space over GF(3), as a subset of lines for each point.

    Covering them is famously hard to prove. The optimum is 3^levels minus the largest cap set.
    """
    points = list(product(range(3), repeat=levels))
    lines = [t for t in combinations(points, 3) if not any(np.sum(t, axis=0) % 3)]
    return [[index for index, line in enumerate(lines) if point in line] for point in points]


def read_set_cover(path):
    """The subsets and costs in an OR-Library or Steiner file."""
    numbers = iter(map(int, path.read_text().split()))
    first, second = next(numbers), next(numbers)
    steiner = path.name.startswith("stn")
    rows, columns = (second, first) if steiner else (first, second)
    costs = [1 if steiner else next(numbers) for _ in range(columns)]
    sets = [[] for _ in range(columns)]
    for row in range(rows):
        for _ in range(3 if steiner else next(numbers)):
            sets[next(numbers) - 1].append(row)
    return sets, costs
