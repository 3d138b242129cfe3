"""Lessons that must also span the equalities between tied actions: a row for each that fails to.

If the items T fall short of the whole rank, then every lesson has

    Σ (rank(T and i) − rank(T))·show[i] ≥ the whole rank − rank(T),

since an item adds no more to a larger set than to T.
"""

import numpy as np
from scipy import sparse

from teachopt.core.matrices import Floats, Indices
from teachopt.geometry.ties import Quotient
from teachopt.policies.menu import Menu
from teachopt.solvers.rows import Rows


class SpanSearch:
    """Completes lessons, and keeps the rows that it meets on the way."""

    def __init__(self, menu: Menu) -> None:
        assert menu.problem.ties is not None
        self._menu, self._ties = menu, menu.problem.ties
        self._rank = self._ties.all_given.rank
        self._lacking: dict[tuple[int, ...], int] = {}

    def __len__(self) -> int:
        return len(self._lacking)

    def rows(self, first: int = 0) -> Rows:
        gains = np.reshape(list(self._lacking)[first:], (-1, len(self._menu.ids)))
        least = np.array(list(self._lacking.values())[first:], float)
        return Rows({"show": sparse.csr_array(gains)}, least)

    def completed(self, items: Indices) -> Indices:
        """Add the item that gains most for its cost, until they span or none gains."""
        while (known := self._ties.given(self._menu.states_seen(items))).rank < self._rank:
            self._menu.run.check()
            lacking = self._rank - known.rank
            gains = np.minimum(self._gains(known), lacking)
            self._lacking[tuple(gains.tolist())] = lacking
            if len(useful := np.flatnonzero(gains)) == 0:
                break
            items = np.append(items, useful[(self._menu.costs[useful] / gains[useful]).argmin()])
        return np.sort(items)

    def _gains(self, known: Quotient) -> Floats:
        is_open, question = known.open_states, self._menu.question
        own_states = (np.array(question.states_of([item])) for item in self._menu.ids.tolist())
        return np.array([known.gain(own) if is_open[own].any() else 0 for own in own_states])
