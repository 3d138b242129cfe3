"""The decision process behind an instance, kept so that a policy can be valued."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, SuperLU, gmres, splu

from teachopt.core.arguments import non_negative
from teachopt.core.arrays import numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.matrices import EPSILON, Floats, Matrix
from teachopt.core.wording import count_of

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


ROW_SUM_ERROR = 1e-5
"""How far from 1 a row of probabilities may sum. A tuning value, with room for float32."""
# A start that sums to 1 this closely is not divided again, so a copy keeps the very same floats.
_START_SUM_ERROR = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Mdp(ReadOnlyArrays):
    """A discounted MDP over an instance's states.

    Attributes
    ----------
    transitions
        Sparse (S·A, S), with row s·A + a. What a row lacks to 1 is the chance of ending.
    rewards
        (S, A).
    start
        The distribution of the first state.
    """

    transitions: Matrix
    rewards: Floats
    discount: float
    start: Floats

    def __post_init__(self) -> None:
        rewards = numeric_array(self.rewards, "rewards").astype(float)
        start = numeric_array(self.start, "start").astype(float)
        transitions = sparse.csr_array(numeric_matrix(self.transitions, "transitions"), dtype=float)
        if rewards.ndim != 2 or transitions.shape != (rewards.size, len(rewards)):
            raise InputError(
                "rewards must have shape (S, A), and transitions (S·A, S); "
                f"got {rewards.shape} and {transitions.shape}"
            )
        if not np.isfinite(rewards).all():
            state, action = np.argwhere(~np.isfinite(rewards))[0]
            raise InputError(
                f"the reward of action {action} in state {state} is not finite; "
                "to bar an action, mark it as false in available="
            )
        if not (transitions.data >= 0).all() or transitions.sum(axis=1).max() > 1 + ROW_SUM_ERROR:
            raise InputError(
                "transitions must be probabilities: at least 0, and at most 1 in a row"
            )
        if non_negative(self.discount, "discount") >= 1:
            raise InputError(f"discount must be below 1, such as 0.99; got {self.discount!r}")
        start = _start_distribution(start, len(rewards))
        read_only(transitions.data)
        vars(self).update(
            transitions=transitions,
            rewards=read_only(rewards),
            discount=float(self.discount),
            start=read_only(start),
        )

    def __repr__(self) -> str:
        states, actions = self.rewards.shape
        return f"Mdp(states={states}, actions={actions}, discount={self.discount})"

    def value(self, policy: ArrayLike) -> float:
        """The expected discounted return of a policy from the start.

        `policy` is (S,) action indices, or (S, A) weights, such as a mask to draw evenly from.
        """
        return float(self.start @ self.discounted(policy, self.rewards))

    def discounted(self, policy: ArrayLike, payoffs: NDArray[Any]) -> Floats:
        """From each state, the expected discounted sum of (S, A) or (S, A, d) `payoffs`."""
        return discounted(self, policy, payoffs, check=lambda: None)

    def ahead(self, values: Floats) -> Floats:
        """The discounted expectation of `values` after each state and action."""
        expected = np.asarray(self.discount * (self.transitions @ values))
        return expected.reshape(self.rewards.shape + values.shape[1:])


def discounted(
    mdp: Mdp, policy: ArrayLike, payoffs: NDArray[Any], check: Callable[[], None]
) -> Floats:
    """As `Mdp.discounted`, but `check` is called often, and may raise to stop the work."""
    mixing = _mixing(mdp, policy)
    earned = mixing @ payoffs.reshape(mdp.rewards.size, *payoffs.shape[2:])
    return Chain(mdp.discount * (mixing @ mdp.transitions), check).sums(earned)


def _mixing(mdp: Mdp, policy: ArrayLike) -> Matrix:
    """Sparse (S, S·A): in row s, the chance that the policy plays each action of state s."""
    count, actions = mdp.rewards.shape
    weights = numeric_array(policy, "policy")
    if weights.shape == (count,):
        weights = weights[:, None] == np.arange(actions)
    has_shape = weights.shape == (count, actions)
    if not (has_shape and (weights >= 0).all() and weights.any(axis=1).all()):
        raise InputError(
            f"policy must be {count_of(count, 'action index', 'action indices')}, "
            f"or weights of shape {(count, actions)}"
        )
    state, action = np.nonzero(weights)
    shares = weights[state, action] / weights.sum(axis=1)[state]
    return sparse.csr_array(
        (shares, (state, state * actions + action)), shape=(count, count * actions)
    )


def _start_distribution(weights: Floats, count: int) -> Floats:
    is_valid = weights.shape == (count,) and (weights >= 0).all() and 0 < weights.sum() < np.inf
    if not is_valid:
        raise InputError(
            f"start must be {count_of(count, 'probability', 'probabilities')}, "
            f"some on a state that is not terminal"
        )
    total = weights.sum()
    return weights if abs(total - 1) < _START_SUM_ERROR else weights / total
