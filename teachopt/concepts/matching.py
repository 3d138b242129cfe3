"""The matching bound: the least size at which every concept has a witness of its own."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_bipartite_matching

from teachopt.concepts.answer import Answer, Question
from teachopt.concepts.integer_programs import solve_integer
from teachopt.concepts.witnesses import Edges, Restriction, Witnesses, counting_bound
from teachopt.data.dimension import Evidence
from teachopt.data.labels import listed
from teachopt.data.limits import MAX_MODEL_SIZE, require_within
from teachopt.data.matrices import Indices, distinct_rows
from teachopt.data.measures import Examples
from teachopt.errors import SolverError

_FIRST_AMOUNT, _GROWTH = 6, 4


def matching(question: Question, restriction: Restriction | None = None) -> Answer:
    witnesses, answer, run = (
        Witnesses(question, restriction),
        Answer(lower=question.least),
        question.run,
    )
    with run.stoppable():
        if run.presolve or not _by_model(question, witnesses, answer):
            answer.raise_bound(*counting_bound(question))
            _by_augmenting_paths(question, witnesses, answer)
    if not answer.samples and not answer.untaught:
        _teach_whole_concepts(question, answer, restricted=restriction is not None)
    return answer


def _by_augmenting_paths(question: Question, witnesses: Witnesses, answer: Answer) -> None:
    """Match a few witnesses a concept, and list more only for those that block the matching."""
    count, width = question.matrix.shape
    size, amounts = int(answer.lower), np.full(count, _FIRST_AMOUNT)
    while True:
        totals = witnesses.counts(size)
        edges = witnesses.listed(np.minimum(amounts, totals), size, scattered=True)
        matched, blocked, shared = _match(edges, count)
        if len(blocked) and (amounts[blocked] < totals[blocked]).any():
            amounts[blocked] = np.minimum(
                _GROWTH * amounts[blocked], np.maximum(totals, _FIRST_AMOUNT)[blocked]
            )
            continue
        stuck = len(blocked) > 0 and witnesses.exhausted(blocked, size)
        if len(blocked):
            labels = question.labels(blocked)
            limit = "in all" if stuck else f"of size {size} or less"
            summary = f"{len(blocked)} concepts share {shared} witnesses {limit}: {listed(labels)}"
            if stuck and len(distinct_rows(question.matrix[blocked])[0]) < len(blocked):
                summary += "; merge_repeats(), or --merge-repeats, keeps one of each repeat"
            answer.raise_bound(
                math.inf if stuck else size + 1, Evidence("hall-violator", summary, labels)
            )
        if stuck or len(blocked) == 0:
            samples = matched.samples(width)
            answer.untaught = {
                c: answer.evidence.summary for c in blocked.tolist() if c not in samples
            }
            answer.samples = samples
            return
        size += 1


def _match(edges: Edges, count: int) -> tuple[Edges, Indices, int]:
    """A maximum matching, the concepts that block a larger one, and their count of witnesses."""
    witness = edges.witness_ids()
    shape = count, int(witness.max(initial=0)) + 1
    graph = sparse.csr_array((np.ones(len(witness), bool), (edges.concept, witness)), shape=shape)
    partner = maximum_bipartite_matching(graph, perm_type="column")
    matched, alone = edges.take(partner[edges.concept] == witness), np.flatnonzero(partner < 0)
    if len(alone) == 0:
        return matched, alone, 0
    # Alternating paths lead from a concept to the holder of each of its witnesses.
    holder = np.full(shape[1], count)
    holder[partner[partner >= 0]] = np.flatnonzero(partner >= 0)
    steps = np.append(edges.concept, np.full(len(alone), count)), np.append(holder[witness], alone)
    paths = sparse.csr_array((np.ones(len(steps[0]), bool), steps), shape=(count + 1, count + 1))
    blocked = np.sort(breadth_first_order(paths, count, return_predecessors=False)[1:])
    return matched, blocked, len(blocked) - len(alone)


def model_edges(question: Question, witnesses: Witnesses, max_size: int | None = None) -> Edges:
    """Each concept's |C| smallest allowed witnesses: the others can take only |C| − 1 of them."""
    count = len(question.matrix)
    everyone, wanted, size = np.arange(count), count, question.least
    while True:
        totals = witnesses.counts(size)
        short = everyone[totals < wanted]
        if len(short) and not witnesses.exhausted(short, size) and size != max_size:
            size += 1
            continue
        amounts = np.minimum(totals, wanted)
        require_within(int(amounts.sum()), MAX_MODEL_SIZE, "edges in the matching model")
        edges = witnesses.listed(amounts, size)
        lacking = everyone[np.bincount(edges.concept, minlength=count) < count]
        if len(lacking) == 0 or (
            (amounts == totals)[lacking].all()
            and (size == max_size or witnesses.exhausted(lacking, size))
        ):
            return edges
        wanted += count


def _by_model(question: Question, witnesses: Witnesses, answer: Answer) -> bool:
    """False if some concept stays unmatched; a Hall violator is then still to be named."""
    from teachopt.models.matching import saturating_matching

    count, width = question.matrix.shape
    edges = model_edges(question, witnesses)
    witness, sizes = edges.witness_ids(), edges.sizes
    point, bound = solve_integer(
        lambda: saturating_matching(count, edges.concept, witness, sizes, may_skip=True),
        question.run,
    )
    if bound > sizes.max(initial=0):
        return False
    summary = f"the solver found no matching with witnesses of size {bound - 1} or less"
    answer.raise_bound(bound, Evidence("solver", summary, rests_on_solver=True))
    if (
        point is not None
        and len(samples := edges.take(point[: len(sizes)] > 0).samples(width)) == count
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
            answer.untaught[concept] = "the search stopped before it had a witness"
