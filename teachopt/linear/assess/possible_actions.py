"""The actions that some consistent weight ranks first, ties included."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from teachopt.cones.cone import Cone, Differences, pair_differences
from teachopt.cones.lp import lifted
from teachopt.cones.proofs import Inside, settle
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows, take_rows
from teachopt.problems.linear_instance import LinearInstance
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.point import Point

# Above this margin the solver's weight is taken at its word, and no proof to the contrary is
# sought. A tuning value: a wrong yes only keeps an action in, which loosens the upper bound.
_CLEAR_MARGIN = 1e-7


def weights_ranking_first(
    instance: LinearInstance, shown: Differences, undecided: Mask, tolerance: float | None, run: Run
) -> Iterator[tuple[int, int, Floats | None]]:
    """For each undecided (state, action): a raw weight that nearly picks it; None if none can."""
    state, action = np.nonzero(undecided)
    is_other = np.arange(undecided.shape[1]) != action[:, None]
    pair, other = np.nonzero(instance.available[state] & is_other)
    # One cone, so that all rows share their scales: first the demonstrations, then each pair's
    # action against the other actions of its state.
    cone = pair_differences(
        instance,
        np.append(shown.state, state[pair]),
        np.append(shown.best, action[pair]),
        np.append(shown.other, other),
        tolerance,
    ).cone
    shown_count = len(shown.state)
    first_rows = shown_count + np.searchsorted(pair, np.arange(len(state) + 1))
    _, kind = distinct_rows(cone.unit)
    program = _MarginProgram(cone, shown_count, run)
    # Pairs with equal rows ask the same question.
    answers: dict[frozenset[int], Floats | None] = {}
    for number in range(len(state)):
        run.report(number, len(state))
        rows = np.arange(first_rows[number], first_rows[number + 1])
        rows = rows[cone.row_scale[rows] > 0]
        key = frozenset(kind[rows].tolist())
        if key not in answers:
            answers[key] = program.weight_for(rows)
        yield int(state[number]), int(action[number]), answers[key]


class _MarginProgram:
    """One persistent LP for the widest margin on the demonstrations, the cone's first rows."""

    def __init__(self, cone: Cone, shown_count: int, run: Run) -> None:
        from teachopt.models.cones import realizability
        from teachopt.solvers.session import LoadedModel

        self._cone = cone
        self._run = run
        self._shown_count = shown_count
        self._row_count = shown_count
        self._model = LoadedModel(
            lambda: realizability(take_rows(cone.unit, np.arange(shown_count))), run
        )

    def weight_for(self, rows: Indices) -> Floats | None:
        """The best raw weight that is negative on none of these rows. None only with a proof."""
        from teachopt.models.cones import read_margin, read_weight

        point = self._solve_with(rows)
        is_clear = point is not None and read_margin(point) > _CLEAR_MARGIN
        if not is_clear and self._cancels_a_demonstration(rows):
            return None
        if point is None:
            return np.zeros(self._cone.width)
        return read_weight(point) / self._cone.column_scale

    def _solve_with(self, rows: Indices) -> "Point | None":
        """Add the rows for one solve. Afterwards they stay in the model, but bind nothing."""
        self._model.add_rows({"weight": take_rows(self._cone.unit, rows)}, 0)
        point = self._model.solve().point
        self._run.check()
        for row in range(self._row_count, self._row_count + len(rows)):
            self._model.set_row_bound(row, -math.inf)
        self._row_count += len(rows)
        return point

    def _cancels_a_demonstration(self, rows: Indices) -> bool:
        """Whether a combination of these rows and at least one demonstration sums to zero."""
        part = self._cone.rows(np.append(np.arange(self._shown_count), rows))
        with_apex = lifted(part, strict=np.arange(len(part)) < self._shown_count)
        apex = len(part)
        allowed = np.arange(len(with_apex)) < apex
        return isinstance(settle(with_apex, apex, allowed, np.arange(apex), self._run), Inside)
