"""Dense cones beyond Qhull's reach, and the certificate that drops their inner vectors."""

import itertools

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import teachopt as to
from teachopt.geometry import rays
from teachopt.geometry.cone import scaled_cone
from teachopt.geometry.presolve.certificates import in_interior
from teachopt.solvers.run import Run
from tests.geometry.test_rays import rays_by_linprog


def half_space(seed, count, width):
    """Normal vectors, turned to one side of a plane. Their section has far outliers."""
    vectors = np.random.default_rng(seed).standard_normal((count, width))
    vectors[:, 0] = abs(vectors[:, 0])
    return vectors


def against_zero(vectors):
    return to.LinearInstance(np.stack([vectors, 0 * vectors], axis=1), [0] * len(vectors))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["float", "whole", "dependent"])
def test_rays_match_one_lp_a_vector_and_keep_their_weights(kind, seed):
    vectors = half_space(seed, 260, 8 + 4 * seed)
    if kind != "float":
        vectors = np.ceil(1000 * vectors).astype(int)
    expected = rays_by_linprog(vectors)
    if kind == "dependent":
        vectors = np.column_stack([vectors, vectors[:, 1] - vectors[:, 2]])
    instance = against_zero(vectors)
    lesson = to.teach(instance)
    assert (lesson.states, lesson.stats["solver_calls"]) == (expected, 1)
    products = vectors[list(expected)] @ np.transpose(lesson.certificate.weights)
    assert ((products > 1e-7).sum(axis=1) == len(expected) - 1).all()
    assert to.verify(instance, lesson).valid


@pytest.mark.parametrize("dtype", ["i8", "f8", "f4"])
def test_inner_points_and_points_on_faces_all_go(dtype):
    random = np.random.default_rng(0)
    corners = 12 * np.vstack([np.eye(9, dtype=int), -np.eye(9, dtype=int)])
    mixes = [corners[random.integers(18, size=(200, size))].mean(axis=1) for size in (2, 3, 12)]
    points = np.vstack([corners, *mixes])
    vectors = np.column_stack([points, np.ones(len(points))]) * (1 if dtype == "i8" else 0.7)
    found = to.extreme_rays(vectors.astype(dtype))
    assert (found.indices, found.status) == (tuple(range(18)), "optimal")


@pytest.mark.parametrize("large", [10**6, 10**12, 10**17])
def test_a_whole_vector_just_past_a_facet_is_a_ray(large):
    inner = np.random.default_rng(0).integers(1, 50, (300, 8))
    # Each has one negative entry, in a column of its own. The unit vectors stay extreme.
    past = large * (1 - np.eye(8, dtype=int)) - np.eye(8, dtype=int)
    mixing = np.triu(np.ones((8, 8), int))
    vectors = np.vstack([np.eye(8, dtype=int), past[:3], inner]) @ mixing
    assert to.extreme_rays(vectors).indices == tuple(range(11))


def test_only_a_vector_strictly_inside_passes_whatever_weights_are_proposed():
    large = 10**17
    square = [[1, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]]
    inside, on_face, outside = [1, 0, 2], [1, 0, 1], [large + 1, 0, large]
    cone = scaled_cone(np.array([*square, inside, on_face, outside]))
    rows, support = np.array([4, 5, 6, 0]), np.arange(4)
    for least in (1e-20, 1e-16, 1e-8, 0.1):
        weights = np.tile([0.5, 0.5, least, least], (4, 1))
        assert in_interior(cone, rows, support, weights).tolist() == [True, False, False, False]


def test_a_flat_support_holds_nothing():
    cone = scaled_cone(np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [10**17, 10**17, 1], [0, 0, 1]]))
    assert not in_interior(cone, np.array([3]), np.arange(3), np.full((1, 3), 0.5)).any()


@pytest.mark.parametrize("seed", range(12))
def test_outliers_do_not_keep_a_low_rank_from_qhull(seed, monkeypatch):
    monkeypatch.setattr(rays, "decide_by_nearest_points", lambda *_: None)
    monkeypatch.setattr("teachopt.geometry.presolve.hull._MOST_POINTS", {3: 5_000})
    vectors = half_space(seed, 20_000, 4)
    found = to.extreme_rays(vectors)
    expected = ConvexHull(vectors[:, 1:] / vectors[:, :1]).vertices
    assert (found.indices, found.stats["solver_calls"]) == (tuple(sorted(expected)), 0)


def test_a_stop_at_any_check_loses_no_ray(monkeypatch):
    vectors = half_space(0, 260, 8)
    expected, check = set(rays_by_linprog(vectors)), Run.check
    for allowed in itertools.count(0, 15):
        checks = itertools.count()

        def stop_in_time(run, checks=checks, allowed=allowed):
            if next(checks) >= allowed:
                run.stopped = "time_limit"
            check(run)

        monkeypatch.setattr(Run, "check", stop_in_time)
        found = to.extreme_rays(vectors)
        assert found.status == "unknown" or expected <= set(found.indices)
        if found.status == "optimal":
            break
    assert allowed > 30
    assert set(found.indices) == expected
