"""An MDP's optimal policy as an instance."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from teachopt.adapters import mdp_layouts as layouts
from teachopt.core.arguments import one_of, state_indices
from teachopt.core.arrays import numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.labels import counted_labels
from teachopt.core.matrices import Floats, Indices, Mask, Matrix, clear_sparse_rows, dense, entries
from teachopt.core.precision import DOUBLE_TOLERANCE, table_precision
from teachopt.core.wording import count_of
from teachopt.lessons.linear_instance import (
    LinearInstance,
    best_actions,
    checked_available,
    feature_rows,
    rows_of_states,
)
from teachopt.lessons.mdp import ROW_SUM_ERROR, Mdp, discounted
from teachopt.policies.planning import optimal_actions
from teachopt.policies.repair import realizable_policy
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

Table: TypeAlias = ArrayLike | Matrix | Sequence[Matrix] | Mapping[Any, Matrix]
"""One array, or a matrix for each action."""
Features: TypeAlias = ArrayLike | Matrix | Callable[[int, int], ArrayLike]
"""As for `LinearInstance`, or a function of the (state, action) indices."""


def from_mdp(
    transitions: Table,
    rewards: Table,
    features: Features,
    *,
    discount: float,
    ties: str = "all",
    start: ArrayLike | None = None,
    terminal: Iterable[int] = (),
    available: ArrayLike | None = None,
    successor_features: bool = False,
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
    feature_names: Iterable[object] | None = None,
    name: str | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> LinearInstance:
    """Solve an MDP, and return its optimal policy as an instance that keeps the MDP in `.mdp`.

    Terminal states are dropped: those in `terminal`, and those that every action stays in, or
    ends the episode from, for one and the same reward. The others keep their labels.

    Parameters
    ----------
    transitions
        (S, A, S); sparse (S·A, S); or an (S, S) matrix for each action, in a list or by the
        action's label. With as many actions as states, only a dict or (S·A, S) shows which axis
        is which. A row sums to 1. If all of a state's rows are 0, the episode ends there.
    rewards
        (S, A); (S,), earned in each state; or by transition, in any layout of `transitions`.
    features
        As for `LinearInstance`, or a function of the (state, action) indices. With
        `successor_features`, also (S, d).
    ties
        "all" teaches the set of best actions, "first" the lowest index, and "realizable" one
        optimal deterministic policy that the features can express.
    start
        Weights of the first state, given that it is not terminal. The default is uniform.
    successor_features
        Take `features` as those of the reward, and use their discounted sums under the optimal
        policy. Let w fit a lesson for all states, as a weight on those sums. Then the optimal
        actions for the reward `features @ w` are exactly those taught. This sets `equal_ties`, and
        keeps a terminal state that can be entered and whose actions have unequal features.
    feature_names
        As for `LinearInstance`. A successor feature has the name of the feature that it sums.

    Examples
    --------
    >>> moves = {"stay": [[1, 0], [0, 1]], "leave": [[0, 1], [0, 1]]}
    >>> door = from_mdp(moves, [[0, 1], [0, 0]], lambda state, action: [action], discount=0.9)
    >>> door, door.mdp.value(door.policy)
    (LinearInstance(states=1, actions=2, features=1), 1.0)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    one_of(ties, ("all", "first", "realizable"), "way to treat ties")
    if ties == "realizable" and successor_features:
        raise InputError(
            "successor features depend on how ties are broken; use ties='all' or 'first'"
        )
    given = transitions.rows if isinstance(transitions, layouts.Episodic) else transitions
    axes = layouts.Axes(given, states, actions)
    moves = layouts.transition_rows(axes.by_action(given, "transitions"))
    shape = count, action_count = moves.shape[1], moves.shape[0] // moves.shape[1]
    state_labels = axes.states = counted_labels(axes.states, count, "states")
    action_labels = axes.actions = counted_labels(axes.actions, action_count, "actions")
    payoffs = layouts.given_rewards(axes.by_action(rewards, "rewards"), count, action_count)
    features = layouts.features_by_action(
        axes.by_state(features, "features"), shape, are_rewards=successor_features
    )
    offered = checked_available(axes.by_state(available, "available", axes.actions), shape)
    moving = offered.copy()
    moving[list(state_indices(terminal, count, "terminal"))] = False
    # A terminal state's own reward is earned once. Rewards of its actions are not.
    if payoffs.ndim > 1:
        offered = moving

    def describe(state: int, action: int) -> str:
        return f"action {action_labels[action]!r} in state {state_labels[state]!r}"

    # `Mdp` checks and converts the start, whatever form it has.
    start_weights: Any = np.ones(count) if start is None else axes.by_state(start, "start")
    chances = _stochastic(moves, moving, describe)
    if not isinstance(transitions, layouts.Episodic):
        _refuse_stray_endings(chances, moving, describe)
    whole = Mdp(
        transitions=chances,
        rewards=np.where(offered, layouts.expected_rewards(payoffs, chances), 0),
        discount=discount,
        start=start_weights,
    )
    is_terminal = _terminal_states(whole, offered)
    if successor_features:
        is_terminal[_with_a_choice(whole, features, is_terminal, offered)] = False
    mdp, kept = _without_terminals(whole, offered, is_terminal)

    # An iterator could be read only once.
    names = tuple(feature_names) if isinstance(feature_names, Iterator) else feature_names

    def instance(kept_features: Matrix, policy: Indices | Mask) -> LinearInstance:
        return LinearInstance(
            kept_features,
            policy,
            available=offered[kept],
            states=[state_labels[state] for state in kept.tolist()],
            actions=action_labels,
            feature_names=names,
            equal_ties=bool(successor_features),
            name=name,
            mdp=mdp,
        )

    errors = table_precision(payoffs).error, table_precision(moves).error
    with run.stoppable():
        with run.stage("planning"):
            best = optimal_actions(mdp, offered[kept], errors, run)
        result = instance(_features_of(features, kept, offered), best)
        if successor_features:
            precision = max(DOUBLE_TOLERANCE, *errors)
            sums = _successor_features(result, features, whole, kept, offered, ties, precision, run)
            result = instance(sums, best)
        has_ties = best.sum() > len(best)
        if ties == "all" and has_ties:
            return result
        with run.stage("ties"):
            policy = realizable_policy(result, run) if ties == "realizable" else best.argmax(axis=1)
        return instance(result.features, policy)
    raise run.unfinished("the policy was found")


def _stochastic(moves: Matrix, offered: Mask, describe: Callable[[int, int], str]) -> Matrix:
    """The rows of the offered actions, each summing to exactly 1 or 0."""
    rows = sparse.csr_array(moves.reshape(offered.size, len(offered)).astype(float))
    clear_sparse_rows(rows, ~offered.ravel())
    totals = rows.sum(axis=1)
    has_negative = (rows < 0).sum(axis=1) > 0
    has_valid_total = (abs(totals - 1) <= ROW_SUM_ERROR) | (totals == 0)
    wrong = np.flatnonzero(has_negative | ~has_valid_total)
    if len(wrong):
        row = int(wrong[0])
        state, action = divmod(row, offered.shape[1])
        if has_negative[row]:
            problem = "include a negative one"
        else:
            problem = f"sum to {totals[row]:g}, not 1"
        raise InputError(f"the probabilities of {describe(state, action)} {problem}")
    entries(rows)[:] /= np.repeat(totals, np.diff(rows.indptr))
    return rows


def _refuse_stray_endings(
    chances: Matrix, offered: Mask, describe: Callable[[int, int], str]
) -> None:
    """A row of zeros is also what an impossible or unseen action leaves in a table."""
    moves_on = (np.diff(chances.indptr) > 0).reshape(offered.shape)
    strays = np.argwhere(offered & ~moves_on & moves_on.any(axis=1)[:, None])
    if len(strays):
        raise InputError(
            f"the probabilities of {describe(*strays[0])} are all 0, beside actions that move. "
            "If it is impossible, mark it as false in available=; if it ends the episode, lead it "
            "to a state that is listed in terminal="
        )


def _terminal_states(whole: Mdp, offered: Mask) -> Mask:
    """Those that every action stays in, or ends the episode from, for one and the same reward."""
    ends = (np.diff(whole.transitions.indptr) == 0).reshape(offered.shape)
    first_reward = whole.rewards[np.arange(len(offered)), offered.argmax(axis=1)]
    has_one_reward = ((whole.rewards == first_reward[:, None]) | ~offered).all(axis=1)
    terminal = (_always_stays(whole, offered) | ends.all(axis=1)) & has_one_reward
    if terminal.all():
        raise InputError("every state is terminal, so there is no policy to teach")
    return np.asarray(terminal)


def _always_stays(whole: Mdp, offered: Mask) -> Mask:
    rows = np.arange(offered.size)
    stays = (whole.transitions[rows, rows // offered.shape[1]] == 1).reshape(offered.shape)
    return np.asarray((stays | ~offered).all(axis=1))


def _forever(whole: Mdp, offered: Mask, each_step: Floats) -> Floats:
    """The sum in a terminal state, which is stayed in forever or ends the episode at once."""
    return np.asarray(each_step.T / (1 - whole.discount * _always_stays(whole, offered))).T


def _without_terminals(whole: Mdp, offered: Mask, terminal: Mask) -> tuple[Mdp, Indices]:
    """The MDP over the states that are not terminal, and those states.

    What a terminal state would go on earning is paid on entering it.
    """
    kept = np.flatnonzero(~terminal)
    first_reward = whole.rewards[np.arange(len(offered)), offered.argmax(axis=1)]
    payoffs = whole.rewards + whole.ahead(_forever(whole, offered, terminal * first_reward))
    moves = whole.transitions[np.repeat(~terminal, offered.shape[1])][:, kept]
    return Mdp(moves, payoffs[kept], whole.discount, whole.start[kept]), kept


def _with_a_choice(whole: Mdp, features: Features, terminal: Mask, offered: Mask) -> Indices:
    """The terminal states that can be entered, and where another reward could prefer an action."""
    entering = rows_of_states(np.flatnonzero(~terminal), offered.shape[1])
    is_entered = whole.transitions[entering].sum(axis=0) > 0
    ends = np.flatnonzero(terminal & is_entered & (offered.sum(axis=1) > 1))
    if len(ends) == 0:
        return ends
    table = _dense_features(features, ends, offered)
    error = table_precision(table.reshape(-1, table.shape[2])).error
    values = table.astype(float)
    return ends[~_like_first(values, error * abs(values), offered[ends])[1].all(axis=(1, 2))]


def _like_first(features: Floats, errors: Floats, actions: Mask) -> tuple[Floats, Mask]:
    """The features of each state's first such action, and where the others agree with those."""
    firsts = np.arange(len(actions)), actions.argmax(axis=1), None
    agrees = abs(features - features[firsts]) <= errors + errors[firsts]
    return features[firsts], agrees | ~actions[:, :, None]


def _successor_features(
    planned: LinearInstance,
    features: Features,
    whole: Mdp,
    kept: Indices,
    offered: Mask,
    ties: str,
    precision: float,
    run: Run,
) -> Floats:
    """The expected discounted sums of the features, on acting and then following the policy."""
    mdp, best = planned.mdp, best_actions(planned)
    assert mdp is not None
    own = dense(feature_rows(planned)).astype(float).reshape(*best.shape, -1)
    # What a terminal state would go on showing is paid on entering it.
    at_ends = np.zeros((len(offered), own.shape[2]))
    if len(ends := np.setdiff1d(np.flatnonzero(offered.any(axis=1)), kept)):
        table = _dense_features(features, ends, offered)
        at_ends[ends] = table[np.arange(len(ends)), offered[ends].argmax(axis=1)]
    totals = _forever(whole, offered, at_ends)

    def summed(each_step: Floats) -> Floats:
        policy = best.argmax(axis=1) if ties == "first" else best
        return each_step + mdp.ahead(discounted(mdp, policy, each_step, run.check))

    sums = summed(own + whole.ahead(totals)[kept])
    if ties == "first" or best.sum() == len(best):
        return sums
    # A gap between tied actions that is only our rounding must not pass for an equality.
    precision = max(precision, table_precision(feature_rows(planned)).error)
    allowance = precision + DOUBLE_TOLERANCE / (1 - mdp.discount)
    errors = allowance * summed(abs(own) + whole.ahead(abs(totals))[kept])
    first, agrees = _like_first(sums, errors, best)
    return np.where(best[:, :, None] & agrees.all(axis=2, keepdims=True), first, sums)


def _dense_features(features: Features, states: Indices, offered: Mask) -> NDArray[Any]:
    """As (states, A, d), with zeros for the actions that are not offered."""
    table = dense(_features_of(features, states, offered))
    table = table.reshape(len(states), offered.shape[1], -1)
    return np.where(offered[states, :, None], table, 0)


def _features_of(features: Features, states: Indices, offered: Mask) -> Matrix:
    """The features of these states, in a form that `LinearInstance` takes."""
    count, width = offered.shape
    if callable(features):
        return _tabulated(features, states.tolist(), offered)
    table = numeric_matrix(features, "features")
    if sparse.issparse(table) and table.shape[0] == offered.size:
        return table[rows_of_states(states, width)]
    if table.ndim != 3 or table.shape[:2] != offered.shape:
        raise InputError(f"features must have shape ({count}, {width}, d); got shape {table.shape}")
    return table[states]


def _tabulated(
    function: Callable[[int, int], ArrayLike], states: list[int], offered: Mask
) -> NDArray[Any]:
    """Call `function` on each offered action of these states. The other actions get zeros."""
    pairs = np.argwhere(offered[states]).tolist()
    vectors = [np.atleast_1d(function(states[place], action)) for place, action in pairs]
    for (place, action), vector in zip(pairs, vectors, strict=True):
        if vector.shape != (len(vectors[0]),):
            raise InputError(
                f"features({states[place]}, {action}) has shape {vector.shape}; "
                f"expected {count_of(len(vectors[0]), 'number')}, as for the first state"
            )
    rows = numeric_array(vectors, "features")
    table = np.zeros((len(states), offered.shape[1], rows.shape[1]), rows.dtype)
    table[offered[states]] = rows
    return table
