"""Classrooms, a user's own learner and balanced scoring, against every lesson tried."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import teachopt as to
from tests import learner_oracle as oracle

COUNT = 8
LESSONS = [rows for size in range(COUNT + 1) for rows in combinations(range(COUNT), size)]
GOALS = [{}, {"accuracy": 0.7}, {"budget": 2}, {"budget": 3, "shown": [1], "forbidden": [2]}]


def pool_of(seed):
    """Two thirds of the rows are of one class."""
    random = np.random.default_rng(seed)
    X = random.integers(-4, 5, (COUNT, 2))
    y = np.argsort(np.argsort(X @ [9, 1] + random.normal(0, 9 * (seed % 2), COUNT))) // 3 == 0
    return to.Pool(X, y.astype(int))


def outcomes_of(learner, pool):
    if learner == "max-margin":
        right = oracle.max_margin(oracle.class_differences(pool.X, pool.y))
    elif learner == "nearest-neighbor":
        right = oracle.nearest_neighbor(pool.X, pool.y)
    else:
        right = oracle.estimator(lambda: DecisionTreeClassifier(random_state=0), pool.X, pool.y)
    return oracle.every_outcome(right, COUNT)


def share(is_right, y, scoring):
    if scoring == "accuracy":
        return Fraction(int(is_right.sum()), COUNT)
    return sum(Fraction(int(is_right[y == k].sum()), int((y == k).sum())) for k in (0, 1)) / 2


def check(pool, learner, outcomes, goal, scoring="accuracy", **solving):
    shown, left_out = goal.get("shown", []), {*goal.get("shown", []), *goal.get("forbidden", [])}
    scores = {
        rows: share(outcomes[tuple(sorted([*rows, *shown]))], pool.y, scoring)
        for rows in LESSONS
        if left_out.isdisjoint(rows) and len(rows) <= goal.get("budget", COUNT)
    }
    lesson = to.teach(pool, learner=learner, scoring=scoring, **goal, **solving)
    assert lesson.agreement == pytest.approx(float(scores[lesson.states]))
    sizes = [len(rows) for rows, score in scores.items() if score >= goal.get("accuracy", 1)]
    if "budget" in goal:
        assert (lesson.status, scores[lesson.states]) == ("optimal", max(scores.values()))
    elif sizes:
        assert (lesson.status, lesson.size) == ("optimal", min(sizes))
    else:
        assert lesson.status == "infeasible"
    assert to.verify(pool, lesson).valid == (lesson.status == "optimal")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solving", [{}, {"presolve": False}], ids=["search", "model"])
def test_a_classroom_needs_every_member_right(seed, solving):
    pool, members = pool_of(seed), ["max-margin", "nearest-neighbor"]
    one, other = (outcomes_of(member, pool) for member in members)
    for goal in GOALS:
        check(pool, members, {rows: one[rows] & other[rows] for rows in one}, goal, **solving)


def test_a_classroom_with_a_scikit_learn_member_is_saved(tmp_path):
    pool, members = pool_of(1), ["nearest-neighbor", DecisionTreeClassifier(random_state=0)]
    one, other = (outcomes_of(member, pool) for member in members)
    check(pool, members, {rows: one[rows] & other[rows] for rows in one}, {})
    to.write(to.teach(pool, learner=members), tmp_path / "lesson.json")
    assert to.verify(pool, to.read(tmp_path / "lesson.json")).proved


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("learner", ["max-margin", "nearest-neighbor"])
@pytest.mark.parametrize("solving", [{}, {"presolve": False}], ids=["search", "model"])
def test_balanced_accuracy_counts_each_class_equally(seed, learner, solving):
    pool = pool_of(seed)
    for goal in GOALS[1:]:
        check(pool, learner, outcomes_of(learner, pool), goal, "balanced_accuracy", **solving)


class Prerequisites:
    """A row is understood once all the rows of one of its sets were shown."""

    def __init__(self, seed, monotone):
        random = np.random.default_rng(seed)
        self.sets = [[set(random.choice(COUNT, 2)) for _ in range(3)] for _ in range(COUNT)]
        self.monotone = monotone

    def errors(self, shown):
        return [row for row, sets in enumerate(self.sets) if not any(s <= {*shown} for s in sets)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("monotone", [True, False])
def test_a_users_own_learner(seed, monotone):
    learner = Prerequisites(seed, monotone)
    outcomes = {rows: ~np.isin(range(COUNT), learner.errors(rows)) for rows in LESSONS}
    for goal in GOALS:
        check(pool_of(seed), learner, outcomes, goal)


class Neighbors:
    """On a ring, a row is understood once it or a neighbor was shown."""

    monotone = True

    def errors(self, shown):
        return sorted(set(range(90)) - {(row + step) % 90 for row in shown for step in (-1, 0, 1)})


def test_the_model_solves_a_monotone_learner_past_enumeration(blobs):
    lesson = to.teach(blobs, learner=Neighbors())
    assert (lesson.size, lesson.status) == (30, "optimal")
    assert "your promise" in to.verify(blobs, lesson).reason


def test_a_broken_promise_is_an_error(blobs):
    class Forgetful:
        monotone = True

        def errors(self, shown):
            return [0] if len(shown) < 10 else [0, 1]

    with pytest.raises(to.InputError, match="says that it is monotone"):
        to.teach(blobs, learner=Forgetful())


def test_one_number_is_so_many_of_each_class(blobs):
    lesson = to.teach(blobs, learner="nearest-neighbor", per_class=2)
    assert sorted(blobs.y[list(lesson.states)]) == sorted(["ash", "birch", "cedar"] * 2)
