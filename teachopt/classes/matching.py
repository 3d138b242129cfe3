"""The matching bound: the least size at which every concept has a witness of its own.

At each size that is a bipartite matching of concepts to the witnesses that fit them. Where there
is none, some concepts outnumber all their witnesses (Hall's theorem). Such a *Hall violator* proves
that the size is too small.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from teachopt.classes.check.checkers import TeacherChecker
from teachopt.classes.check.rules import MATCHING
from teachopt.classes.examples import Examples
from teachopt.classes.question import MERGE_REMEDY, Answer, Measure, Question, Sample, watched
from teachopt.classes.witnesses import (
    Edges,
    Restriction,
    Witnesses,
    counting_bound,
    hall_violator,
    size_up_to,
)
from teachopt.core.errors import SolverError
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Indices, Mask, distinct_rows
from teachopt.core.pacing import paced
from teachopt.solvers.exact import solve_integer
from teachopt.solvers.run import Run

# Tuning values: the witnesses first listed for a concept, and their growth while it is blocked.
_FIRST_AMOUNT = 6
_GROWTH = 4


def matching(question: Question, restriction: Restriction | None = None) -> Answer:
    witnesses = Witnesses(question, restriction)
    answer = watched(question, Answer(lower=question.least))
    with question.run.stoppable():
        if question.run.presolve or not _by_model(question, restriction, answer):
            answer.raise_bound(*counting_bound(question))
            _by_augmenting_paths(question, witnesses, answer)
    if not answer.samples and not answer.untaught:
        answer.complete(question, partial(_whole_concepts, restricted=restriction is not None))
    return answer


class _Repeats:
    """The sets of equal concepts. The first of each set takes the witnesses for all of them.

    Attributes
    ----------
    demand
        For each concept, how many witnesses it takes.
    """

    def __init__(self, question: Question) -> None:
        self._firsts, self._group = distinct_rows(np.packbits(question.matrix, axis=1))
        self.demand = np.zeros(len(question.matrix), np.intp)
        self.demand[self._firsts] = np.bincount(self._group)

    def including_repeats(self, firsts: Indices) -> Indices:
        return np.flatnonzero(np.isin(self._firsts[self._group], firsts))

    def shared_out(self, matched: Edges) -> Edges:
        """Give the nth witness of a first concept to the nth of its set. The edges are sorted."""
        by_set = np.argsort(self._group, kind="stable")
        set_starts = np.cumsum(self.demand) - self.demand
        nth = np.arange(len(matched.concept)) - np.searchsorted(matched.concept, matched.concept)
        return Edges(by_set[set_starts[matched.concept] + nth], matched.examples)


def _by_augmenting_paths(question: Question, witnesses: Witnesses, answer: Answer) -> None:
    """Match a few witnesses a concept, and list more only for those that block the matching."""
    repeats = _Repeats(question)
    amounts = _FIRST_AMOUNT * repeats.demand
    size = int(answer.lower)
    while True:
        totals = witnesses.counts(size)
        edges = witnesses.listed(np.minimum(amounts, totals), size, scattered=True)
        used, blocking = largest_matching(
            edges.concept, edges.witness_ids(), repeats.demand, question.run
        )
        matched = edges.take(used)
        partly_listed = blocking[amounts[blocking] < totals[blocking]]
        if len(partly_listed):
            amounts[partly_listed] *= _GROWTH
            continue
        violator = repeats.including_repeats(blocking)
        if len(violator) == 0:
            break
        labels, shared = question.labels(violator), int(np.isin(matched.concept, blocking).sum())
        if witnesses.exhausted(violator, size):
            evidence = hall_violator(labels, shared, "any size")
            if len(violator) > len(blocking):
                evidence = replace(evidence, summary=f"{evidence.summary}; {MERGE_REMEDY}")
            answer.raise_bound(math.inf, evidence)
            break
        answer.raise_bound(size + 1, hall_violator(labels, shared, size_up_to(size)))
        size += 1
    samples = repeats.shared_out(matched).samples(question.matrix.shape[1])
    answer.untaught = {c: answer.evidence.summary for c in violator.tolist() if c not in samples}
    answer.samples = samples


def model_edges(
    question: Question, restriction: Restriction | None = None, max_size: int | None = None
) -> tuple[Edges, list[Indices]]:
    """The model's edges, and the sets of them that exclude each other.

    |C| witnesses are enough for a concept, since the others can take only |C| − 1 of them.
    """
    count = len(question.matrix)
    if restriction is None or restriction.exclusive is None:
        return _smallest(question, Witnesses(question, restriction), count, max_size), []
    # An exclusion can cost a concept one more.
    edges = _smallest(question, Witnesses(question), count + 1, max_size)
    return edges, restriction.exclusive(edges)


def _smallest(question: Question, witnesses: Witnesses, enough: int, max_size: int | None) -> Edges:
    """Each concept's smallest allowed witnesses: at least `enough`, or all up to `max_size`."""
    count = len(question.matrix)
    size = question.least
    wanted = enough

    def can_grow(concepts: Indices) -> bool:
        return size != max_size and not witnesses.exhausted(concepts, size)

    while True:
        totals = witnesses.counts(size)
        short = np.flatnonzero(totals < wanted)
        if len(short) and can_grow(short):
            size += 1
            continue
        amounts = np.minimum(totals, wanted)
        require_within(int(amounts.sum()), MAX_MODEL_SIZE, "edges in the matching model")
        edges = witnesses.listed(amounts, size)
        lacking = np.flatnonzero(np.bincount(edges.concept, minlength=count) < enough)
        if len(lacking) == 0:
            return edges
        all_listed = (amounts[lacking] == totals[lacking]).all()
        if all_listed and not can_grow(lacking):
            return edges
        # The restriction refused some of those that were listed.
        wanted += count


def _by_model(question: Question, restriction: Restriction | None, answer: Answer) -> bool:
    """False if some concept stays unmatched; a Hall violator is then still to be named."""
    from teachopt.models.matching import Graph, read_matched_edges, saturating_matching

    count, width = question.matrix.shape
    edges, exclusive = model_edges(question, restriction)
    graph, sizes = Graph(count, edges.concept, edges.witness_ids()), edges.sizes
    point, bound = solve_integer(
        lambda: saturating_matching(graph, sizes, exclusive=exclusive, may_skip=True), question.run
    )
    # Skipping a concept costs more than the largest witness.
    if bound > sizes.max(initial=0):
        return False
    answer.raise_by_solver(bound)
    samples = {} if point is None else edges.take(read_matched_edges(point)).samples(width)
    if len(samples) == count:
        answer.samples = samples
    elif not question.run.stopped:
        raise SolverError(f"solver {question.run.solver.name!r} left a concept without a witness")
    return True


def _whole_concepts(question: Question, rows: list[int], *, restricted: bool) -> dict[int, Sample]:
    """After a stop: the whole of a concept is a witness of its own, and a repeat adds a copy."""
    multisets = question.examples is Examples.MULTISETS
    # Copies of a lone element are not in lowest terms, which a restriction may ask for.
    fewest_to_copy = 2 if restricted else 1
    seen: dict[bytes, int] = {}
    usable = question.usable
    samples = {}
    for concept in paced(rows, question.run.check):
        whole = tuple(np.flatnonzero(usable[concept]).tolist())
        key = question.matrix[concept].tobytes()
        copies = seen.get(key, 0)
        seen[key] = copies + 1
        can_copy = multisets and len(whole) >= fewest_to_copy
        if len(whole) >= question.least and (copies == 0 or can_copy):
            samples[concept] = whole + whole[:1] * copies
    return samples


# --------------------------------------------------------------------------------------------------
# A largest matching of concepts to witnesses, with the Hall violator that limits it.

# A witness passes on one unit, so an edge into it with room for two is never full. The search of
# the residual network therefore reaches every witness of each concept that it reaches.
_EDGE_CAPACITY = 2


def largest_matching(
    concept: Indices, witness: Indices, demand: Indices, run: Run
) -> tuple[Mask, Indices]:
    """The edges of a maximum flow from concepts to witnesses, and the concepts that block it.

    The blocking concepts are those on the source's side of the minimum cut.
    """
    # The nodes are the concepts, then the witnesses, then the source and the sink.
    count = len(demand)
    run.check()
    edge_heads = count + witness
    source = int(edge_heads.max(initial=count)) + 1
    sink = source + 1
    witnesses = np.arange(count, source)
    # The arcs run from concept to witness, from witness to sink, and from source to concept.
    tails = np.concatenate([concept, witnesses, np.full(count, source)])
    heads = np.concatenate([edge_heads, np.full(len(witnesses), sink), np.arange(count)])
    capacities = np.concatenate(
        [np.full(len(edge_heads), _EDGE_CAPACITY), np.ones(len(witnesses)), demand]
    ).astype(np.int32)
    network = sparse.csr_array((capacities, (tails, heads)), shape=(sink + 1, sink + 1))
    run.check()
    flow = maximum_flow(network, source, sink).flow
    residual = network - flow
    reached = breadth_first_order(residual > 0, source, return_predecessors=False)
    used = flow[concept, edge_heads] > 0 if len(edge_heads) else np.zeros(0, bool)
    return used, np.sort(reached[reached < count])


_measure = partial(
    Measure, algorithm=matching, checker=TeacherChecker(MATCHING), formulation="saturating-matching"
)
MEASURES = (
    _measure("lbtd", Examples.LABELED, summary="the lower bound: witnesses need only differ"),
    _measure("lbtd+", Examples.SETS, summary="lbtd with sets of positive examples"),
    _measure("lbtd++", Examples.MULTISETS, summary="lbtd with multisets of positive examples"),
)
