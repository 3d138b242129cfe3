"""The `index:value` pairs of SVMlight's and LIBSVM's lines, gathered into a sparse matrix."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from teachopt.core.labels import Label
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Matrix
from teachopt.formats.lines import lines_of
from teachopt.formats.tables.options import find_column


def numbered_fields(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that is more than a comment, with its number."""
    for number, line in enumerate(lines_of(text), 1):
        if fields := line.partition("#")[0].split():
            yield number, fields


class IndexedRows:
    """Memory goes to the pairs that are listed, however large their indices are."""

    def __init__(self) -> None:
        self._column_of: dict[int, int] = {}
        self._columns = array("q")
        self._values = array("d")
        self._starts = array("q", [0])

    def add(self, features: dict[int, float]) -> None:
        known = self._column_of
        self._columns.extend([known.setdefault(index, len(known)) for index in features])
        self._values.extend(features.values())
        self._starts.append(len(self._values))
        require_within(len(self._values), MAX_ARRAY_CELLS, "listed features, so far")

    def matrix(self, wanted: Sequence[Label] | None) -> tuple[list[int], Matrix]:
        """The wanted indices, or else all that are listed, in order; and a column for each."""
        indices = sorted(self._column_of)
        if wanted is not None:
            indices = [indices[find_column(indices, feature)] for feature in wanted]
        values = sparse.csr_array(
            (np.asarray(self._values), np.asarray(self._columns), np.asarray(self._starts)),
            shape=(len(self._starts) - 1, len(self._column_of)),
        )
        return indices, values[:, [self._column_of[index] for index in indices]]
