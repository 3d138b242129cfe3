"""The layouts in which people keep an MDP's arrays, brought to a row for each state and action."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.arrays import numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.matrices import Matrix


def transition_rows(transitions: Any) -> Matrix:
    """(S·A, S), from that shape, from (S, A, S), or from a matrix for each action."""
    moves = _by_state_and_action(transitions, "transitions")
    count = moves.shape[-1] if moves.ndim else 0
    if moves.ndim == 3 and moves.shape[0] == count and moves.size:
        return moves.reshape(-1, count)
    if moves.ndim == 2 and 0 not in moves.shape and moves.shape[0] % count == 0:
        return moves
    raise InputError(
        "transitions must have shape (S, A, S), or sparse (S·A, S), or be a matrix for each "
        f"action; got shape {moves.shape}{_transposing_hint(moves, 'transitions')}"
    )


def given_rewards(rewards: Any, count: int, width: int) -> Matrix:
    """(S,) by state, (S, A), or (S, A, S) or sparse (S·A, S) by transition."""
    payoffs = _by_state_and_action(rewards, "rewards")
    if sparse.issparse(payoffs) and payoffs.shape == (count, width):
        return payoffs.toarray()
    if payoffs.shape in [(count,), (count, width), (count, width, count), (count * width, count)]:
        return payoffs
    hint = (
        "; pass rewards.T"
        if payoffs.shape == (width, count)
        else _transposing_hint(payoffs, "rewards")
    )
    raise InputError(
        f"rewards must have shape {(count, width)}, {(count,)} or {(count, width, count)}, "
        f"to match the transitions; got shape {payoffs.shape}{hint}"
    )


def expected_rewards(payoffs: Matrix, moves: Matrix) -> NDArray[Any]:
    """(S, A). The reward of a transition that cannot happen is not read."""
    count = moves.shape[1]
    width = moves.shape[0] // count
    if payoffs.ndim == 1:
        return np.repeat(payoffs[:, None], width, axis=1)
    if payoffs.shape == (count, width):
        return np.asarray(payoffs)
    possible = sparse.coo_array(moves)
    if possible.nnz == 0:
        return np.zeros((count, width))
    by_row = payoffs if payoffs.ndim == 2 else payoffs.reshape(-1, count)
    earned = possible.data * by_row[possible.row, possible.col]
    return np.bincount(possible.row, earned, count * width).reshape(count, width)


def features_by_action(features: Any, shape: tuple[int, int], *, are_rewards: bool) -> Any:
    """Features of the state alone, (S, d), are repeated for each action."""
    if callable(features):
        return features
    count, width = shape
    table = numeric_matrix(features, "features")
    if table.ndim != 2 or table.shape[0] != count or (width == 1 and sparse.issparse(table)):
        return table
    if not are_rewards:
        raise InputError(
            f"features of shape {table.shape} are the same for every action of a state; if they "
            f"are the reward's, use successor_features=True, or give shape ({count}, {width}, d)"
        )
    if sparse.issparse(table):
        return table[np.repeat(np.arange(count), width)]
    return np.repeat(table[:, None], width, axis=1)


def _by_state_and_action(given: Any, name: str) -> Matrix:
    """A matrix for each action is interleaved. Anything else is taken as it is."""
    matrices = _matrix_for_each_action(given)
    if matrices is None:
        return numeric_matrix(given, name)
    parts = [numeric_matrix(matrix, name) for matrix in matrices]
    shape = parts[0].shape
    if len(shape) != 2 or shape[0] != shape[1] or any(part.shape != shape for part in parts):
        shapes = ", ".join(dict.fromkeys(str(part.shape) for part in parts))
        raise InputError(f"{name}: each action's matrix must have one shape (S, S); got {shapes}")
    if not any(map(sparse.issparse, parts)):
        return np.stack(parts, axis=1)
    stacked = sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return stacked[np.arange(stacked.shape[0]).reshape(len(parts), -1).T.ravel()]


def _matrix_for_each_action(given: Any) -> list[Any] | None:
    """A list of S dense (S, S) arrays has always meant (S, A, S), and still does."""
    if isinstance(given, Mapping):
        return list(given.values()) or None
    is_list = isinstance(given, list | tuple) or (
        isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    )
    if not is_list or len(given) == 0:
        return None
    if any(map(sparse.issparse, given)):
        return list(given)
    shape: Sequence[int] = getattr(given[0], "shape", ())
    return list(given) if len(shape) == 2 and shape[0] == shape[1] != len(given) else None


def _transposing_hint(array: Matrix, name: str) -> str:
    if array.ndim == 3 and array.shape[1] == array.shape[2]:
        return f"; for (A, S, S), pass np.transpose({name}, (1, 0, 2))"
    return ""
