"""Is there a weight that ranks every target first?"""

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone
from teachopt.cones.directions import merge_directions
from teachopt.cones.interior import find_interior
from teachopt.cones.presolve.certificates import is_interior
from teachopt.cones.presolve.projection import widest_weight
from teachopt.cones.presolve.sparse_fits import weight_by_descent
from teachopt.cones.proofs import Inside
from teachopt.core.matrices import Floats, Indices, dense
from teachopt.solvers.run import Run

# Tuning values: a guess is checked before it is used, and a conflict holds however little thinned.
_NEGLIGIBLE_SHARE = 1e-12
_MOST_THINNED = 64
# A sparse cone within both limits is made dense for the guess.
_WIDEST_DENSE = 200
_MOST_DENSE_CELLS = 5_000_000


def interior_or_conflict(cone: Cone, run: Run) -> Floats | Inside:
    """A weight that is positive on every row, or a few rows that cancel. No row may be zero."""
    run.check()
    guess = _guess(cone, run) if run.presolve else None
    if guess is not None:
        return guess
    answer = find_interior(cone, run)
    return answer if isinstance(answer, Inside) else answer.weight


def is_realizable(cone: Cone, run: Run) -> bool:
    """Whether some weight is positive on every row."""
    if not cone.row_scale.all():
        return False
    leaders, _ = merge_directions(cone)
    return not isinstance(interior_or_conflict(cone.rows(leaders), run), Inside)


def conflicting_owners(cone: Cone, owner: Indices, rows: Indices, run: Run) -> Indices:
    """The owners of rows that cancel, thinned until each one is needed for the conflict."""
    owners = np.unique(owner[rows])
    owned = np.flatnonzero(np.isin(owner, owners))
    if len(owned) == len(rows):
        return owners
    with run.stoppable():
        for left_out in owners[:_MOST_THINNED]:
            if left_out not in owners or len(owners) == 1:
                continue
            rest = owned[np.isin(owner[owned], owners[owners != left_out])]
            answer = interior_or_conflict(cone.rows(rest), run)
            if isinstance(answer, Inside):
                owners = np.unique(owner[rest[answer.support]])
    return owners


def _guess(cone: Cone, run: Run) -> Floats | Inside | None:
    """A checked answer found without a solver, or None."""
    is_small = cone.width <= _WIDEST_DENSE and len(cone) * cone.width <= _MOST_DENSE_CELLS
    if sparse.issparse(cone.unit) and not is_small:
        weight = weight_by_descent(cone.unit, run)
        return weight if is_interior(cone, weight) else None
    return _guess_by_projection(cone, run)


def _guess_by_projection(cone: Cone, run: Run) -> Floats | Inside | None:
    """An interior weight, or rows that cancel: ‖Σ λᵢ ψᵢ‖∞ ≤ Σ λᵢ noise(ψᵢ) for some λ > 0."""
    weight, rows, shares = widest_weight(dense(cone.unit), run)
    if is_interior(cone, weight):
        return weight
    used = shares > _NEGLIGIBLE_SHARE
    rows, shares = rows[used], shares[used]
    # Exact rows must cancel exactly, which these floats cannot show.
    if cone.exact or len(rows) == 0:
        return None
    cancel = abs(shares @ cone.unit[rows]).max() <= shares @ cone.noise[rows]
    return Inside(rows) if cancel else None
