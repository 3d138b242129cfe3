"""From vectors to extreme rays: merge, check realizability, presolve, then ask the model.

Vectors that point the same way are twins, and are merged. Exact rows are twins if they are equal
once each is divided by its greatest common divisor. Other rows are twins if they agree within their
noise. Sorting by a random key brings those together.

The rows are realizable if some weight is positive on all of them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.core.arrays import numeric_matrix, require_finite
from teachopt.core.errors import InputError, NotRealizableError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.labels import jsonable, listed
from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    Matrix,
    dense,
    distinct_rows,
    divide_rows,
    reduce_rows,
    row_max,
    take_rows,
)
from teachopt.core.precision import COARSE_NOISE, MAY_BE_ROUNDING, column_precision
from teachopt.core.status import Status
from teachopt.core.used_columns import used_columns
from teachopt.core.wording import by_number
from teachopt.geometry.cone import Cone, coarse_rows, cone_of_vectors
from teachopt.geometry.lp import Membership, find_interior
from teachopt.geometry.presolve.certificates import alone_in_sign, is_interior
from teachopt.geometry.presolve.hull import decide_by_hull
from teachopt.geometry.presolve.nearest import decide_by_nearest_points, widest_weight
from teachopt.geometry.presolve.section import Section, without_dependent_columns
from teachopt.geometry.presolve.wide import prove_sparse_rays, weight_by_descent
from teachopt.geometry.proofs import Inside, Keep, Separators
from teachopt.solvers.run import Run, StoppedError
from teachopt.solvers.solver import Solver


@dataclass(frozen=True, eq=False, kw_only=True)
class ExtremeRays:
    """The extreme rays of a cone.

    Attributes
    ----------
    indices
        The first row on each extreme ray, sorted. These rows always generate the cone.
    status
        "optimal", or "feasible" if the search stopped while some of them might be redundant,
        or "unknown" if it stopped before the cone was known to hold no line.
    """

    indices: tuple[int, ...]
    status: Status
    stats: Mapping[str, Any] = field(repr=False)

    def __len__(self) -> int:
        return len(self.indices)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values."""
        return dict(jsonable(vars(self)))


# Tuning values: they choose a method, and every method proves its answers.

# Whitening makes a wide sparse cone dense; its sparse LPs are then the faster way.
_WIDEST_SPARSE_SECTION = 150
_MOST_SECTION_CELLS = 50_000_000

# Twins' keys differ by at most the sum of their uncertainties, so by twice the largest one. A key
# with wider gaps has no twin. Any factor from 2 up is sound, and this leaves as much again.
_CLEAR_GAP = 4

# Tuning values: they choose which rows are compared, and `_agree` decides each merge.

_MOST_MERGE_ROUNDS = 12
# A table with an entry for each pattern of so many bits stays in the cache.
_MOST_KEY_BITS = 20
# Another row can sort between two twins, so one quiet round does not show that none are left.
_QUIET_ROUNDS = 3
# Noises within this ratio count as equal, so that the earliest row leads, whatever the last digits.
_EQUAL_NOISE_RATIO = 1.01

# Tuning values: a guess is checked before it is used, and a conflict holds however little thinned.
_NEGLIGIBLE_SHARE = 1e-12
_MOST_THINNED = 64
# A sparse cone within both limits is made dense for the guess.
_WIDEST_DENSE = 200
_MOST_DENSE_CELLS = 5_000_000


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


@dataclass(frozen=True)
class Coarse:
    """The rows whose noise must not decide a ray.

    Attributes
    ----------
    as_given
        Builds the cone of all the rows with a tolerance of 0.
    refusal
        The error for a row that cannot be decided.
    """

    rows: Mask
    as_given: Callable[[], Cone]
    refusal: Callable[[int], InputError]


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
    InputError
        If the floats are too coarse to decide a ray, and no `tolerance` was given.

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
    precision = column_precision(matrix, tolerance)
    cone = cone_of_vectors(matrix, precision)
    rows = np.flatnonzero(cone.row_scale)
    cone = _restricted(cone, rows)
    coarse = Coarse(
        coarse_rows(cone, precision) if tolerance is None else np.zeros(len(rows), bool),
        lambda: _restricted(cone_of_vectors(matrix, column_precision(matrix, 0)), rows),
        lambda row: precision.refusal(f"whether row {rows[row]} is an extreme ray"),
    )

    def conflict(cancelling: Indices) -> NotRealizableError:
        found = np.sort(rows[cancelling]).tolist()
        cause = by_number(
            len(found), f"row {listed(found)} is zero", f"rows {listed(found)} cancel"
        )
        if coarse.rows[cancelling].any():
            cause += f". {MAY_BE_ROUNDING}"
        return NotRealizableError(f"the cone holds a line: {cause}", found)

    directions = find_rays(cone, coarse, conflict, run)
    status = Status.UNKNOWN
    if directions is not None:
        rows = rows[directions.first_rows(directions.alive)]
        status = Status.OPTIMAL if directions.settled else Status.FEASIBLE
    stats = frozen_mapping(run.stats())
    return ExtremeRays(indices=tuple(rows.tolist()), status=status, stats=stats)


def find_rays(
    cone: Cone,
    coarse: Coarse,
    conflict: Callable[[Indices], NotRealizableError],
    run: Run,
    owner: Indices | None = None,
) -> Directions | None:
    """Decide the directions of nonzero rows. None if stopped before realizability was settled.

    If some rows are coarse, the numbers as given must have the same rays, or the input is refused.
    `owner` has each row's state, and bears only on the order of the work.
    """
    directions = _read_once(cone, conflict, run, owner)
    if directions is None or not coarse.rows.any():
        return directions
    with run.stoppable():
        run.check()
        _require_same_as_given(directions, coarse, run, owner)
        return directions
    # No decision was confirmed, and neither was the merging of any coarse row.
    own_number = np.where(coarse.rows, np.arange(len(cone)), -1)
    leaders, of_row = distinct_rows(np.column_stack([directions.of_row, own_number]))
    return _undecided(_restricted(cone, leaders), of_row, directions.interior)


def _require_same_as_given(
    first: Directions, coarse: Coarse, run: Run, owner: Indices | None
) -> None:
    """Refuse if coarse noise decided a ray. Rounding in the other rows is still allowed for."""

    def refuse_any(rows: Mask) -> None:
        if rows.any():
            raise coarse.refusal(int(rows.argmax()))

    with run.stage("differences"):
        cone = coarse.as_given()
    on_ray = first.alive[first.of_row]

    # A ray that splits is quick to find, and deciding between its near twins would be slow.
    rows = np.flatnonzero(on_ray)
    twins, _ = merge_directions(cone.rows(rows))
    splits = np.bincount(first.of_row[rows[twins]], minlength=len(first.cone)) > 1
    refuse_any(coarse.rows & splits[first.of_row])

    second = _read_once(cone, lambda rows: coarse.refusal(rows[0]), run, owner)
    if second is None or not second.settled:
        raise StoppedError
    refuse_any(coarse.rows & (on_ray != second.alive[second.of_row]))

    # The noise of coarse rows can also swallow a ray that is not coarse itself.
    kept = np.bincount(second.of_row[on_ray], minlength=len(second.cone)) > 0
    if len(lost := np.flatnonzero(second.alive & ~kept)):
        lenient = replace(second.cone, noise=np.where(kept, second.cone.noise, COARSE_NOISE))
        membership = Membership(lenient, kept, second.interior, np.flatnonzero(kept), run)
        for direction in lost.tolist():
            if not isinstance(membership.decide(direction), Inside):
                refuse_any(second.of_row == direction)


def _undecided(cone: Cone, of_row: Indices, interior: Floats) -> Directions:
    return Directions(cone, of_row, np.ones(len(cone), bool), np.zeros(len(cone), bool), interior)


def _read_once(
    cone: Cone, conflict: Callable[[Indices], Exception], run: Run, owner: Indices | None
) -> Directions | None:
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
        directions = _undecided(distinct, of_row, interior)
        alive, extreme = directions.alive, directions.extreme
        with run.watching("rays", lambda: (extreme.sum(), alive.sum())), run.stage("rays"):
            if len(distinct) <= 1:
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
    is_large = cone.width > _WIDEST_SPARSE_SECTION or len(cone) * cone.width > _MOST_SECTION_CELLS
    if run.presolve and sparse.issparse(cone.unit) and is_large:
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


def merge_directions(cone: Cone) -> tuple[Indices, Indices]:
    """A row for each direction, in order, and each row's place among them. No row may be zero."""
    if len(cone) == 0:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    if cone.exact:
        divisors = reduce_rows(np.gcd, cone.raw)
        return distinct_rows(divide_rows(cone.raw, divisors, np.floor_divide))
    leader = _find_leaders(cone)
    leads = leader == np.arange(len(cone))
    places = np.cumsum(leads) - 1
    return np.flatnonzero(leads), places[leader]


def _find_leaders(cone: Cone) -> Indices:
    """For each row of an inexact cone, the row that stands for it."""
    generator = np.random.default_rng(0)
    leader = np.arange(len(cone))
    # The rows that may still have a twin, and their cone.
    candidates = leader.copy()
    part = cone
    quiet_rounds = 0
    for _ in range(_MOST_MERGE_ROUNDS):
        probe = generator.standard_normal(cone.width)
        # With ‖probe‖₁ = 1, a key is off by at most its row's uncertainty.
        keys = part.unit @ (probe / abs(probe).sum())
        near = _near_another(keys, _CLEAR_GAP * (part.noise.max() + cone.rounding))
        if len(near) == 0:
            break
        order = near[np.argsort(keys[near])]
        crowded = order[_overlapping(keys[order], part.noise[order] + cone.rounding)]
        if len(crowded) == 0:
            break
        candidates, part = candidates[crowded], part.rows(crowded)
        heads = _heads(part, candidates)
        leader[candidates] = candidates[heads]
        unmerged = np.flatnonzero(heads == np.arange(len(heads)))
        quiet_rounds = quiet_rounds + 1 if len(unmerged) == len(candidates) else 0
        if quiet_rounds == _QUIET_ROUNDS:
            break
        candidates, part = candidates[unmerged], part.rows(unmerged)
    # A leader may have been merged in a later round. Point each row at the end of its chain.
    roots = leader
    while not np.array_equal(higher := roots[roots], roots):
        roots = higher
    # Each link of a chain is within noise, but its ends may not be. Such rows start afresh.
    chained = np.flatnonzero(roots != leader)
    if len(chained):
        strays = chained[~_agree(cone, chained, roots[chained])]
        if len(strays):
            roots[strays] = strays[_find_leaders(cone.rows(strays))]
    return roots


def _near_another(keys: Floats, gap: float) -> Indices:
    """The places of all the keys that are within `gap` of another, and perhaps of a few more.

    Sorting values is several times faster than ranking them. The close ones are then found again
    by their last bits.
    """
    ordered = np.sort(keys)
    close = np.flatnonzero(np.diff(ordered) <= gap)
    if len(close) == 0:
        return close
    last_bits = 2 ** min(len(keys).bit_length(), _MOST_KEY_BITS) - 1
    is_marked = np.zeros(last_bits + 1, bool)
    is_marked[ordered[np.append(close, close + 1)].view(np.int64) & last_bits] = True
    return np.flatnonzero(is_marked.take(keys.view(np.int64) & last_bits))


def _overlapping(keys: Floats, radii: Floats) -> Mask:
    """Which of these sorted intervals overlap another."""
    reach = np.maximum.accumulate(keys + radii)
    floor = np.minimum.accumulate((keys - radii)[::-1])[::-1]
    touching = reach[:-1] >= floor[1:]
    return np.asarray(np.append(touching, False) | np.append(False, touching))


def _heads(cone: Cone, original_rows: Indices) -> Indices:
    """For each sorted row, the most precise row of its run of twins if they agree, else itself."""
    count = len(cone)
    rows = np.arange(count)
    starts_run = np.append(True, ~_agree(cone, rows[1:], rows[:-1]))
    starts = np.flatnonzero(starts_run)
    run_of_row = np.cumsum(starts_run) - 1
    least_noise = np.minimum.reduceat(cone.noise, starts)[run_of_row]
    precise = cone.noise <= _EQUAL_NOISE_RATIO * least_noise
    # NumPy has no argmin by runs. A rank orders by original row, and its remainder is the place.
    ranks = np.where(precise, original_rows * count + rows, np.iinfo(np.intp).max)
    head_of_run = np.minimum.reduceat(ranks, starts) % count
    heads = head_of_run[run_of_row]
    # Neighbors can agree all along a run whose ends are far apart.
    return np.where(_agree(cone, rows, heads), heads, rows)


def _agree(cone: Cone, rows: Indices, others: Indices) -> Mask:
    """Whether ‖row − other‖∞ ≤ noise(row) + noise(other), pair by pair."""
    gaps = row_max(take_rows(cone.unit, rows) - take_rows(cone.unit, others))
    return np.asarray(gaps <= cone.noise[rows] + cone.noise[others])


def interior_or_conflict(cone: Cone, run: Run) -> Floats | Inside:
    """A weight that is positive on every row, or a few rows that cancel. No row may be zero."""
    run.check()
    guess = _guess(cone, run) if run.presolve else None
    if guess is not None:
        return guess
    answer = find_interior(cone, run)
    return answer if isinstance(answer, Inside) else answer.weight


def is_realizable(cone: Cone, run: Run) -> bool:
    """Whether some weight is positive on every row."""
    if not cone.row_scale.all():
        return False
    leaders, _ = merge_directions(cone)
    return not isinstance(interior_or_conflict(cone.rows(leaders), run), Inside)


def conflicting_owners(cone: Cone, owner: Indices, rows: Indices, run: Run) -> Indices:
    """The owners of rows that cancel, thinned until each one is needed for the conflict."""
    owners = np.unique(owner[rows])
    owned = np.flatnonzero(np.isin(owner, owners))
    if len(owned) == len(rows):
        return owners
    with run.stoppable():
        for left_out in owners[:_MOST_THINNED]:
            if left_out not in owners or len(owners) == 1:
                continue
            rest = owned[np.isin(owner[owned], owners[owners != left_out])]
            answer = interior_or_conflict(cone.rows(rest), run)
            if isinstance(answer, Inside):
                owners = np.unique(owner[rest[answer.support]])
    return owners


def _guess(cone: Cone, run: Run) -> Floats | Inside | None:
    """A checked answer found without a solver, or None."""
    is_small = cone.width <= _WIDEST_DENSE and len(cone) * cone.width <= _MOST_DENSE_CELLS
    if sparse.issparse(cone.unit) and not is_small:
        weight = weight_by_descent(cone.unit, run)
        return weight if is_interior(cone, weight) else None
    return _guess_by_projection(cone, run)


def _guess_by_projection(cone: Cone, run: Run) -> Floats | Inside | None:
    """An interior weight, or rows that cancel: ‖Σ λᵢ ψᵢ‖∞ ≤ Σ λᵢ noise(ψᵢ) for some λ > 0."""
    weight, rows, shares = widest_weight(dense(cone.unit), run)
    if is_interior(cone, weight):
        return weight
    used = shares > _NEGLIGIBLE_SHARE
    rows, shares = rows[used], shares[used]
    # Exact rows must cancel exactly, which these floats cannot show.
    if cone.exact or len(rows) == 0:
        return None
    cancel = abs(shares @ cone.unit[rows]).max() <= shares @ cone.noise[rows]
    return Inside(rows) if cancel else None
