"""The consistency graph."""

from typing import TYPE_CHECKING

from teachopt.concepts.answer import Question
from teachopt.concepts.matching.witnesses import Witnesses
from teachopt.core.arguments import whole_number
from teachopt.core.labels import Label
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import examples_from
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    import networkx as nx


def consistency_graph(
    concepts: ConceptClass,
    max_size: int,
    *,
    positive: bool = False,
    multisets: bool = False,
    empty_witness: bool = True,
) -> "nx.Graph[tuple[str, Label]]":
    """The bipartite NetworkX graph of concepts and the witnesses that fit them.

    Its nodes are `("concept", label)` and `("witness", examples)`, with `bipartite` 0 and 1.
    A witness's `size` is its number of examples.

    Parameters
    ----------
    positive, multisets
        Sets, or multisets, of positive examples. The default is labelled examples.

    Examples
    --------
    >>> graph = consistency_graph(ConceptClass({"a": {1}, "b": {1, 2}}), 1, positive=True)
    >>> sorted(graph["witness", (1,)])
    [('concept', 'a'), ('concept', 'b')]
    """
    import networkx as nx

    require_concepts(concepts, "consistency_graph")
    question = Question(concepts, examples_from(positive, multisets), empty_witness, Run())
    width = len(concepts.domain)
    size = whole_number(max_size, "max_size")
    if not multisets:
        size = min(size, width)
    require_within(size, MAX_MODEL_SIZE, "examples in a witness")
    witnesses = Witnesses(question)
    counts = witnesses.counts(size)
    require_within(int(counts.sum()), MAX_MODEL_SIZE, "edges in the consistency graph")
    edges = witnesses.listed(counts, size)
    graph: nx.Graph[tuple[str, Label]] = nx.Graph()
    graph.add_nodes_from((("concept", label) for label in concepts), bipartite=0, kind="concept")
    for concept, sample in edges.decoded(width):
        node = ("witness", question.witness(concept, sample))
        graph.add_node(node, bipartite=1, kind="witness", size=len(sample))
        graph.add_edge(("concept", concepts.concepts[concept]), node)
    return graph
