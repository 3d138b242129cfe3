"""Time one case of release.py on the teachopt in a folder: release_child.py FOLDER CASE [FILE]."""

import importlib
import json
import sys
import time

sys.path.insert(0, sys.argv[1])
to = importlib.import_module("teachopt")
generated = importlib.import_module("generated")


def digits() -> object:
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression

    X, y = load_digits(return_X_y=True)
    return to.adapters.from_classifier(LogisticRegression(max_iter=5000).fit(X, y), X)


CASES = {
    "digits-pca5": (lambda: to.read(sys.argv[3]), {}),
    "rank-40": (lambda: generated.normal_states(10_000, 4, 40), {}),
    "rank-100": (lambda: generated.normal_states(1000, 4, 100), {}),
    "texts": (lambda: generated.sparse_texts(2000), {}),
    "digits-64": (digits, {"time_limit": 60}),
    "budget": (lambda: generated.normal_states(1000, 4, 5), {"budget": 5}),
    "targets": (lambda: generated.normal_states(1000, 4, 5), {"targets": range(10)}),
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
