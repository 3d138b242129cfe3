"""An instance reduced to its directions, and the set cover that they pose."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from teachopt.cones.differences import Differences, differences
from teachopt.cones.rays import Directions, find_rays
from teachopt.cones.readings import is_realizable, precision_note, rays_differ, with_note
from teachopt.cones.realizability import conflicting_owners
from teachopt.core.errors import NotRealizableError
from teachopt.core.labels import listed
from teachopt.core.matrices import Indices, Mask, Matrix
from teachopt.core.precision import COARSE_NOISE, Precision
from teachopt.covering.problem import incidence_matrix
from teachopt.linear.repair.conflicts import states_to_drop
from teachopt.problems.linear_instance import LinearInstance
from teachopt.solvers.run import Run

_REMEDY = "realizable_part, or --on-conflict drop, sets such states aside"


@dataclass(frozen=True)
class TeachingProblem:
    """An instance, the differences of all but its `dropped` states, and their directions."""

    instance: LinearInstance
    differences: Differences
    directions: Directions
    dropped: Indices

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
    """Find the extreme rays. None if the run stopped before realizability was settled.

    Warns if they depend on a doubtful reading of the features' precision.
    """
    problem, note = problem_and_note(instance, tolerance, run, dropped)
    if note:
        warnings.warn(note, stacklevel=4)
    return problem


def problem_and_note(
    instance: LinearInstance,
    tolerance: float | None,
    run: Run,
    dropped: Sequence[int] = (),
    inherited: Precision | None = None,
) -> tuple[TeachingProblem | None, str | None]:
    """As `teaching_problem`, with its warning as text. `inherited` is what chose `tolerance`."""

    def fits_as_given(second: Run) -> bool:
        return is_realizable(differences(instance, 0, dropped).cone, second)

    with run.stoppable():
        run.check()
        with run.stage("differences"):
            found = differences(instance, tolerance, dropped, run.check)
        precision = inherited or found.precision
        try:
            require_distinguishable(instance, found)
            conflict = partial(_conflict_error, instance, found, run)
            directions = find_rays(found.cone, conflict, run, found.state)
        except NotRealizableError as error:
            raise with_note(error, precision_note(precision, fits_as_given, run)) from None
        if directions is not None:
            problem = TeachingProblem(instance, found, directions, np.array(dropped, np.intp))
            return problem, precision_note(precision, partial(_differs_as_given, problem), run)
    return None, None


def _differs_as_given(problem: TeachingProblem, run: Run) -> bool | None:
    """Whether the numbers as given have other rays, or need fewer states set aside."""
    instance, dropped = problem.instance, problem.dropped.tolist()
    as_given = differences(instance, 0, dropped).cone
    differs = rays_differ(problem.directions, as_given, find_rays, run)
    if differs is not False or not dropped:
        return differs
    found = states_to_drop(instance, 0, run, before_lesson=False)
    if found is not None and len(found[0]) < len(dropped):
        return True
    return None if run.stopped else False


def require_distinguishable(instance: LinearInstance, found: Differences) -> None:
    """Refuse a zero difference: no weight is positive on it."""
    zero_rows = np.flatnonzero(found.cone.row_scale == 0)
    if len(zero_rows) == 0:
        return
    row = zero_rows[0]
    state = found.state[row]
    best = instance.actions[found.best[row]]
    other = instance.actions[found.other[row]]
    raise NotRealizableError(
        f"the policy is not realizable: in state {instance.states[state]!r}, the target "
        f"{best!r} has the same features as {other!r}; "
        f"mark both as best, or add a feature that tells them apart. {_REMEDY}",
        [state],
    )


def _conflict_error(
    instance: LinearInstance, found: Differences, run: Run, rows: Indices
) -> NotRealizableError:
    """Name the states behind these differences, which no weight fits together."""
    states = conflicting_owners(found.cone, found.state, rows, run)
    names = listed(instance.states[state] for state in states)
    where = f"states {names} at once" if len(states) > 1 else f"state {names}"
    noise = found.cone.noise[rows].max()
    if noise > COARSE_NOISE:
        where += f", by more than the features' rounding ({noise:.1g}; see tolerance)"
    return NotRealizableError(
        f"the policy is not realizable: no weight picks the target in {where}. {_REMEDY}", states
    )
