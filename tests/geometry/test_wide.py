"""Wide sparse cones, against one linear program for each row."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

import teachopt as to
from teachopt.core.precision import column_precision
from teachopt.geometry.cone import cone_of_vectors
from teachopt.geometry.differences import differences
from teachopt.geometry.presolve import wide
from teachopt.solvers import run as run_module
from teachopt.solvers.run import Run

WIDTH = 210


def rays_by_linprog(vectors):
    """For vectors of which no two are parallel."""
    vectors = vectors[:, vectors.any(axis=0)]
    zeros = np.zeros(len(vectors) - 1)
    return tuple(
        row
        for row, vector in enumerate(vectors)
        if linprog(zeros, A_eq=np.delete(vectors, row, 0).T, b_eq=vector).status
    )


def mixed(seed, whole):
    """Independent rows, then sums of some, and sums with a part taken away."""
    random = np.random.default_rng(seed)
    base = random.integers(1, 9, (30, WIDTH)) * (random.random((30, WIDTH)) < 0.3)
    shares = np.zeros((12, 30), int)
    for row, signs in enumerate([(1, 1, 1)] * 8 + [(1, 1, -1)] * 4):
        shares[row, random.choice(30, 3, replace=False)] = signs * np.array([3, 2, 1])
    vectors = np.vstack([base, shares @ base])
    return vectors if whole else vectors * random.uniform(0.1, 10, (len(vectors), 1))


def texts(seed, rows, classes, words, length=8):
    random = np.random.default_rng(seed)
    X = sparse.random_array((rows, words), density=length / words, rng=random, format="csr")
    labels = (X @ random.standard_normal((words, classes))).argmax(axis=1)
    return to.adapters.from_classifier(labels, X)


def differences_of(instance):
    features = instance.features.toarray().reshape(len(instance.states), len(instance.actions), -1)
    pairs = [
        (state, own[best] - own[other])
        for state, (own, best) in enumerate(zip(features, instance.policy, strict=True))
        for other in range(len(own))
        if other != best
    ]
    return np.array([state for state, _ in pairs]), np.array([vector for _, vector in pairs])


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_most_rows_independent(seed, whole):
    vectors = mixed(seed, whole)
    expected = rays_by_linprog(vectors)
    found = to.extreme_rays(sparse.csr_array(vectors))
    assert (found.indices, found.status) == (expected, "optimal")
    assert 0 < found.stats["solver_calls"] <= 3 * (len(vectors) - len(expected))


def test_nearly_parallel_independent_rows_need_no_solver():
    vectors = 1 + np.random.default_rng(0).random((60, WIDTH)) / 20
    assert np.linalg.matrix_rank(vectors) == 60
    found = to.extreme_rays(sparse.csr_array(vectors))
    assert (len(found), found.stats["solver_calls"]) == (60, 0)


@pytest.mark.parametrize("corrections", [0, 8])
def test_more_rows_than_columns(monkeypatch, corrections):
    monkeypatch.setattr(wide, "_MOST_CORRECTIONS", corrections)
    monkeypatch.setattr("teachopt.geometry.rays._WIDEST_SPARSE_SECTION", 0)
    random = np.random.default_rng(1)
    vectors = np.column_stack([np.ones(70), random.standard_normal((70, 5)), np.zeros((70, 4))])
    expected = rays_by_linprog(vectors)
    found = to.extreme_rays(sparse.csr_array(vectors))
    assert found.indices == expected
    assert found.stats["solver_calls"] < len(vectors) - len(expected) / 2


@pytest.mark.parametrize(("bulge", "is_proved"), [(1e-3, True), (1e-7, False), (0, False)])
def test_a_lead_within_the_noise_proves_nothing(bulge, is_proved):
    vectors = sparse.csr_array(np.pad([[1, -1, 1], [1, 1, 1], [1, 0, 1 + bulge]], [(0, 0), (0, 9)]))
    cone = cone_of_vectors(vectors, column_precision(vectors, 1e-6))
    cut = wide.Slice(cone, np.eye(12)[0], np.zeros(3, bool), lambda *_: None)
    cut.prove(np.array([2]), np.eye(12)[[2]])
    assert cut.extreme.tolist() == [False, False, is_proved]


@pytest.mark.parametrize("classes", [2, 4])
def test_texts_are_taught_with_a_certificate_and_no_solver(classes):
    instance = texts(0, 25, classes, words=110, length=30)
    _, vectors = differences_of(instance)
    assert np.linalg.matrix_rank(vectors) == len(vectors)
    lesson = to.teach(instance)
    assert (lesson.size, len(lesson.rays), lesson.stats["solver_calls"]) == (25, len(vectors), 1)
    assert to.verify(instance, lesson).proved


def test_a_conflict_among_texts_is_named():
    X = sparse.random_array((20, 300), density=0.05, rng=np.random.default_rng(0), format="csr")
    instance = to.adapters.from_classifier([0, 1] * 10 + [1], X[[*range(20), 4]])
    with pytest.raises(to.NotRealizableError) as caught:
        to.teach(instance)
    assert sorted(caught.value.states) == [4, 20]


def test_a_stop_keeps_a_ray_for_each_state_first(monkeypatch):
    instance = texts(0, 12, 5, words=45, length=20)
    owners, vectors = differences_of(instance)
    assert set(owners[list(rays_by_linprog(vectors))]) == set(range(12))
    clock, check = SimpleNamespace(checks=0), Run.check

    def ticking(run):
        clock.checks += 1
        check(run)

    monkeypatch.setattr(run_module, "time", SimpleNamespace(monotonic=lambda: clock.checks * 1e3))
    monkeypatch.setattr(Run, "check", ticking)
    monkeypatch.setattr(wide, "_MOST_BATCH", 4)
    monkeypatch.setattr("teachopt.geometry.rays.alone_in_sign", lambda cone, _: False)
    bounds = set()
    for checks in range(1, 40):
        lesson = to.teach(instance, time_limit=checks * 1e3)
        if lesson.status != "unknown":
            assert lesson.lower_bound == max(1, min(len(lesson.rays), 12))
            bounds.add(lesson.lower_bound)
    assert {1, 12} < bounds


@pytest.mark.parametrize("kind", ["floats", "whole", "whole differences"])
def test_batches_change_no_difference(monkeypatch, kind):
    random = np.random.default_rng(0)
    features = random.integers(-3, 4, (50, 2, 12)).astype(float)
    if kind != "whole":
        features[..., 0] = random.random((50, 1))
    if kind == "floats":
        features[-1, 0, 0] += 0.1
    whole = differences(to.LinearInstance(features, [0] * 50), None).cone
    monkeypatch.setattr("teachopt.geometry.cone._SPARSE_BATCH_ENTRIES", 1)
    monkeypatch.setattr("teachopt.geometry.cone.CACHED_CELLS", 1)
    instance = to.LinearInstance(sparse.csr_array(features.reshape(100, 12)), [0] * 50)
    cone = differences(instance, None).cone
    assert np.array_equal(cone.raw.toarray(), features[:, 0] - features[:, 1])
    assert cone.exact == (kind != "floats")
    assert np.array_equal(cone.noise, whole.noise)
    batched = differences(to.LinearInstance(features, [0] * 50), None).cone
    assert np.array_equal(batched.unit, whole.unit)
    assert np.array_equal(batched.noise, whole.noise)
