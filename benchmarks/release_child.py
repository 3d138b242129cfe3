"""Time one case of release.py on the teachopt in a folder: release_child.py FOLDER CASE [FILE]."""

import importlib
import json
import sys
import time

import numpy as np
from scipy import sparse

sys.path.insert(0, sys.argv[1])
to = importlib.import_module("teachopt")
random = np.random.default_rng(0)


def normal(states: int, width: int) -> object:
    features = random.standard_normal((states, 4, width))
    return to.LinearInstance(features, (features @ random.standard_normal(width)).argmax(axis=1))


def texts(rows: int = 2000, words: int = 5000) -> object:
    X = sparse.random_array((rows, words), density=30 / words, rng=random, format="csr")
    return to.adapters.from_classifier((X @ random.standard_normal((words, 2))).argmax(axis=1), X)


def digits() -> object:
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression

    X, y = load_digits(return_X_y=True)
    return to.adapters.from_classifier(LogisticRegression(max_iter=5000).fit(X, y), X)


CASES = {
    "digits-pca5": (lambda: to.read(sys.argv[3]), {}),
    "rank-40": (lambda: normal(10_000, 40), {}),
    "rank-100": (lambda: normal(1000, 100), {}),
    "texts": (texts, {}),
    "digits-64": (digits, {"time_limit": 60}),
    "budget": (lambda: normal(1000, 5), {"budget": 5}),
    "targets": (lambda: normal(1000, 5), {"targets": range(10)}),
}

make, keywords = CASES[sys.argv[2]]
instance = make()
to.teach(to.families.polygon_tower(3), presolve=False)  # pays for the imports
started = time.perf_counter()
lesson = to.teach(instance, **keywords)
seconds = time.perf_counter() - started
answer = f"{lesson.size}, at least {lesson.lower_bound}"
if lesson.determined is not None:
    answer = f"{lesson.determined.sum()} determined"
print(json.dumps([seconds, answer]))
