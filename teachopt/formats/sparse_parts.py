"""A sparse matrix as its four CSR arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.arrays import numeric_array
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Matrix
from teachopt.formats.documents import well_formed

NamedArrays = dict[str, NDArray[Any]]

SPARSE_PARTS = ("shape", "indptr", "indices", "data")


def sparse_parts(matrix: Matrix) -> NamedArrays:
    return {part: np.asarray(getattr(matrix, part)) for part in SPARSE_PARTS}


def sparse_from(parts: Mapping[str, Any]) -> Matrix:
    with well_formed("sparse matrix"):
        shape = tuple(whole_number(size, "a size") for size in parts["shape"])
        require_within(max(shape), MAX_ARRAY_CELLS, "size of sparse features")
        indices = numeric_array(parts["indices"], "indices")
        starts = numeric_array(parts["indptr"], "indptr")
        if (indices % 1).any() or (starts % 1).any():
            raise ValueError("indices must be whole numbers")
        pattern = indices.astype(np.int64), starts.astype(np.int64)
        matrix = sparse.csr_array((numeric_array(parts["data"], "data"), *pattern), shape=shape)
        matrix.check_format(full_check=True)
    return matrix
