"""Solving an MDP, so that round-off never decides a tie."""

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE
from teachopt.problems.chain import Chain
from teachopt.problems.mdp import Mdp
from teachopt.solvers.run import Run

# Tuning values: the sweeps of value iteration between two looks at the policy, and the most looks
# before it is first evaluated exactly.
_SWEEPS = 50
_MOST_FIRST_LOOKS = 8


def optimal_actions(
    mdp: Mdp, available: Mask, precision: float | tuple[float, float], run: Run
) -> Mask:
    """The actions whose value is the best, up to what an error of `precision` could change.

    A pair gives the relative error of the rewards, and then that of the probabilities.
    Policy iteration ends on a policy that no action improves, which is its own certificate.
    """
    sweeps = _Sweeps(mdp, available, run)
    values = (
        sweeps.until_policy_settles() if run.presolve else _values_by_model(mdp, available, run)
    )
    states = np.arange(len(available))
    policy = _action_values(mdp, available, values).argmax(axis=1)
    eliminates = False
    while True:
        steps = mdp.discount * mdp.transitions[states * available.shape[1] + policy]
        chain = Chain(steps, run.check, eliminates=eliminates)
        values = chain.sums(mdp.rewards[states, policy])
        eliminates = chain.eliminates
        action_values = _action_values(mdp, available, values)
        errors = _error_bounds(mdp, policy, chain, values, action_values, precision)
        least_best = (action_values - errors).max(axis=1)
        could_be_best = np.asarray(action_values + errors >= least_best[:, None])
        if could_be_best[states, policy].all():
            return could_be_best

        # Sweeps carry an improvement many steps back for far less than one solve a step.
        action_values = _action_values(mdp, available, sweeps.after(values))
        least_best = (action_values - errors).max(axis=1)
        beaten_after_sweeps = least_best > (action_values + errors)[states, policy]
        beaten_before = ~could_be_best[states, policy]
        policy = np.where(beaten_after_sweeps | beaten_before, action_values.argmax(axis=1), policy)


class _Sweeps:
    """Value iteration, which only proposes policies. Its rows go by action, for a fast maximum."""

    def __init__(self, mdp: Mdp, available: Mask, run: Run) -> None:
        by_action = np.arange(available.size).reshape(available.shape).T.ravel()
        self._steps = mdp.discount * mdp.transitions[by_action]
        self._rewards = np.where(available, mdp.rewards, -np.inf).T.copy()
        self._run = run

    def until_policy_settles(self) -> Floats:
        values = np.zeros(self._rewards.shape[1])
        policy = self._action_values(values).argmax(axis=0)
        for _ in range(_MOST_FIRST_LOOKS):
            values = self.after(values)
            before, policy = policy, self._action_values(values).argmax(axis=0)
            if np.array_equal(before, policy):
                break
        return values

    def after(self, values: Floats) -> Floats:
        for _ in range(_SWEEPS):
            self._run.check()
            before, values = values, self._action_values(values).max(axis=0)
            if np.array_equal(before, values):
                break
        return values

    def _action_values(self, values: Floats) -> Floats:
        return np.asarray(self._rewards + (self._steps @ values).reshape(self._rewards.shape))


def _error_bounds(
    mdp: Mdp,
    policy: Indices,
    chain: Chain,
    values: Floats,
    action_values: Floats,
    precision: float | tuple[float, float],
) -> Floats:
    """How far each action value may be off, given the `values` computed for this policy."""
    # One step's error: our own rounding, then the error in the rewards and probabilities.
    errors = DOUBLE_TOLERANCE * mdp.ahead(abs(values))
    # Planning is done in floats, so even whole inputs get the tolerance of float64.
    of_rewards, of_moves = np.maximum(precision, np.full(2, DOUBLE_TOLERANCE))
    errors += of_rewards * abs(mdp.rewards) + of_moves * _spread(mdp, values)
    taken = np.arange(len(policy)), policy
    bellman_residual = abs(action_values[taken] - values)
    # Each term's error is carried along the policy, so a tiny value has a tiny allowance.
    errors += mdp.ahead(chain.sums(errors[taken] + bellman_residual))
    return errors


def _spread(mdp: Mdp, values: Floats) -> Floats:
    """An error in the probabilities matters only as far as the next states differ in value."""
    moves = mdp.transitions.tocoo()
    expected = mdp.transitions @ values
    deviations = abs(values[moves.col] - expected[moves.row])
    gaps = np.bincount(moves.row, weights=moves.data * deviations, minlength=len(expected))
    return np.asarray(gaps, float).reshape(mdp.rewards.shape)


def _action_values(mdp: Mdp, available: Mask, values: Floats) -> Floats:
    return np.where(available, mdp.rewards + mdp.ahead(values), -np.inf)


def _values_by_model(mdp: Mdp, available: Mask, run: Run) -> Floats:
    """The optimal values by linear programming, as a start for policy iteration."""
    from teachopt.models.policies import optimal_values, read_values
    from teachopt.solvers.gateway import LoadedModel

    rows = np.flatnonzero(available)
    state = rows // available.shape[1]
    scale = abs(mdp.rewards).max() or 1.0
    rewards = mdp.rewards.ravel()[rows] / scale
    every_state = np.ones(len(available))
    outcome = LoadedModel(
        lambda: optimal_values(mdp.transitions[rows], rewards, state, mdp.discount, every_state),
        run,
    ).solve()
    run.check()
    if outcome.point is None:
        raise SolverError(f"solver {run.solver.name!r} did not solve the MDP")
    return np.asarray(read_values(outcome.point) * scale)
