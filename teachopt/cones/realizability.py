"""Is there a weight that ranks every target first?"""

import numpy as np
from scipy import sparse

from teachopt.cones.cone import Cone
from teachopt.cones.interior import find_interior
from teachopt.cones.presolve.certificates import is_interior
from teachopt.cones.presolve.projection import widest_weight
from teachopt.cones.proofs import Inside
from teachopt.core.matrices import Floats, Indices, dense
from teachopt.solvers.run import Run

_PERCEPTRON_STEPS = 30
_MOST_THINNED = 64
_WIDEST_DENSE = 200, 5_000_000


def interior_or_conflict(cone: Cone, run: Run) -> Floats | Inside:
    """A weight that is positive on every row, or a few rows that cancel. No row may be zero."""
    run.check()
    if run.presolve and (guess := _guess(cone, run)) is not None:
        return guess
    answer = find_interior(cone, run)
    return answer if isinstance(answer, Inside) else answer.weight


def conflicting_owners(cone: Cone, owner: Indices, rows: Indices, run: Run) -> Indices:
    """The owners of rows that cancel, thinned until each one is needed for the conflict."""
    owners = np.unique(owner[rows])
    mine = np.flatnonzero(np.isin(owner, owners))
    if len(mine) == len(rows):
        return owners
    with run.stoppable():
        for spared in owners[:_MOST_THINNED]:
            if spared in owners and len(owners) > 1:
                rest = mine[np.isin(owner[mine], owners[owners != spared])]
                if isinstance(answer := interior_or_conflict(cone.rows(rest), run), Inside):
                    owners = np.unique(owner[rest[answer.support]])
    return owners


def _guess(cone: Cone, run: Run) -> Floats | Inside | None:
    width, cells = _WIDEST_DENSE
    if not sparse.issparse(cone.unit) or (cone.width <= width and len(cone) * cone.width <= cells):
        weight, rows, shares = widest_weight(dense(cone.unit), run)
        if is_interior(cone, weight):
            return weight
        rows, shares = rows[shares > 1e-12], shares[shares > 1e-12]
        cancel = (
            not cone.exact
            and len(rows)
            and abs(shares @ cone.unit[rows]).max() <= shares @ cone.noise[rows]
        )
        return Inside(rows) if cancel else None
    weight = np.zeros(cone.width)
    uses = np.maximum(np.bincount(cone.unit.indices, minlength=cone.width), 1)
    for _ in range(_PERCEPTRON_STEPS):
        weight += (cone.unit @ weight < 0.5) @ cone.unit / np.sqrt(uses)
        if is_interior(cone, weight):
            return weight
    return None
