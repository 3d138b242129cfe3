"""The matching bound of any consistency graph."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from teachopt.checks.claims import (
    checking_own_answer,
)
from teachopt.checks.graph_matching import require_matching
from teachopt.concepts.matching.sized import MatchingSearch
from teachopt.problems.witness_graph import read_graph
from teachopt.results.dimension import Dimension
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

if TYPE_CHECKING:
    import networkx as nx


def teaching_size(
    graph: "nx.Graph[Any]",
    concepts: Iterable[object],
    *,
    size: str = "size",
    partial: bool = False,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Dimension:
    """Give each concept a witness of its own, so that the largest witness is smallest.

    Parameters
    ----------
    graph
        A NetworkX graph that joins each concept to the witnesses that fit it.
    concepts
        Its concept nodes. Every other node is a witness.
    size
        The node attribute that holds each witness's size, a number such as its bits.
    partial
        If not all concepts can be taught, teach as many as can be, and name the rest as
        `untaught`. Without it the value is then infinite.
    solver, presolve, time_limit, seed, progress
        As for `teach`.

    Returns
    -------
    Dimension
        Its `teacher` maps a concept to its witness node, and its `evidence` is a Hall violator.

    Examples
    --------
    >>> import networkx as nx
    >>> graph = nx.Graph([("even", "0"), ("even", "110"), ("small", "0")])
    >>> nx.set_node_attributes(graph, {"0": 1, "110": 3}, "size")
    >>> result = teaching_size(graph, ["even", "small"])
    >>> result.value, result.teacher["even"]
    (3, '110')
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    search = MatchingSearch(read_graph(graph, concepts, size), size, bool(partial), run)
    with run.stoppable(), run.stage("matching"):
        if run.presolve:
            search.by_flow()
        else:
            search.by_model()
    result = search.result()
    with checking_own_answer():
        require_matching(graph, result.teacher)
    return replace(result, stats=run.stats())
