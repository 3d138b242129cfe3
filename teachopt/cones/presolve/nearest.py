"""Any rank: test many points at once against the rays known so far.

That leaves the points on or near a face. From each, walk toward the hull of all the others.
"""

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import in_simplices, is_combination
from teachopt.cones.presolve.projection import ZERO_RESIDUAL, nonnegative_fit
from teachopt.cones.presolve.reflection import reflect
from teachopt.cones.presolve.section import Section
from teachopt.core.matrices import Floats, Indices, Mask, batches, largest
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
