"""Memory follows the features in use, and results keep the user's columns."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import teachopt as to
from teachopt.lessons.lesson import stored_rays, with_rays

HUGE = 4 * 10**8


@pytest.fixture
def little_memory():
    to.verify(hashed(10), [0])  # so that imports are not traced
    tracemalloc.start()
    yield
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < HUGE / 4


def hashed(width):
    """The differences are (1, 0), (0, 1) and their sum, in columns 3 and the last."""
    cells = [0, 2, 4, 4], [3, width - 1, 3, width - 1]
    return to.LinearInstance(sparse.csr_array(([1] * 4, cells), shape=(6, width)), [0] * 3)


def test_hashed_features(little_memory, tmp_path):
    instance = hashed(HUGE)
    assert to.extreme_rays(instance.features).indices == (0, 2)
    lesson = to.teach(instance)
    assert (lesson.states, lesson.status) == ((0, 1), "optimal")
    assert [ray["columns"] for ray in lesson.to_dict()["rays"]] == [[3], [HUGE - 1]]
    assert list(lesson.to_frame(instance))[2:] == ["x4", f"x{HUGE}"]
    to.write(lesson, tmp_path / "lesson.json")
    assert to.verify(instance, to.read(tmp_path / "lesson.json"))
    weights = to.verify(instance, [0]).counterexample.weights
    assert weights[3] > 0 >= weights.get(HUGE - 1, 0)
    with pytest.raises(to.LimitError, match="features, each of which needs a weight"):
        to.realizable_part(instance)


@pytest.mark.parametrize("learner", [None, "max-margin", "nearest-neighbor"])
def test_a_hashed_pool(little_memory, learner):
    cells = range(4), [7, 7, HUGE // 3 - 1, HUGE // 3 - 1]
    X = sparse.csr_array(([1.0, 2, 1, 3], cells), shape=(4, HUGE // 3))
    wide, narrow = to.Pool(X, list("aabb")), to.Pool([[1, 0], [2, 0], [0, 1], [0, 3]], list("aabb"))
    lesson = to.teach(wide, learner=learner)
    assert to.verify(wide, lesson)
    assert to.verify(narrow, lesson.states, learner=learner)
    assert lesson.size == to.teach(narrow, learner=learner).size


def test_results_keep_the_columns():
    instance = hashed(5000)
    lesson = to.teach(instance)
    assert np.argwhere(lesson.rays).tolist() == [[0, 3], [1, 4999]]
    errs = instance.features[::2] @ lesson.certificate.weights.T <= 0
    assert errs.tolist() == [[True, False], [False, True], [False, False]]
    assert to.verify(instance, lesson).proved
    weights = to.verify(instance, [0]).counterexample.weights
    assert weights.shape == (5000,)
    assert weights[3] > 0 >= weights[4999]


def test_false_rays_are_not_narrowed_into_true_ones():
    lesson = to.teach(hashed(5000))
    stray = sparse.csr_array(([1], ([0], [77])), shape=(2, 5000))
    forged = with_rays(lesson, stored_rays(lesson) + stray)
    assert "ray 0 is not a difference" in to.verify(hashed(5000), forged).reason
    assert "5000 features, not 6000" in to.verify(hashed(6000), lesson).reason


def test_measurements_are_refused_as_classes(little_memory):
    random = np.random.default_rng(0)
    X = random.random((4000, 10))
    with pytest.raises(to.LimitError, match="4,000 different labels, which look like measure"):
        to.adapters.from_classifier(random.random(4000), X)
    with pytest.raises(to.LimitError, match="identifiers"):
        to.teach(to.Pool(X, range(4000)))
    assert len(to.adapters.from_classifier(random.random(20), X[:20]).actions) == 20
