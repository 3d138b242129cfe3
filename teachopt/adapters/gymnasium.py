"""A Gymnasium environment with a transition table as an instance."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import index
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from teachopt.adapters.mdp import Features, from_mdp
from teachopt.adapters.mdp_layouts import Episodic
from teachopt.core.alignment import aligned
from teachopt.core.errors import InputError
from teachopt.core.labels import checked_labels
from teachopt.core.limits import MAX_ARRAY_CELLS, require_within
from teachopt.core.matrices import Floats, Indices, Mask, Matrix
from teachopt.core.wording import count_of
from teachopt.lessons.linear_instance import LinearInstance, checked_available

# Gymnasium's own classes whose `step` and `reset` pass on the action, the state and the reward.
_FAITHFUL = {
    *("Wrapper", "ObservationWrapper", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit"),
    *("Autoreset", "DelayObservation", "FrameStackObservation", "TimeAwareObservation"),
    *("HumanRendering", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection"),
}


def from_gymnasium(
    env: object, features: Features, *, discount: float, **options: Any
) -> LinearInstance:
    """The optimal policy of an environment that has a table `P`, such as FrozenLake or Taxi.

    Only the states in which an episode can call for an action are kept, labelled by their numbers
    in the environment. States may list different actions. Gymnasium's wrappers that only watch
    are looked through, and so is the time limit. Any other wrapper is refused.

    Parameters
    ----------
    features
        A function of (state, action), or an (S, A, d) array over all the environment's states.
    **options
        The keywords of `from_mdp`, such as `feature_names`. `start` defaults to the environment's.
    """
    inner = getattr(env, "unwrapped", env)
    table = getattr(inner, "P", None)
    if not isinstance(table, Mapping) or not table:
        raise InputError(
            f"{type(inner).__name__} has no transition table P; build the arrays for from_mdp"
        )
    _refuse_hidden_dynamics(env, inner)
    outcomes = _read_outcomes(table)
    shape = count, _ = outcomes.listed.shape
    states = options["states"] = checked_labels(options.get("states"), count, "states")
    start = aligned(options.pop("start", None), "start", states)
    if start is None:
        start = getattr(inner, "initial_state_distrib", None)
    if start is not None and np.shape(start) != (count,):
        raise InputError(
            f"start must be {count_of(count, 'probability', 'probabilities')}, one for each state"
        )
    terminal = _end_states(outcomes, start)
    transitions = Episodic(_transitions(outcomes, terminal))
    rewards = np.bincount(outcomes.row, outcomes.chance * outcomes.reward, outcomes.listed.size)
    spec = getattr(env, "spec", None)
    options.setdefault("name", getattr(spec, "id", None))
    options["terminal"] = [*terminal, *options.get("terminal", ())]
    offered = aligned(options.get("available"), "available", states, options.get("actions"))
    options["available"] = outcomes.listed & checked_available(offered, shape)
    return from_mdp(
        transitions, rewards.reshape(shape), features, discount=discount, start=start, **options
    )


def _refuse_hidden_dynamics(env: Any, inner: Any) -> None:
    """The policy is planned on the table `P`, so the environment must play by that table."""
    while env is not inner and hasattr(env, "env"):
        if not all(_is_stock(kind) and kind.__name__ in _FAITHFUL for kind in _players(env)):
            raise InputError(
                f"the wrapper {type(env).__name__} may change the moves, the rewards or the start, "
                "which the table P does not show. If it does not, pass env.unwrapped; if it does, "
                "give the changed arrays to from_mdp"
            )
        env = env.env
    has_stock_base = any(x.__module__.startswith("gymnasium.envs") for x in type(inner).__mro__)
    is_changed = has_stock_base and not all(map(_is_stock, _players(inner)))
    if is_changed or getattr(inner, "fickle_passenger", False):
        cause = f"{type(inner).__name__}'s own step or reset" if is_changed else "fickle_passenger"
        raise InputError(
            f"{cause} may change the game, which the table P does not show; "
            "give the true arrays to from_mdp"
        )


def _players(layer: Any) -> list[type]:
    """The classes whose `step` and `reset` this object uses."""
    kinds = type(layer).__mro__
    return [next((x for x in kinds if name in vars(x)), kinds[0]) for name in ("step", "reset")]


def _is_stock(kind: type) -> bool:
    return kind.__module__.startswith(("gymnasium.", "gym."))


@dataclass(frozen=True)
class _Outcomes:
    """The table `P`, with an entry in each array for each outcome of a state and action."""

    row: Indices
    """s·A + a."""
    chance: Floats
    next_state: Indices
    reward: Floats
    done: Mask
    listed: Mask
    """(S, A): the actions that each state has."""


def _read_outcomes(table: Mapping[int, Any]) -> _Outcomes:
    try:
        pairs = [(s, index(a)) for s in range(len(table)) for a in _actions_of(table[s])]
        action_count = 1 + max(action for _, action in pairs)
        require_within(len(table) * action_count, MAX_ARRAY_CELLS, "states times actions")
        listed = np.zeros((len(table), action_count), bool)
        listed.flat[np.ravel_multi_index(tuple(np.transpose(pairs)), listed.shape)] = True
        outcomes = [
            (state * action_count + action, *outcome)
            for state, action in pairs
            for outcome in table[state][action]
        ]
        row, chance, next_state, reward, done = np.array(outcomes, float).T
    except (KeyError, IndexError, TypeError, ValueError):
        raise InputError(
            "P[state][action] must list (probability, next state, reward, terminated), "
            "for states and actions numbered from 0"
        ) from None
    # The state after the last step of an episode is never played from, so any number will do.
    if len(strays := np.setdiff1d(next_state[done == 0], np.arange(len(table)))):
        raise InputError(
            f"P leads to the state {strays[0]:g}, but its states are 0 to {len(table) - 1}"
        )
    return _Outcomes(
        row=row.astype(np.intp),
        chance=chance,
        next_state=next_state.astype(np.intp),
        reward=reward,
        done=done != 0,
        listed=listed,
    )


def _actions_of(by_action: Any) -> Iterable[Any]:
    """One with no outcome cannot be taken."""
    actions = by_action if isinstance(by_action, Mapping) else range(len(by_action))
    return [action for action in actions if len(by_action[action])]


def _end_states(outcomes: _Outcomes, start: ArrayLike | None) -> Indices:
    """The states that no episode is played from: the ends, and all that only they lead to."""
    state_count, action_count = outcomes.listed.shape
    state = outcomes.row // action_count
    possible = outcomes.chance > 0
    played = ~np.isin(np.arange(state_count), outcomes.next_state[possible & outcomes.done])
    if start is not None:
        played = np.asarray(start) > 0
    goes_on = possible & ~outcomes.done
    while True:
        reached = outcomes.next_state[played[state] & goes_on]
        if played[reached].all():
            return np.flatnonzero(~played)
        played[reached] = True


def _transitions(outcomes: _Outcomes, terminal: Indices) -> Matrix:
    """Sparse (S·A, S), in which no episode goes on after its end."""
    row, chance, next_state = outcomes.row, outcomes.chance, outcomes.next_state
    done = outcomes.done
    if len(terminal):
        # An episode can end in a state that is also played from; such steps lead to a terminal one.
        next_state = np.where(done, terminal[0], next_state)
    else:
        # With no terminal state to lead to, only an empty row can stand for the end.
        # So each action must end the episode always or never.
        if np.isin(row[done & (chance != 0)], row[~done & (chance != 0)]).any():
            raise InputError(
                "an action only sometimes ends the episode, and P has no terminal state for it to "
                "lead to; add such a state, and give the arrays to from_mdp"
            )
        row, chance, next_state = row[~done], chance[~done], next_state[~done]
    shape = outcomes.listed.size, len(outcomes.listed)
    return sparse.csr_array((chance, (row, next_state)), shape=shape)
