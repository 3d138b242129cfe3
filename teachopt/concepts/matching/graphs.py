"""The teaching size of a graph as a complete Pyomo model, with its names explained."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from teachopt.concepts.matching.sized import MatchingSearch
from teachopt.core.errors import InputError
from teachopt.models.matching import smallest_matching
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.problems.witness_graph import WitnessGraph, read_graph
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class GraphSource:
    """What it takes to read the model's point as a dimension."""

    graph: WitnessGraph
    size: str
    partial: bool


def teaching_size_model(
    graph: "nx.Graph[Any]",
    *,
    concepts: Iterable[object] | None = None,
    size: str = "size",
    partial: bool = False,
) -> Model:
    """The default `concepts` are the nodes whose `bipartite` is 0, as NetworkX has it."""
    if concepts is None:
        concepts = [node for node in graph if graph.nodes[node].get("bipartite") == 0]
        if not concepts:
            raise InputError("name the graph's concepts with concepts=, or give them bipartite=0")
    read = read_graph(graph, concepts, size)
    taught = len(read.concepts)
    if partial:
        taught = MatchingSearch(read, size, partial=True, run=Run()).most_taught()
    model = smallest_matching(read.concept, read.witness, read.level, read.sizes, taught)

    def edge(index: int) -> str:
        concept, witness = read.concepts[read.concept[index]], read.witnesses[read.witness[index]]
        return f"teach {concept!r} by {witness!r}"

    return with_legend(
        with_source(model, GraphSource(read, size, bool(partial))),
        match=edge,
        uses=lambda level: f"some witness has size {read.sizes[level]} or more",
        one_witness=lambda concept: f"{read.concepts[concept]!r} has at most one witness",
        distinct=lambda witness: f"at most one concept takes {read.witnesses[witness]!r}",
    )
