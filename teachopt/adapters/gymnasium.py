"""A Gymnasium environment with a transition table as an instance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.adapters.mdp import from_mdp
from teachopt.core.errors import InputError
from teachopt.problems.linear_instance import LinearInstance


def from_gymnasium(env: Any, features: Any, *, discount: float, **options: Any) -> LinearInstance:
    """The optimal policy of an environment that has a table `P`, such as FrozenLake or Taxi.

    Wrappers are looked through, so they do not change the rewards or the time limit. Only the
    states in which an episode can call for an action are kept, labelled by their numbers in the
    environment.

    Parameters
    ----------
    features
        A function of (state, action), or an (S, A, d) array over all the environment's states.
    **options
        The keywords of `from_mdp`. `start` defaults to the environment's own.
    """
    inner = getattr(env, "unwrapped", env)
    table = getattr(inner, "P", None)
    if not isinstance(table, Mapping) or not table:
        raise InputError(
            f"{type(inner).__name__} has no transition table P; build the arrays for from_mdp"
        )
    count = len(table)
    try:
        width = len(table[0])
        steps = [
            (s * width + a, *step)
            for s in range(count)
            for a in range(width)
            for step in table[s][a]
        ]
        row, chance, after, reward, done = np.array(steps, float).T
    except (KeyError, IndexError, TypeError, ValueError):
        raise InputError(
            "P[state][action] must list (probability, next state, reward, terminated), "
            "for states and actions numbered from 0"
        ) from None
    row, after, done = row.astype(np.intp), after.astype(np.intp), done != 0
    if (start := options.pop("start", None)) is None:
        start = getattr(inner, "initial_state_distrib", None)
    if start is not None and np.shape(start) != (count,):
        raise InputError(f"start must be {count} probabilities, one for each state")
    terminal = _end_states(row // width, after, done, chance > 0, start, count)
    # An episode can end in a state that is also played from; such steps lead to a terminal one.
    if len(terminal):
        after = np.where(done, terminal[0], after)
    elif done.any():
        chance_of_ending = np.bincount(row[done], chance[done], count * width)
        if (np.bincount(row[~done], chance[~done], count * width) * chance_of_ending).any():
            raise InputError("episodes end in states that are also played from; use from_mdp")
    goes_on = ~done | bool(len(terminal))
    moves = sparse.csr_array(
        (chance[goes_on], (row[goes_on], after[goes_on])), shape=(count * width, count)
    )
    rewards = np.bincount(row, chance * reward, count * width).reshape(count, width)
    defaults: dict[str, Any] = {
        "start": start,
        "name": getattr(getattr(env, "spec", None), "id", None),
    }
    defaults["terminal"] = [*terminal, *options.pop("terminal", ())]
    return from_mdp(moves, rewards, features, discount=discount, **{**defaults, **options})


def _end_states(state: Any, after: Any, done: Any, possible: Any, start: Any, count: int) -> Any:
    """The states that no episode is played from: the ends, and all that only they lead to."""
    played = np.ones(count, bool)
    played[after[done & possible]] = False
    if start is not None:
        played = np.asarray(start) > 0
    while True:
        reached = after[played[state] & possible & ~done]
        if played[reached].all():
            return np.flatnonzero(~played)
        played[reached] = True
