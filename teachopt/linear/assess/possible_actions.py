"""The actions that some consistent weight ranks first, ties included."""

import math
from collections.abc import Iterator

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.differences import Differences, pair_differences
from teachopt.cones.interior import lifted
from teachopt.cones.proofs import Inside, settle
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows, take_rows
from teachopt.problems.linear_instance import LinearInstance
from teachopt.solvers.run import Run

_CLEAR_MARGIN = 1e-7


def first_rankers(
    instance: LinearInstance, shown: Differences, doubtful: Mask, tolerance: float | None, run: Run
) -> Iterator[tuple[int, int, Floats | None]]:
    """For each doubtful (state, action): a raw weight that nearly picks it, or None if none can.

    One persistent LP asks for the widest margin on the demonstrations while the action is no worse
    than any other. "None can" is proved by a combination of those rows that sums to zero.
    """
    from teachopt.models.cones import read_margin, read_weight, realizability
    from teachopt.solvers.gateway import LoadedModel

    state, action = np.nonzero(doubtful)
    case, other = np.nonzero(
        instance.available[state] & (np.arange(doubtful.shape[1]) != action[:, None])
    )
    states, higher = np.append(shown.state, state[case]), np.append(shown.best, action[case])
    cone = pair_differences(instance, states, higher, np.append(shown.other, other), tolerance).cone
    count, kind = len(shown.state), distinct_rows(cone.unit)[1]
    starts = count + np.searchsorted(case, np.arange(len(state) + 1))
    lp, rows_in_lp = (
        LoadedModel(lambda: realizability(take_rows(cone.unit, np.arange(count))), run),
        count,
    )
    answers: dict[frozenset[int], Floats | None] = {}
    for number, pair in enumerate(zip(state.tolist(), action.tolist(), strict=True)):
        run.report(number, len(state))
        rows = np.arange(starts[number], starts[number + 1])
        rows = rows[cone.row_scale[rows] > 0]
        if (key := frozenset(kind[rows].tolist())) not in answers:
            lp.add_rows({"weight": take_rows(cone.unit, rows)}, 0)
            point = lp.solve().point
            run.check()
            for row in range(rows_in_lp, rows_in_lp + len(rows)):
                lp.set_row_bound(row, -math.inf)
            rows_in_lp += len(rows)
            weight = (
                np.zeros(cone.width) if point is None else read_weight(point) / cone.column_scale
            )
            clear = point is not None and read_margin(point) > _CLEAR_MARGIN
            answers[key] = weight if clear or not _cancel(cone, count, rows, run) else None
        yield *pair, answers[key]


def _cancel(cone: Cone, count: int, rows: Indices, run: Run) -> bool:
    part = cone.rows(np.append(np.arange(count), rows))
    whole = lifted(part, strict=np.arange(len(part)) < count)
    return isinstance(
        settle(whole, len(part), np.arange(len(whole)) < len(part), np.arange(len(part)), run),
        Inside,
    )
