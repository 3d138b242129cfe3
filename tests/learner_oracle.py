"""Named learners from their definitions, and every lesson tried. It shares no code with teachopt.

A learner here maps the rows seen to a mask of the rows that it gets right.
"""

import warnings
from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy.optimize import linprog, minimize


def nearest_neighbor(X, y):
    """Exact for whole numbers."""
    distances = ((X[:, None] - X) ** 2).sum(axis=2)

    def right(seen):
        def is_right(row):
            least = min((distances[row, other] for other in seen), default=None)
            return {y[other] for other in seen if distances[row, other] == least} == {y[row]}

        return np.array([is_right(row) for row in range(len(y))])

    return right


def class_differences(X, y):
    rows, classes = np.column_stack([X, np.ones(len(X))]), sorted(set(y))
    unit = dict(zip(classes, np.eye(len(classes)), strict=True))
    return [
        [np.kron(unit[own] - unit[other], row) for other in classes if other != own]
        for row, own in zip(rows, y, strict=True)
    ]


def policy_differences(features, best):
    return [
        [rows[good] - rows[bad] for good in np.flatnonzero(marks) for bad in np.flatnonzero(~marks)]
        for rows, marks in zip(features, best, strict=True)
    ]


def max_margin(differences):
    """For small whole numbers, whose margins are zero or far from it."""
    width = len(next(vector for vectors in differences for vector in vectors))

    def right(seen):
        shown = np.array([vector for row in seen for vector in differences[row]], float)
        weight = np.zeros(width)
        if len(shown):
            start = linprog(weight, -shown, -np.ones(len(shown)), bounds=(None, None))
            if not start.success:
                return np.zeros(len(differences), bool)
            fits = {"type": "ineq", "fun": lambda w: shown @ w - 1, "jac": lambda _: shown}
            weight = minimize(
                lambda w: (w @ w, 2 * w), start.x, jac=True, constraints=fits, tol=1e-14
            ).x
        return np.array([all(vector @ weight > 1e-5 for vector in own) for own in differences])

    return right


def estimator(make, X, y):
    def right(seen):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                return make().fit(X[list(seen)], y[list(seen)]).predict(X) == y
            except ValueError:
                return np.zeros(len(y), bool)

    return right


def every_outcome(right, count):
    subsets = (seen for size in range(count + 1) for seen in combinations(range(count), size))
    return {seen: right(seen) for seen in subsets}


def scores(outcomes, y, *, shown=(), forbidden=(), targets=None, budget=None, per_class=None, **_):
    """Each allowed lesson, with the exact share of targets that are right after it."""
    targets = list(range(len(y)) if targets is None else targets)
    least, most = per_class or (0, None)
    found = {}
    for seen, is_right in outcomes.items():
        added = tuple(row for row in seen if row not in shown)
        counts = Counter(y[row] for row in added)
        if not set(shown) <= set(seen) or set(added) & set(forbidden):
            continue
        if budget is not None and len(added) > budget:
            continue
        if all(least <= counts[label] <= (len(y) if most is None else most) for label in set(y)):
            found[added] = Fraction(int(is_right[targets].sum()), len(targets))
    return found
