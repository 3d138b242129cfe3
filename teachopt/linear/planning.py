"""Solving an MDP, so that round-off never decides a tie."""

import numpy as np

from teachopt.core.errors import SolverError
from teachopt.core.matrices import Floats, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE
from teachopt.problems.mdp import Mdp
from teachopt.solvers.run import Run

_SWEEPS = 50


def optimal_actions(mdp: Mdp, available: Mask, precision: float, run: Run) -> Mask:
    """The actions whose value is the best, up to what an error of `precision` could change.

    Policy iteration ends on a policy that no action improves, which is its own certificate.
    """
    values = np.zeros(len(available)) if run.presolve else _values_by_model(mdp, available, run)
    states = np.arange(len(available))
    policy = _action_values(mdp, available, values).argmax(axis=1)
    while True:
        run.check()
        values = mdp.discounted(policy, mdp.rewards)
        worth = _action_values(mdp, available, values)
        # Each term's error is carried along the policy, so a tiny value has a tiny allowance.
        errors = DOUBLE_TOLERANCE * mdp.ahead(abs(values))
        errors += precision * (abs(mdp.rewards) + _spread(mdp, values))
        errors += mdp.ahead(
            mdp.discounted(policy, errors + abs(worth[states, policy] - values)[:, None])
        )
        floor = (worth - errors).max(axis=1)
        best = np.asarray(worth + errors >= floor[:, None])
        if best[states, policy].all():
            return best
        # Sweeps carry an improvement many steps back for far less than one solve a step.
        for _ in range(_SWEEPS):
            values = _action_values(mdp, available, values).max(axis=1)
        worth = _action_values(mdp, available, values)
        better = (worth - errors).max(axis=1) > (worth + errors)[states, policy]
        policy = np.where(better | ~best[states, policy], worth.argmax(axis=1), policy)


def _spread(mdp: Mdp, values: Floats) -> Floats:
    """An error in the probabilities matters only as far as the next states differ in value."""
    moves, expected = mdp.transitions.tocoo(), mdp.transitions @ values
    gaps = np.bincount(
        moves.row, moves.data * abs(values[moves.col] - expected[moves.row]), len(expected)
    )
    return np.asarray(gaps, float).reshape(mdp.rewards.shape)


def _action_values(mdp: Mdp, available: Mask, values: Floats) -> Floats:
    return np.where(available, mdp.rewards + mdp.ahead(values), -np.inf)


def _values_by_model(mdp: Mdp, available: Mask, run: Run) -> Floats:
    from teachopt.models.policies import optimal_values, read_values
    from teachopt.solvers.gateway import LoadedModel

    rows, scale = np.flatnonzero(available), abs(mdp.rewards).max() or 1.0
    rewards, state = mdp.rewards.ravel()[rows] / scale, rows // available.shape[1]
    outcome = LoadedModel(
        lambda: optimal_values(
            mdp.transitions[rows], rewards, state, mdp.discount, np.ones(len(available))
        ),
        run,
    ).solve()
    run.check()
    if outcome.point is None:
        raise SolverError(f"solver {run.solver.name!r} did not solve the MDP")
    return np.asarray(read_values(outcome.point) * scale)
