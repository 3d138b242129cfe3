"""Whether a table's numbers become an array or a sparse matrix."""

from typing import Any

import numpy as np

# An array is what users expect, so it is given up only past half a GiB of floats.
_MOST_CELLS_ALWAYS_DENSE = 2**26
# A sparse entry takes up to twice the room of a dense one, and is slower to work with.
_LEAST_DENSE_SHARE = 0.25


def stays_sparse(listed: int, cells: int, dtype: np.dtype[Any]) -> bool:
    """Whether an array of so many `cells` would be large, and mostly zeros that no file lists."""
    if dtype == np.float16:  # SciPy has no such matrices
        return False
    return cells > _MOST_CELLS_ALWAYS_DENSE and listed < _LEAST_DENSE_SHARE * cells
