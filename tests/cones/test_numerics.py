"""Changes that leave the mathematics alone must leave the lesson alone."""

import numpy as np
import pytest
from hypothesis import given, settings

import teachopt as to
from tests import linear_oracle as oracle


def shuffled(features, random):
    return features[:, :, random.permutation(features.shape[2])]


def in_other_units(features, random):
    return features * 10.0 ** random.choice([-8, -3.3, 0, 8], features.shape[2])


def offset(features, random):
    return features + 4000 * np.ptp(features) * random.uniform(-1, 1, features.shape[2])


def with_redundant_features(features, random):
    mixes = features @ random.standard_normal((features.shape[2], 2))
    return np.concatenate([features, mixes, features[..., :1], 0.7 + 0 * mixes], axis=2)


def single(features, random):
    return (features * random.uniform(0.5, 2, features.shape[2])).astype(np.float32)


def single_in_a_double(features, random):
    return single(features, random).astype(np.float64)


def states_in_other_units(features, random):
    return features * 10.0 ** random.uniform(-4, 4, (len(features), 1, 1))


def everything(features, random):
    return in_other_units(offset(with_redundant_features(features, random), random), random)


CHANGES = [
    shuffled,
    in_other_units,
    offset,
    with_redundant_features,
    single,
    states_in_other_units,
    everything,
]


def changed(instance, change, seed):
    random = np.random.default_rng(seed)
    order = random.permutation(len(instance.states))
    features = change(instance.features, random)[order]
    return to.LinearInstance(features, instance.policy[order], available=instance.available[order])


@pytest.mark.parametrize("change", CHANGES)
@settings(max_examples=25)
@given(instance=oracle.small_instances, seed=oracle.seeds)
def test_small_instances(change, instance, seed):
    other = changed(instance, change, seed)
    for presolve in (True, False):
        lesson = to.teach(other, presolve=presolve)
        assert (lesson.size, lesson.status) == (oracle.smallest_lesson(instance), "optimal")
        assert to.verify(other, lesson).valid


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("change", [*CHANGES, single_in_a_double])
@pytest.mark.parametrize(
    ("family", "n", "rays", "size"), [("polygon_tower", 44, 604, 22), ("diamonds", 4, 2, 2)]
)
def test_families(family, n, rays, size, change, seed):
    instance = changed(getattr(to.families, family)(n), change, seed)
    lesson = to.teach(instance)
    assert (len(lesson.rays), lesson.size) == (rays, size)
    assert to.verify(instance, lesson).valid
    assert not to.verify(instance, lesson.states[1:]).valid


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("cliff_rowcol", 7),
        ("taxi_path_actionbias", 11),
        ("frozenlake8x8_slip_nextcell", 45),
        ("iris_logreg", 47),
        ("travelmode_clogit", 12),
        ("swissmetro_clogit_allavail", 7),
    ],
)
def test_real_instances(outside_data, name, size, change):
    instance = changed(to.read(outside_data / "linear" / f"{name}.npz"), change, 0)
    lesson = to.teach(instance)
    assert lesson.size == size
    assert to.verify(instance, lesson).valid


def test_tolerance_merges_what_rounded_text_split():
    tower = to.families.polygon_tower(12)
    rounded = to.LinearInstance(tower.features.round(6), tower.policy)
    assert to.teach(rounded).size > 6
    lesson = to.teach(rounded, tolerance=1e-6)
    assert lesson.size == 6
    assert to.verify(rounded, lesson).valid
    assert not to.verify(rounded, lesson.states).valid


def test_round_off_is_not_a_preference():
    with pytest.raises(to.NotRealizableError, match="same features"):
        to.teach(to.LinearInstance([[[0.1 + 0.2], [0.3]]], [0]))


def test_an_integer_column_stays_exact_beside_floats():
    stamp = 10**15
    features = [[[stamp + 1, 0.5], [stamp, 0]], [[stamp + 2, 0.5], [stamp, 0]]]
    assert to.teach(to.LinearInstance(features, [0, 0])).size == 2


def test_vectors_of_very_different_lengths():
    square = np.array([[1, 0, 1], [0, 1, 1], [-1, 0, 1], [0, -1, 1], [0.1, 0.1, 1]])
    lengths = np.array([[1e9], [1e-9], [1e9], [1e-9], [1]])
    assert to.extreme_rays(square * lengths).indices == (0, 1, 2, 3)


def against_zero(vectors, offset=0, dtype=None):
    features = np.stack([vectors, np.zeros_like(vectors)], axis=1) + offset
    return to.LinearInstance(features.astype(dtype or features.dtype), [0] * len(vectors))


def with_constant(instance, value):
    return to.LinearInstance(
        np.dstack([instance.features, np.full((len(instance.states), 2), value)]), instance.policy
    )


def test_float32_with_an_offset_is_charged_only_its_rounding(cli, tmp_path):
    vectors = [[2, 1, -1], [7, -4, 9], [4, -4, 5], [7, 3, -3]]
    instance = against_zero(vectors, 18000.5, "f4")
    with pytest.warns(UserWarning, match="may hide a ray"):
        assert to.teach(instance).size == len(oracle.ray_indices(vectors)) == 4
    to.write(instance, tmp_path / "a.npz")
    (line,) = cli("teach", tmp_path / "a.npz")[2].splitlines()
    assert "may hide a ray" in line


def test_a_constant_column_changes_neither_exactness_nor_precision(tmp_path):
    assert (
        to.teach(
            with_constant(against_zero([[10**7, 10**7 + 1], [10**7 + 1, 10**7 + 2]]), 0.5)
        ).size
        == 2
    )
    for units in ([0.1234, 0.777], [1.5234e8, 9.592e8]):
        one_ray = against_zero(
            np.outer([1, 3, 7, 11], [1, 3]) * np.array(units) * 1.2345, dtype="f4"
        )
        to.write(one_ray, tmp_path / "a.csv")
        for instance in (with_constant(one_ray, 0.1), to.read(tmp_path / "a.csv")):
            assert to.teach(instance).size == 1


def test_a_float_beside_a_large_integer_does_not_round_it(tmp_path):
    features = [[[10**17 + 1, 1.0], [0, 0]], [[10**17 + 2, 1], [0, 0]]]
    rows = [f"{s},{a},{1 - a},{x},{y}" for s in (0, 1) for a, (x, y) in enumerate(features[s])]
    (tmp_path / "a.csv").write_text("\n".join(["state,action,chosen,x,y", *rows]))
    for instance in (to.LinearInstance(features, [0, 0]), to.read(tmp_path / "a.csv")):
        assert to.teach(instance).size == 2
    with pytest.raises(to.InputError, match="rounded"):
        to.LinearInstance([[[10**17 + 1, 0.5], [0, 0]]], [0])


def test_a_counterexample_gives_no_weight_to_a_shared_timestamp():
    instance = with_constant(against_zero([[1, 0], [0, 1]]), 1.7e18)
    scores = instance.features @ to.verify(instance, [0]).counterexample.weights
    assert (scores[:, 0] > scores[:, 1]).tolist() == [True, False]
