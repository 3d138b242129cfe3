"""Each learner with each option, alone and together, against every lesson tried."""

import math
from functools import cache, partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import teachopt as to
from tests import learner_oracle as oracle

COUNT = 8
OPTIONS = [
    {},
    {"accuracy": 0.75},
    {"budget": 0},
    {"budget": 2},
    {"budget": 4},
    {"per_class": (1, 2)},
    {"per_class": (2, None)},
    {"per_class": (0, 1)},
    {"shown": [0, 5]},
    {"forbidden": [1, 2, 6]},
    {"targets": [0, 3, 4, 7]},
    {"targets": [1, 2, 3], "forbidden": [1, 2, 3], "accuracy": 0.6},
    {
        "shown": [3],
        "forbidden": [3, 4],
        "targets": [0, 1, 2, 5, 6],
        "budget": 3,
        "per_class": (0, 1),
    },
    {"shown": [2], "forbidden": [7], "accuracy": 0.8, "per_class": (0, 2)},
]
ESTIMATORS = {
    "tree": partial(DecisionTreeClassifier, random_state=0),
    "three-neighbors": partial(KNeighborsClassifier, 3),  # it refuses fewer than three rows
}


@cache
def case(kind, seed):
    """Small whole numbers, so that ties and equal rows are common."""
    random = np.random.default_rng(seed)
    if kind == "policy":
        features = random.integers(-2, 3, (COUNT, 3, 3))
        values = features @ [3, -2, 1]
        best = values == values.max(axis=1, keepdims=True)
        right = oracle.max_margin(oracle.policy_differences(features, best))
        outcomes = oracle.every_outcome(right, COUNT)
        return to.LinearInstance(features, best), "max-margin", best.argmax(axis=1), outcomes
    X = random.integers(-3, 4, (COUNT, 2))
    # Odd seeds have labels by position, which a line can separate, and even seeds by chance.
    ranks = np.argsort(np.argsort(X @ [7, 1] if seed % 2 else random.random(COUNT)))
    y = ranks * (2 + seed // 2 % 2) // COUNT
    if kind in ESTIMATORS:
        learner, right = ESTIMATORS[kind](), oracle.estimator(ESTIMATORS[kind], X, y)
    elif kind == "max-margin":
        learner, right = kind, oracle.max_margin(oracle.class_differences(X, y))
    else:
        learner, right = kind, oracle.nearest_neighbor(X, y)
    is_sparse = seed % 3 == 2 and kind not in ESTIMATORS
    pool = to.Pool(sparse.csr_array(X) if is_sparse else X, y)
    return pool, learner, y, oracle.every_outcome(right, COUNT)


def check(kind, seed, options, **solving):
    instance, learner, y, outcomes = case(kind, seed)
    scores = oracle.scores(outcomes, y, **options)
    has_ties = kind == "policy" and instance.policy.sum() > COUNT
    if "per_class" in options and (has_ties or not scores):
        with pytest.raises(to.InputError, match="per_class"):
            to.teach(instance, learner=learner, **options)
        return
    lesson = to.teach(instance, learner=learner, **options, **solving)
    assert lesson.agreement == pytest.approx(float(scores[lesson.states]))
    goal = options.get("accuracy", 1)
    size = min((len(rows) for rows, share in scores.items() if float(share) >= goal), default=None)
    verdict = to.verify(instance, lesson)
    if "budget" in options:
        assert (lesson.status, scores[lesson.states]) == ("optimal", max(scores.values()))
        assert verdict.proved
    elif size is None:
        assert (lesson.status, lesson.lower_bound, verdict.valid) == ("infeasible", math.inf, False)
    else:
        assert (lesson.status, lesson.size, lesson.lower_bound) == ("optimal", size, size)
        assert verdict.proved
    if size is None and not solving:
        assert scores[lesson.states] == max(scores.values())

    targets, shown = options.get("targets", range(COUNT)), options.get("shown", [])
    seen = [tuple(sorted([*shown, *lesson.order[:end]])) for end in range(1, lesson.size + 1)]
    assert lesson.curve == pytest.approx([outcomes[rows][list(targets)].mean() for rows in seen])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["nearest-neighbor", "max-margin", "policy"])
@pytest.mark.parametrize("solving", [{}, {"presolve": False}], ids=["search", "model"])
def test_our_learners(kind, seed, solving):
    for options in OPTIONS:
        check(kind, seed, options, **solving)


@pytest.mark.parametrize(("kind", "seed"), [("tree", 2), ("three-neighbors", 1)])
def test_scikit_learn(kind, seed):
    for options in OPTIONS:
        check(kind, seed, options)


@pytest.mark.parametrize("kind", ["nearest-neighbor", "max-margin"])
def test_every_solver(kind, solver):
    for options in ({}, {"accuracy": 0.75}, {"budget": 2}):
        check(kind, 3, options, solver=solver, presolve=False)
