"""The matching bound: the least size at which every concept has a witness of its own."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from teachopt.concepts.answer import MERGE_REMEDY, STOPPED_EARLY, Answer, Question
from teachopt.concepts.matching.witnesses import Edges, Restriction, Witnesses, counting_bound
from teachopt.core.errors import SolverError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Indices, distinct_rows
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Evidence
from teachopt.solvers.integer_programs import solve_integer

_FIRST_AMOUNT, _GROWTH = 6, 4


def matching(question: Question, restriction: Restriction | None = None) -> Answer:
    witnesses, answer, run = (
        Witnesses(question, restriction),
        Answer(lower=question.least),
        question.run,
    )
    with run.stoppable():
        if run.presolve or not _by_model(question, restriction, answer):
            answer.raise_bound(*counting_bound(question))
            _by_augmenting_paths(question, witnesses, answer)
    if not answer.samples and not answer.untaught:
        _teach_whole_concepts(question, answer, restricted=restriction is not None)
    return answer


def _by_augmenting_paths(question: Question, witnesses: Witnesses, answer: Answer) -> None:
    """Match a few witnesses a concept, and list more only for those that block the matching."""
    count, width = question.matrix.shape
    firsts, group = distinct_rows(np.packbits(question.matrix, axis=1))
    # The first of each set of repeats takes the witnesses for all of them.
    demand = np.zeros(count, np.intp)
    demand[firsts] = np.bincount(group)
    size, amounts = int(answer.lower), _FIRST_AMOUNT * demand
    while True:
        totals = witnesses.counts(size)
        edges = witnesses.listed(np.minimum(amounts, totals), size, scattered=True)
        matched, blocking = _match(edges, demand)
        if len(short := blocking[amounts[blocking] < totals[blocking]]):
            amounts[short] *= _GROWTH
            continue
        blocked = np.flatnonzero(np.isin(firsts[group], blocking))
        stuck = len(blocked) > 0 and witnesses.exhausted(blocked, size)
        if len(blocked):
            labels, shared = question.labels(blocked), np.isin(matched.concept, blocking).sum()
            limit = "in all" if stuck else f"of size {size} or less"
            summary = (
                f"{len(blocked)} concepts share {shared} witnesses {limit}: {listed(labels, 4)}"
            )
            if stuck and len(blocking) < len(blocked):
                summary += f"; {MERGE_REMEDY}"
            answer.raise_bound(
                math.inf if stuck else size + 1, Evidence("hall-violator", summary, labels)
            )
        if stuck or len(blocked) == 0:
            turn = np.arange(len(matched.concept)) - np.searchsorted(
                matched.concept, matched.concept
            )
            holders = np.argsort(group, kind="stable")[
                (np.cumsum(demand) - demand)[matched.concept] + turn
            ]
            samples = Edges(holders, matched.examples).samples(width)
            answer.untaught = {
                c: answer.evidence.summary for c in blocked.tolist() if c not in samples
            }
            answer.samples = samples
            return
        size += 1


def _match(edges: Edges, demand: Indices) -> tuple[Edges, Indices]:
    """The edges of a maximum flow from concepts to witnesses, and the concepts that block it."""
    count, witness = len(demand), len(demand) + edges.witness_ids()
    source = int(witness.max(initial=count)) + 1
    sink, spare = source + 1, np.arange(count, source)
    tails = np.concatenate([edges.concept, spare, np.full(count, source)])
    heads = np.concatenate([witness, np.full(len(spare), sink), np.arange(count)])
    capacities = np.concatenate([np.full(len(witness), 2), np.ones(len(spare)), demand])
    network = sparse.csr_array((capacities.astype(np.int32), (tails, heads)), shape=(sink + 1,) * 2)
    flow = maximum_flow(network, source, sink).flow
    reached = breadth_first_order(network - flow > 0, source, return_predecessors=False)
    used = flow[edges.concept, witness] > 0 if len(witness) else np.zeros(0, bool)
    return edges.take(used), np.sort(reached[reached < count])


def model_edges(
    question: Question, restriction: Restriction | None = None, max_size: int | None = None
) -> tuple[Edges, list[Indices]]:
    """The model's edges, and the sets of them that exclude each other."""
    count = len(question.matrix)
    if restriction is None or restriction.exclusive is None:
        return _smallest(question, Witnesses(question, restriction), count, max_size), []
    edges = _smallest(question, Witnesses(question), count + 1, max_size)
    return edges, restriction.exclusive(edges)


def _smallest(question: Question, witnesses: Witnesses, enough: int, max_size: int | None) -> Edges:
    """Each concept's smallest allowed witnesses. The others can take only |C| − 1 of them."""
    count = len(question.matrix)
    everyone, wanted, size = np.arange(count), enough, question.least
    while True:
        totals = witnesses.counts(size)
        short = everyone[totals < wanted]
        if len(short) and not witnesses.exhausted(short, size) and size != max_size:
            size += 1
            continue
        amounts = np.minimum(totals, wanted)
        require_within(int(amounts.sum()), MAX_MODEL_SIZE, "edges in the matching model")
        edges = witnesses.listed(amounts, size)
        lacking = everyone[np.bincount(edges.concept, minlength=count) < enough]
        if len(lacking) == 0 or (
            (amounts == totals)[lacking].all()
            and (size == max_size or witnesses.exhausted(lacking, size))
        ):
            return edges
        wanted += count


def _by_model(question: Question, restriction: Restriction | None, answer: Answer) -> bool:
    """False if some concept stays unmatched; a Hall violator is then still to be named."""
    from teachopt.models.matching import read_matched_edges, saturating_matching

    count, width = question.matrix.shape
    edges, exclusive = model_edges(question, restriction)
    witness, sizes = edges.witness_ids(), edges.sizes
    point, bound = solve_integer(
        lambda: saturating_matching(
            count, edges.concept, witness, sizes, exclusive=exclusive, may_skip=True
        ),
        question.run,
    )
    if bound > sizes.max(initial=0):
        return False
    summary = f"the solver found no matching with witnesses of size {bound - 1} or less"
    answer.raise_bound(bound, Evidence("solver", summary, rests_on_solver=True))
    if (
        point is not None
        and len(samples := edges.take(read_matched_edges(point)).samples(width)) == count
    ):
        answer.samples = samples
    elif not question.run.stopped:
        raise SolverError(f"solver {question.run.solver.name!r} left a concept without a witness")
    return True


def _teach_whole_concepts(question: Question, answer: Answer, *, restricted: bool) -> None:
    """After a stop: the whole of a concept is a witness of its own, and a repeat adds a copy."""
    uses: dict[bytes, int] = {}
    for concept, usable in enumerate(question.usable):
        whole, key = tuple(np.flatnonzero(usable).tolist()), question.matrix[concept].tobytes()
        copies = uses[key] = uses.get(key, -1) + 1
        can_copy = question.examples is Examples.MULTISETS and len(whole) > restricted
        if len(whole) >= question.least and (copies == 0 or can_copy):
            answer.samples[concept] = whole + whole[:1] * copies
        else:
            answer.untaught[concept] = STOPPED_EARLY
