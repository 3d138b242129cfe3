"""Any bipartite graph of concepts and the witnesses that fit them, read into numbers."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Indices

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class WitnessGraph:
    """Edge e joins `concepts[concept[e]]` to `witnesses[witness[e]]`.

    Attributes
    ----------
    sizes
        The distinct sizes of the witnesses, in increasing order.
    level
        For each witness, the place of its size in `sizes`.
    """

    name: str
    concepts: list[Label]
    witnesses: list[Label]
    concept: Indices
    witness: Indices
    sizes: list[float]
    level: Indices


def is_graph(value: object) -> bool:
    import networkx as nx

    return isinstance(value, nx.Graph)


def read_graph(graph: "nx.Graph[Any]", concepts: object, size: str) -> WitnessGraph:
    if not is_graph(graph):
        raise InputError(f"expected a NetworkX graph, got {type(graph).__name__}")
    require_within(graph.number_of_edges(), MAX_MODEL_SIZE, "edges in the graph")
    rows = _concept_rows(graph, concepts)
    witnesses = [node for node in graph if node not in rows]
    columns = {node: column for column, node in enumerate(witnesses)}
    edges = []
    for one, other in graph.edges():
        if (one in rows) == (other in rows):
            kind = "concepts" if one in rows else "witnesses"
            raise InputError(
                f"an edge joins {one!r} and {other!r}, which are both {kind}; "
                "each must join a concept to a witness"
            )
        concept, witness = (one, other) if one in rows else (other, one)
        edges.append((rows[concept], columns[witness]))
    pairs = np.unique(np.array(edges, np.intp).reshape(-1, 2), axis=0)
    own_sizes = [size_of(graph, node, size) for node in witnesses]
    sizes = sorted(set(own_sizes))
    levels = {value: level for level, value in enumerate(sizes)}
    level = np.array([levels[value] for value in own_sizes], np.intp)
    return WitnessGraph(
        str(graph.name), list(rows), witnesses, pairs[:, 0], pairs[:, 1], sizes, level
    )


def _concept_rows(graph: "nx.Graph[Any]", concepts: object) -> dict[Label, int]:
    if isinstance(concepts, str) or not isinstance(concepts, Iterable):
        raise InputError(f"concepts must be a list of the graph's nodes; got {concepts!r:.60}")
    given = list(concepts)
    for node in given:
        if node not in graph:
            raise InputError(f"the concept {node!r} is not a node of the graph")
    if not given:
        raise InputError("the graph needs at least one concept")
    # In the graph's order, so that the answer does not depend on the order of a set.
    wanted = set(given)
    return {node: row for row, node in enumerate(node for node in graph if node in wanted)}


def size_of(graph: "nx.Graph[Any]", witness: Label, attribute: str) -> float:
    if not isinstance(attribute, str):
        raise InputError(f"size must be the name of a node attribute; got {attribute!r:.60}")
    if attribute not in graph.nodes[witness]:
        raise InputError(
            f"the node {witness!r} is not among the concepts, and has no attribute {attribute!r}; "
            "size= names the attribute that holds each witness's size"
        )
    given = graph.nodes[witness][attribute]
    value: Any = given.item() if isinstance(given, np.generic) else given
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not 0 <= value < math.inf:
        raise InputError(
            f"the size of {witness!r} must be a finite number, at least 0; got {given!r}"
        )
    size: float = value
    return size
