"""What the library says of each instance is true."""

import math
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.api.modelling import FORMULATIONS
from teachopt.library import constructions
from teachopt.library.entries import ENTRIES, SUITES
from teachopt.solvers.compiled import compile_model

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ENTRIES)
def test_size_and_sense_and_for_quick_the_value(name):
    entry = ENTRIES[name]
    model = entry.model()
    matrix = compile_model(model).matrix
    assert entry.size == (matrix.shape[1], matrix.shape[0], matrix.count_nonzero())
    assert entry.maximizes == (model.objective.sense == pyo.maximize)
    assert entry.lower <= entry.upper
    if entry.suite == "quick":
        solution = to.solve_model(model)
        assert solution.status == "optimal"
        assert solution.objective == pytest.approx(entry.lower, abs=1e-8)


def test_the_suites_share_out_the_names():
    listed = [name for suite in SUITES for name in to.library.names(suite)]
    assert listed == to.library.names()
    assert len(listed) >= 40
    assert all(entry.lower == entry.upper for entry in ENTRIES.values() if entry.suite != "open")


def test_quick_has_every_formulation():
    assert {ENTRIES[name].formulation for name in to.library.names("quick")} == set(FORMULATIONS)


def test_an_instance_has_its_name_and_its_entry_needs_nothing_that_it_lacks():
    for name, entry in ENTRIES.items():
        instance = to.library.load(name)
        assert instance.name == name
        takes = FORMULATIONS[entry.formulation].takes
        stand_in = {to.LinearInstance: to.Pool, nx.Graph: to.ConceptClass}.get(takes, takes)
        assert isinstance(instance, takes | stand_in)
        assert set(entry.options) <= {
            "at_least",
            "at_most",
            "size",
            "concept",
            "direction",
            "empty_witness",
            "inductive",
            "error",
            "flipped",
            "multisets",
            "noise",
            "positive",
        }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: to.library.load("taxy"), "did you mean 'taxi'"),
        (lambda: to.library.load(3), "unknown library instance 3"),
        (lambda: to.library.names("hard"), "choose from quick, standard, open"),
    ],
)
def test_unknown_names(call, message):
    with pytest.raises(to.InputError, match=message):
        call()


@pytest.mark.parametrize("points", [9, 15, 27, 33, 39, 45, 81])
def test_each_two_points_lie_in_one_triple(points):
    triples = constructions.steiner_triples(points)
    pairs = Counter(pair for triple in triples for pair in combinations(sorted(triple), 2))
    assert pairs == Counter(combinations(range(points), 2))


@pytest.mark.parametrize("dimension", [2, 3, 4, 5])
def test_powers_of_three_give_the_affine_lines(dimension):
    """So the published sizes of the largest caps apply."""
    coordinates = np.array(list(product(range(3), repeat=dimension)))
    lines = {frozenset(triple) for triple in constructions.steiner_triples(3**dimension)}
    assert len(lines) == math.comb(3**dimension, 2) // 3
    assert not (coordinates[[list(line) for line in lines]].sum(axis=1) % 3).any()


def test_random_bits_are_those_of_the_stated_stream():
    """`printf 2x4 | openssl dgst -shake128` starts with these bytes."""
    stream = bytes.fromhex("0a38c31ff2785df5")
    expected = [byte % 2 == 0 for byte in stream]
    assert constructions._random_mask(2, 4, 2).ravel().tolist() == expected


def test_the_largest_shattered_set_by_trying_every_set():
    matrix = to.library.load("random-40x12-vcd").matrix
    sets = (points for size in range(1, 7) for points in combinations(range(12), size))
    sizes = [len(s) for s in sets if len(set(map(bytes, matrix[:, s]))) == 2 ** len(s)]
    assert max(sizes) == ENTRIES["random-40x12-vcd"].lower


def test_the_cliff_is_thirteen_steps_long():
    assert ENTRIES["cliff-walking"].lower == pytest.approx(-sum(0.99**step for step in range(13)))


def test_stored_instances_match_their_sources():
    taxi = to.read(ROOT / "instances" / "taxi.json")
    assert np.array_equal(to.library.load("taxi").features, taxi.features)
    assert np.array_equal(to.library.load("taxi").policy, taxi.policy)
    datasets = pytest.importorskip("sklearn.datasets")
    for name, data in [("iris", datasets.load_iris()), ("wine", datasets.load_wine())]:
        first_block = to.library.load(name).features[:, 0, : data.data.shape[1]]
        assert np.array_equal(first_block, data.data)
    pool, iris = to.library.load("iris-pool"), datasets.load_iris()
    assert np.array_equal(pool.X, iris.data)
    assert pool.y.tolist() == iris.target_names[iris.target].tolist()
    assert list(pool.feature_names) == iris.feature_names
