"""Discounted sums along a Markov chain: the x with x = earned + steps @ x.

Each equation is solved to the rounding of its own terms, so small values keep their digits.
Elimination does that at any discount, but its factors fill in when states are widely linked.
Such chains mix fast, which is when iteration does well.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, SuperLU, gmres, splu

from teachopt.core.matrices import EPSILON, Floats, Matrix

# Tuning values: they choose a method, and either one leaves a residual as small as rounding.

# So few states are eliminated quickly however they are linked.
_ALWAYS_ELIMINATED = 500
# Using one nonzero in a sweep takes about as long as this many of elimination's estimated steps.
_STEPS_PER_NONZERO = 20
_FEWEST_SWEEPS = 300
_MOST_SWEEPS = 50_000
# A step of GMRES is this many sweeps, so that its own work counts for little beside them.
_SWEEPS_PER_STEP = 16
_STEPS_PER_ROUND = 30
_GAIN_PER_ROUND = 1e-9
# An equation of n terms holds once its residual is within this many ε, and √n more, of their size.
_RESIDUAL_EPSILONS = 4
_SMALLEST_NORMAL = float(np.finfo(float).tiny)


class Chain:
    """`steps` is the discount times the (S, S) chances. `check` is called often, and may raise.

    Attributes
    ----------
    eliminates
        Whether iteration has been given up. A chain much like this one need not try it again.
    """

    def __init__(
        self, steps: Matrix, check: Callable[[], None], *, eliminates: bool = False
    ) -> None:
        self._steps = steps
        self._check = check
        self.eliminates = eliminates

    def sums(self, earned: Floats) -> Floats:
        """From each state, for `earned` of shape (S,) or (S, d)."""
        self._check()
        if not self.eliminates and (sums := self._by_iteration(earned)) is not None:
            return sums
        self.eliminates = True
        sums = self._factors.solve(earned)
        # One step of iterative refinement.
        return np.asarray(sums + self._factors.solve(earned - self._system @ sums))

    def _by_iteration(self, earned: Floats) -> Floats | None:
        """None if that takes longer than elimination should."""
        if len(earned) <= _ALWAYS_ELIMINATED or earned.size == 0:
            return None
        columns = earned.reshape(len(earned), -1).T
        sweeps = min(_sweeps_like_elimination(self._steps) / len(columns), _MOST_SWEEPS)
        if sweeps < _FEWEST_SWEEPS:
            return None
        sums = []
        for column in columns:
            if (found := _Iteration(self._steps, sweeps, self._check).solve(column)) is None:
                return None
            sums.append(found)
        return np.column_stack(sums).reshape(earned.shape)

    @cached_property
    def _system(self) -> Matrix:
        return (sparse.eye_array(self._steps.shape[0]) - self._steps).tocsc()

    @cached_property
    def _factors(self) -> SuperLU:
        # Pivoting on the diagonal never subtracts, so small values keep their digits.
        return splu(
            self._system,
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )


def _sweeps_like_elimination(steps: Matrix) -> float:
    """About how many sweeps take as long as elimination, judged by the band that holds its fill."""
    count = steps.shape[0]
    links = sparse.csr_array(steps + steps.T + sparse.eye_array(count))
    place = np.empty(count)
    place[reverse_cuthill_mckee(links, symmetric_mode=True)] = np.arange(count)
    widths = place - np.minimum.reduceat(place[links.indices], links.indptr[:-1])
    return float(widths @ widths / (_STEPS_PER_NONZERO * (steps.nnz + count)))


class _Iteration:
    """Iterative refinement, with each correction from GMRES, within a number of sweeps."""

    def __init__(self, steps: Matrix, sweeps: float, check: Callable[[], None]) -> None:
        self._steps = steps
        self._sweeps_left = sweeps
        self._check = check

    def solve(self, earned: Floats) -> Floats | None:
        """None if the sweeps run out first."""
        steps = self._steps
        rounding = (_RESIDUAL_EPSILONS + np.sqrt(np.diff(steps.indptr))) * EPSILON
        # From a start of zero, the states that never earn anything stay at exactly zero.
        sums = np.zeros(len(earned))
        while True:
            residual = earned + steps @ sums - sums
            allowed = rounding * (abs(earned) + steps @ abs(sums)) + _SMALLEST_NORMAL
            if (abs(residual) <= allowed).all():
                return sums
            if self._sweeps_left <= 0 or not np.isfinite(residual).all():
                return None
            # The rounding in large values would drown what is still wrong in small ones.
            is_open = abs(residual) > allowed / 2
            sums += self._correction(np.where(is_open, residual, 0), allowed[is_open].min() / 2)

    def _correction(self, residual: Floats, negligible: float) -> Floats:
        """With M for the steps: if (I − Mᵏ) y = r, then (I − M)(y + My + … + Mᵏ⁻¹y) = r."""
        size = abs(residual).max()
        term, _ = gmres(
            LinearOperator(self._steps.shape, self._less_its_future, dtype=float),
            residual / size,
            rtol=_GAIN_PER_ROUND,
            atol=negligible / size,
            restart=_STEPS_PER_ROUND,
            maxiter=1,
        )
        total = term.copy()
        for _ in range(_SWEEPS_PER_STEP - 1):
            term = self._sweep(term)
            total += term
        return np.asarray(size * total)

    def _less_its_future(self, values: Floats) -> Floats:
        future = values
        for _ in range(_SWEEPS_PER_STEP):
            future = self._sweep(future)
        return values - future

    def _sweep(self, values: Floats) -> Floats:
        self._check()
        self._sweeps_left -= 1
        return np.asarray(self._steps @ values)
