"""The plain arithmetic that lets presolve decide a direction, many at a time.

A proposal may come from anywhere, and what fails its check is left for the model. Below, ψ is a
unit row, and its uncertainty u is its noise plus `Cone.rounding`. Its product with a weight w is
then off by at most u ‖w‖₁. Its height is its product with the interior weight.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.matrices import (
    Floats,
    Indices,
    Mask,
    batches,
    by_columns,
    reduce_rows,
    row_max,
    take_columns,
)
from teachopt.geometry.cone import Cone, product_error, sum_rounding

# Soundness constants: a certificate's inequality rests on each.

# A sum whose terms' sizes add up to less than 2⁶³ cannot overflow an int64. We add those sizes in
# floats, and half the range leaves ample room for that rounding.
_INT64_ROOM = 2.0**62

# The next three bound the true inverse of a d × d basis B by its computed inverse X, in the norm
# ‖·‖₁ of the largest column sum. With BX = I + E we have B⁻¹ = X (I + E)⁻¹, so
# ‖B⁻¹‖₁ ≤ ‖X‖₁ / (1 − ‖E‖₁). That is at most 2 ‖X‖₁ when ‖E‖₁ ≤ 1/2.
_INVERSE_NORM_FACTOR = 2
# Half of that 1/2 goes to E as we compute it.
_LARGEST_INVERSE_ERROR = 0.25
# The other half goes to the rounding of BX, at most (d + 4) · ε/2 · d² max|X| in this norm. With
# d² max|X| below this limit, that is under (d + 4) / 900, so within 1/4 for d up to 221. A wider
# basis relies on its roundings not all being at their worst.
_LARGEST_INVERSE_SIZE = 1e13

# A closed polygon turns a whole number of times, so any value below 1/2 tells one turn from others.
_TURN_TOLERANCE = 0.25

# Safety factors: the argument fixes a least value, and the excess is a choice.

# With n, h and ρ as in `alone_in_sign`, `verify` allows a combination 2 (n + ρh) / (1 − 2ρ). That
# is at most 4 (n + ρh) while ρ ≤ 1/4.
_SURE_SIGN_NOISES = 4
# A factor of 1 gives the first-order bound in `convex_polygon`. The rest is room for higher orders,
# and for the rounding of the normal.
_BULGE_FACTOR = 2

# Tuning values: they shape a proposal or spare work, and a check follows whatever they are.

# A tilt gives a row this many times the product that it needs. It must be over 1 to pass, and more
# would lift the rivals too.
_TILT_FACTOR = 1.5
# A row whose least coefficient is above this may lie on a face, and is worth a second check.
_NEAR_FACE = -1e-4
# Caps a determinant so that `exp` cannot overflow. As ln 2⁶² < 43, a capped one is then refused
# for exceeding `_INT64_ROOM`.
_LARGEST_LOG_DETERMINANT = 44.0
# Keeps singular matrices from `inv`, which would raise for the whole batch. e⁻⁶⁰⁰ is about 10⁻²⁶¹:
# nearly as small as a float can be, since a good wide basis may have a tiny determinant.
_LEAST_LOG_DETERMINANT = -600
_FIRST_ROWS = 256


def is_interior(cone: Cone, weight: Floats) -> bool:
    """Whether ψ·w > u ‖w‖₁ for every row."""
    return bool((cone.unit @ weight > product_error(cone, weight)).all())


def alone_in_sign(cone: Cone, interior: Floats) -> Mask:
    """Rows that are the only positive, or the only negative, one in some column.

    The certificate is a column j with ψ'ⱼ ≤ 0 for every other row ψ', or the same with signs
    reversed. No non-negative combination of the others has ψ's sign there, but one may come within
    its own noise. So, with n the noise of ψ and h its height, we also need

        |ψⱼ| > 4 (n + ρh),  where ρ is the most uncertainty per height of any row.
    """
    rows, sizes = _lone_entries(cone)
    alone = np.zeros(len(cone), bool)
    if not cone.exact and len(rows):
        heights = cone.unit @ interior
        if not (heights > _SURE_SIGN_NOISES * product_error(cone, interior)).all():
            return alone
        of_others = heights[rows] * (cone.uncertainty / heights).max()
        rows = rows[sizes > _SURE_SIGN_NOISES * (cone.noise[rows] + of_others)]
    alone[rows] = True
    return alone


def _lone_entries(cone: Cone) -> tuple[Indices, Floats]:
    """The row and the size of each entry that is alone with its sign in its column."""
    if sparse.issparse(cone.unit):
        cells = cone.unit.tocoo()
        # Column j has two bins: 2j for its negative cells, and 2j + 1 for its positive ones.
        bins = 2 * cells.col.astype(np.intp) + np.where(cells.data > 0, 1, 0)
        only_one = np.bincount(bins)[bins] == 1
        return cells.row[only_one], abs(cells.data[only_one])
    rows, columns = [], []
    for has_sign in (np.greater, np.less):
        # Two entries among the first rows rule out most columns.
        possible = np.flatnonzero(has_sign(cone.unit[:_FIRST_ROWS], 0).sum(axis=0) <= 1)
        signed = has_sign(take_columns(cone.unit, possible), 0)
        lone = np.einsum("ij->j", signed, dtype=np.intp) == 1
        rows.append(signed[:, lone].argmax(axis=0))
        columns.append(possible[lone])
    cells = np.concatenate(rows), np.concatenate(columns)
    return cells[0], abs(cone.unit[cells])


def separated(
    cone: Cone, rows: Indices, weights: Floats, interior: Floats, rivals: Indices
) -> Mask:
    """Whether each weight, tilted along `interior`, is positive on its row and on no other rival.

    The certificate for a row ψ is a weight w with

        ψ·w > u ‖w‖₁,  and  ψ'·w + u' ‖w‖₁ < 0 for every other rival ψ'.

    `rivals` is sorted and holds `rows`.
    """
    uncertainty = cone.uncertainty
    own = cone.unit[rows]
    weights = _tilted(weights, own, uncertainty[rows], interior)
    norms = abs(weights).sum(axis=1)
    proved = np.einsum("ij,ij->i", weights, own) > uncertainty[rows] * norms
    # (w, ‖w‖₁) · (ψ', u') gives each rival's side of the inequality in one matrix product.
    padded = np.column_stack([weights, norms])
    table = np.column_stack([cone.unit[rivals], uncertainty[rivals]]).T.copy()
    own_places = np.searchsorted(rivals, rows)
    for part in batches(len(rows), len(rivals)):
        products = padded[part] @ table
        products[np.arange(len(products)), own_places[part]] = -np.inf
        proved[part] &= products.max(axis=1) < 0
    return np.asarray(proved)


def _tilted(weights: Floats, own: Floats, uncertainty: Floats, interior: Floats) -> Floats:
    """Move each weight along `interior` until it is zero on its own row, then just past that."""
    heights = own @ interior
    to_zero = np.einsum("ij,ij->i", weights, own) / heights
    weights = weights - to_zero[:, None] * interior
    past_zero = _TILT_FACTOR * uncertainty * abs(weights).sum(axis=1) / heights
    weights += past_zero[:, None] * interior
    return np.asarray(weights)


def convex_polygon(cone: Cone, ring: Indices, points: Floats, interior: Floats) -> bool:
    """Whether these rows of a rank 3 cone are all extreme among themselves, in linear time.

    They are if they turn the same way at every corner, and their `points` go round just once.
    With n the normal of the plane through a row's two neighbors, n·ψ must have one sign all round,
    and

        |n·ψ| > 2 (u + height · max(u' / height')) ‖n‖₁,  the maximum being over the neighbors.

    The second term is the most uncertainty that a combination of the neighbors has at ψ's height.
    """
    own = cone.unit[ring]
    before = np.roll(own, 1, axis=0)
    after = np.roll(own, -1, axis=0)
    # Subtracting `before` changes neither product, and avoids cancellation between close rows.
    normals = np.cross(before, after - before)
    bulges = np.einsum("ij,ij->i", normals, own - before)

    uncertainty = cone.noise[ring] + cone.rounding
    heights = own @ interior
    per_height = uncertainty / heights
    of_neighbors = heights * np.maximum(np.roll(per_height, 1), np.roll(per_height, -1))
    margins = _BULGE_FACTOR * (uncertainty + of_neighbors) * reduce_rows(np.add, abs(normals))
    turns_one_way = (bulges > margins).all() or (bulges < -margins).all()
    return bool(turns_one_way and abs(_turns(points) - 1) < _TURN_TOLERANCE)


def _turns(points: Floats) -> float:
    """How many full turns the edges of a closed polygon make."""
    complex_edges = (np.roll(points, -1, axis=0) - points) @ [1, 1j]
    angles = np.angle(np.roll(complex_edges, -1) * complex_edges.conj())
    return float(abs(angles.sum()) / (2 * np.pi))


def in_simplices(cone: Cone, rows: Indices, bases: Indices, choice: Indices) -> tuple[Mask, Mask]:
    """Is each row in the cone of `bases[choice]`, a square basis B?

    Computed coefficients λ differ from the true ones by (ψ − λB) B⁻¹. So the true ones are all
    positive if, with X the computed inverse,

        min λ > 2 ‖X‖₁ (‖ψ − λB‖∞ + rounding · (1 + ‖λ‖₁)).

    Most rows pass with `_worst_error` in place of the bracket, and need no residual of their own.
    A row on a face of the simplex cannot pass at all, and is given to `is_combination`.

    Returns
    -------
    surely
        The rows that are inside, as their numbers stand.
    nearly
        The rows that are inside only up to noise.
    """
    corners = cone.unit[bases]
    inverses, usable = _inverses(corners)
    # How far the coefficients can move for each unit of residual.
    gains = _INVERSE_NORM_FACTOR * _largest_column_sums(inverses)
    clear = np.where(usable, gains * _worst_error(corners, inverses, cone.rounding), np.inf)
    surely, nearly = np.zeros((2, len(rows)), bool)
    passed_on_face = surely if cone.exact else nearly
    for part in batches(len(rows), cone.width**2):
        which = choice[part]
        targets = cone.unit.take(rows[part], axis=0)
        weights = _apply(targets, inverses, which)
        least = by_columns(weights).min(axis=1)
        surely[part] = least > clear.take(which)

        close = np.flatnonzero(~surely[part] & (least > _NEAR_FACE) & usable.take(which))
        if len(close) == 0:
            continue
        places, which, weights = part.start + close, which[close], weights[close]
        residuals = targets[close] - _apply(weights, corners, which)
        error = row_max(residuals) + cone.rounding * (1 + reduce_rows(np.add, abs(weights)))
        surely[places] = least[close] > gains[which] * error

        if (on_face := ~surely[places]).any():
            places, which = places[on_face], which[on_face]
            refined = weights[on_face] + _apply(residuals[on_face], inverses, which)
            passed_on_face[places] = is_combination(
                cone, rows[places], bases[which], np.maximum(refined, 0)
            )
    return surely, nearly


def _worst_error(corners: Floats, inverses: Floats, rounding: float) -> Floats:
    """For each basis B, a bound on ‖ψ − λB‖∞ + rounding · (1 + ‖λ‖₁) for any unit row ψ.

    We compute λ = ψX + δ, so ψ − λB = ψ (I − XB) − δB. No entry of ψ or B exceeds 1. With S the
    sum of X's sizes, the rounding of XB and ‖δ‖₁ are thus at most rounding · S each, and ‖λ‖₁ is
    at most 2S.
    """
    computed = _largest_column_sums(inverses @ corners - np.eye(corners.shape[1]))
    return np.asarray(computed + rounding * (1 + 4 * abs(inverses).sum(axis=(1, 2))))


def in_interior(cone: Cone, rows: Indices, support: Indices, weights: Floats) -> Mask:
    """Is each row a strictly positive combination, near `weights`, of all the `support` rows B?

    Let X be a computed left inverse, with XB = I + E and ‖E‖₁ ≤ 1/2. Then B has full rank, and
    adding (ψ − λB) (I + E)⁻¹ X to λ makes it exact. So, as in `in_simplices`, it is enough that

        min λ > 2 ‖X‖₁ (‖ψ − λB‖∞ + rounding · (1 + ‖λ‖₁)).

    Such a row is in the cone's interior, and so is no ray even if it is part of the support. All
    of them may go at once. The cone must have at least two columns.
    """
    corners = cone.unit[support]
    inverse = np.linalg.pinv(corners)
    # These sums have a term for each row of the support, and one for the subtraction.
    rounding = sum_rounding(len(support) + 1)
    computed_error = _largest_column_sums(inverse @ corners - np.eye(cone.width))
    if not max(computed_error, rounding * abs(inverse).sum()) < _LARGEST_INVERSE_ERROR:
        return np.zeros(len(rows), bool)
    targets = cone.unit[rows]
    weights = weights + (targets - weights @ corners) @ inverse
    error = row_max(targets - weights @ corners) + rounding * (1 + abs(weights).sum(axis=1))
    gain = _INVERSE_NORM_FACTOR * _largest_column_sums(inverse)
    return np.asarray(weights.min(axis=1) > gain * error)


def is_combination(cone: Cone, rows: Indices, supports: Indices, weights: Floats) -> Mask:
    """Whether each row is this combination λ ≥ 0 of its support: exactly, or up to noise.

    Up to noise means ‖ψ − Σ λᵢ ψᵢ‖∞ ≤ noise(ψ) + Σ λᵢ noise(ψᵢ), as computed in floats.
    """
    if cone.exact:
        return _combined_exactly(cone, rows, supports, weights)
    residuals = cone.unit[rows] - np.einsum("ij,ijk->ik", weights, cone.unit[supports])
    allowance = cone.noise[rows] + np.einsum("ij,ij->i", weights, cone.noise[supports])
    return np.asarray(row_max(residuals) <= allowance)


def _combined_exactly(cone: Cone, rows: Indices, supports: Indices, weights: Floats) -> Mask:
    """Whether q · row = Σ pᵢ · supportᵢ in raw integers, for q ≥ 1 and p ≥ 0 guessed in floats."""
    corners = cone.raw[supports]
    targets = cone.raw[rows]
    denominators = _guess_denominators(corners)
    numerators = np.rint(
        weights * (denominators * cone.row_scale[rows])[:, None] / cone.row_scale[supports]
    )
    support_sizes = np.einsum("ij,ij->i", numerators, abs(corners).max(axis=2))
    target_sizes = denominators * row_max(targets)
    checkable = (denominators >= 1) & (support_sizes + target_sizes < _INT64_ROOM)

    sums = np.einsum("ij,ijk->ik", numerators[checkable].astype(np.int64), corners[checkable])
    multiples = denominators[checkable, None].astype(np.int64) * targets[checkable]
    holds = np.zeros(len(rows), bool)
    holds[checkable] = (sums == multiples).all(axis=1)
    return holds


def _guess_denominators(corners: NDArray[np.int64]) -> Floats:
    """By Cramer's rule: each support's determinant, or its Gram matrix's if it is not square."""
    _, size, width = corners.shape
    square = corners.astype(np.float64)
    if size != width:
        square = square @ square.transpose(0, 2, 1)
    _, log_determinants = np.linalg.slogdet(square)
    return np.asarray(np.rint(np.exp(np.minimum(log_determinants, _LARGEST_LOG_DETERMINANT))))


def _apply(vectors: Floats, matrices: Floats, which: Indices) -> Floats:
    """Each vector times the matrix that `which` names for it."""
    if len(matrices) == 1:
        return np.asarray(vectors @ matrices[0])
    return np.asarray(np.einsum("ij,ijk->ik", vectors, matrices.take(which, axis=0)))


def _inverses(matrices: Floats) -> tuple[Floats, Mask]:
    """Inverses X, and which are accurate enough that ‖B⁻¹‖₁ ≤ 2 ‖X‖₁."""
    width = matrices.shape[1]
    identity = np.eye(width)
    _, log_determinants = np.linalg.slogdet(matrices)
    regular = log_determinants > _LEAST_LOG_DETERMINANT
    inverses = np.linalg.inv(np.where(regular[:, None, None], matrices, identity))
    usable = regular & (abs(inverses).max(axis=(1, 2)) < _LARGEST_INVERSE_SIZE / width**2)
    inverses[~usable] = 0
    usable &= _largest_column_sums(matrices @ inverses - identity) < _LARGEST_INVERSE_ERROR
    return inverses, usable


def _largest_column_sums(matrices: Floats) -> Floats:
    """The norm ‖·‖₁ of each matrix."""
    return np.asarray(abs(matrices).sum(axis=-2).max(axis=-1))
