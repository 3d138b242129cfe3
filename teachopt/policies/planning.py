"""Solving an MDP, and following a policy through it."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError, SolverError
from teachopt.core.matrices import EPSILON, Floats, Indices, Mask
from teachopt.core.precision import DOUBLE_TOLERANCE
from teachopt.geometry.cover import row_lists
from teachopt.lessons.linear_instance import (
    LinearInstance,
    best_actions,
    require_linear,
    require_mdp,
)
from teachopt.lessons.mdp import Chain, Mdp
from teachopt.solvers.run import Run

# Solving an MDP, so that round-off never decides a tie.

# Tuning values: the sweeps of value iteration between two looks at the policy, and the most looks
# before it is first evaluated exactly.
_SWEEPS = 50
_MOST_FIRST_LOOKS = 8
# Each refinement gains the digits that 1 − discount leaves, so more would be in vain.
_MOST_REFINEMENTS = 12
# As in `Chain`, a sum of n terms is good to this many ε, and √n more, of their size.
_ROUNDING_EPSILONS = 4
_SMALLEST_NORMAL = float(np.finfo(float).tiny)


def optimal_actions(
    mdp: Mdp, available: Mask, precision: float | tuple[float, float], run: Run
) -> Mask:
    """The actions whose value is the best, up to what an error of `precision` could change.

    A pair gives the relative error of the rewards, and then that of the probabilities.
    """
    policy, chain, values, advantages = _optimal_policy(mdp, available, run)
    taken = np.arange(len(policy)), policy
    # Planning is done in floats, so even whole inputs get the tolerance of float64.
    of_rewards, of_moves = np.maximum(precision, np.full(2, DOUBLE_TOLERANCE))
    # One step's error: our own rounding, then the error in the rewards and probabilities.
    errors = DOUBLE_TOLERANCE * mdp.ahead(abs(values))
    errors += of_rewards * abs(mdp.rewards) + of_moves * _spread(mdp, values)
    # Each term's error is carried along the policy, so a tiny value has a tiny allowance.
    left_over = abs(advantages[taken]) + advantages.max(axis=1) - advantages[taken]
    errors += mdp.ahead(chain.sums(errors[taken] + left_over))
    return np.asarray(advantages + errors >= (advantages - errors).max(axis=1, keepdims=True))


def _optimal_policy(mdp: Mdp, available: Mask, run: Run) -> tuple[Indices, Chain, Floats, Floats]:
    """A policy that no action improves by more than one step's rounding.

    With it come its chain, its values, and each action's value less its state's.

    A value's error may be 1 / (1 − discount) roundings, and so hide an improvement. The advantages
    then take the place of the rewards. That changes no action's rank, and leaves small values with
    small errors: reward shaping, used as iterative refinement.
    """
    states = np.arange(len(available))
    terms = np.diff(mdp.transitions.indptr).reshape(available.shape)
    epsilons = (_ROUNDING_EPSILONS + np.sqrt(terms)) * EPSILON
    rewards = np.where(available, mdp.rewards, -np.inf)
    sweeps = _Sweeps(mdp, run)
    start = sweeps.settled(rewards) if run.presolve else _values_by_model(mdp, available, run)
    policy = (rewards + mdp.ahead(start)).argmax(axis=1)
    # The values that have been taken out of the rewards, and the sum of their sizes.
    base, sizes = np.zeros((2, len(states)))
    eliminates = False
    for _ in range(_MOST_REFINEMENTS):
        seen = set()
        while (key := hash(policy.tobytes())) not in seen:
            seen.add(key)
            taken = states, policy
            steps = mdp.discount * mdp.transitions[states * available.shape[1] + policy]
            chain = Chain(steps, run.check, eliminates=eliminates)
            values = chain.sums(rewards[taken])
            eliminates = chain.eliminates
            advantages = rewards + mdp.ahead(values) - values[:, None]
            gains = advantages - advantages[taken][:, None]
            rounding = epsilons * (abs(mdp.rewards) + mdp.ahead(sizes + abs(values)))
            if (gains <= rounding + rounding[taken][:, None] + _SMALLEST_NORMAL).all():
                return policy, chain, base + values, advantages

            errors = epsilons * (abs(np.where(available, rewards, 0)) + mdp.ahead(abs(values)))
            errors += mdp.ahead(chain.sums(errors[taken] + abs(advantages[taken])))
            if (gains > errors + errors[taken][:, None]).any():
                # Sweeps carry an improvement many steps back for far less than one solve a step.
                proposed = rewards + mdp.ahead(sweeps.after(rewards, values))
                is_beaten = proposed.max(axis=1) > proposed[taken]
                policy = np.where(is_beaten, proposed.argmax(axis=1), policy)
        rewards, base, sizes = advantages, base + values, sizes + abs(values)
    raise InputError(
        f"the discount {mdp.discount!r} is too near 1 for floats to tell the best actions; lower it"
    )


class _Sweeps:
    """Value iteration, which only proposes policies. Its rows go by action, for a fast maximum."""

    def __init__(self, mdp: Mdp, run: Run) -> None:
        by_action = np.arange(mdp.rewards.size).reshape(mdp.rewards.shape).T.ravel()
        self._steps = mdp.discount * mdp.transitions[by_action]
        self._run = run

    def settled(self, rewards: Floats) -> Floats:
        """The values once their policy stops changing."""
        values, policy = np.zeros(len(rewards)), rewards.argmax(axis=1)
        for _ in range(_MOST_FIRST_LOOKS):
            values = self.after(rewards, values)
            before, policy = policy, self._action_values(rewards.T, values).argmax(axis=0)
            if np.array_equal(before, policy):
                break
        return values

    def after(self, rewards: Floats, values: Floats) -> Floats:
        by_action = rewards.T.copy()
        for _ in range(_SWEEPS):
            self._run.check()
            before, values = values, self._action_values(by_action, values).max(axis=0)
            if np.array_equal(before, values):
                break
        return values

    def _action_values(self, rewards: Floats, values: Floats) -> Floats:
        return np.asarray(rewards + (self._steps @ values).reshape(rewards.shape))


def _spread(mdp: Mdp, values: Floats) -> Floats:
    """An error in the probabilities matters only as far as the next states differ in value."""
    moves = mdp.transitions.tocoo()
    expected = mdp.transitions @ values
    deviations = abs(values[moves.col] - expected[moves.row])
    gaps = np.bincount(moves.row, weights=moves.data * deviations, minlength=len(expected))
    return np.asarray(gaps, float).reshape(mdp.rewards.shape)


def _values_by_model(mdp: Mdp, available: Mask, run: Run) -> Floats:
    """The optimal values by linear programming, as a start for policy iteration."""
    from teachopt.models.policies import optimal_values, read_values
    from teachopt.solvers.session import LoadedModel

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


# Episodes made by following the policy.

# An episode that has met no new state for this long is going round in circles.
_MOST_IDLE_STEPS = 100


def rollouts(instance: LinearInstance, *, repeats: int = 1, seed: int = 0) -> list[list[int]]:
    """Follow the policy from each start state of the instance's MDP, `repeats` times.

    Chance, and the choice among tied best actions, are drawn from `seed`. An episode lists its
    distinct states in order. It ends with the game, or after 100 steps that meet no new state.

    Examples
    --------
    >>> from teachopt import families
    >>> boards = families.diamonds(2)
    >>> [boards.states[state] for state in rollouts(boards)[-1]]
    ['6-6', '6-0']
    """
    return list(each_rollout(instance, repeats, seed))


def each_rollout(instance: LinearInstance, repeats: int, seed: int) -> Iterator[list[int]]:
    """As `rollouts`, but an episode is played only when it is asked for."""
    require_linear(instance, "rollouts")
    mdp = require_mdp(instance, "following the policy")
    random = np.random.default_rng(whole_number(seed, "seed"))
    starts = np.repeat(np.flatnonzero(mdp.start), whole_number(repeats, "repeats", least=1))
    step = _stepper(mdp, best_actions(instance), random)
    return (_episode(start, step) for start in starts.tolist())


def _stepper(mdp: Mdp, best: Mask, random: np.random.Generator) -> Callable[[int], int | None]:
    """A function that plays a best action and draws the next state, or None if the game ends."""
    # A Python loop reads lists faster than arrays.
    row_starts: list[int] = mdp.transitions.indptr.tolist()
    next_states: list[int] = mdp.transitions.indices.tolist()
    chances: list[float] = mdp.transitions.data.tolist()
    best_in_state = row_lists(sparse.csr_array(best))
    action_count = best.shape[1]

    def step(state: int) -> int | None:
        actions = best_in_state[state]
        action = actions[int(random.random() * len(actions))]
        row = state * action_count + action
        draw = random.random()
        for cell in range(row_starts[row], row_starts[row + 1]):
            draw -= chances[cell]
            if draw < 0:
                return next_states[cell]
        return None

    return step


def _episode(start: int, step: Callable[[int], int | None]) -> list[int]:
    seen = {start: None}  # a dict, since a set would lose the order
    state = start
    idle_steps = 0
    while idle_steps < _MOST_IDLE_STEPS:
        next_state = step(state)
        if next_state is None:
            break
        idle_steps = idle_steps + 1 if next_state in seen else 0
        seen[next_state] = None
        state = next_state
    return list(seen)
