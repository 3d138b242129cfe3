"""From the prices of a cover's rows to a `Certificate`: a wrong weight for each priced row."""

from collections.abc import Sequence

import numpy as np

from teachopt.cones.cone import Cone
from teachopt.cones.proofs import Outside
from teachopt.core.limits import MAX_CERTIFICATE_CELLS
from teachopt.core.matrices import (
    Floats,
    Indices,
    append_column,
    batches,
    divide_rows,
    take_rows,
)
from teachopt.linear.problem import TeachingProblem
from teachopt.results.lesson import Certificate

# A product must clear its own error bound, and the two by which a row may differ from its
# direction: three, and a fourth to spare. Tilting a weight can double its norm, and so the bounds.
_CLEARANCE = 8
# Up to this many products, every direction is looked at to give the weights a wide margin.
_MOST_PRODUCTS = 500_000


def certificate_of_rays(
    problem: TeachingProblem, rays: Indices, prices: Floats, *, has_every_state: bool
) -> Certificate | None:
    """Each weight errs on one ray alone. None if floats cannot separate one, or past the limit."""
    directions = problem.directions
    cone = directions.cone
    rays, prices = rays[prices > 0], prices[prices > 0]
    if len(rays) * cone.width > MAX_CERTIFICATE_CELLS:
        return None
    if len(rays) == 0 or len(cone) == 1:
        return _in_own_units(cone, np.tile(-directions.interior, (len(rays), 1)), prices)

    sees_all = has_every_state and len(rays) * len(cone) <= _MOST_PRODUCTS
    rivals = np.arange(len(cone)) if sees_all else np.flatnonzero(directions.alive)
    interior = directions.interior / abs(directions.interior).sum()
    if not (take_rows(cone.unit, rivals) @ interior > 0).all():
        return None
    tangents = directions.separators.tangents(cone, interior, rays)
    least, most = _room_to_tilt(problem, interior, tangents, rays, rivals)
    if not (least < most).all():
        return None
    tilts = (least + most) / 2
    if not sees_all:
        # A weight that barely errs on its ray fits each direction that lies between the rays.
        tilts = np.minimum(tilts, 2 * abs(least))
    tangents -= np.outer(tilts, interior)
    return _in_own_units(cone, tangents, prices)


def certificate_of_counterexamples(
    cone: Cone, weights: Sequence[Outside], prices: Floats
) -> Certificate | None:
    """None if a weight exists only in rationals, or past the limit."""
    priced = [weights[row] for row in np.flatnonzero(prices).tolist()]
    is_too_large = len(priced) * cone.width > MAX_CERTIFICATE_CELLS
    if is_too_large or any(weight.integers is not None for weight in priced):
        return None
    table = np.reshape([weight.weight for weight in priced], (len(priced), cone.width))
    return _in_own_units(cone, table, prices[prices > 0])


def _room_to_tilt(
    problem: TeachingProblem, interior: Floats, tangents: Floats, rays: Indices, rivals: Indices
) -> tuple[Floats, Floats]:
    """The least and the most t for which tangent − t·interior clearly errs on its ray alone."""
    cone = problem.directions.cone
    unit = take_rows(cone.unit, rivals)
    clearance = _CLEARANCE * (_worst_noise(problem)[rivals] + cone.rounding)
    heights = unit @ interior
    norms = abs(tangents).sum(axis=1)

    own = np.searchsorted(rivals, rays)
    own_products = (take_rows(unit, own) * tangents).sum(axis=1)
    least = (own_products + clearance[own] * norms) / heights[own]

    # (w, ‖w‖₁) · (ψ, −clearance) / height is the most for one rival.
    table = divide_rows(append_column(unit, -clearance), heights).T
    padded = np.column_stack([tangents, norms])
    most = norms.copy()
    for part in batches(len(rays), len(rivals), cells=2**16):
        room = padded[part] @ table
        room[np.arange(len(room)), own[part]] = np.inf
        most[part] = np.minimum(most[part], room.min(axis=1))
    return least, most


def _worst_noise(problem: TeachingProblem) -> Floats:
    """For each direction, that of its noisiest difference."""
    directions = problem.directions
    noise = directions.cone.noise
    if not directions.cone.exact and len(directions.of_row) > len(noise):
        noise = noise.copy()
        np.maximum.at(noise, directions.of_row, problem.differences.cone.noise)
    return noise


def _in_own_units(cone: Cone, weights: Floats, prices: Floats) -> Certificate:
    return Certificate(weights / cone.column_scale, prices)
