"""Looking among the classes that a group of symmetries maps to themselves.

Such a class takes or leaves whole orbits, so its model is small. It bounds nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from teachopt.core.cube import Symmetry, random_symmetry
from teachopt.core.matrices import Floats, Indices
from teachopt.extremal.standing import Standing
from teachopt.models.extremal.model import read_kept
from teachopt.models.extremal.symmetry import column_images
from teachopt.models.parts import Model
from teachopt.models.point import Layout, Point
from teachopt.problems.class_search import ClassSearch
from teachopt.solvers.compiled import Compiled, compile_model, feasible_point, folded, orbits
from teachopt.solvers.outcome import PYOMO_LOCK
from teachopt.solvers.run import Run
from teachopt.solvers.session import solve_arrays

# Tuning values. A group is worth trying if it leaves this many orbits of concepts.
_ORBITS_OF_CONCEPTS = range(2, 41)
_DRAWS_A_CONCEPT = 8
_FOLDS_A_CONCEPT = 0.75
_FOLD_SECONDS_A_CONCEPT = 0.025
_POWERS = (1, 1, 2, 3)


def search_folds(model: Model, search: ClassSearch, standing: Standing, run: Run) -> None:
    """The model must not break any symmetry yet."""
    with run.loading(), PYOMO_LOCK:
        arrays = compile_model(model)
    assert arrays is not None
    layout = Layout(model)
    for done, orbit in enumerate(_groups(search, column_images(model), run)):
        run.report(done, None)
        small = _improving(folded(arrays, orbit, run.random), standing)
        values: Floats | None = None
        with run.trial(_FOLD_SECONDS_A_CONCEPT * 2**search.points) as trial:
            values = solve_arrays(small, trial).point
        if values is not None and (point := feasible_point(arrays, values[orbit])) is not None:
            standing.record(read_kept(Point(layout, point)))
        if standing.is_settled:
            return


def _groups(
    search: ClassSearch, images: Callable[[Symmetry], Indices], run: Run
) -> Iterator[Indices]:
    """The columns' orbits under random groups of one or two generators, each kind of group once."""
    count = 2**search.points
    seen: set[bytes] = set()
    for _ in range(_DRAWS_A_CONCEPT * count):
        run.check()
        generators = [_generator(search, images, run) for _ in range(run.random.integers(1, 3))]
        orbit = orbits(generators)
        # `keep` has the first columns.
        if len(np.unique(orbit[:count])) not in _ORBITS_OF_CONCEPTS:
            continue
        # Groups that differ by a renaming of the points have orbits of the same sizes.
        kind = np.bincount(np.bincount(orbit)).tobytes() + _shape(orbit[:count])
        if kind not in seen:
            seen.add(kind)
            yield orbit
        if len(seen) >= _FOLDS_A_CONCEPT * count:
            return


def _generator(search: ClassSearch, images: Callable[[Symmetry], Indices], run: Run) -> Indices:
    """A power of a random symmetry, since two symmetries themselves mostly generate too much."""
    power = step = images(random_symmetry(search.points, run.random, flips=search.may_flip))
    for _ in range(run.random.choice(_POWERS) - 1):
        power = step[power]
    return power


def _shape(orbit: Indices) -> bytes:
    """How many pairs of concepts in one orbit lie at each distance."""
    one, other = np.nonzero(orbit[:, None] == orbit)
    return np.bincount(np.bitwise_count(one ^ other)).tobytes()


def _improving(arrays: Compiled, standing: Standing) -> Compiled:
    """With a row that allows only the sizes still open. Each cost is ± an orbit's size."""
    sizes = sparse.csr_array(abs(arrays.costs)[None])
    return replace(
        arrays,
        matrix=sparse.vstack([arrays.matrix, sizes], format="csr"),
        row_lower=np.append(arrays.row_lower, standing.least),
        row_upper=np.append(arrays.row_upper, standing.most),
    )
