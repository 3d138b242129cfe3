"""The matching bound of any consistency graph."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.classes.check.checkers import require_matching
from teachopt.classes.dimension import TEACHING_SIZE, Dimension, Evidence, status_of
from teachopt.classes.matching import largest_matching
from teachopt.classes.question import STOPPED_EARLY, TRIVIAL
from teachopt.classes.witness_graph import WitnessGraph, read_graph
from teachopt.classes.witnesses import hall_violator
from teachopt.core.matrices import Indices
from teachopt.core.verdict import checking_own_answer
from teachopt.solvers.exact import solve_integer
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


class MatchingSearch:
    """Bounds on the largest witness of a largest matching, by its level. Level −1 allows none."""

    def __init__(self, graph: WitnessGraph, size: str, partial: bool, run: Run) -> None:
        self._graph, self._run, self._partial = graph, run, partial
        self._question = {"size": size, "partial": partial}
        self._edge_levels = graph.level[graph.witness]
        self._best: Indices | None = None
        self._lowest, self._evidence = -1, TRIVIAL
        self._shortage = TRIVIAL
        run.watch("size", lambda: (self._lower, self._upper))

    def by_flow(self) -> None:
        """Halve the range of levels, with a maximum flow at each."""
        if self._begin():
            while self._lowest < self._highest:
                self._try((self._lowest + self._highest) // 2)

    def by_model(self) -> None:
        """The model finds the level. One flow, at the level below, names the Hall violator."""
        from teachopt.models.matching import Graph, read_matched_edges, smallest_matching

        if not self._begin():
            return
        graph, taught = self._graph, self.taught
        # Only the order of the sizes matters, and whole numbers keep the solver exact.
        ranks = range(1, len(graph.sizes) + 1)
        edges = Graph(len(graph.concepts), graph.concept, graph.witness)
        point, _ = solve_integer(
            lambda: smallest_matching(edges, graph.level, ranks, taught), self._run
        )
        if point is not None:
            self.take(read_matched_edges(point))
        while self._lowest < self._highest:
            self._try(self._highest - 1)

    def most_taught(self) -> int:
        self._begin()
        return self.taught

    @property
    def taught(self) -> int:
        return 0 if self._best is None else len(self._best)

    def take(self, edges: Indices) -> bool:
        """Keep these edges as the answer, if they are a largest matching."""
        ends = self._graph.concept[edges], self._graph.witness[edges]
        is_largest = all(len(np.unique(nodes)) == len(edges) == self.taught for nodes in ends)
        if is_largest:
            self._best = edges
        return is_largest

    def _begin(self) -> bool:
        """Match with every witness. False if that settles it."""
        self._best, self._shortage = self._matching(len(self._graph.sizes))
        if self._is_impossible:
            self._evidence = self._shortage
        elif self.taught:
            self._try(-1)
        return bool(self.taught) and not self._is_impossible

    def _try(self, level: int) -> None:
        edges, violator = self._matching(level)
        if len(edges) == self.taught:
            self._best = edges
        else:
            self._lowest, self._evidence = level + 1, violator

    def _matching(self, level: int) -> tuple[Indices, Evidence]:
        """A largest matching up to this level, and the concepts that keep it from being larger."""
        graph = self._graph
        allowed = np.flatnonzero(self._edge_levels <= level)
        demand = np.ones(len(graph.concepts), np.intp)
        used, blocking = largest_matching(
            graph.concept[allowed], graph.witness[allowed], demand, self._run
        )
        matched = allowed[used]
        labels = tuple(graph.concepts[row] for row in blocking.tolist())
        shared = int(np.isin(graph.concept[matched], blocking).sum())
        sizes = (
            f"size below {graph.sizes[level + 1]}" if level + 1 < len(graph.sizes) else "any size"
        )
        return matched, hall_violator(labels, shared, sizes)

    @property
    def _is_impossible(self) -> bool:
        is_short = self._best is not None and self.taught < len(self._graph.concepts)
        return is_short and not self._partial

    @property
    def _highest(self) -> int:
        return int(self._edge_levels[self._best].max(initial=-1))

    @property
    def _lower(self) -> float:
        return math.inf if self._is_impossible else self._size(self._lowest)

    @property
    def _upper(self) -> float:
        return math.inf if self._best is None or self._is_impossible else self._size(self._highest)

    def _size(self, level: int) -> float:
        return self._graph.sizes[level] if level >= 0 else 0

    def result(self) -> Dimension:
        graph = self._graph
        edges = np.zeros(0, np.intp) if self._best is None else np.sort(self._best)
        pairs = zip(graph.concept[edges].tolist(), graph.witness[edges].tolist(), strict=True)
        teacher = {graph.concepts[row]: graph.witnesses[column] for row, column in pairs}
        why = STOPPED_EARLY if self._best is None else self._shortage.summary
        return Dimension(
            name=graph.name,
            measure=TEACHING_SIZE,
            lower_bound=self._lower,
            upper_bound=self._upper,
            status=status_of(self._lower, self._upper),
            teacher=teacher,
            untaught={concept: why for concept in graph.concepts if concept not in teacher},
            evidence=self._evidence,
            question=self._question,
            stats=self._run.stats(),
        )
