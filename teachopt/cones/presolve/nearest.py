"""Any rank: walk from each point toward the hull of the others, many points at once."""

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import in_simplices, is_combination
from teachopt.cones.presolve.projection import ZERO_RESIDUAL, nonnegative_fit
from teachopt.cones.presolve.section import Section
from teachopt.cones.proofs import TINY
from teachopt.core.matrices import Floats, Indices, Mask, batches, largest
from teachopt.solvers.run import Run

# Tuning values: all that is proposed here goes through `certificates`.

# Another sweep follows one that left at most this share of its points undecided.
_MOST_LEFT = 0.75
_BATCH_CELLS = 2**21
_LEAST_BATCH = 16
_MOST_BATCH = 256
_FRANK_WOLFE_STEPS = 40
_STEPS_PER_DIMENSION = 2
# A walk ends when its own point leads every rival by this share, well above float32's rounding.
_FRANK_WOLFE_LEAD = 1e-4
_PROJECTION_ROUNDS = 30
_LEAST_ENTERING = 8
# A projection ends when no rival scores this share of what its own point does.
_MOST_RIVAL_SHARE = 0.9
# Trying a basis on the waiting points is reckoned to cost this many walks, and one more for every
# so many points. A basis that drops fewer points than that is a miss.
_WALKS_PER_BASIS = 2
_POINTS_PER_WALK = 2000
_MOST_MISSES = 2


def decide_by_nearest_points(section: Section, run: Run) -> None:
    """Sweep again while it helps: a combination is void if part of its support went first."""
    queue = section.undecided()
    while len(queue):
        _sweep(section, queue, run)
        left = section.undecided()
        if len(left) > _MOST_LEFT * len(queue):
            return
        queue = left


def _sweep(section: Section, queue: Indices, run: Run) -> None:
    """Outer points first: the rays found early let the inner points be dropped early."""
    squared_lengths = np.einsum("ij,ij->i", section.points[queue], section.points[queue])
    queue = queue[np.argsort(-squared_lengths)]
    # A constant coordinate turns the hull into a cone. A whitened point is about this long.
    height = np.sqrt(section.dimension)
    lifted = np.column_stack([section.points, np.full(len(section.points), height)])
    total = len(queue)
    while len(queue := section.still_undecided(queue)):
        run.report(total - len(queue), total)
        rivals = np.flatnonzero(section.alive)
        size = min(_MOST_BATCH, max(_LEAST_BATCH, _BATCH_CELLS // len(rivals)))
        batch, queue = queue[:size], queue[size:]
        visited = _frank_wolfe(section, batch, rivals, run)
        unproved = ~section.extreme[batch]
        working = [np.unique(rows) for rows in visited[unproved]]
        supports = _project(section, lifted, batch[unproved], working, rivals, run)
        _drop_combinations(section, supports)
        bases = [support for support in supports.values() if len(support) == section.cone.width]
        _reuse_bases(section, bases, queue, run)


def _frank_wolfe(section: Section, batch: Indices, rivals: Indices, run: Run) -> Indices:
    """Prove what a few cheap steps can, and return the points that each walk headed for."""
    points = section.points
    table = points[rivals].T.astype(np.float32, order="C")
    places = np.searchsorted(rivals, batch)
    steps = min(_FRANK_WOLFE_STEPS, _STEPS_PER_DIMENSION * section.dimension)
    visited = np.empty((len(batch), steps), np.intp)
    # A walk starts at the cloud's center, and its gap leads from where it stands to its point.
    gaps = points[batch]
    walking = np.arange(len(batch))
    for step in range(steps):
        run.check()
        gap = gaps[walking]
        rows = np.arange(len(walking))
        scores = gap.astype(np.float32) @ table
        own = scores[rows, places[walking]]
        scores[rows, places[walking]] = -np.inf
        best = scores.argmax(axis=1)
        visited[walking, step:] = rivals[best, None]
        going = own <= scores[rows, best] + _FRANK_WOLFE_LEAD * abs(own)
        walking, gap = walking[going], gap[going]
        position = points[batch[walking]] - gap
        toward = points[rivals[best[going]]] - position
        squared_distance = np.einsum("ij,ij->i", toward, toward) + TINY
        length = np.einsum("ij,ij->i", gap, toward) / squared_distance
        gaps[walking] = gap - np.clip(length, 0, 1)[:, None] * toward
    arrived = np.setdiff1d(np.arange(len(batch)), walking)
    section.try_directions(batch[arrived], gaps[arrived])
    return visited


def _project(
    section: Section,
    lifted: Floats,
    batch: Indices,
    working: list[Indices],
    rivals: Indices,
    run: Run,
) -> dict[int, Indices]:
    """Finish each walk by least squares over a growing set.

    Prove the points that end outside, and return a proposed support for each that ends inside.
    """
    table = lifted[rivals].T.copy()
    entering = max(_LEAST_ENTERING, section.dimension)
    places = np.searchsorted(rivals, batch)
    inside: dict[int, Indices] = {}
    directions = np.zeros((len(batch), section.dimension))
    open_walks = list(range(len(batch)))
    for _ in range(_PROJECTION_ROUNDS):
        residuals = {}
        for walk in open_walks:
            run.check()
            row, rows = batch[walk], working[walk]
            support, weights, residual = nonnegative_fit(lifted, lifted[row], rows[rows != row])
            if residual @ residual <= ZERO_RESIDUAL**2 * (lifted[row] @ lifted[row]):
                inside[row] = support[weights > ZERO_RESIDUAL]
            else:
                working[walk] = support
                residuals[walk] = residual
        open_walks = []
        if not residuals:
            break
        all_scores = np.array(list(residuals.values())) @ table
        for walk, scores in zip(residuals, all_scores, strict=True):
            own = scores[places[walk]]
            scores[places[walk]] = -np.inf
            if scores.max() < _MOST_RIVAL_SHARE * own:
                directions[walk] = residuals[walk][:-1]
            else:
                working[walk] = np.union1d(working[walk], rivals[largest(scores, entering)])
                open_walks.append(walk)
    outside = directions.any(axis=1)
    section.try_directions(batch[outside], directions[outside])
    return inside


def _drop_combinations(section: Section, supports: dict[int, Indices]) -> None:
    """Drop each row that its support holds, checking the supports of one size together."""
    cone = section.cone
    rows = np.fromiter(supports, np.intp)
    sizes = np.fromiter(map(len, supports.values()), np.intp)
    surely, nearly = np.zeros((2, len(rows)), bool)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        for part in batches(len(alike), size * cone.width):
            places = alike[part]
            stacked = np.array([supports[row] for row in rows[places].tolist()])
            surely[places], nearly[places] = _held(cone, rows[places], stacked)
    section.alive[rows[surely]] = False
    for row in rows[nearly].tolist():
        # Two rows can each explain the other up to noise, and only one of them may go.
        if section.alive[supports[row]].all():
            section.alive[row] = False


def _held(cone: Cone, rows: Indices, supports: Indices) -> tuple[Mask, Mask]:
    """Is each row in the cone of its support? Two masks, as from `in_simplices`."""
    if supports.shape[1] == cone.width:
        return in_simplices(cone, rows, supports, np.arange(len(rows)))
    corners = cone.unit[supports]
    targets = cone.unit[rows][:, None]
    inverses = np.linalg.pinv(corners)
    shares = targets @ inverses
    shares += (targets - shares @ corners) @ inverses
    held = is_combination(cone, rows, supports, np.maximum(shares[:, 0], 0))
    surely = held if cone.exact else np.zeros_like(held)
    return surely, held


def _reuse_bases(section: Section, bases: list[Indices], queue: Indices, run: Run) -> None:
    """Try each basis on every waiting point, for as long as that beats one walk a point."""
    misses = 0
    for basis in bases:
        run.check()
        rows = section.still_undecided(queue)
        rows = rows[~np.isin(rows, basis)]
        surely, _ = in_simplices(section.cone, rows, basis[None], np.zeros(len(rows), np.intp))
        section.alive[rows[surely]] = False
        paid_off = surely.sum() >= _WALKS_PER_BASIS + len(rows) / _POINTS_PER_WALK
        misses = 0 if paid_off else misses + 1
        if misses == _MOST_MISSES:
            return
