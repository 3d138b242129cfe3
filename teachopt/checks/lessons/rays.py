"""The extreme rays that a lesson lists."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from teachopt.checks.containment import LENIENCE, STRICTNESS, ShownCone
from teachopt.checks.lessons.part import Part
from teachopt.checks.lessons.source import Chunks, Piece, Source, piece_of
from teachopt.cones.cone import Cone
from teachopt.cones.lp import Membership, find_interior
from teachopt.cones.proofs import Inside, Outside
from teachopt.core.limits import MAX_FLOAT
from teachopt.core.matrices import (
    Indices,
    Mask,
    Matrix,
    dense,
    distinct_rows,
    divide_rows,
    entries,
    reduce_rows,
    row_max,
    take_rows,
)
from teachopt.core.verdict import FalseClaimError, require
from teachopt.core.wording import count_of
from teachopt.results.lesson import Lesson, stored_rays

# Tuning values. Being extreme takes a linear program for each ray, so it is checked for this many.
_MOST_RAYS = 32
# With more distinct differences than this, only those of the lesson are compared with the rays.
_MOST_ROWS = 500


class RayCheck:
    """Visit every part, then `finish`."""

    def __init__(self, source: Source, lesson: Lesson, width: int) -> None:
        self._source, self._lesson = source, lesson
        self._rays = stored_rays(lesson)
        count, features = self._rays.shape
        is_absent = count == features == 0
        require(
            features == width or is_absent,
            f"its rays have {count_of(features, 'feature')}, not {width}",
        )
        require((abs(entries(self._rays)) <= 2 * MAX_FLOAT).all(), "a ray is out of range")
        counted = lesson.stats.get("rays", count)
        require(
            counted == count, f"it lists {count_of(count, 'ray')}, and its stats count {counted}"
        )
        self._is_found = np.zeros(count, bool)
        self._pieces: list[Piece] = []

    def visit(self, part: Part) -> None:
        waiting = np.flatnonzero(~self._is_found)
        rows = _rows_equal_to(part, take_rows(self._rays, waiting))
        self._is_found[waiting] = rows >= 0
        if isinstance(self._source, Chunks) and (rows >= 0).any():
            owners = part.ids[part.found.state[rows[rows >= 0]]]
            self._pieces.append(piece_of(part, part.mask(owners)))

    def finish(self, core: Part) -> None:
        if len(missing := np.flatnonzero(~self._is_found)):
            raise FalseClaimError(f"its ray {missing[0]} is not a difference of the instance")
        if isinstance(self._source, Chunks):
            core = self._source.joined([Piece(core.instance, core.ids), *self._pieces])
        rays = _rows_equal_to(core, self._rays)
        if (rays < 0).any():
            # The few states that are left of the chunks round these differences another way.
            return
        cone = core.found.cone
        require(len(_directions(cone, rays)) == len(rays), "it lists a ray twice")
        if len(rays) > _MOST_RAYS:
            return
        others, _ = core.distinct
        if len(others) > _MOST_ROWS:
            others = core.rows_of(core.mask(self._lesson.states))[:_MOST_ROWS]
        cone = cone.rows(_directions(cone, np.concatenate([rays, others])))
        self._require_extreme(core, cone, np.arange(len(cone)) < len(rays))

    def _require_extreme(self, core: Part, cone: Cone, is_ray: Mask) -> None:
        run, stats = core.run, self._lesson.stats
        rays = np.flatnonzero(is_ray)
        lists_all = "rays" in stats and not stats.get("stopped")
        # Noisy differences that nearly repeat a ray would seem to imply it.
        rivals = is_ray if lists_all or not cone.exact else np.ones(len(cone), bool)
        interior: Inside | Outside = Outside(np.zeros(cone.width))
        if len(rays):
            interior = find_interior(cone.rows(np.flatnonzero(rivals)), run)
        if isinstance(interior, Inside):
            raise FalseClaimError("no weight is positive on all its rays")
        if lists_all:
            escape = ShownCone(cone, is_ray, interior.weight, run).first_outside()
            require(escape is None, "an extreme ray is missing from its rays")
        if len(rays) == 0 or rivals.sum() == 1:
            return
        strict = replace(cone, noise=STRICTNESS * cone.noise)
        membership = Membership(strict, rivals, interior.weight, rays, run)
        for ray in rays.tolist():
            require(isinstance(membership.decide(ray), Outside), f"its ray {ray} is not extreme")


def _directions(cone: Cone, rows: Indices) -> Indices:
    """These rows, without those that plainly point the same way as an earlier one."""
    if len(rows) == 0:
        return rows
    vectors = take_rows(cone.raw if cone.exact else cone.unit, rows)
    if cone.exact:
        vectors = divide_rows(vectors, abs(reduce_rows(np.gcd, vectors)), np.floor_divide)
    return rows[distinct_rows(vectors)[0]]


def _rows_equal_to(part: Part, rays: Matrix) -> Indices:
    """For each ray, a difference that equals it up to noise, or −1."""
    firsts, _ = part.distinct
    rows = np.full(rays.shape[0], -1)
    if len(rows) == 0 or len(firsts) == 0:
        return rows
    cone = part.found.cone.rows(firsts)
    if sparse.issparse(cone.raw):
        both = sparse.vstack([cone.raw, sparse.csr_array(rays)], format="csr")
        both.eliminate_zeros()
    else:
        both = np.vstack([cone.raw, dense(rays)])
    leaders, place = distinct_rows(both)
    twins = leaders[place[len(firsts) :]]
    rows[twins < len(firsts)] = firsts[twins[twins < len(firsts)]]
    if cone.exact:
        return rows
    # Which entries count as the rounding of a zero depends on the tolerance.
    allowance = LENIENCE * cone.uncertainty * cone.row_scale
    probe = np.random.default_rng(0).dirichlet(np.ones(cone.width)) / cone.column_scale
    keys = cone.raw @ probe
    for ray in np.flatnonzero(rows < 0):
        part.run.check()
        vector = dense(take_rows(rays, np.array([ray])))[0]
        with np.errstate(over="ignore", invalid="ignore"):
            near = np.flatnonzero(abs(keys - vector @ probe) <= 2 * allowance)
        gaps = row_max((dense(take_rows(cone.raw, near)) - vector) / cone.column_scale)
        if len(equal := near[gaps <= allowance[near]]):
            rows[ray] = firsts[equal[0]]
    return rows
