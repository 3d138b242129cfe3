"""A largest matching of concepts to witnesses, with the Hall violator that limits it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from teachopt.core.matrices import Indices, Mask
from teachopt.solvers.run import Run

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
