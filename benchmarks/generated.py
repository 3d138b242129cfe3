"""Seeded inputs that several benchmarks share."""

import numpy as np
from scipy import sparse

import teachopt as to


def normal_states(count: int, actions: int, width: int) -> to.LinearInstance:
    random = np.random.default_rng(0)
    features = random.standard_normal((count, actions, width))
    return to.LinearInstance(features, (features @ random.standard_normal(width)).argmax(axis=1))


def sparse_texts(rows: int, words: int = 5000) -> to.LinearInstance:
    random = np.random.default_rng(0)
    X = sparse.random_array((rows, words), density=30 / words, rng=random, format="csr")
    return to.adapters.from_classifier((X @ random.standard_normal((words, 2))).argmax(axis=1), X)
