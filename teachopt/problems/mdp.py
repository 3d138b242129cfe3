"""The decision process behind an instance, kept so that a policy can be valued."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.arrays import numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.frozen import read_only
from teachopt.core.matrices import Floats, Matrix

ROW_SUM_ERROR = 1e-5


@dataclass(frozen=True, eq=False, repr=False)
class Mdp:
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
        rewards, start = (
            numeric_array(x, n).astype(float)
            for x, n in ((self.rewards, "rewards"), (self.start, "start"))
        )
        transitions = sparse.csr_array(numeric_matrix(self.transitions, "transitions"), dtype=float)
        if rewards.ndim != 2 or transitions.shape != (rewards.size, len(rewards)):
            raise InputError(
                f"transitions {transitions.shape} do not match rewards {rewards.shape}"
            )
        if not np.isfinite(rewards).all():
            state, action = np.argwhere(~np.isfinite(rewards))[0]
            raise InputError(f"the reward of action {action} in state {state} is not finite")
        if not (transitions.data >= 0).all() or transitions.sum(axis=1).max() > 1 + ROW_SUM_ERROR:
            raise InputError(
                "transitions must be probabilities: at least 0, and at most 1 in a row"
            )
        if non_negative(self.discount, "discount") >= 1:
            raise InputError(f"discount must be below 1, such as 0.99; got {self.discount!r}")
        if start.shape != (len(rewards),) or not (start >= 0).all() or not 0 < start.sum() < np.inf:
            raise InputError(
                f"start must be {len(rewards)} probabilities, some on a state that is not terminal"
            )
        read_only(transitions.data)
        start = start if abs(start.sum() - 1) < 1e-12 else start / start.sum()
        vars(self).update(
            transitions=transitions,
            rewards=read_only(rewards),
            discount=float(self.discount),
            start=read_only(start),
        )

    def __repr__(self) -> str:
        states, actions = self.rewards.shape
        return f"Mdp(states={states}, actions={actions}, discount={self.discount})"

    def value(self, policy: Any) -> float:
        """The expected discounted return of a policy from the start.

        `policy` is (S,) action indices, or (S, A) weights, such as a mask to draw evenly from.
        """
        return float(self.start @ self.discounted(policy, self.rewards))

    def discounted(self, policy: Any, payoffs: NDArray[Any]) -> Floats:
        """From each state, the expected discounted sum of (S, A) or (S, A, d) `payoffs`."""
        from scipy.sparse.linalg import splu

        mixing = self._mixing(policy)
        system = (
            sparse.eye_array(len(self.start)) - self.discount * (mixing @ self.transitions)
        ).tocsc()
        earned = mixing @ payoffs.reshape(self.rewards.size, *payoffs.shape[2:])
        # Pivoting on the diagonal never subtracts, so small values keep their digits.
        factors = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
        totals = factors.solve(earned)
        return np.asarray(totals + factors.solve(earned - system @ totals))

    def ahead(self, values: Floats) -> Floats:
        """The discounted expectation of `values` after each state and action."""
        return np.asarray(self.discount * (self.transitions @ values)).reshape(
            self.rewards.shape + values.shape[1:]
        )

    def _mixing(self, policy: Any) -> Matrix:
        (count, actions), weights = self.rewards.shape, numeric_array(policy, "policy")
        if weights.shape == (count,):
            weights = weights[:, None] == np.arange(actions)
        if (
            weights.shape != (count, actions)
            or not (weights >= 0).all()
            or not weights.any(axis=1).all()
        ):
            raise InputError(
                f"policy must be {count} action indices, or weights of shape {(count, actions)}"
            )
        state, action = np.nonzero(weights)
        shares = weights[state, action] / weights.sum(axis=1)[state]
        return sparse.csr_array(
            (shares, (state, state * actions + action)), shape=(count, count * actions)
        )
