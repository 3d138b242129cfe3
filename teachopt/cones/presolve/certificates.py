"""The plain arithmetic that lets presolve decide a direction, many at a time.

Each check allows for the data's noise and for its own rounding, so a proposal may come from
anywhere. What fails a check is left for the model.
"""

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone, slack
from teachopt.core.matrices import Floats, Indices, Mask, batches, reduce_rows, row_max

_INT64_ROOM = 2.0**62


def is_interior(cone: Cone, weight: Floats) -> bool:
    return bool((cone.unit @ weight > slack(cone, weight)).all())


def alone_in_sign(cone: Cone) -> Mask:
    """Rows that are the only positive, or the only negative, one in some column."""
    alone = np.zeros(len(cone), bool)
    if sparse.issparse(cone.unit):
        cells = cone.unit.tocoo()
        signed_column = 2 * cells.col.astype(np.intp) + (cells.data > 0)
        unique = np.bincount(signed_column)[signed_column] == 1
        alone[cells.row[unique & (abs(cells.data) > 4 * cone.noise[cells.row])]] = True
        return alone
    for signs in (cone.unit > 0, cone.unit < 0):
        for column in np.flatnonzero(np.einsum("ij->j", signs, dtype=np.intp) == 1):
            row = signs[:, column].argmax()
            alone[row] |= abs(cone.unit[row, column]) > 4 * cone.noise[row]
    return alone


def separated(
    cone: Cone, rows: Indices, weights: Floats, interior: Floats, rivals: Indices
) -> Mask:
    """Whether each weight, tilted along `interior`, is positive on its row and on no other rival.

    `rivals` is sorted and holds `rows`.
    """
    doubt = cone.uncertainty
    own, heights = cone.unit[rows], cone.unit[rows] @ interior
    weights = weights - (np.einsum("ij,ij->i", weights, own) / heights)[:, None] * interior
    weights += (1.5 * doubt[rows] * abs(weights).sum(axis=1) / heights)[:, None] * interior
    norms = abs(weights).sum(axis=1)
    proved = np.einsum("ij,ij->i", weights, own) > doubt[rows] * norms
    padded = np.column_stack([weights, norms])
    table = np.column_stack([cone.unit[rivals], doubt[rivals]]).T.copy()
    places = np.searchsorted(rivals, rows)
    for part in batches(len(rows), len(rivals)):
        products = padded[part] @ table
        products[np.arange(len(products)), places[part]] = -np.inf
        proved[part] &= products.max(axis=1) < 0
    return np.asarray(proved)


def convex_polygon(cone: Cone, ring: Indices, points: Floats, interior: Floats) -> bool:
    """Whether these rows of a rank 3 cone are all extreme among themselves, in linear time.

    They are if their `points` turn the same way at every corner, and go round just once.
    """
    own, doubt = cone.unit[ring], cone.noise[ring] + cone.rounding
    before, after, heights = np.roll(own, 1, axis=0), np.roll(own, -1, axis=0), own @ interior
    normals = np.cross(before, after - before)
    bulges = np.einsum("ij,ij->i", normals, own - before)
    beside = np.maximum(np.roll(doubt / heights, 1), np.roll(doubt / heights, -1))
    margins = 2 * (doubt + heights * beside) * reduce_rows(np.add, abs(normals))
    edges = (np.roll(points, -1, axis=0) - points) @ [1, 1j]
    turns = abs(np.angle(np.roll(edges, -1) * edges.conj()).sum()) / (2 * np.pi)
    return bool(((bulges > margins).all() or (bulges < -margins).all()) and abs(turns - 1) < 0.25)


def in_simplices(cone: Cone, rows: Indices, bases: Indices, choice: Indices) -> tuple[Mask, Mask]:
    """Is each row in the cone of `bases[choice]`, a square basis? (Surely, up to noise.)"""
    corners = cone.unit[bases]
    inverses, usable = _inverses(corners)
    # How far the coefficients can move for each unit of residual.
    gains = 2 * abs(inverses).sum(axis=1).max(axis=1)
    surely, nearly = np.zeros((2, len(rows)), bool)
    for part in batches(len(rows), cone.width**2):
        which, targets = choice[part], cone.unit.take(rows[part], axis=0)
        weights = _apply(targets, inverses, which)
        residuals = targets - _apply(weights, corners, which)
        error = row_max(residuals) + cone.rounding * (1 + reduce_rows(np.add, abs(weights)))
        least = weights.min(axis=1) if cone.width > 12 else np.minimum.reduce(weights.T.copy())
        surely[part] = usable[which] & (least > gains[which] * error)
        edge = np.flatnonzero(usable[which] & ~surely[part] & (least > -1e-4))
        if len(edge):
            weights = weights[edge] + _apply(residuals[edge], inverses, which[edge])
            held = combined(cone, rows[part][edge], bases[which[edge]], np.maximum(weights, 0))
            (surely if cone.exact else nearly)[part][edge] = held
    return surely, nearly


def combined(cone: Cone, rows: Indices, supports: Indices, weights: Floats) -> Mask:
    """Whether each row is this non-negative combination of its support: exactly, or up to noise."""
    if not cone.exact:
        residuals = cone.unit[rows] - np.einsum("ij,ijk->ik", weights, cone.unit[supports])
        allowance = cone.noise[rows] + np.einsum("ij,ij->i", weights, cone.noise[supports])
        return np.asarray(row_max(residuals) <= allowance)
    # By Cramer's rule, a determinant clears the denominators.
    corners, targets = cone.raw[supports], cone.raw[rows]
    square = corners.astype(np.float64)
    if supports.shape[1] != cone.width:
        square = square @ square.transpose(0, 2, 1)
    multiples = np.rint(np.exp(np.minimum(np.linalg.slogdet(square)[1], 44.0)))
    numerators = np.rint(
        weights * (multiples * cone.row_scale[rows])[:, None] / cone.row_scale[supports]
    )
    sizes = np.einsum("ij,ij->i", numerators, abs(corners).max(axis=2)) + multiples * row_max(
        targets
    )
    fits = (multiples >= 1) & (sizes < _INT64_ROOM)
    sums = np.einsum("ij,ijk->ik", numerators[fits].astype(np.int64), corners[fits])
    fits[fits] = (sums == multiples[fits, None].astype(np.int64) * targets[fits]).all(axis=1)
    return np.asarray(fits)


def _apply(vectors: Floats, matrices: Floats, which: Indices) -> Floats:
    if len(matrices) == 1:
        return np.asarray(vectors @ matrices[0])
    return np.asarray(np.einsum("ij,ijk->ik", vectors, matrices.take(which, axis=0)))


def _inverses(matrices: Floats) -> tuple[Floats, Mask]:
    """Inverses, and which of them are accurate enough to bound an error with."""
    identity = np.eye(matrices.shape[1])
    regular = np.linalg.slogdet(matrices)[1] > -600
    inverses = np.linalg.inv(np.where(regular[:, None, None], matrices, identity))
    usable = regular & (abs(inverses).max(axis=(1, 2)) < 1e13 / len(identity) ** 2)
    inverses[~usable] = 0
    usable &= abs(matrices @ inverses - identity).sum(axis=1).max(axis=1) < 0.25
    return inverses, usable
