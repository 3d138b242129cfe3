"""An instance reduced to its directions, and the set cover that they pose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from teachopt.cones.differences import Differences, differences
from teachopt.cones.rays import Coarse, Directions, find_rays
from teachopt.cones.realizability import conflicting_owners
from teachopt.core.errors import NotRealizableError
from teachopt.core.labels import listed
from teachopt.core.matrices import Indices, Mask, Matrix
from teachopt.core.precision import MAY_BE_ROUNDING
from teachopt.covering.problem import incidence_matrix
from teachopt.problems.linear_instance import LinearInstance
from teachopt.solvers.run import Run

REMEDY = ". realizable_part, or --on-conflict drop, sets such states aside"


@dataclass(frozen=True)
class TeachingProblem:
    """An instance, the differences of all but its dropped states, and their directions."""

    instance: LinearInstance
    differences: Differences
    directions: Directions

    def incidence(self, wanted: Mask) -> Matrix:
        """Which states (columns) show each wanted direction (rows)."""
        of_row = self.directions.of_row
        rows = np.flatnonzero(wanted[of_row])
        place_among_wanted = np.cumsum(wanted) - 1
        shape = int(wanted.sum()), len(self.instance.states)
        return incidence_matrix(
            place_among_wanted[of_row[rows]], self.differences.state[rows], shape
        )


def teaching_problem(
    instance: LinearInstance, tolerance: float | None, run: Run, dropped: Sequence[int] = ()
) -> TeachingProblem | None:
    """Find the extreme rays. None if the run stopped before realizability was settled."""
    with run.stoppable():
        run.check()
        with run.stage("differences"):
            found = differences(instance, tolerance, dropped, run.check)
        require_distinguishable(instance, found)
        coarse = Coarse(
            found.coarse,
            lambda: differences(instance, 0, dropped, run.check).cone,
            partial(found.refusal, instance),
        )
        conflict = partial(_conflict_error, instance, found, run)
        directions = find_rays(found.cone, coarse, conflict, run, found.state)
        if directions is not None:
            return TeachingProblem(instance, found, directions)
    return None


def require_distinguishable(instance: LinearInstance, found: Differences) -> None:
    """Refuse a zero difference: no weight is positive on it."""
    zero_rows = np.flatnonzero(found.cone.row_scale == 0)
    if len(zero_rows) == 0:
        return
    row = zero_rows[0]
    state = found.state[row]
    best = instance.actions[found.best[row]]
    other = instance.actions[found.other[row]]
    cause = (
        f"in state {instance.states[state]!r}, the target {best!r} has the same features as "
        f"{other!r}; mark both as best, or add a feature that tells them apart"
    )
    raise _not_realizable(cause, [state], is_coarse=found.coarse[row])


def _conflict_error(
    instance: LinearInstance, found: Differences, run: Run, rows: Indices
) -> NotRealizableError:
    """Name the states behind these differences, which no weight fits together."""
    states = conflicting_owners(found.cone, found.state, rows, run)
    names = listed(instance.states[state] for state in states)
    where = f"states {names} at once" if len(states) > 1 else f"state {names}"
    cause = f"no weight picks the target in {where}"
    return _not_realizable(cause, states, is_coarse=found.coarse[rows].any())


def _not_realizable(
    cause: str, states: Iterable[int], *, is_coarse: bool | np.bool_
) -> NotRealizableError:
    if is_coarse:
        cause += f". {MAY_BE_ROUNDING}"
    return NotRealizableError(f"the policy is not realizable: {cause}{REMEDY}", states)
