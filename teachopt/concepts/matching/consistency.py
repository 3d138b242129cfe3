"""The consistency graph."""

from typing import Any

from teachopt.concepts.answer import Question
from teachopt.concepts.matching.witnesses import Witnesses
from teachopt.core.arguments import whole_number
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import examples_from
from teachopt.solvers.run import Run


def consistency_graph(
    concepts: ConceptClass,
    max_size: int,
    *,
    positive: bool = False,
    multisets: bool = False,
    empty_witness: bool = True,
) -> Any:
    """The bipartite NetworkX graph of concepts and the witnesses that fit them.

    Its nodes are `("concept", label)` and `("witness", examples)`, with `bipartite` 0 and 1.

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
    size, witnesses = whole_number(max_size, "max_size"), Witnesses(question)
    size = size if multisets else min(size, len(concepts.domain))
    require_within(size, MAX_MODEL_SIZE, "examples in a witness")
    counts = witnesses.counts(size)
    require_within(int(counts.sum()), MAX_MODEL_SIZE, "edges in the consistency graph")
    edges, width = witnesses.listed(counts, size), len(concepts.domain)
    graph: Any = nx.Graph()
    graph.add_nodes_from((("concept", label) for label in concepts), bipartite=0, kind="concept")
    for concept, row in zip(edges.concept.tolist(), edges.examples.tolist(), strict=True):
        node = "witness", question.witness(concept, tuple((x - 1) % width for x in row if x))
        graph.add_node(node, bipartite=1, kind="witness")
        graph.add_edge(("concept", concepts.concepts[concept]), node)
    return graph
