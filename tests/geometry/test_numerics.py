"""Changes that leave the mathematics alone must leave the lesson alone."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse

import teachopt as to
from teachopt.geometry import rays as rays_module
from teachopt.geometry.cone import Cone
from teachopt.geometry.differences import differences
from teachopt.geometry.presolve.certificates import alone_in_sign
from teachopt.geometry.rays import interior_or_conflict, merge_directions
from teachopt.solvers.run import Run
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


@pytest.mark.filterwarnings("error")
def test_float32_with_an_offset_is_charged_only_its_rounding():
    vectors = [[2, 1, -1], [7, -4, 9], [4, -4, 5], [7, 3, -3]]
    instance = against_zero(vectors, 18000.5, "f4")
    lesson = to.teach(instance)
    assert lesson.size == len(oracle.ray_indices(vectors)) == 4
    assert lesson.status == "optimal"
    assert to.verify(instance, lesson).valid


def test_a_constant_column_changes_neither_exactness_nor_precision(tmp_path):
    assert (
        to.teach(
            with_constant(against_zero([[10**7, 10**7 + 1], [10**7 + 1, 10**7 + 2]]), 0.5)
        ).size
        == 2
    )
    for units in ([0.1234, 0.777], [1.5234e2, 9.592e2]):
        one_ray = against_zero(
            np.outer([1, 3, 7, 11], [1, 3]) * np.array(units) * 1.2345, dtype="f4"
        )
        assert to.teach(with_constant(one_ray, np.float32(0.1))).size == 1
        # Text has no dtype, so it is read as float64.
        to.write(one_ray, tmp_path / "a.csv")
        assert to.teach(to.read(tmp_path / "a.csv"), tolerance=2.4e-7).size == 1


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


def exact_rays(vectors):
    return oracle.ray_indices([[Fraction(x) for x in row] for row in np.asarray(vectors).tolist()])


def rounded_ray(count=8):
    """Multiples of one vector, each rounded to float32 and widened again."""
    lengths = np.random.default_rng(0).uniform(0.5, 2, (count, 1))
    return (lengths * [1, 0.3]).astype("f4").astype(float)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("dtype", "bits"), [("f2", 12), ("f4", 26), ("f4", 50), ("f8", 61)])
@pytest.mark.parametrize("seed", range(4))
def test_whole_numbers_are_exact_in_any_dtype(dtype, bits, seed):
    step = 2 ** (bits - np.finfo(dtype).nmant)
    whole = 2**bits + step * np.random.default_rng(seed).integers(0, 9, (6, 3))
    rays = exact_rays(whole)
    for tolerance in (None, 0):
        assert to.extreme_rays(whole.astype(dtype), tolerance=tolerance).indices == rays
        instance = against_zero(whole, dtype=dtype)
        for each in (instance, with_constant(instance, 0.1)):
            assert to.teach(each, tolerance=tolerance).states == rays


@pytest.mark.filterwarnings("error")
def test_prices_beside_a_time_keep_their_digits():
    prices = 30_001_000 + 10_000_000 * np.arange(4.0)
    features = np.zeros((4, 2, 2)) + 1_600_000_000
    features[:, :, 0] = np.column_stack([prices + 9_000_002, prices])
    features[:, 0, 1] += [-40, 70, 0, 10]
    for cents in (0, 0.5):
        assert to.teach(to.LinearInstance(features + cents, [0] * 4)).states == (0, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fine", [[[1, 1 + 1e-9], [1, 1]], [[10**7, 10**7 + 1], [10**7] * 2]])
@pytest.mark.parametrize("width", [4, 200])
def test_short_values_in_float64_blur_no_other_column(fine, width):
    vectors = np.zeros((8, width))
    vectors[:6, 0] = rounded_ray(6)[:, 0]
    vectors[6:, 1:3] = fine
    rays = exact_rays(vectors[:, :3])
    assert to.extreme_rays(vectors).indices == to.teach(against_zero(vectors)).states == rays


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_the_dtype_decides_whether_rounded_copies_are_one_ray(storage):
    doubles = np.pad(rounded_ray(), ((0, 0), (0, 10)))
    for vectors, size in ((doubles, 2), (doubles.astype("f4"), 1)):
        assert len(to.extreme_rays(storage(vectors)).indices) == size
        instance = against_zero(vectors)
        halves = to.ChunkedInstance([instance, against_zero(2 * vectors)])
        assert to.teach(instance).size == to.teach(halves).size == size
        assert to.teach(instance, tolerance=0).states == exact_rays(rounded_ray())
        assert to.teach(instance, tolerance=2.4e-7).size == 1
    assert not to.verify(against_zero(doubles), [0]).valid


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("seed", range(5))
def test_rounding_that_changes_nothing_is_silent(seed, dtype):
    random = np.random.default_rng(seed)
    vectors = np.column_stack([random.random((9, 2), "f4") / 3, random.integers(1, 9, 9)])
    vectors = vectors.astype(dtype)
    instance = against_zero(vectors)
    assert to.teach(instance).states == to.extreme_rays(vectors).indices == exact_rays(vectors)
    assert to.teach(to.ChunkedInstance([instance])).states == exact_rays(vectors)


def with_offsets(vectors, offsets, dtype):
    return against_zero(np.array(vectors), np.array(offsets, float)[:, None], dtype)


# In each, these states teach only if the noise hides the last one.
TOO_COARSE = {
    "a wide span": (against_zero([[2.5, 3e8], [2.5, 0.2], [2.5, 0.1]], dtype="f4"), [0, 1]),
    "an offset": (against_zero([[1, 2], [2, 1], [2, 63 / 64]], 70_000.5, "f4"), [0, 1]),
    "an offset in float64": (against_zero([[1, 2], [1, 2.04]], 1e12 + 0.5), [0]),
    "float16": (against_zero([[0.5, 0.75], [0.5, 0.751]], dtype="f2"), [0]),
    "large whole numbers": (
        against_zero([[10**7, 10**7 + 1, 0.3], [10**7 + 1, 10**7 + 2, 0.3]], dtype="f4"),
        [0],
    ),
    "an entry within its allowance": (
        with_offsets([[0.5, 0], [0.5, 1 / 128]], [[0, 70_000.5]] * 2, "f4"),
        [0],
    ),
    "a precise ray between noisy ones": (
        with_offsets(
            [[1, 0, 1], [0, 1, 1], [0, 0, 1], [0.502, 0.502, 1]],
            [[70_000.5] * 3] * 3 + [[0] * 3],
            "f4",
        ),
        [0, 1, 2],
    ),
}
REFUSAL = r"too coarse to decide whether .* Pass tolerance=0 .* or tolerance=\d.*--tolerance"


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize(("instance", "too_few"), TOO_COARSE.values(), ids=TOO_COARSE)
def test_a_ray_that_hangs_on_coarse_noise_is_refused(instance, too_few, presolve):
    for each in (instance, to.ChunkedInstance([instance])):
        with pytest.raises(to.InputError, match=REFUSAL):
            to.teach(each, presolve=presolve)
        with pytest.raises(to.InputError, match=REFUSAL):
            to.verify(each, too_few, presolve=presolve)
    with pytest.raises(to.InputError, match=REFUSAL):
        to.build_model(instance, "set-cover", presolve=presolve)
    rays = exact_rays(instance.features[:, 0].astype(float) - instance.features[:, 1])
    assert to.teach(instance, tolerance=0).states == rays
    assert to.verify(instance, rays).valid
    assert not to.verify(instance, too_few, tolerance=0).valid


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_a_refusal_names_the_row_and_both_tolerances_settle_it(storage):
    vectors = np.zeros((4, 40), "f4")
    vectors[1:, :2] = [[2.5, 3e8], [2.5, 0.2], [2.5, 0.1]]
    with pytest.raises(to.InputError, match=r"whether row 2 is an .* tolerance=2.4e-07"):
        to.extreme_rays(storage(vectors))
    assert to.extreme_rays(storage(vectors), tolerance=0).indices == (1, 3)
    assert to.extreme_rays(storage(vectors), tolerance=2.4e-7).indices == (1, 2)


def test_a_refusal_counts_states_across_chunks():
    chunks = [against_zero([[1, 1]] * 10), TOO_COARSE["a wide span"][0]]
    with pytest.raises(to.InputError, match="a difference of state 11 is"):
        to.teach(to.ChunkedInstance(chunks))


def test_the_command_line_refuses_until_it_has_a_tolerance(cli, tmp_path):
    to.write(TOO_COARSE["an offset"][0], tmp_path / "a.npz")
    code, _, error = cli("teach", tmp_path / "a.npz")
    assert code != 0
    assert "--tolerance" in error
    assert cli("teach", tmp_path / "a.npz", "--tolerance", "0")[0] == 0


def test_a_coarse_row_elsewhere_does_not_make_rays_of_a_face():
    corners = np.array([[1, 0.2, 0.3], [0.2, 1, 0.3], [1e-5, 1e-5, 1]])
    shares = np.random.default_rng(0).uniform(0.1, 1, (20, 2))
    instance = against_zero(np.vstack([corners, shares @ corners[:2]]), dtype="f4")
    assert differences(instance, None).coarse.nonzero()[0].tolist() == [2]
    assert to.teach(instance, tolerance=0).size > 3
    lesson = to.teach(instance)
    assert lesson.states == (0, 1, 2)
    assert to.verify(instance, lesson).proved


def test_a_stop_in_the_second_reading_leaves_a_valid_lesson_and_no_optimum(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(rays_module, "_require_same_as_given", interrupt)
    for name in ("a wide span", "an offset", "a precise ray between noisy ones"):
        instance, _ = TOO_COARSE[name]
        lesson = to.teach(instance)
        assert (lesson.status, lesson.stats["stopped"]) == ("feasible", "interrupt")
        assert to.verify(instance, lesson).valid
        assert to.verify(instance, lesson.states, tolerance=0).valid


def test_a_conflict_among_coarse_rows_names_the_tolerance():
    vectors = np.array([[1.5, 1e-8], [-1.5, 1e-8], [0, 1]], "f4")
    instance = against_zero(vectors)
    for each in (instance, to.ChunkedInstance([instance])):
        with pytest.raises(to.NotRealizableError, match="tolerance=0"):
            to.teach(each)
    with pytest.raises(to.NotRealizableError, match="tolerance=0"):
        to.extreme_rays(vectors)
    with pytest.raises(to.InputError, match=REFUSAL):
        to.realizable_part(instance)
    assert to.teach(instance, tolerance=0).states == (0, 1)
    with pytest.raises(to.NotRealizableError, match=r"cancel$"):
        to.extreme_rays(np.vstack([rounded_ray(), -rounded_ray()]).astype("f4"))


def test_no_state_is_dropped_for_its_rounding_alone():
    x = np.float32(0.7)
    features = np.zeros((9, 2, 1), "f4")
    features[:8, 0, 0] = rounded_ray()[:, 0]
    features[8, :, 0] = np.nextafter(x, x + 1), x
    instance = to.LinearInstance(features, [0] * 9)
    with pytest.raises(to.NotRealizableError, match=r"same features.*tolerance=0"):
        to.teach(instance)
    with pytest.raises(to.InputError, match="whether state 8 must be set aside"):
        to.teach(instance, on_conflict="drop")
    assert to.teach(instance, on_conflict="drop", tolerance=2.4e-7).dropped.states == (8,)
    assert not to.teach(instance, on_conflict="drop", tolerance=0).dropped.states


def test_a_true_conflict_among_coarse_rows_is_still_dropped():
    part = to.realizable_part(against_zero([[0.5], [0.75], [-0.5], [0]], dtype="f2"))
    assert (part.dropped, part.status) == ((2, 3), "optimal")


def test_whole_rewards_and_scores_tie_only_when_equal(tmp_path):
    even = np.full((2, 2, 2), 0.5, np.float32)
    rewards = np.array([[40_001_000, 40_001_004], [50_003_000, 50_003_004]], "f4")
    assert to.adapters.from_mdp(even, rewards, lambda _, a: a, discount=0).policy.tolist() == [1, 1]
    stamp = 17 * 10**17
    (tmp_path / "a.csv").write_text(f"state,action,chosen,t\n0,0,1,{stamp}\n0,1,0,{stamp + 1}")
    assert to.read(tmp_path / "a.csv", weights=[1]).policy.tolist() == [1]


@pytest.mark.filterwarnings("error")
def test_short_values_in_float64_tie_neither_actions_nor_priors(tmp_path):
    low = rounded_ray()[:, 0].astype("f4")
    table = np.column_stack([low, np.nextafter(low, 2 * low)]).astype(float)
    planned = to.adapters.from_mdp(np.full((8, 2, 8), 1 / 8), table, lambda _, a: a, discount=0.5)
    rows = [f"{s},{a},{a},{x!r}" for s, row in enumerate(table.tolist()) for a, x in enumerate(row)]
    (tmp_path / "a.csv").write_text("\n".join(["state,action,chosen,x", *rows]))
    scored = to.read(tmp_path / "a.csv", weights=[1])
    assert planned.policy.tolist() == scored.policy.tolist() == [1] * 8
    assert to.WSCLearner(table.T / 16, replacement=True).guess([]) == 1


@pytest.mark.parametrize("width", [3, 100])
def test_a_lone_sign_within_the_noise_of_others_is_no_ray(width):
    features = np.zeros((4, 2, width))
    features[:, 0, :3] = 0.7 * np.array([[1, 1, 1e-12], [1, 0, 0], [0, 1, 0], [1, 1, -1]])
    features[1, :, 0] += 1e5 + 0.1
    features[2, :, 1] += 1e5 + 0.1
    instance = to.LinearInstance(features, [0] * 4)
    for presolve in (True, False):
        assert to.teach(instance, presolve=presolve).states == (1, 2, 3)


def test_one_hot_fractions_are_all_alone_in_sign():
    instance = to.LinearInstance(0.7 * sparse.eye_array(3000, format="csr"), [0] * 1000)
    cone = differences(instance, None).cone
    assert alone_in_sign(cone, interior_or_conflict(cone, Run())).all()


@pytest.mark.parametrize("seed", range(10))
def test_every_row_is_within_noise_of_its_leader(seed):
    random = np.random.default_rng(seed)
    unit = np.column_stack([np.ones(300), 0.5 + 1e-6 * random.random((300, 2))])
    noise = 10 ** random.uniform(-8, -6.5, 300)
    leaders, place = merge_directions(Cone(unit, unit, noise, np.ones(3), np.ones(300)))
    assert len(leaders) < 300
    assert (abs(unit - unit[leaders[place]]).max(axis=1) <= noise + noise[leaders[place]]).all()


def test_a_huge_offset_hides_no_ray_in_float64():
    features = np.array([[[1, y], [0, 0]] for y in (2, 2.01)]) + (10**12 + 0.5)
    instance = to.LinearInstance(features, [0, 0])
    with pytest.raises(to.InputError, match="tolerance=0"):
        to.teach(instance)
    assert to.teach(instance, tolerance=0).size == 2
