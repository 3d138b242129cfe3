"""Whether a doubtful reading of the features' precision changed the answer.

The question is asked again of the numbers as given, and the user is told if the answers differ.
"""

import math
from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.directions import merge_directions
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.errors import NotRealizableError, SolverError
from teachopt.core.matrices import Indices, Mask
from teachopt.core.precision import Precision
from teachopt.solvers.run import Run

# The share of the time left that the second reading may take. A tuning value.
_TIME_SHARE = 0.5


class Decided(Protocol):
    """What is needed here of `rays.Directions`."""

    @property
    def of_row(self) -> Indices: ...
    @property
    def alive(self) -> Mask: ...
    @property
    def settled(self) -> bool: ...


FindRays: TypeAlias = Callable[[Cone, Callable[[Indices], NotRealizableError], Run], Decided | None]


class RoundingConflictError(NotRealizableError):
    """A conflict that the numbers as given may not have. `note` ends the message, and says so."""

    note: str


def with_note(error: NotRealizableError, note: str | None) -> NotRealizableError:
    if note is None:
        return error
    noted = RoundingConflictError(f"{error}. Note that {note}", error.states)
    noted.note = note
    return noted


def precision_note(
    precision: Precision, changes_answer: Callable[[Run], bool | None], run: Run
) -> str | None:
    """What to tell the user, if anything. `changes_answer` gives None if it could not tell."""
    if not precision.is_doubtful:
        return None
    # A run of its own, so that a stop here leaves the answer itself alone.
    seconds = _TIME_SHARE * run.remaining if math.isfinite(run.remaining) else None
    second = Run(run.solver, run.presolve, 0 if run.stopped else seconds, run.seed)
    changes = None
    with second.stoppable(), run.stage("precision"):
        second.check()
        try:
            changes = changes_answer(second)
        except SolverError:
            second.give_up()
    run.add_effort(second.stats())
    if second.stopped == "interrupt":
        run.stopped = "interrupt"
    if changes is False:
        return None
    effect = "That changes the answer" if changes else "The check of whether that matters stopped"
    return (
        f"{precision.describe()}. {effect}: tolerance=0 takes the numbers as given, and "
        f"tolerance={precision.error:.2g} allows that rounding in every column"
    )


def is_realizable(cone: Cone, run: Run) -> bool:
    """Whether some weight is positive on every row."""
    if not cone.row_scale.all():
        return False
    leaders, _ = merge_directions(cone)
    return not isinstance(interior_or_conflict(cone.rows(leaders), run), Inside)


def rays_differ(first: Decided, as_given: Cone, find_rays: FindRays, run: Run) -> bool | None:
    """Whether other rows lie on the rays of `as_given`, or the same rows are grouped otherwise."""
    if not first.settled:
        return None
    if len(as_given) != len(first.of_row) or not as_given.row_scale.all():
        return True
    on_ray = first.alive[first.of_row]
    # A ray that splits settles it, and deciding between its near twins would be slow.
    if not _same_groups(first.of_row[on_ray], merge_directions(as_given)[1][on_ray]):
        return True
    try:
        second = find_rays(as_given, lambda _: NotRealizableError("the rows conflict"), run)
    except NotRealizableError:
        return True
    if second is None or not second.settled:
        return None
    return not np.array_equal(on_ray, second.alive[second.of_row])


def _same_groups(labels: Indices, others: Indices) -> bool:
    pairs = labels * (others.max(initial=0) + 1) + others
    return len(np.unique(pairs)) == len(np.unique(labels)) == len(np.unique(others))
