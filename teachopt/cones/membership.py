"""Is a row in the cone of some others? A solver answers, and its answer is proved before use."""

import numpy as np

from teachopt.cones.cone import Cone, product_error
from teachopt.cones.growing_lp import LP_ZERO, GrowingLP
from teachopt.cones.proofs import TINY, Inside, Outside, separating_weight, settle
from teachopt.core.matrices import Floats, Indices, Mask, dense, largest, take_rows
from teachopt.solvers.run import Run

# Tuning: in a round the LP gains one row for this many columns.
_COLUMNS_PER_NEW_ROW = 4


class Membership:
    """Is a row in the cone of the allowed rows? One persistent LP answers for row after row.

    The LP starts with `start` and gains the rows that its answers violate, most violated first.
    Those are extreme, so it stays about as small as the answer (Clarkson's method).

    Parameters
    ----------
    interior
        A weight that is positive on every allowed row.
    """

    def __init__(
        self, cone: Cone, allowed: Mask, interior: Floats, start: Indices, run: Run
    ) -> None:
        from teachopt.models.cones import extreme_ray

        self._cone = cone
        self._run = run
        self._allowed = allowed.copy()
        heights = cone.unit @ interior
        # Floats cannot see into a very thin cone; rationals then do all the proving.
        usable = (heights > product_error(cone, interior))[allowed].all()
        self._interior = interior if usable else None
        # These only rank the violated rows, and are kept positive to divide by.
        self._heights = np.maximum(heights, LP_ZERO * abs(interior).sum() + TINY)
        self._lp = GrowingLP(
            len(cone),
            start,
            lambda rows: extreme_ray(cone.unit[rows], np.ones(cone.width)),
            lambda rows: {"weight": take_rows(cone.unit, rows)},
            run,
        )

    def remove(self, row: int) -> None:
        """Stop allowing a row."""
        self._allowed[row] = False
        self._lp.switch(row, on=False)

    def decide(self, target: int) -> Inside | Outside:
        """Test one row against the other allowed rows."""
        if not self._allowed[target]:
            return self._decide(target)
        self.remove(target)
        answer = self._decide(target)
        self._allowed[target] = True
        self._lp.switch(target, on=True)
        return answer

    def _decide(self, target: int) -> Inside | Outside:
        """Test a row that is not itself allowed."""
        cone = self._cone
        lp = self._lp
        allowed = self._allowed
        vector = dense(take_rows(cone.unit, np.array([target])))[0]
        lp.set_costs({"weight": vector})
        while (outcome := lp.solve()).point is not None:
            proposed = outcome.point["weight"]
            seems_inside = vector @ proposed >= -LP_ZERO
            if seems_inside:
                break
            if self._interior is not None:
                weight = separating_weight(cone, target, allowed, proposed, self._interior)
                if weight is not None:
                    return Outside(weight)
            violated = self._most_violated(proposed)
            if len(violated) == 0:
                break
            lp.add(violated)
        hint = lp.binding(outcome)
        return settle(cone, target, allowed, hint[allowed[hint]], self._run)

    def _most_violated(self, weight: Floats) -> Indices:
        """A few allowed rows that the LP lacks, and on which its weight is negative."""
        products = self._cone.unit @ weight
        missing = np.flatnonzero(self._allowed & self._lp.absent() & (products < -LP_ZERO))
        violation = -products[missing] / self._heights[missing]
        return missing[largest(violation, max(1, self._cone.width // _COLUMNS_PER_NEW_ROW))]
