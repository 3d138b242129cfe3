"""An MDP's optimal policy as an instance."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import sparse

from teachopt.core.arguments import one_of, state_indices
from teachopt.core.arrays import mask_array, numeric_array, numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.labels import checked_labels
from teachopt.core.matrices import Indices, Mask, Matrix, dense, entries
from teachopt.core.precision import DOUBLE_TOLERANCE, resolve_tolerance
from teachopt.linear.planning import optimal_actions
from teachopt.linear.repair.ties import realizable_policy
from teachopt.problems.linear_instance import LinearInstance, feature_rows
from teachopt.problems.mdp import ROW_SUM_ERROR, Mdp
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

TIES = ("all", "first", "realizable")


def from_mdp(
    transitions: Any,
    rewards: Any,
    features: Any,
    *,
    discount: float,
    ties: str = "all",
    start: Any = None,
    terminal: Iterable[int] = (),
    available: Any = None,
    successor_features: bool = False,
    states: Iterable[Any] | None = None,
    actions: Iterable[Any] | None = None,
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
        (S, A, S), or sparse (S·A, S). A row sums to 1, or to 0 if the episode ends there.
    rewards
        (S, A).
    features
        As for `LinearInstance`, or a function of the (state, action) indices.
    ties
        "all" teaches the set of best actions, "first" the lowest index, and "realizable" one
        optimal deterministic policy that the features can express.
    start
        Weights of the first state, given that it is not terminal. The default is uniform.
    successor_features
        Take `features` as those of the reward, and use their discounted sums under the optimal
        policy. A lesson then teaches every learner that infers a linear reward.

    Examples
    --------
    >>> stay, leave = [1, 0], [0, 1]
    >>> door = from_mdp([[stay, leave], [leave, leave]], [[0, 1], [0, 0]],
    ...                 lambda state, action: [action], discount=0.9)
    >>> door, door.mdp.value(door.policy)
    (LinearInstance(states=1, actions=2, features=1), 1.0)
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    if one_of(ties, TIES, "way to treat ties") == "realizable" and successor_features:
        raise InputError(
            "successor features depend on how ties are broken; use ties='all' or 'first'"
        )
    moves, payoffs = numeric_matrix(transitions, "transitions"), numeric_array(rewards, "rewards")
    count, width = _shape(moves, payoffs)
    labels, names = (
        checked_labels(states, count, "states"),
        checked_labels(actions, width, "actions"),
    )
    offered = (
        np.ones((count, width), bool) if available is None else mask_array(available, "available")
    )
    if offered.shape != (count, width):
        raise InputError(f"available must have shape {(count, width)}; got {offered.shape}")
    precision = max(DOUBLE_TOLERANCE, *(resolve_tolerance(x, None) for x in (moves, payoffs)))
    offered[list(state_indices(terminal, count, "terminal"))] = False
    moves = _stochastic(moves, offered, lambda s, a: f"action {names[a]!r} in state {labels[s]!r}")
    whole = Mdp(
        moves, np.where(offered, payoffs, 0), discount, np.ones(count) if start is None else start
    )
    mdp, kept = _without_terminals(whole, offered)

    def instance(features: Any, policy: Any) -> LinearInstance:
        kept_labels = [labels[state] for state in kept.tolist()]
        return LinearInstance(
            features,
            policy,
            available=offered[kept],
            states=kept_labels,
            actions=names,
            name=name,
            mdp=mdp,
        )

    with run.stoppable():
        with run.stage("planning"):
            best = optimal_actions(mdp, offered[kept], precision, run)
        result = instance(_features(features, kept, offered), best)
        if successor_features:
            own = dense(feature_rows(result)).astype(float).reshape(*best.shape, -1)
            own += _earned_after_the_end(whole, features, kept, offered, own.shape[2])
            followed = best if ties == "all" else best.argmax(axis=1)
            result = instance(own + mdp.ahead(mdp.discounted(followed, own)), best)
        if ties == "all" and best.sum() > len(best):
            return result
        with run.stage("ties"):
            policy = realizable_policy(result, run) if ties == "realizable" else best.argmax(axis=1)
        return instance(result.features, policy)
    raise run.unfinished("the policy was found")


def _shape(moves: Matrix, rewards: Any) -> tuple[int, int]:
    if rewards.ndim != 2 or rewards.size == 0:
        raise InputError(f"rewards must have shape (states, actions); got shape {rewards.shape}")
    count, width = rewards.shape
    if moves.shape not in ((count, width, count), (count * width, count)):
        raise InputError(
            f"transitions must have shape {(count, width, count)}, or sparse "
            f"{(count * width, count)}, to match the rewards; got shape {moves.shape}"
        )
    return count, width


def _stochastic(moves: Matrix, offered: Mask, describe: Callable[[int, int], str]) -> Matrix:
    """The rows of the offered actions, each summing to exactly 1 or 0."""
    rows = sparse.csr_array(moves.reshape(offered.size, len(offered)).astype(float))
    rows.data[np.repeat(~offered.ravel(), np.diff(rows.indptr))] = 0
    rows.eliminate_zeros()
    totals, negative = rows.sum(axis=1), (rows < 0).sum(axis=1) > 0
    if len(
        wrong := np.flatnonzero(negative | ~((abs(totals - 1) <= ROW_SUM_ERROR) | (totals == 0)))
    ):
        problem = (
            "include a negative one"
            if negative[wrong[0]]
            else f"sum to {totals[wrong[0]]:g}, not 1"
        )
        raise InputError(
            f"the probabilities of {describe(*divmod(int(wrong[0]), offered.shape[1]))} {problem}"
        )
    entries(rows)[:] /= np.repeat(totals, np.diff(rows.indptr))
    return rows


def _without_terminals(whole: Mdp, offered: Mask) -> tuple[Mdp, Indices]:
    """What a terminal state would go on earning is paid on entering it."""
    count, width = offered.shape
    rows = np.arange(count * width)
    stays = (whole.transitions[rows, rows // width] == 1).reshape(count, width)
    ends = (np.diff(whole.transitions.indptr) == 0).reshape(count, width)
    reward = whole.rewards[np.arange(count), offered.argmax(axis=1)]
    absorbing = (stays | ~offered).all(axis=1)
    terminal = (absorbing | ends.all(axis=1)) & ((whole.rewards == reward[:, None]) | ~offered).all(
        axis=1
    )
    if terminal.all():
        raise InputError("every state is terminal, so there is no policy to teach")
    kept = np.flatnonzero(~terminal)
    payoffs = whole.rewards + whole.ahead(terminal * reward / (1 - whole.discount * absorbing))
    moves = whole.transitions[np.repeat(~terminal, width)][:, kept]
    return Mdp(moves, payoffs[kept], whole.discount, whole.start[kept]), kept


def _earned_after_the_end(
    whole: Mdp, features: Any, kept: Indices, offered: Mask, width: int
) -> Any:
    """The features that a terminal state would go on showing, paid on entering it."""
    ends, totals = (
        np.setdiff1d(np.flatnonzero(offered.any(axis=1)), kept),
        np.zeros((len(offered), width)),
    )
    if len(ends):
        own = dense(_features(features, ends, offered)).reshape(len(ends), -1, width)
        first = offered[ends].argmax(axis=1)
        stays = whole.transitions[ends * offered.shape[1] + first, ends]
        totals[ends] = own[np.arange(len(ends)), first] / (1 - whole.discount * stays)[:, None]
    return whole.ahead(totals)[kept]


def _features(features: Any, kept: Indices, offered: Mask) -> Any:
    count, width = offered.shape
    if callable(features):
        return _called(features, kept.tolist(), offered)
    table = numeric_matrix(features, "features")
    if sparse.issparse(table) and table.shape[0] == offered.size:
        return table[(kept[:, None] * width + np.arange(width)).ravel()]
    if table.ndim != 3 or table.shape[:2] != offered.shape:
        raise InputError(f"features must have shape ({count}, {width}, d); got shape {table.shape}")
    return table[kept]


def _called(function: Callable[[int, int], Any], states: list[int], offered: Mask) -> Any:
    pairs = np.argwhere(offered[states]).tolist()
    vectors = [np.atleast_1d(function(states[place], action)) for place, action in pairs]
    for (place, action), vector in zip(pairs, vectors, strict=True):
        if vector.shape != (len(vectors[0]),):
            raise InputError(
                f"features({states[place]}, {action}) has shape {vector.shape}; "
                f"expected {len(vectors[0])} numbers, as for the first state"
            )
    rows = numeric_array(vectors, "features")
    table = np.zeros((len(states), offered.shape[1], rows.shape[1]), rows.dtype)
    table[offered[states]] = rows
    return table
