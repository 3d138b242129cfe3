"""A model in which the variables of each orbit are one."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from teachopt.core.matrices import Indices
from teachopt.solvers.compiled import Compiled

# Sums of coefficients times numbers below this stay exact in float64.
_HASH_RANGE = 2**36


def orbits(images: Sequence[Indices]) -> Indices:
    """The number of each column's orbit, under the group that these permutations generate."""
    count = len(images[0])
    arcs = np.tile(np.arange(count), len(images)), np.concatenate(images)
    graph = sparse.csr_array((np.ones(len(arcs[0])), arcs), shape=(count, count))
    return np.asarray(connected_components(graph)[1], np.intp)


def folded(arrays: Compiled, orbit: Indices, random: np.random.Generator) -> Compiled:
    """Its point `x` stands for `x[orbit]`, which the caller must check.

    Rows that became equal are found by a hash, and kept once.
    """
    merge = sparse.csr_array((np.ones(len(orbit)), (np.arange(len(orbit)), orbit)))
    matrix = sparse.csr_array(arrays.matrix @ merge)
    matrix.eliminate_zeros()
    hashes = matrix @ random.integers(_HASH_RANGE, size=matrix.shape[1])
    keys = np.column_stack([hashes, arrays.row_lower, arrays.row_upper])
    rows = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    _, firsts = np.unique(orbit, return_index=True)
    return Compiled(
        costs=merge.T @ arrays.costs,
        offset=arrays.offset,
        matrix=matrix[rows],
        row_lower=arrays.row_lower[rows],
        row_upper=arrays.row_upper[rows],
        lower=arrays.lower[firsts],
        upper=arrays.upper[firsts],
        integer=arrays.integer[firsts],
    )
