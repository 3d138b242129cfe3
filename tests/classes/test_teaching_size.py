"""`teaching_size`, on any graph."""

import json
import math
from dataclasses import replace
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
import pytest

import teachopt as to
from tests import concept_oracle as oracle

SIZES = [0, 1, 2, 0.1, 2.5, 1e-7, Fraction(7, 3), 10**20]


def random_graph(seed, sizes=SIZES):
    random = np.random.default_rng(seed)
    concepts = [("c", i) for i in range(random.integers(1, 5))]
    graph = nx.Graph()
    graph.add_nodes_from(concepts)
    for witness in range(random.integers(7)):
        graph.add_node(witness, bits=sizes[random.integers(len(sizes))])
        graph.add_edges_from((witness, c) for c in concepts if random.random() < 0.5)
    return graph, concepts


def by_brute_force(graph, concepts):
    """The fewest concepts left out, and then the least size."""
    choices = product(*([None, *graph[c]] for c in concepts))
    taken = ([w for w in choice if w is not None] for choice in choices)
    return min(
        (len(concepts) - len(ws), max((graph.nodes[w]["bits"] for w in ws), default=0))
        for ws in taken
        if len(set(ws)) == len(ws)
    )


@pytest.mark.parametrize("presolve", [True, False])
@pytest.mark.parametrize("partial", [True, False])
def test_against_brute_force(presolve, partial, tmp_path):
    for seed in range(80):
        graph, concepts = random_graph(seed)
        left_out, value = by_brute_force(graph, concepts)
        result = to.teaching_size(graph, concepts, size="bits", partial=partial, presolve=presolve)
        to.write(result, tmp_path / "result.json")
        for each in (result, to.read(tmp_path / "result.json")):
            assert each.value == (value if partial or not left_out else math.inf)
            assert len(each.untaught) == left_out
            assert to.verify(graph, each).proved


@pytest.mark.parametrize("partial", [True, False])
def test_the_model_against_brute_force(partial):
    for seed in range(40):
        graph, concepts = random_graph(seed, [0, 1, 2.5, 4])
        left_out, value = by_brute_force(graph, concepts)
        options = {"concepts": concepts, "size": "bits", "partial": partial}
        solution = to.solve_model(to.build_model(graph, "teaching-size", **options))
        assert solution.objective == (value if partial or not left_out else None)
        assert to.verify(graph, solution.answer).proved


@pytest.mark.parametrize("seed", range(5))
def test_a_consistency_graph_gives_lbtd(seed, solver):
    concepts = to.families.random_class(12, 4, seed=seed)
    graph = to.consistency_graph(concepts, 4, positive=True)
    nodes = [("concept", label) for label in concepts]
    result = to.teaching_size(graph, nodes, solver=solver, presolve=False)
    assert result.value == oracle.value(concepts, "lbtd+")
    assert result.stats["decided_by"] == "solver"


def small_graph(kind=nx.Graph):
    graph = kind([("a", "x"), ("y", "a"), ("b", "x"), ("c", "x"), ("a", "z"), ("a", "x")])
    nx.set_node_attributes(graph, {"x": 1, "y": np.int64(2), "z": 3}, "size")
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_a_partial_teacher_names_the_rest(kind):
    result = to.teaching_size(small_graph(kind), {"a", "b", "c"}, partial=True)
    assert (result.value, result.teacher["a"]) == (2, "y")
    assert list(result.untaught.values()) == [
        "2 concepts ('b', 'c') need different witnesses, but can use at most 1 witness of any size"
    ]
    assert "a: y" in str(result)
    assert to.verify(small_graph(kind), result).proved


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({"lower_bound": 1, "upper_bound": 1}, "shows only"),
        ({"lower_bound": 3, "upper_bound": 3}, "the evidence does not show"),
        ({"teacher": {"a": "x", "b": "x"}, "untaught": {"c": ""}}, "the same witness"),
        ({"teacher": {"a": "x", "b": "y"}, "untaught": {"c": ""}}, "no edge joins"),
        ({"teacher": {"a": "x"}, "untaught": {"b": "", "c": ""}}, "more concepts can be taught"),
        ({"untaught": {}}, "leaves out"),
        ({"question": {"size": "size", "partial": False}}, "shows only"),
        ({"status": to.Status.FEASIBLE}, "the status is optimal"),
    ],
)
def test_an_edited_result_is_not_valid(edit, reason):
    result = to.teaching_size(small_graph(), list("abc"), partial=True)
    verdict = to.verify(small_graph(), replace(result, **edit))
    assert not verdict
    assert reason in verdict.reason


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("edit", [{"value": 5}, {"value": None}, {"exact_bounds": ["5", "5"]}])
def test_a_saved_value_must_follow_from_the_bounds(tmp_path, size, edit):
    graph, path = nx.Graph([("concept", "witness")]), tmp_path / "size.json"
    graph.nodes["witness"]["size"] = size
    saved = to.teaching_size(graph, ["concept"]).to_dict()
    path.write_text(json.dumps(saved))
    assert to.read(path).value == size
    path.write_text(json.dumps(saved | edit))
    with pytest.raises(to.InputError, match="disagree"):
        to.read(path)


def test_a_bare_teacher():
    graph = small_graph().subgraph("abxyz")
    assert to.verify(graph, {"a": "z", "b": "x"}).reason.endswith("<= 3")
    assert not to.verify(graph, {"a": "z"})


def test_a_stop_gives_true_bounds():
    result = to.teaching_size(small_graph(), list("abc"), partial=True, time_limit=0)
    assert (result.status, result.lower_bound, result.upper_bound) == ("unknown", 0, math.inf)


@pytest.mark.parametrize(
    ("concepts", "sizes", "message"),
    [
        (["a", "b"], {}, "joins 'x' and 'c', which are both witnesses"),
        (["a", "b", "c", "x"], {}, "which are both concepts"),
        (["a", "q"], {}, "'q' is not a node"),
        ([], {}, "at least one concept"),
        (list("abc"), {"x": -1}, "the size of 'x' must be a finite number"),
        (list("abc"), {"x": math.nan}, "the size of 'x'"),
        (list("abc"), {"x": "1"}, "the size of 'x'"),
    ],
)
def test_bad_graphs(concepts, sizes, message):
    graph = small_graph()
    nx.set_node_attributes(graph, sizes, "size")
    with pytest.raises(to.InputError, match=message):
        to.teaching_size(graph, concepts)


def test_a_missing_size_names_the_keyword():
    with pytest.raises(to.InputError, match="no attribute 'bits'; size= names"):
        to.teaching_size(small_graph(), list("abc"), size="bits")


def test_a_concept_with_a_size_is_known_by_its_side():
    graph = to.consistency_graph(to.families.powerset(1), 1)
    result = to.teaching_size(graph, [node for node in graph if node[0] == "concept"])
    graph.add_node("lonely", size=2, bipartite=0)
    assert "leaves out 'lonely'" in to.verify(graph, result).reason
    with pytest.raises(to.InputError, match="about a graph"):
        to.verify(to.families.powerset(1), result)
