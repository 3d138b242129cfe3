import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import teachopt as to
from tests import linear_oracle as oracle
from tests.policies.test_constraints import question, valid_choices


def pieces(instance, size):
    for start in range(0, len(instance.states), size):
        part = slice(start, start + size)
        features = instance.features[part]
        if start == 0:
            features = sparse.csr_array(features.reshape(-1, features.shape[2]))
        yield to.LinearInstance(features, instance.policy[part], available=instance.available[part])


@settings(max_examples=120)
@given(oracle.seeds, st.integers(1, 4), st.sets(st.sampled_from(["costs", "shown", "forbidden"])))
def test_chunks_match_brute_force(seed, size, names):
    instance, asked = question(seed, names)
    best = min((cost for cost, _ in valid_choices(instance, asked)), default=np.inf)
    lesson = to.teach(to.ChunkedInstance(pieces(instance, size)), **asked)
    assert lesson.lower_bound == pytest.approx(best)
    assert lesson.status == ("optimal" if best < np.inf else "infeasible")
    assert to.verify(instance, lesson).valid
    assert to.verify(to.ChunkedInstance(pieces(instance, size)), lesson).valid
    assert tuple(state for state, _ in lesson.demonstrations) == lesson.states


@pytest.mark.parametrize("size", [2, 4])
def test_a_conflict_within_or_across_chunks_keeps_its_indices(size):
    instance = to.LinearInstance(
        [[v, [0, 0]] for v in ([1, 0], [1, 1], [2, 1], [1, 0], [0, 1], [0, 1], [1, 1], [0, -1])],
        [0] * 8,
    )
    with pytest.raises(to.NotRealizableError) as caught:
        to.teach(to.ChunkedInstance(pieces(instance, size)))
    assert caught.value.states == (4, 7)


def test_a_memory_map_is_reopened_and_not_copied(tmp_path, monkeypatch):
    monkeypatch.setattr("teachopt.lessons.chunked_instance.CHUNK_CELLS", 1000)
    tower = to.families.polygon_tower(60)
    np.save(tmp_path / "features.npy", tower.features)
    features = np.load(tmp_path / "features.npy", mmap_mode="r")
    chunked = to.ChunkedInstance.from_arrays(features, tower.policy)
    assert len(pickle.dumps(chunked.chunks)) < features.nbytes / 10
    assert to.teach(chunked).states == tuple(range(29, 59))
    assert to.teach(
        to.ChunkedInstance.from_arrays(features[10:], tower.policy[10:])
    ).states == tuple(range(19, 49))


def test_an_executor_cuts_an_instance_in_memory(monkeypatch):
    monkeypatch.setattr("teachopt.api.teach.CHUNK_CELLS", 500)
    maze = to.families.maze(4)
    with ThreadPoolExecutor(2) as pool:
        lesson = to.teach(maze, executor=pool)
    assert (lesson.size, lesson.stats["chunks"], to.verify(maze, lesson).valid) == (5, 8, True)


@pytest.mark.parametrize(
    "asked", [{"targets": [0]}, {"budget": 1}, {"episodes": [[0]]}, {"method": "all"}], ids=str
)
def test_what_needs_every_state_is_refused(asked):
    with pytest.raises(to.InputError, match="does not work in chunks"):
        to.teach(to.families.diamonds_in_chunks(3), **asked)


def test_bad_chunks():
    boards = to.families.diamonds(2)
    for chunks, asked, message in [
        ([], {}, "no chunks"),
        ([boards, 3], {}, "chunk 1 must be"),
        ([(5, lambda: boards)], {}, "of 5 states"),
        ([boards, to.families.diamonds(3)], {}, "other actions"),
        ([boards], {"shown": [24]}, "not a state index"),
        ([boards], {"costs": [1]}, "it has 1, and the chunks have more"),
    ]:
        with pytest.raises(to.InputError, match=message):
            to.teach(to.ChunkedInstance(chunks), **asked)
    assert to.teach(to.ChunkedInstance([boards]), time_limit=0).status == "unknown"


def test_local_workers_from_the_command_line(cli):
    code, out, _ = cli("teach", "diamonds:9", "--workers", 2, "--format", "json")
    (lesson,) = json.loads(out)
    assert (code, lesson["size"], lesson["status"], lesson["stats"]["chunks"] > 1) == (
        0,
        2,
        "optimal",
        True,
    )


def test_a_dask_cluster_survives_a_killed_worker(cli, tmp_path):
    distributed = pytest.importorskip("distributed")
    client_pid = os.getpid()

    def build(sides):
        assert os.getpid() != client_pid
        if sides == 9 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os._exit(1)
        return to.LinearInstance(to.families.polygon_tower(16).features[[sides - 2]], [16])

    chunked = to.ChunkedInstance([(1, partial(build, sides)) for sides in range(2, 17)])
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert to.teach(chunked, executor=client.get_executor()).states == tuple(range(7, 15))
        assert (tmp_path / "killed").exists()
        flags = "--no-presolve", "--scheduler", cluster.scheduler_address, "--format", "json"
        measured = cli("dimension", "warmuth", "--measure", "td", "--measure", "rtd", *flags)[1]
        assert [result["value"] for result in json.loads(measured)] == [3, 3]
        coins = to.WSCLearner([[8, 2], [5, 5], [4, 6], [2, 8]], replacement=True)
        assert to.teach_learner(coins, presolve=False, executor=client.get_executor()).value == 3
        code, out, _ = cli(
            "teach", "diamonds:8", "--scheduler", cluster.scheduler_address, "--format", "json"
        )
    assert (code, json.loads(out)[0]["size"]) == (0, 2)


def of_vectors(vectors, dtype=None):
    vectors = np.array(vectors, dtype)
    return to.LinearInstance(np.stack([vectors, 0 * vectors], axis=1), [0] * len(vectors))


def test_the_chunks_precision_survives_the_merge():
    lengths = np.random.default_rng(0).uniform(0.5, 2, (40, 1))
    single = (lengths * [1, 0.3]).astype(np.float32)
    for chunks, size in [
        ([of_vectors(single[:20]), of_vectors(single[20:])], 1),
        ([of_vectors([[1, 0.3]], np.float32), of_vectors([[10, 3]])], 1),
        ([of_vectors([[2**53 + 1, 2**53]]), of_vectors([[1.0, 1.0]])], 2),
    ]:
        assert to.teach(to.ChunkedInstance(chunks)).size == size


@pytest.mark.parametrize(
    ("other", "told"), [([[1, 0.5]], "mix float32 and float64"), ([[2**24 + 1, 1]], "be rounded")]
)
def test_chunks_that_share_no_dtype_are_refused(other, told):
    chunked = to.ChunkedInstance([of_vectors([[1, 0.3]], np.float32), of_vectors(other)])
    with pytest.raises(to.InputError, match=told):
        to.teach(chunked)
    with pytest.raises(to.InputError, match=told):
        to.verify(chunked, [0, 1])


def test_a_conflict_within_a_chunk_is_never_lost():
    x = np.float32(1000.1)
    features = np.array([[[0, 1], [0, 0]], [[x, 5], [np.nextafter(x, 2 * x), 5]]], np.float32)
    with pytest.raises(to.NotRealizableError, match="state 2") as caught:
        to.teach(
            to.ChunkedInstance([of_vectors([[-1, -0.3]]), to.LinearInstance(features, [0, 0])])
        )
    assert caught.value.states == (2,)


def test_a_partly_used_generator_is_refused():
    chunked = to.ChunkedInstance(of_vectors([[1, slope]]) for slope in range(9))
    with pytest.raises(to.InputError, match="costs"):
        to.teach(chunked, costs=[1, 1, 1])
    with pytest.raises(to.InputError, match="only once"):
        to.teach(chunked)


def test_a_mapped_array_outlives_its_file(tmp_path):
    np.save(tmp_path / "f.npy", to.families.polygon_tower(6).features)
    chunked = to.ChunkedInstance.from_arrays(np.load(tmp_path / "f.npy", mmap_mode="r"), [6] * 5)
    sent = pickle.loads(pickle.dumps(chunked))
    assert to.teach(sent).size == 3
    (tmp_path / "f.npy").unlink()
    assert to.teach(chunked).size == 3
    with pytest.raises(to.InputError, match="cannot map"):
        to.teach(sent)


def test_ties_keep_their_form():
    tied = to.LinearInstance([[[1], [0]], [[0], [0]]], [[True, False], [True, True]])
    assert to.teach(to.ChunkedInstance([tied])).demonstrations == ((0, (0,)),)
