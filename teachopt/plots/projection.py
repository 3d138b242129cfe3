"""The rows of a pool as points in a plane."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from teachopt.core.errors import InputError
from teachopt.core.labels import Label
from teachopt.core.matrices import Floats, Indices, Matrix, column_max, dense, divide_columns
from teachopt.plots.canvas import short
from teachopt.problems.feature_names import name_at
from teachopt.problems.named_rows import NamedRows
from teachopt.problems.pool import Pool, numeric_rows

# The components come from a matrix with this many rows and columns. A tuning value.
_MOST_ROWS_FITTED = 1_000
# A component with less than this share of the variance is round-off.
_NO_VARIANCE = 1e-12


@dataclass(frozen=True)
class View:
    """One or two coordinates for each row, and what each of them is."""

    points: Floats
    axis_names: Sequence[str]
    is_projection: bool = False


def numeric_part(pool: Pool) -> NamedRows | None:
    """The columns that have a finite number in every row, if there are any."""
    with suppress(InputError):
        return NamedRows(numeric_rows(pool), pool.feature_names)
    if sparse.issparse(pool.X):
        columns = np.setdiff1d(range(pool.X.shape[1]), pool.X.indices[~np.isfinite(pool.X.data)])
        values = pool.X[:, columns]
    else:
        values, columns = _finite_columns(pool.X)
    names: list[Label] = [name_at(pool.feature_names, column) for column in columns.tolist()]
    return NamedRows(values, names) if names else None


def _finite_columns(table: object) -> tuple[Floats, Indices]:
    import pandas as pd

    frame = pd.DataFrame(table).infer_objects()
    columns = np.flatnonzero([dtype.kind in "biuf" for dtype in frame.dtypes])
    values = frame.iloc[:, columns].to_numpy(float, na_value=np.nan)
    is_finite = np.isfinite(values).all(axis=0)
    return values[:, is_finite], columns[is_finite]


def view_of(features: NamedRows, rows: Indices) -> View:
    """One or two features as they are, and more by their first two principal components."""
    values = features.values[rows].astype(np.float64)
    width = values.shape[1]
    if width <= 2:
        names = [short(name_at(features.names, column)) for column in range(width)]
        return View(dense(values), names)
    points, shares = _principal_components(_on_one_scale(values))
    names = [
        f"principal component {number} ({share:.1%} of the variance)"
        for number, share in enumerate(shares, 1)
    ]
    return View(points, names, is_projection=True)


def _on_one_scale(values: Matrix) -> Matrix:
    """Each column from 0 to 1, so that its unit does not matter. A sparse one keeps its zeros."""
    values = _at_most_one(values)
    return values if sparse.issparse(values) else _at_most_one(values - values.min(axis=0))


def _at_most_one(values: Matrix) -> Matrix:
    largest = column_max(values)
    return divide_columns(values, np.where(largest > 0, largest, 1))


def _principal_components(values: Matrix) -> tuple[Floats, Floats]:
    """Each row's two coordinates, and each component's share of the variance.

    They come from the rows' products, which can be centered without making sparse rows dense.
    """
    count = values.shape[0]
    fitted = values[np.random.default_rng(0).permutation(count)[:_MOST_ROWS_FITTED]]
    products = dense(fitted @ fitted.T)
    round_off = _NO_VARIANCE * products.trace()
    products = products - products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, mixes = linalg.eigh(products)

    points, shares = np.zeros((count, 2)), np.zeros(2)
    for axis, place in enumerate(np.flatnonzero(variances > round_off)[::-1][:2]):
        direction = fitted.T @ mixes[:, place] / np.sqrt(variances[place])
        # The sign is arbitrary. This one does not depend on the library that found it.
        direction *= np.sign(direction[abs(direction).argmax()])
        points[:, axis] = values @ direction
        shares[axis] = variances[place] / products.trace()
    return points - points.mean(axis=0), shares
