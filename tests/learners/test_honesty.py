"""What a lesson reports is what the learner that the user runs will do."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import teachopt as to

pytestmark = pytest.mark.usefixtures("little_effort")
WINE = to.Pool(scale(load_wine().data), load_wine().target)
LINE = to.Pool([[0.0, 0], [1, 0], [8, 1], [9, 2]], [0, 0, 1, 1])


def score(learner, rows, pool=WINE):
    return clone(learner).fit(pool.X[list(rows)], pool.y[list(rows)]).score(pool.X, pool.y)


def test_a_random_learner_is_judged_on_fresh_seeds():
    lesson = to.teach(WINE, learner=DecisionTreeClassifier(), budget=6)
    first = lesson.stats["fresh_seed"]
    trees = [DecisionTreeClassifier(random_state=seed) for seed in range(first, first + 20)]
    assert first >= 8
    assert lesson.agreement == pytest.approx(np.mean([score(one, lesson.states) for one in trees]))
    verdict = to.verify(WINE, lesson)
    assert (lesson.status, verdict.valid, verdict.proved) == ("feasible", True, False)


def test_a_seed_that_was_set_is_kept():
    tree = DecisionTreeClassifier(random_state=7)
    lesson = to.teach(WINE, learner=tree, budget=6, seed=1)
    assert lesson.agreement == score(tree, lesson.states)


def test_the_curve_is_that_of_the_order():
    learner = Perceptron(max_iter=1, shuffle=False, tol=None, random_state=0)
    lesson = to.teach(WINE, learner=learner, budget=6)
    assert lesson.curve[-2:] == (score(learner, lesson.order[:-1]), score(learner, lesson.order))
    assert lesson.curve[-1] == lesson.agreement


def test_random_picks_keep_the_quota():
    """Any one row of each class is enough here, and a free pick mostly misses the rare class."""
    pool = to.Pool([[row] for row in range(30)] + [[100]], [0] * 30 + [1])
    assert to.teach(pool, learner="nearest-neighbor", per_class=1).random_agreement == 1


def test_equal_rows_of_two_classes_are_named():
    pool = to.Pool([[2], [6], [6]], ["no", "yes", "no"], states=["k1", "k2", "k3"])
    lines = str(to.teach(pool, learner="nearest-neighbor")).splitlines()
    assert any("k2" in line and "k3" in line for line in lines)


def test_train_fits_the_lessons_own_learner():
    lesson = to.teach(WINE, learner=GaussianNB(), budget=9)
    trained = to.train(WINE, lesson)
    assert trained.model.score(WINE.X, WINE.y) == lesson.agreement
    assert trained.disagreement == pytest.approx(1 - lesson.agreement)


def test_a_precomputed_kernel_is_refused():
    with pytest.raises(to.InputError, match="precomputed"):
        to.teach(to.Pool(LINE.X @ LINE.X.T, LINE.y), learner=SVC(kernel="precomputed"))


def test_a_frozen_model_is_left_alone():
    mine = PCA(1).fit(LINE.X)
    to.teach(LINE, learner=make_pipeline(FrozenEstimator(mine), KNeighborsClassifier(1)))
    assert mine.random_state is None


def test_a_saved_learner_may_have_an_infinite_setting(tmp_path):
    to.write(to.teach(LINE, learner=LogisticRegression(C=np.inf)), tmp_path / "lesson.json")
    assert to.verify(LINE, to.read(tmp_path / "lesson.json")).valid


def test_calls_in_threads_put_the_warning_filters_back():
    before = list(warnings.filters)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda size: to.teach(WINE, learner=GaussianNB(), budget=size), (6, 7, 9)))
    assert warnings.filters == before


@pytest.mark.parametrize("seed", range(3))
def test_nearest_neighbor_is_never_worse_than_harts_rule(seed):
    random = np.random.default_rng(seed)
    X = random.random((1200, 3))
    y = (X[:, 0] + random.normal(0, 0.05, 1200)) * 3 // 1
    kept, size = [0], 0
    while size < len(kept):
        size = len(kept)
        for row in range(len(y)):
            if y[kept[((X[kept] - X[row]) ** 2).sum(axis=1).argmin()]] != y[row]:
                kept.append(row)
    pool = to.Pool(X, y)
    lesson = to.teach(pool, learner="nearest-neighbor")
    assert lesson.size < size
    assert score(KNeighborsClassifier(1), lesson.states, pool) == 1


def test_max_margin_with_too_many_classes_is_undecided():
    pool = to.Pool(*make_blobs(1200, 20, centers=600, random_state=0))
    with pytest.warns(UserWarning, match="could not be judged"):
        assert to.teach(pool, learner="max-margin").status == "unknown"


def test_a_verdict_names_the_proved_limit():
    lesson = to.teach(LINE, learner="nearest-neighbor")
    verdict = to.verify(LINE, replace(lesson, status=to.Status.FEASIBLE, lower_bound=1))
    assert verdict.reason.endswith("a better lesson may exist: the proved limit is a size of 1")
    lesson = to.teach(LINE, learner="nearest-neighbor", budget=1)
    verdict = to.verify(LINE, replace(lesson, status=to.Status.FEASIBLE, most_determined=3))
    assert verdict.reason.endswith("a better lesson may exist: the proved limit is 75.0%")
