"""Episodes made by following the policy."""

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.problems.linear_instance import (
    LinearInstance,
    best_actions,
    require_linear,
    require_mdp,
)

# An episode that has met no new state for this long is going round in circles.
_PATIENCE = 100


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
    require_linear(instance, "rollouts")
    mdp, random = (
        require_mdp(instance, "following the policy"),
        np.random.default_rng(whole_number(seed, "seed")),
    )
    best, moves = best_actions(instance), mdp.transitions
    starts, cells, chances = moves.indptr.tolist(), moves.indices.tolist(), moves.data.tolist()
    choices = [np.flatnonzero(row).tolist() for row in best]

    def step(state: int) -> int | None:
        row = state * best.shape[1] + choices[state][int(random.random() * len(choices[state]))]
        left = random.random()
        for cell in range(starts[row], starts[row + 1]):
            if (left := left - chances[cell]) < 0:
                return int(cells[cell])
        return None

    episodes = []
    for start in np.repeat(
        np.flatnonzero(mdp.start), whole_number(repeats, "repeats", least=1)
    ).tolist():
        seen, state, idle = {start: None}, start, 0
        while idle < _PATIENCE and (after := step(state)) is not None:
            state, idle = after, idle + 1 if after in seen else 0
            seen[state] = None
        episodes.append(list(seen))
    return episodes
