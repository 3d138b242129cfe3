"""The decision process behind an instance, kept so that a policy can be valued."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from teachopt.core.arguments import non_negative
from teachopt.core.arrays import numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.matrices import Floats, Matrix
from teachopt.core.wording import count_of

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
                f"transitions {transitions.shape} do not match rewards {rewards.shape}"
            )
        _require_finite_rewards(rewards)
        _require_probabilities(transitions)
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
    from teachopt.lessons.chain import Chain  # it loads SciPy's solvers

    mixing = _mixing(mdp, policy)
    earned = mixing @ payoffs.reshape(mdp.rewards.size, *payoffs.shape[2:])
    return Chain(mdp.discount * (mixing @ mdp.transitions), check).sums(earned)


def _mixing(mdp: Mdp, policy: ArrayLike) -> Matrix:
    """Sparse (S, S·A): in row s, the chance that the policy plays each action of state s."""
    count, actions = mdp.rewards.shape
    weights = numeric_array(policy, "policy")
    if weights.shape == (count,):
        weights = weights[:, None] == np.arange(actions)
    is_valid = (
        weights.shape == (count, actions) and (weights >= 0).all() and weights.any(axis=1).all()
    )
    if not is_valid:
        raise InputError(
            f"policy must be {count_of(count, 'action index', 'action indices')}, "
            f"or weights of shape {(count, actions)}"
        )
    state, action = np.nonzero(weights)
    shares = weights[state, action] / weights.sum(axis=1)[state]
    return sparse.csr_array(
        (shares, (state, state * actions + action)), shape=(count, count * actions)
    )


def _require_finite_rewards(rewards: Floats) -> None:
    if not np.isfinite(rewards).all():
        state, action = np.argwhere(~np.isfinite(rewards))[0]
        raise InputError(
            f"the reward of action {action} in state {state} is not finite; "
            "to bar an action, mark it as false in available="
        )


def _require_probabilities(transitions: Matrix) -> None:
    if not (transitions.data >= 0).all() or transitions.sum(axis=1).max() > 1 + ROW_SUM_ERROR:
        raise InputError("transitions must be probabilities: at least 0, and at most 1 in a row")


def _start_distribution(weights: Floats, count: int) -> Floats:
    is_valid = weights.shape == (count,) and (weights >= 0).all() and 0 < weights.sum() < np.inf
    if not is_valid:
        raise InputError(
            f"start must be {count_of(count, 'probability', 'probabilities')}, "
            f"some on a state that is not terminal"
        )
    total = weights.sum()
    return weights if abs(total - 1) < _START_SUM_ERROR else weights / total
