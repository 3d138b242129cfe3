"""Anyone's matching of concepts to witnesses, checked on the graph itself."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from teachopt.checks.claims import (
    gives_verdict,
    require_evidence,
    require_form,
    require_teacher_or_proof,
    require_upper_bound,
)
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, as_label, listed
from teachopt.core.verdict import FalseClaimError, Verdict, require
from teachopt.core.wording import count_of
from teachopt.problems.witness_graph import size_of
from teachopt.results.counterexamples import Clash
from teachopt.results.dimension import TEACHING_SIZE, Dimension
from teachopt.results.teacher import numbering

if TYPE_CHECKING:
    import networkx as nx


@gives_verdict
def check_matching(graph: "nx.Graph[Any]", answer: object, size: str | None) -> Verdict:
    """A result is checked whole, unless `size` names another attribute than its own."""
    if isinstance(answer, Dimension):
        if answer.measure != TEACHING_SIZE:
            raise InputError(f"this result of {answer.measure} is about a class, not a graph")
        own_size = answer.question.get("size", "size")
        if size in (None, own_size):
            return _check_graph_result(_Graph(graph, own_size), answer)
        answer = answer.teacher
    if not isinstance(answer, Mapping):
        raise InputError(f"a teacher must map each concept to its witness; got {answer!r:.60}")
    sized = _Graph(graph, size or "size")
    teacher = sized.teacher(answer)
    sized.require_teacher(teacher, set(teacher))
    return Verdict(True, f"the teacher shows that {TEACHING_SIZE} <= {sized.largest(teacher)}")


def require_matching(graph: "nx.Graph[Any]", teacher: Mapping[Label, Label]) -> None:
    holders: dict[Label, Label] = {}
    for concept, witness in teacher.items():
        if not (graph.has_edge(concept, witness) or graph.has_edge(witness, concept)):
            reason = f"no edge joins {concept!r} to {witness!r}"
            raise FalseClaimError(reason, Clash((concept,), (witness,)))
        if (other := holders.setdefault(witness, concept)) != concept:
            reason = f"{other!r} and {concept!r} have the same witness {witness!r}"
            raise FalseClaimError(reason, Clash((other, concept), (witness,)))


class _Graph:
    def __init__(self, graph: "nx.Graph[Any]", size: str) -> None:
        self._graph, self._size = graph.to_undirected(as_view=True), size
        self._nodes = list(graph)
        self._places = numbering(self._nodes)

    def nodes(self, labels: Iterable[object]) -> list[Label]:
        """The graph's own nodes, also from the form that they take in JSON."""
        try:
            return [self._nodes[self._places[as_label(label)]] for label in labels]
        except KeyError as error:
            raise InputError(f"the answer names {error}, which is not in the graph") from None

    def teacher(self, given: Mapping[Any, Any]) -> dict[Label, Label]:
        return dict(zip(self.nodes(given), self.nodes(given.values()), strict=True))

    def require_teacher(self, teacher: Mapping[Label, Label], concepts: set[Label]) -> None:
        """The answer must name one end of each edge, and every node that has no size."""
        graph = self._graph
        others = [node for node in graph if node not in concepts]
        unsized = [node for node in others if self._size not in graph.nodes[node]]
        why = f"which cannot be witnesses, having no {self._size!r}"
        require(not unsized, f"the answer leaves out {listed(unsized)}, {why}")
        sides = {graph.nodes[concept].get("bipartite") for concept in concepts}
        if len(sides) == 1 and None not in sides:
            beside = [node for node in others if graph.nodes[node].get("bipartite") in sides]
            require(not beside, f"the answer leaves out {listed(beside)}, of the concepts' side")
        for one, other in graph.edges():
            if (one in concepts) == (other in concepts):
                how_many = "both" if one in concepts else "neither"
                raise FalseClaimError(
                    f"{one!r} and {other!r} are joined, and {how_many} is a concept"
                )
        require_matching(graph, teacher)

    def largest(self, teacher: Mapping[Label, Label]) -> float:
        return max((size_of(self._graph, w, self._size) for w in teacher.values()), default=0)

    def shortage(self, concepts: set[Label], below: Any) -> int:
        """By how many these concepts outnumber their witnesses that are smaller than `below`."""
        fitting = {witness for concept in concepts for witness in self._graph[concept]}
        return len(concepts) - sum(size_of(self._graph, w, self._size) < below for w in fitting)

    def could_teach_more(self, teacher: Mapping[Label, Label], untaught: list[Label]) -> bool:
        """Whether some chain of swaps ends at a free witness (Berge, 1957)."""
        holders = {witness: concept for concept, witness in teacher.items()}
        waiting = list(untaught)
        seen = set()
        while waiting:
            for witness in self._graph[waiting.pop()]:
                if witness not in holders:
                    return True
                if witness not in seen:
                    seen.add(witness)
                    waiting.append(holders[witness])
        return False


def _check_graph_result(graph: _Graph, result: Dimension) -> Verdict:
    require_form(replace(result, question={}))
    require(
        result.plan is None and result.learner is None, "a teaching size has no plan or learner"
    )
    teacher, untaught = graph.teacher(result.teacher), graph.nodes(result.untaught)
    concepts = {*teacher, *untaught}
    require(
        len(concepts) == len(result.teacher) + len(untaught),
        "the teacher, with the untaught, names a concept twice",
    )
    graph.require_teacher(teacher, concepts)
    require_teacher_or_proof(result)
    require(
        not graph.could_teach_more(teacher, untaught),
        "more concepts can be taught than the teacher has",
    )
    may_skip = len(untaught) if result.question.get("partial") else 0
    attained = graph.largest(teacher) if len(untaught) == may_skip else math.inf
    require_upper_bound(result, attained)
    violator = set(graph.nodes(result.evidence.concepts))
    if result.lower_bound > 0:
        require_evidence(result.evidence.kind == "hall-violator" and violator <= concepts, result)
        require_evidence(graph.shortage(violator, result.lower_bound) > may_skip, result)

    lower, upper = f"{TEACHING_SIZE} >= {result.lower_bound}", f"{TEACHING_SIZE} <= {attained}"
    claims = [f"the evidence shows that {lower}"]
    if attained < math.inf:
        claims.insert(0, f"the teacher shows that {upper}")
    if may_skip:
        claims.insert(0, f"no teacher has more than {len(teacher)} of them")
    scope = f"for {count_of(len(concepts), 'concept')}, "
    return Verdict(True, scope + "; ".join(claims), proved=result.value is not None)
