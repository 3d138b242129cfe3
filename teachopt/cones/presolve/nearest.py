"""Any rank: walk from each point toward the hull of the others, many points at once."""

import math

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.presolve.certificates import combined, in_simplices
from teachopt.cones.presolve.projection import REACHED, fit
from teachopt.cones.presolve.section import Section
from teachopt.core.matrices import Floats, Indices, Mask, batches, largest
from teachopt.solvers.run import Run

_BATCH_CELLS = 2**21
_MOST_BATCH = 256
_FRANK_WOLFE_STEPS = 40
_PROJECTION_ROUNDS = 30
_MOST_MISSES = 2


def decide_by_nearest_points(section: Section, run: Run) -> None:
    """Sweep again while it helps: a combination is void if part of its support went first."""
    waiting = math.inf
    while 0 < len(queue := section.undecided()) <= 0.75 * waiting:
        waiting = len(queue)
        _sweep(section, queue, run)


def _sweep(section: Section, queue: Indices, run: Run) -> None:
    """Outer points first: the rays found early let the inner points be dropped early."""
    queue = queue[np.argsort(-np.einsum("ij,ij->i", section.points[queue], section.points[queue]))]
    lifted = np.column_stack(
        [section.points, np.full(len(section.points), np.sqrt(section.dimension))]
    )
    total = len(queue)
    while len(queue := queue[section.alive[queue] & ~section.extreme[queue]]):
        run.report(total - len(queue), total)
        rivals = np.flatnonzero(section.alive)
        size = min(_MOST_BATCH, max(16, _BATCH_CELLS // len(rivals)))
        batch, queue = queue[:size], queue[size:]
        visited = _frank_wolfe(section, batch, rivals, run)
        left = ~section.extreme[batch]
        batch, working = batch[left], list(map(np.unique, visited[left]))
        bases = _project(section, lifted, batch, working, rivals, run)
        _swallow(section, bases, queue, run)


def _frank_wolfe(section: Section, batch: Indices, rivals: Indices, run: Run) -> Indices:
    """Prove what a few cheap steps can, and return the points that each walk headed for."""
    points = section.points
    table = points[rivals].T.astype(np.float32, order="C")
    places = np.searchsorted(rivals, batch)
    steps = min(_FRANK_WOLFE_STEPS, 2 * section.dimension)
    visited = np.empty((len(batch), steps), np.intp)
    gaps, walking = points[batch], np.arange(len(batch))
    for step in range(steps):
        run.check()
        gap, rows = gaps[walking], np.arange(len(walking))
        scores = gap.astype(np.float32) @ table
        own = scores[rows, places[walking]]
        scores[rows, places[walking]] = -np.inf
        best = scores.argmax(axis=1)
        visited[walking, step:] = rivals[best, None]
        going = own <= scores[rows, best] + 1e-4 * abs(own)
        walking, gap = walking[going], gap[going]
        toward = points[rivals[best[going]]] - (points[batch[walking]] - gap)
        length = np.einsum("ij,ij->i", gap, toward) / (
            np.einsum("ij,ij->i", toward, toward) + 1e-300
        )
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
) -> list[Indices]:
    """Finish each walk by least squares over a growing set; return the bases that held a point."""
    table, entering = lifted[rivals].T.copy(), max(8, section.dimension)
    places = np.searchsorted(rivals, batch)
    inside: dict[int, Indices] = {}
    directions = np.zeros((len(batch), section.dimension))
    open_walks = list(range(len(batch)))
    for _ in range(_PROJECTION_ROUNDS):
        residuals = {}
        for walk in open_walks:
            run.check()
            row, rows = batch[walk], working[walk]
            support, weights, residual = fit(lifted, lifted[row], rows[rows != row])
            if residual @ residual <= REACHED**2 * (lifted[row] @ lifted[row]):
                inside[row] = support[weights > REACHED]
            else:
                working[walk], residuals[walk] = support, residual
        open_walks = []
        if not residuals:
            break
        for walk, scores in zip(residuals, np.array(list(residuals.values())) @ table, strict=True):
            own, scores[places[walk]] = scores[places[walk]], -np.inf
            if scores.max() < 0.9 * own:
                directions[walk] = residuals[walk][:-1]
            else:
                working[walk] = np.union1d(working[walk], rivals[largest(scores, entering)])
                open_walks.append(walk)
    outside = directions.any(axis=1)
    section.try_directions(batch[outside], directions[outside])
    return _drop_combinations(section, inside)


def _drop_combinations(section: Section, supports: dict[int, Indices]) -> list[Indices]:
    """Check each row against its support, those of one size together. Return the square ones."""
    cone, rows = section.cone, np.fromiter(supports, np.intp)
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
        section.alive[row] &= not section.alive[supports[row]].all()
    return [support for support in supports.values() if len(support) == cone.width]


def _held(cone: Cone, rows: Indices, supports: Indices) -> tuple[Mask, Mask]:
    """Is each row in the cone of its support? (Surely, up to noise.)"""
    if supports.shape[1] == cone.width:
        return in_simplices(cone, rows, supports, np.arange(len(rows)))
    corners, targets = cone.unit[supports], cone.unit[rows][:, None]
    inverses = np.linalg.pinv(corners)
    shares = targets @ inverses
    shares += (targets - shares @ corners) @ inverses
    held = combined(cone, rows, supports, np.maximum(shares[:, 0], 0))
    return held & cone.exact, held


def _swallow(section: Section, bases: list[Indices], queue: Indices, run: Run) -> None:
    """Try each basis on every waiting point, for as long as that beats one walk a point."""
    misses = 0
    for basis in bases:
        run.check()
        rows = queue[section.alive[queue] & ~section.extreme[queue]]
        rows = rows[~np.isin(rows, basis)]
        surely, _ = in_simplices(section.cone, rows, basis[None], np.zeros(len(rows), np.intp))
        section.alive[rows[surely]] = False
        misses = misses + 1 if surely.sum() < 2 + len(rows) / 2000 else 0
        if misses == _MOST_MISSES:
            return
