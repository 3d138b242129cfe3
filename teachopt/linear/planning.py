"""Solving an MDP, so that round-off never decides a tie."""

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Indices, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE
from teachopt.problems.mdp import Mdp
from teachopt.solvers.run import Run

# Sweeps of value iteration between two exact evaluations of a policy. A tuning value.
_SWEEPS = 50


def optimal_actions(
    mdp: Mdp, available: Mask, precision: float | tuple[float, float], run: Run
) -> Mask:
    """The actions whose value is the best, up to what an error of `precision` could change.

    A pair gives the relative error of the rewards, and then that of the probabilities.
    Policy iteration ends on a policy that no action improves, which is its own certificate.
    """
    values = np.zeros(len(available)) if run.presolve else _values_by_model(mdp, available, run)
    states = np.arange(len(available))
    policy = _action_values(mdp, available, values).argmax(axis=1)
    while True:
        run.check()
        values = mdp.discounted(policy, mdp.rewards)
        action_values = _action_values(mdp, available, values)
        errors = _error_bounds(mdp, policy, values, action_values, precision)
        least_best = (action_values - errors).max(axis=1)
        could_be_best = np.asarray(action_values + errors >= least_best[:, None])
        if could_be_best[states, policy].all():
            return could_be_best

        # Sweeps carry an improvement many steps back for far less than one solve a step.
        for _ in range(_SWEEPS):
            values = _action_values(mdp, available, values).max(axis=1)
        action_values = _action_values(mdp, available, values)
        least_best = (action_values - errors).max(axis=1)
        beaten_after_sweeps = least_best > (action_values + errors)[states, policy]
        beaten_before = ~could_be_best[states, policy]
        policy = np.where(beaten_after_sweeps | beaten_before, action_values.argmax(axis=1), policy)


def _error_bounds(
    mdp: Mdp,
    policy: Indices,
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
    bellman_residual = abs(action_values[np.arange(len(policy)), policy] - values)
    # Each term's error is carried along the policy, so a tiny value has a tiny allowance.
    errors += mdp.ahead(mdp.discounted(policy, errors + bellman_residual[:, None]))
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
