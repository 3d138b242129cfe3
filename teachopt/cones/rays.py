"""From vectors to extreme rays: merge, check realizability, presolve, then ask the model."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.cones.cone import Cone, cone_of_vectors
from teachopt.cones.directions import merge_directions
from teachopt.cones.membership import Membership
from teachopt.cones.presolve.certificates import alone_in_sign, is_interior
from teachopt.cones.presolve.hull import decide_by_hull
from teachopt.cones.presolve.nearest import decide_by_nearest_points
from teachopt.cones.presolve.rank import without_dependent_columns
from teachopt.cones.presolve.section import Section
from teachopt.cones.presolve.wide import prove_sparse_rays
from teachopt.cones.proofs import Inside
from teachopt.cones.readings import is_realizable, precision_note, rays_differ, with_note
from teachopt.cones.realizability import interior_or_conflict
from teachopt.cones.separators import Keep, Separators
from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError, NotRealizableError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.labels import listed
from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.core.precision import row_precision
from teachopt.core.status import Status
from teachopt.core.used_columns import used_columns
from teachopt.core.wording import by_number
from teachopt.results.extreme_rays import ExtremeRays
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# Tuning values: they choose a method, and every method proves its answers.

# Whitening makes a wide sparse cone dense; its sparse LPs are then the faster way.
_WIDEST_SPARSE_SECTION = 150
_MOST_SECTION_CELLS = 50_000_000


@dataclass(frozen=True)
class Directions:
    """The distinct directions of some vectors, and what is known of each.

    Attributes
    ----------
    of_row
        The direction of each vector.
    alive
        Not shown to be redundant. Covering these always teaches.
    extreme
        Proved extreme. Every lesson covers these.
    interior
        A weight that is positive on every direction.
    """

    cone: Cone
    of_row: Indices
    alive: Mask
    extreme: Mask
    interior: Floats
    separators: Separators = field(default_factory=Separators)

    @property
    def settled(self) -> bool:
        """Whether every direction has been decided."""
        return bool(np.array_equal(self.alive, self.extreme))

    def first_rows(self, wanted: Mask) -> Indices:
        """The first vector in each wanted direction, sorted."""
        rows = np.flatnonzero(wanted[self.of_row])
        _, firsts = np.unique(self.of_row[rows], return_index=True)
        return np.sort(rows[firsts])


def extreme_rays(
    vectors: ArrayLike | Matrix,
    *,
    tolerance: float | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> ExtremeRays:
    """Find the extreme rays of the cone that the rows of `vectors` generate.

    Zero rows are ignored. The keywords are those of `teach`.

    Raises
    ------
    NotRealizableError
        If the cone holds a line. Its `states` are rows that cancel.

    Examples
    --------
    >>> extreme_rays([[1, 1], [1, 0], [0, 1], [2, 0]]).indices
    (1, 2)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    matrix = numeric_matrix(vectors, "vectors")
    if matrix.ndim != 2:
        raise InputError(f"vectors must have shape (n, d); got shape {matrix.shape}")
    require_finite(matrix, "vectors", lambda row: f"row {row}")
    if (columns := used_columns(matrix)) is not None:
        matrix = columns.narrow(matrix)
    precision = row_precision(matrix, tolerance).within(columns)
    cone = cone_of_vectors(matrix, precision)
    rows = np.flatnonzero(cone.row_scale)

    def as_given() -> Cone:
        return _restricted(cone_of_vectors(matrix, row_precision(matrix, 0)), rows)

    def conflict(cancelling: Indices) -> NotRealizableError:
        found = np.sort(rows[cancelling]).tolist()
        cause = by_number(
            len(found), f"row {listed(found)} is zero", f"rows {listed(found)} cancel"
        )
        error = NotRealizableError(f"the cone holds a line: {cause}", found)
        note = precision_note(precision, lambda second: is_realizable(as_given(), second), run)
        return with_note(error, note)

    directions = find_rays(_restricted(cone, rows), conflict, run)
    status = Status.UNKNOWN
    if directions is not None:
        if note := precision_note(
            precision, lambda second: rays_differ(directions, as_given(), find_rays, second), run
        ):
            warnings.warn(note, stacklevel=2)
        rows = rows[directions.first_rows(directions.alive)]
        status = Status.OPTIMAL if directions.settled else Status.FEASIBLE
    stats = frozen_mapping(run.stats())
    return ExtremeRays(indices=tuple(rows.tolist()), status=status, stats=stats)


def find_rays(
    cone: Cone,
    conflict: Callable[[Indices], NotRealizableError],
    run: Run,
    owner: Indices | None = None,
) -> Directions | None:
    """Decide the directions of nonzero rows. None if stopped before realizability was settled.

    `owner` has each row's state, and bears only on the order of the work.
    """
    directions = None
    with run.stoppable():
        run.check()
        with run.stage("merge"):
            leaders, of_row = merge_directions(cone)
            distinct = _restricted(cone, leaders)
        with run.stage("realizability"):
            interior = interior_or_conflict(distinct, run) if len(cone) else np.zeros(cone.width)
            if isinstance(interior, Inside):
                raise conflict(leaders[interior.support])
        count = len(distinct)
        directions = Directions(
            distinct,
            of_row,
            alive=np.ones(count, bool),
            extreme=np.zeros(count, bool),
            interior=interior,
        )
        alive, extreme = directions.alive, directions.extreme
        with run.watching("rays", lambda: (extreme.sum(), alive.sum())), run.stage("rays"):
            if count <= 1:
                directions.extreme[:] = True
            else:
                _decide(directions, leaders if owner is None else owner[leaders], run)
    return directions


def _restricted(cone: Cone, rows: Indices) -> Cone:
    """The cone of these sorted rows, with no copy if that is all of them."""
    return cone if len(rows) == len(cone) else cone.rows(rows)


def _decide(directions: Directions, owner: Indices, run: Run) -> None:
    """Update `alive` and `extreme` by presolve, and ask the model about what that leaves."""
    cone, interior = directions.cone, directions.interior
    alive, extreme = directions.alive, directions.extreme
    columns = np.arange(cone.width)
    keeper = directions.separators.keeper
    if run.presolve:
        extreme[:] = alone_in_sign(cone, interior)
        if extreme.all():
            return
    if run.presolve and _stays_sparse(cone):
        prove_sparse_rays(cone, interior, extreme, owner, partial(keeper, columns), run)
    elif run.presolve:
        run.check()
        cone, interior, columns = without_dependent_columns(cone.densified(), interior)
        if cone.width > 1 and is_interior(cone, interior):
            section = Section(cone, interior, alive, extreme, keeper(columns, interior), run)
            decide_by_hull(section, run)
            decide_by_nearest_points(section, run)
    if (alive & ~extreme).any():
        _decide_by_model(cone, interior, alive, extreme, keeper(columns, interior), run)


def _stays_sparse(cone: Cone) -> bool:
    is_large = cone.width > _WIDEST_SPARSE_SECTION or len(cone) * cone.width > _MOST_SECTION_CELLS
    return sparse.issparse(cone.unit) and is_large


def _decide_by_model(
    cone: Cone, interior: Floats, alive: Mask, extreme: Mask, keep: Keep, run: Run
) -> None:
    """Test each undecided direction against all that are still alive, as TIE does."""
    run.check()
    undecided = np.flatnonzero(alive & ~extreme)
    start = np.flatnonzero(extreme if run.presolve else alive)
    membership = Membership(cone, alive, interior, start, run)
    # Of two rows that agree up to noise, the noisier one should go.
    noisiest_first = undecided[np.argsort(-cone.noise[undecided], kind="stable")]
    for done, row in enumerate(noisiest_first):
        run.report(done, len(undecided))
        answer = membership.decide(row)
        if isinstance(answer, Inside):
            membership.remove(row)
            alive[row] = False
        else:
            extreme[row] = True
            keep(np.array([row]), -answer.weight[None])
