"""Episodes made by following the policy."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from teachopt.core.arguments import whole_number
from teachopt.core.matrices import Mask
from teachopt.covering.problem import row_lists
from teachopt.problems.linear_instance import (
    LinearInstance,
    best_actions,
    require_linear,
    require_mdp,
)
from teachopt.problems.mdp import Mdp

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
