import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import teachopt as to
from tests import concept_oracle as oracle


@given(
    oracle.classes(unique=False), st.sampled_from(["", "+", "++"]), st.integers(0, 3), st.booleans()
)
def test_the_graph_has_exactly_the_fitting_witnesses(concepts, kind, size, empty):
    graph = to.consistency_graph(
        concepts, size, positive=kind == "+", multisets=kind == "++", empty_witness=empty
    )
    assert nx.is_bipartite(graph)
    for label in concepts:
        expected = {
            ("witness", tuple(x for x, _ in witness) if kind else witness)
            for length in range(not empty, size + 1)
            for witness in oracle.witnesses(concepts[label], concepts.domain, length, kind)
        }
        assert set(graph["concept", label]) == expected


@given(oracle.classes(), st.sampled_from(["nctd", "nctd+", "rtd"]))
def test_a_non_clashing_teachers_learner_never_changes_its_mind(concepts, measure):
    result = to.dimension(concepts, measure)
    learner = to.InducedLearner(concepts, result)
    assert to.collusion_free(concepts, result).valid
    for label, witness in result.teacher.items():
        kind = "+" * measure.endswith("+")
        for more in oracle.witnesses(concepts[label], concepts.domain, 2, kind):
            assert learner.guess({*witness, *([x for x, _ in more] if kind else more)}) == label
        assert learner.guess(witness) == label


def test_figure_2_an_added_edge_makes_the_teacher_collude():
    left = {1: {1, 2}, 2: {2, 3}, 3: {1, 3}, 4: {3, 4}}
    teacher = {1: [1], 2: [2], 3: [3], 4: [4]}
    assert to.collusion_free(to.ConceptClass(left), teacher).valid
    right = to.ConceptClass({**left, 2: {1, 2, 3}})
    clash = to.collusion_free(right, teacher).counterexample
    assert (clash.concepts, clash.witness) == ((1, 2), (1, 2))
    assert to.InducedLearner(right, teacher).guess(clash.witness) is None
    assert (
        to.dimension(to.ConceptClass(left), "nctd+").value,
        to.dimension(right, "nctd+").value,
    ) == (1, 2)


def test_a_graph_past_the_limit_is_counted_and_not_listed():
    with pytest.raises(to.LimitError):
        to.consistency_graph(to.families.singletons(200), 5)
