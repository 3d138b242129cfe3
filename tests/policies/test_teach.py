import csv
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse

import teachopt as to
from tests import linear_oracle as oracle


@settings(max_examples=150)
@given(oracle.small_instances)
def test_exact_matches_brute_force(instance):
    lesson = to.teach(instance)
    assert (lesson.status, lesson.size) == ("optimal", oracle.smallest_lesson(instance))
    assert oracle.teaches(instance, lesson.states)
    vectors = oracle.differences_of(instance, range(len(instance.states)))
    assert list(map(tuple, lesson.rays)) == [vectors[i] for i in oracle.ray_indices(vectors)]


@pytest.mark.parametrize("presolve", [True, False])
@settings(max_examples=12)
@given(instance=oracle.small_instances)
def test_every_solver_agrees_with_and_without_presolve(solver, presolve, instance):
    lesson = to.teach(instance, solver=solver, presolve=presolve)
    assert (lesson.status, lesson.size) == ("optimal", oracle.smallest_lesson(instance))
    assert to.verify(instance, lesson, solver=solver).valid
    for state in lesson.states:
        assert not to.verify(instance, set(lesson.states) - {state}, solver=solver).valid


@settings(max_examples=40)
@given(oracle.small_instances, oracle.seeds)
def test_other_methods_teach_and_bound_truly(instance, seed):
    best = oracle.smallest_lesson(instance)
    for method in ("greedy", "random", "all"):
        lesson = to.teach(instance, method=method, seed=seed)
        assert oracle.teaches(instance, lesson.states)
        assert lesson.lower_bound <= best <= lesson.size
        assert (lesson.status == "optimal") == (lesson.lower_bound == lesson.size)
    assert lesson.size == len(instance.states)


def test_greedy_falls_into_the_classic_trap_and_says_so():
    rows = [set(range(7)), set(range(7, 14))]
    bait = [{0, 7}, {1, 2, 8, 9}, {3, 4, 5, 6, 10, 11, 12, 13}]
    instance = to.families.from_set_cover(rows + bait)
    greedy = to.teach(instance, method="greedy")
    assert (greedy.size, greedy.lower_bound, greedy.status) == (3, 2, "feasible")
    assert to.teach(instance).states == (0, 1)


@settings(max_examples=80)
@given(oracle.seeds)
def test_arbitrary_policies_are_refused_exactly_when_unrealizable(seed):
    random = np.random.default_rng(seed)
    instance = to.LinearInstance(random.integers(-3, 4, (4, 3, 3)), random.integers(0, 3, 4))
    for presolve in (True, False):
        if oracle.is_pointed(oracle.differences_of(instance, range(4))):
            assert to.teach(instance, presolve=presolve).size == oracle.smallest_lesson(instance)
            continue
        with pytest.raises(to.NotRealizableError) as caught:
            to.teach(instance, presolve=presolve)
        states = set(caught.value.states)
        assert not oracle.is_pointed(oracle.differences_of(instance, states))
        for state in states:
            assert oracle.is_pointed(oracle.differences_of(instance, states - {state}))


def test_conflicts_are_named_in_the_users_labels(solver):
    features = [[[1], [0]], [[2], [0]], [[0], [1]]]
    instance = to.LinearInstance(features, [0, 0, 0], states=["dawn", "noon", "dusk"])
    with pytest.raises(to.NotRealizableError, match="'dawn', 'dusk'") as caught:
        to.teach(instance, solver=solver)
    assert pickle.loads(pickle.dumps(caught.value)).states == (0, 2)


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize(
    ("features", "policy", "size"),
    [
        ([[[1.5]], [[2.5]]], [0, 0], 0),
        ([[[1, 0], [0, 1], [0, 0]]], [0], 1),
        ([[[1], [0]], [[5], [2]]], [0, 0], 1),
        ([[[1], [0]]], [[True, True]], 0),
    ],
    ids=["one action", "one state", "one ray", "all actions best"],
)
def test_trivial_instances(features, policy, size, presolve):
    instance = to.LinearInstance(features, policy)
    for method in ("exact", "greedy"):
        lesson = to.teach(instance, method=method, presolve=presolve)
        assert (lesson.size, lesson.status) == (size, "optimal")
        assert to.verify(instance, lesson).valid


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "uint64", "float16", "float32", ">f8"])
def test_every_dtype_dense_or_sparse(dtype):
    maze = to.families.maze(3)
    features = maze.features.toarray().astype(dtype)
    assert to.teach(to.LinearInstance(features.reshape(288, 3, -1), maze.policy)).size == 4
    if dtype not in ("float16", ">f8"):
        assert to.teach(to.LinearInstance(sparse.coo_matrix(features), maze.policy)).size == 4


def test_ties_are_demonstrated_as_sets_of_actions():
    features = [[[1, 0], [0, 1], [0, 0]], [[1, 1], [0, 0], [0, 0]]]
    instance = to.LinearInstance(features, [[1, 1, 0], [1, 0, 0]], states="st", actions="abc")
    assert to.teach(instance).demonstrations == (("s", ("a", "b")),)


def test_results_are_immutable_strict_json_and_silent(capfd):
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    lesson = to.teach(to.families.polygon_tower(5), presolve=False)
    assert capfd.readouterr() == ("", "")
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    document = json.loads(json.dumps(lesson.to_dict(), allow_nan=False))
    assert (document["states"], document["status"]) == ([1, 2, 3], "optimal")
    assert document["stats"]["solver_calls"] > 10
    assert pickle.loads(pickle.dumps(lesson)).to_dict() == lesson.to_dict()
    with pytest.raises(AttributeError):
        lesson.states = ()
    with pytest.raises(TypeError):
        lesson.stats["solver_calls"] = 0
    with pytest.raises(ValueError, match="read-only"):
        lesson.rays[0, 0] = 1


@pytest.mark.parametrize(
    "keywords",
    [{"method": "best"}, {"time_limit": -1}, {"tolerance": float("nan")}, {"seed": 0.5}],
    ids=str,
)
def test_bad_keywords_are_named(keywords):
    with pytest.raises(to.InputError, match=next(iter(keywords))):
        to.teach(to.families.diamonds(2), **keywords)


def test_real_instances(outside_data):
    with (outside_data / "linear.csv").open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["size"]]
    assert len(rows) >= 11
    for row in rows:
        instance = to.read(outside_data / row["file"])
        lesson = to.teach(instance)
        found = len(lesson.rays), lesson.size, lesson.status
        assert found == (int(row["rays"]), int(row["size"]), "optimal"), row["file"]
        assert to.verify(instance, lesson).valid
        if int(row["states"]) < 500 and "digits" not in row["file"]:
            assert to.teach(instance, presolve=False).size == lesson.size


@pytest.mark.parametrize(
    "name", ["cliff_local", "iris_truelabels", "taxi_manhattan", "travelmode_observed"]
)
def test_real_refusals(outside_data, name):
    instance = to.read(outside_data / "unrealizable" / f"{name}.npz")
    with pytest.raises(to.NotRealizableError) as caught:
        to.teach(instance)
    states = list(caught.value.states)
    assert 0 < len(states) <= instance.features.shape[2] + 1
    with pytest.raises(to.NotRealizableError):
        to.teach(to.LinearInstance(instance.features[states], instance.policy[states]))
