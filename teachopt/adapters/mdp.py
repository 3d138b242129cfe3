"""An MDP's optimal policy as an instance."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from teachopt.adapters.mdp_layouts import (
    Axes,
    Episodic,
    expected_rewards,
    features_by_action,
    given_rewards,
    transition_rows,
)
from teachopt.adapters.successors import (
    differ,
    refuse_terminal_ties,
    refuse_ties,
    successors,
    unequal_ties,
)
from teachopt.core.arguments import one_of, state_indices
from teachopt.core.arrays import numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, counted_labels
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
from teachopt.lessons.mdp import ROW_SUM_ERROR, Mdp
from teachopt.policies.planning import optimal_actions
from teachopt.policies.repair import realizable_policy
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

TIES = ("all", "first", "realizable")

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
        actions for the reward `features @ w` are exactly those taught.
    feature_names
        As for `LinearInstance`. A successor feature has the name of the feature that it sums.

    Raises
    ------
    InputError
        With `successor_features`, naming the states whose ties void that guarantee: with
        ties="all", those whose best actions have unequal successor features; and always, dropped
        terminal states that can be entered and whose actions have unequal features.

    Examples
    --------
    >>> moves = {"stay": [[1, 0], [0, 1]], "leave": [[0, 1], [0, 1]]}
    >>> door = from_mdp(moves, [[0, 1], [0, 0]], lambda state, action: [action], discount=0.9)
    >>> door, door.mdp.value(door.policy)
    (LinearInstance(states=1, actions=2, features=1), 1.0)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    one_of(ties, TIES, "way to treat ties")
    if ties == "realizable" and successor_features:
        raise InputError(
            "successor features depend on how ties are broken; use ties='all' or 'first'"
        )
    is_episodic = isinstance(transitions, Episodic)
    given = transitions.rows if isinstance(transitions, Episodic) else transitions
    axes = Axes(given, states, actions)
    moves = transition_rows(axes.by_action(given, "transitions"))
    shape = count, action_count = moves.shape[1], moves.shape[0] // moves.shape[1]
    state_labels = axes.states = counted_labels(axes.states, count, "states")
    action_labels = axes.actions = counted_labels(axes.actions, action_count, "actions")
    payoffs = given_rewards(axes.by_action(rewards, "rewards"), count, action_count)
    features = features_by_action(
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
    if not is_episodic:
        _refuse_stray_endings(chances, moving, describe)
    whole = Mdp(
        transitions=chances,
        rewards=np.where(offered, expected_rewards(payoffs, chances), 0),
        discount=discount,
        start=start_weights,
    )
    mdp, kept = _without_terminals(whole, offered)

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
            sums = _successor_features(
                result, features, whole, kept, offered, state_labels, ties, precision, run
            )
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


def _without_terminals(whole: Mdp, offered: Mask) -> tuple[Mdp, Indices]:
    """The MDP over the states that are not terminal, and those states.

    What a terminal state would go on earning is paid on entering it.
    """
    count, width = offered.shape
    rows = np.arange(count * width)
    stays = (whole.transitions[rows, rows // width] == 1).reshape(count, width)
    ends = (np.diff(whole.transitions.indptr) == 0).reshape(count, width)
    first_reward = whole.rewards[np.arange(count), offered.argmax(axis=1)]
    has_one_reward = ((whole.rewards == first_reward[:, None]) | ~offered).all(axis=1)
    always_stays = (stays | ~offered).all(axis=1)
    always_ends = ends.all(axis=1)
    terminal = (always_stays | always_ends) & has_one_reward
    if terminal.all():
        raise InputError("every state is terminal, so there is no policy to teach")
    kept = np.flatnonzero(~terminal)
    # A state that is stayed in earns its reward forever, and one that ends the episode once.
    own_discount = np.where(always_stays, whole.discount, 0)
    terminal_values = np.where(terminal, first_reward, 0) / (1 - own_discount)
    payoffs = whole.rewards + whole.ahead(terminal_values)
    moves = whole.transitions[np.repeat(~terminal, width)][:, kept]
    return Mdp(moves, payoffs[kept], whole.discount, whole.start[kept]), kept


def _successor_features(
    planned: LinearInstance,
    features: Features,
    whole: Mdp,
    kept: Indices,
    offered: Mask,
    labels: Sequence[Label],
    ties: str,
    precision: float,
    run: Run,
) -> Floats:
    """Those of the `planned` instance over the kept states. Harmful ties are refused."""
    mdp, best = planned.mdp, best_actions(planned)
    assert mdp is not None
    own = dense(feature_rows(planned)).astype(float).reshape(*best.shape, -1)
    totals, unequal_ends = _terminal_features(whole, features, kept, offered, own.shape[2])
    refuse_terminal_ties([labels[state] for state in unequal_ends.tolist()])
    # What a terminal state would go on showing is paid on entering it.
    immediate = own + whole.ahead(totals)[kept]
    if ties == "first":
        # The lesson ranks the first action above its ties too, so they do no harm.
        return successors(mdp, best.argmax(axis=1), immediate, run)
    sums = successors(mdp, best, immediate, run)
    if best.sum() > len(best):
        sizes = abs(own) + whole.ahead(abs(totals))[kept]
        precision = max(precision, table_precision(feature_rows(planned)).error)
        unequal = kept[unequal_ties(mdp, best, sums, sizes, precision, run)]
        refuse_ties([labels[state] for state in unequal.tolist()])
    return sums


def _terminal_features(
    whole: Mdp, features: Features, kept: Indices, offered: Mask, feature_count: int
) -> tuple[Floats, Indices]:
    """The (S, d) features that each terminal state would go on showing, by its first action.

    Also the terminal states that can be entered, and in which another action would show others.
    """
    count, width = offered.shape
    with_actions = np.flatnonzero(offered.any(axis=1))
    ends = np.setdiff1d(with_actions, kept)
    totals = np.zeros((count, feature_count))
    if len(ends) == 0:
        return totals, ends
    table = dense(_features_of(features, ends, offered)).reshape(len(ends), -1, feature_count)
    table = np.where(offered[ends, :, None], table, 0)
    first_action = offered[ends].argmax(axis=1)
    shown = table[np.arange(len(ends)), first_action]
    chance_of_staying = whole.transitions[ends * width + first_action, ends]
    totals[ends] = shown / (1 - whole.discount * chance_of_staying)[:, None]

    is_entered = whole.transitions[rows_of_states(kept, width)].sum(axis=0)[ends] > 0
    values = table.astype(float)
    errors = table_precision(table.reshape(-1, feature_count)).error * abs(values)
    return totals, ends[is_entered & differ(values, errors, offered[ends])]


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
