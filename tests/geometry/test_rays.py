import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

import teachopt as to
from tests import linear_oracle as oracle


def rays_by_linprog(vectors):
    """For vectors in general position."""
    return tuple(
        row
        for row, vector in enumerate(vectors)
        if linprog(
            np.zeros(len(vectors) - 1), A_eq=np.delete(vectors, row, 0).T, b_eq=vector
        ).status
    )


@settings(max_examples=150)
@given(oracle.seeds, st.integers(1, 4), st.integers(0, 9), st.booleans())
def test_small_integer_cones(seed, width, count, presolve):
    vectors = np.random.default_rng(seed).integers(-2, 3, (count, width))
    vectors[:, 0] = abs(vectors[:, 0])
    if oracle.is_pointed([tuple(row) for row in vectors.tolist() if any(row)]):
        found = to.extreme_rays(vectors, presolve=presolve)
        assert (found.indices, found.status) == (oracle.ray_indices(vectors.tolist()), "optimal")
    else:
        with pytest.raises(to.NotRealizableError, match="line"):
            to.extreme_rays(vectors, presolve=presolve)


@settings(max_examples=60)
@given(oracle.seeds, st.sampled_from([10**6, 10**9, 10**13, 10**17]), st.booleans())
def test_integers_are_exact_where_floats_are_in_doubt(seed, large, presolve):
    random = np.random.default_rng(seed)
    vectors = random.integers(-2, 3, (7, 3)) + large * random.integers(0, 3, (7, 3))
    vectors[:, 0] += large
    found = to.extreme_rays(vectors, presolve=presolve)
    assert found.indices == oracle.ray_indices(vectors.tolist())


@pytest.mark.parametrize("large", [10**9, 2**53, 10**18])
def test_neighbors_among_large_integers(large, solver):
    vectors = [[large, 1], [large + 1, 1], [large + 2, 1], [2 * large + 4, 2]]
    assert to.extreme_rays(vectors, solver=solver).indices == (0, 2)
    almost_a_line = [[large, large + 1], [-large - 1, -large - 2], [-1, -1]]
    assert to.extreme_rays(almost_a_line, solver=solver).indices == (0, 1)


@pytest.mark.parametrize("width", [2, 3, 4, 5, 6])
def test_large_clouds_match_qhull(width):
    points = np.random.default_rng(width).standard_normal((12_000, width - 1))
    expected = ConvexHull(points).vertices if width > 2 else [points.argmin(), points.argmax()]
    found = to.extreme_rays(np.column_stack([points, np.ones(len(points))]))
    assert found.indices == tuple(sorted(expected))


@pytest.mark.parametrize("width", [7, 10, 14])
def test_higher_ranks_match_one_lp_a_vector(width):
    random = np.random.default_rng(width)
    vectors = random.random((150, width)) * random.random((150, 1)) ** 2 + [1, *[0] * (width - 1)]
    assert to.extreme_rays(vectors).indices == rays_by_linprog(vectors)


@pytest.mark.parametrize("scale", [1, 0.1])
@pytest.mark.parametrize("width", [3, 4, 5, 8])
def test_points_on_the_faces_of_a_cube_are_not_rays(width, scale):
    grid = np.indices([3] * (width - 1)).reshape(width - 1, -1).T
    found = to.extreme_rays(np.column_stack([grid, np.ones(len(grid), int)]) * scale)
    assert found.indices == tuple(np.flatnonzero((grid != 1).all(axis=1)))


@pytest.mark.parametrize("scale", [1, 0.3])
def test_a_wide_sparse_block_goes_to_the_model(scale):
    """The differences of an order on 200 items: the rays are the neighboring pairs."""
    pairs = [(low, low + step) for step in (1, 2, 7) for low in range(200 - step)]
    vectors = sparse.lil_array((len(pairs), 200))
    for row, pair in enumerate(pairs):
        vectors[row, list(pair)] = scale, -scale
    found = to.extreme_rays(vectors)
    assert found.indices == tuple(range(199))
    assert found.stats["solver_calls"] > 0


def test_no_vectors_and_zero_vectors():
    assert to.extreme_rays(np.zeros((0, 3))).indices == ()
    assert to.extreme_rays(np.zeros((2, 3))).indices == ()
    assert to.extreme_rays([[0, 0], [0.5, 0.25]]).indices == (1,)


@pytest.mark.parametrize("presolve", [True, False])
def test_cones_that_break_other_tools(outside_data, presolve, solver):
    for name, cone in json.loads((outside_data / "cones.json").read_text()).items():
        if cone["extreme"] is None:
            with pytest.raises(to.NotRealizableError):
                to.extreme_rays(cone["vectors"], presolve=presolve, solver=solver)
        else:
            found = to.extreme_rays(cone["vectors"], presolve=presolve, solver=solver)
            assert list(found.indices) == cone["extreme"], name
