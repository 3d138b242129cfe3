"""Any rank: test many points at once against the rays known so far.

That leaves the points on or near a face. From each, walk toward the hull of all the others, by
non-negative least squares. Nothing that either method proposes is trusted until it is certified.

The test takes Douglas–Rachford steps. With Q an orthonormal basis for the columns of some rays, we
want λ > 0 with λQ = y. A step is

    w = y − |z| Q,  p = |z| + w Qᵀ,  z ← max(z, 0) + w Qᵀ.

Each p solves the equations, so the first positive one is a combination. If there is none, w settles
on a direction that separates y from the rays. A batch of targets takes two matrix products a step.
"""

from contextlib import suppress

import numpy as np
from scipy.optimize import nnls

from teachopt.core.matrices import Floats, Indices, Mask, batches, largest
from teachopt.geometry.cone import Cone
from teachopt.geometry.presolve.certificates import in_simplices, is_combination
from teachopt.geometry.presolve.section import Section
from teachopt.solvers.run import Run

# Tuning values: all that is proposed here goes through `certificates`.

# Another sweep follows one that left at most this share of its points undecided.
_MOST_LEFT = 0.75
_LEAST_BATCH = 64
_REFLECTED_CELLS = 2**18
_PROJECTED_CELLS = 2**21
_STARTING_RAYS_PER_COLUMN = 1.5
_PROJECTION_ROUNDS = 30
_LEAST_ENTERING = 8
# A projection ends when no rival scores this share of what its own point does.
_MOST_RIVAL_SHARE = 0.9

# Tuning values of the least squares.

ZERO_RESIDUAL = 1e-11
"""A residual this short, relative to the target, suggests that the target is in the cone."""
_NNLS_STEPS_PER_ROW = 10
_NNLS_SPARE_STEPS = 100
_ROUNDS = 60
# A weight will do once every row has this share of the margin that the working rows have.
_ENOUGH_MARGIN = 0.5
# The working set grows with the width, up to this many columns.
_MOST_COUNTED_COLUMNS = 100

# Tuning values of the Douglas–Rachford steps.

_STEPS_PER_LOOK = 8
# A target that is given up goes to least squares, which costs more the more columns there are.
_COLUMNS_PER_LOOK = 4
_LEAST_LOOKS = 8
# Each axis is taken to have at least this share of the widest one's variance.
_LEAST_VARIANCE = 1e-12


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
    done = 0
    while done < len(queue):
        run.check()
        run.report(done, len(queue))
        rays = np.flatnonzero(section.extreme)
        # Small batches at first, since each adds to the rays that the next is tested against.
        size = max(_LEAST_BATCH, min(done, _REFLECTED_CELLS // max(len(rays), section.cone.width)))
        batch = section.still_undecided(queue[done : done + size])
        done += size
        starts = _test_against_rays(section, lifted, batch, rays, run)
        batch = section.still_undecided(batch)
        for part in batches(len(batch), int(np.count_nonzero(section.alive)), _PROJECTED_CELLS):
            _drop_combinations(section, _project(section, lifted, batch[part], starts, run), run)


def _test_against_rays(
    section: Section, lifted: Floats, batch: Indices, rays: Indices, run: Run
) -> dict[int, Indices]:
    """Drop the points well inside the known rays. Each of the others points toward a new ray.

    Return the rays that seem closest to each of those others.
    """
    if len(rays) < section.cone.width:
        return {}
    inside, shares, directions = reflect(lifted[rays], lifted[batch], run)
    section.drop_interior(batch[inside], rays, shares[inside])
    section.try_farthest(directions[~inside, :-1], run)
    count = int(_STARTING_RAYS_PER_COLUMN * section.cone.width)
    left = np.flatnonzero(section.alive[batch] & ~section.extreme[batch])
    return {batch[place]: rays[largest(shares[place], count)] for place in left}


def _project(
    section: Section, lifted: Floats, batch: Indices, starts: dict[int, Indices], run: Run
) -> dict[int, Indices]:
    """Walk toward each point by least squares over a growing set.

    Prove the points that end outside, and return a proposed support for each that ends inside.
    """
    rivals = np.flatnonzero(section.alive)
    table = lifted.take(rivals, axis=0).T
    entering = max(_LEAST_ENTERING, section.dimension)
    places = np.searchsorted(rivals, batch)
    working = [starts.get(row, batch[:0]) for row in batch.tolist()]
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


def _drop_combinations(section: Section, supports: dict[int, Indices], run: Run) -> None:
    """Drop each row that its support holds, checking the supports of one size together."""
    cone = section.cone
    rows = np.fromiter(supports, np.intp)
    sizes = np.fromiter(map(len, supports.values()), np.intp)
    surely, nearly = np.zeros((2, len(rows)), bool)
    for size in np.unique(sizes[sizes > 0]).tolist():
        alike = np.flatnonzero(sizes == size)
        for part in batches(len(alike), size * cone.width):
            run.check()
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


def nonnegative_fit(
    points: Floats, target: Floats, working: Indices
) -> tuple[Indices, Floats, Floats]:
    """The support, coefficients and residual of the closest combination of the working rows."""
    weights = np.zeros(len(working))
    if len(working):
        steps = _NNLS_STEPS_PER_ROW * len(working) + _NNLS_SPARE_STEPS
        with suppress(RuntimeError):
            weights, _ = nnls(points[working].T, target, maxiter=steps)
    used = weights > 0
    support, weights = working[used], weights[used]
    # SciPy's own residual can be 0 for a wrong point.
    return support, weights, target - weights @ points[support]


def widest_weight(unit: Floats, run: Run) -> tuple[Floats, Indices, Floats]:
    """The shortest point of the rows' convex hull, with the rows and shares that make it.

    It is a weight far from every row's boundary, or else zero, and those rows cancel.
    """
    count, width = unit.shape
    columns = min(width, _MOST_COUNTED_COLUMNS)
    starting_rows = 4 * columns + 20
    entering_rows = 2 * columns + 8
    working = np.arange(0, count, max(1, count // starting_rows))
    # Projecting (0, 1) onto the cone of the rows (ψ, 1) leaves the residual (−weight, margin).
    apex = np.append(np.zeros(width), 1.0)
    for _ in range(_ROUNDS):
        run.check()
        lifted = np.column_stack([unit[working], np.ones(len(working))])
        support, shares, residual = nonnegative_fit(lifted, apex, np.arange(len(working)))
        weight, margin = -residual[:-1], residual[-1]
        rows = working[support]
        if residual @ residual < ZERO_RESIDUAL**2:
            break
        products = unit @ weight
        short = np.flatnonzero(products < _ENOUGH_MARGIN * margin)
        if len(short) == 0:
            break
        working = np.union1d(rows, short[largest(-products[short], entering_rows)])
    return weight, rows, shares


def reflect(rays: Floats, targets: Floats, run: Run) -> tuple[Mask, Floats, Floats]:
    """Seek each target in the cone of the rays. All of them have the same last coordinate.

    Returns
    -------
    inside
        The targets whose `shares` are positive, and combine the rays to about the target.
    shares
        Where not `inside`, the largest ones mark the rays that are closest to the target.
    directions
        Where not `inside`, a direction that leads from the rays toward the target.
    """
    lengths = np.linalg.norm(rays, axis=1)
    scaled = rays / lengths[:, None]
    variances, axes = np.linalg.eigh(scaled.T @ scaled)
    to_basis = axes / np.sqrt(np.maximum(variances, _LEAST_VARIANCE * variances[-1]))
    basis = (scaled @ to_basis).astype(np.float32)
    transposed = basis.T.copy()
    goals = (targets @ to_basis).astype(np.float32)
    short_lengths = lengths.astype(np.float32)

    inside = np.zeros(len(targets), bool)
    shares = np.zeros((len(targets), len(rays)))
    directions = np.zeros(targets.shape)
    moving = np.arange(len(targets))
    state = goals @ transposed
    for looks_left in reversed(range(max(_LEAST_LOOKS, rays.shape[1] // _COLUMNS_PER_LOOK))):
        run.check()
        # NumPy's maximum is several times faster with an array than with a scalar.
        sizes, moves, zeros = np.zeros((3, *state.shape), np.float32)
        for _ in range(_STEPS_PER_LOOK):
            residuals = goals - np.abs(state, out=sizes) @ basis
            np.maximum(state, zeros, out=state)
            state += np.matmul(residuals, transposed, out=moves)
        sizes += moves
        positive = sizes.min(axis=1) > 0
        beyond = np.einsum("ij,ij->i", residuals, goals) > (moves * short_lengths).max(axis=1)
        ended = positive | beyond | (looks_left == 0)
        inside[moving[positive]] = True
        shares[moving[ended]] = np.where(positive[ended, None], sizes[ended], state[ended])
        directions[moving[ended]] = residuals[ended]
        moving, state, goals = moving[~ended], state[~ended], goals[~ended]
        if len(moving) == 0:
            break
    return inside, shares / lengths, directions @ to_basis.T
