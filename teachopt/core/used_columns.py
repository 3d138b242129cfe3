"""Leaving out the empty columns of a sparse matrix, such as hashed features have."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Indices, Matrix

# A tuning value: up to this width, empty columns cost too little to matter.
_WIDEST_KEPT_WHOLE = 1_000


@dataclass(frozen=True)
class UsedColumns:
    """Some sorted columns, out of `width`. Nothing here takes memory by that width."""

    indices: Indices
    width: int

    def narrow(self, matrix: Matrix) -> Matrix:
        """Only these columns. A sparse matrix must have no entry in another."""
        if not sparse.issparse(matrix):
            return matrix[:, self.indices]
        # SciPy's own indexing makes an array as long as the width.
        places = np.searchsorted(self.indices, matrix.indices).astype(matrix.indices.dtype)
        shape = matrix.shape[0], len(self.indices)
        return sparse.csr_array((matrix.data, places, matrix.indptr), shape=shape)

    def widen(self, matrix: Matrix) -> Matrix:
        """A sparse matrix of the full width, with each column back in its place."""
        rows = sparse.csr_array(matrix)
        shape = rows.shape[0], self.width
        return sparse.csr_array((rows.data, self.indices[rows.indices], rows.indptr), shape=shape)


def used_columns(matrix: Matrix, *others: Matrix) -> UsedColumns | None:
    """The columns with an entry here or in the others. None unless the width exceeds the data."""
    if not sparse.issparse(matrix) or matrix.shape[1] <= max(matrix.nnz, _WIDEST_KEPT_WHOLE):
        return None
    used = np.unique(np.concatenate([sparse.csr_array(one).indices for one in (matrix, *others)]))
    # A matrix needs a column, even if it is all zero.
    return UsedColumns(used.astype(np.intp) if len(used) else np.zeros(1, np.intp), matrix.shape[1])
