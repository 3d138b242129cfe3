"""The layouts in which people keep an MDP's arrays, brought to a row for each state and action."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teachopt.core.alignment import aligned, own_labels, places
from teachopt.core.arrays import numeric_matrix
from teachopt.core.errors import InputError
from teachopt.core.labels import Label, checked_labels
from teachopt.core.matrices import Matrix


class Episodic(NamedTuple):
    """Sparse (S·A, S) transitions, whose empty rows are known to end the episode."""

    rows: Matrix


class Axes:
    """The labels of the states and actions: those given, or else those of the transitions."""

    def __init__(
        self, transitions: Any, states: Iterable[object] | None, actions: Iterable[object] | None
    ) -> None:
        if hasattr(transitions, "columns"):
            raise InputError(
                "one DataFrame cannot show the three axes of transitions; pass a dict with a "
                "DataFrame for each action, or an array"
            )
        if states is None:
            states = own_labels(_matrices(transitions) or (), 0)
        if actions is None and isinstance(transitions, Mapping):
            actions = _keys(transitions)
        self.states = None if states is None else checked_labels(states, None, "states")
        self.actions = None if actions is None else checked_labels(actions, None, "actions")

    def by_state(self, table: Any, name: str, columns: Sequence[Label] | None = None) -> Any:
        return aligned(table, name, self.states, columns)

    def by_action(self, table: Any, name: str) -> Matrix:
        """Transitions or rewards. Where each action has its own matrix, they are interleaved."""
        matrices = _matrices(table)
        if matrices is None:
            array = numeric_matrix(self.by_state(table, name, self.actions), name)
            return _require_clear_axes(array, name)
        if isinstance(table, Mapping):
            keys = _keys(table)
            order = places(keys, self.actions or range(len(keys)), name)
            matrices = [table[keys[place]] for place in order]
        parts = [numeric_matrix(self.by_state(x, name, self.states), name) for x in matrices]
        shape = parts[0].shape
        if len(shape) != 2 or shape[0] != shape[1] or any(part.shape != shape for part in parts):
            shapes = ", ".join(dict.fromkeys(str(part.shape) for part in parts))
            raise InputError(f"{name}: the actions' matrices need one shape (S, S); got {shapes}")
        array = interleaved(parts)
        return array if isinstance(table, Mapping) else _require_clear_axes(array, name)


def interleaved(parts: Sequence[Matrix]) -> Matrix:
    """A matrix for each action, as one (S, A, n) array; or as sparse (S·A, n) if any is sparse."""
    if not any(map(sparse.issparse, parts)):
        return np.stack(parts, axis=1)
    stacked = sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return stacked[np.arange(stacked.shape[0]).reshape(len(parts), -1).T.ravel()]


def transition_rows(moves: Matrix) -> Matrix:
    """(S·A, S), from that shape or from (S, A, S)."""
    count = moves.shape[-1] if moves.ndim else 0
    if moves.ndim == 3 and moves.shape[0] == count and moves.size:
        return moves.reshape(-1, count)
    if moves.ndim == 2 and 0 not in moves.shape and moves.shape[0] % count == 0:
        return moves
    raise InputError(
        "transitions must have shape (S, A, S), or sparse (S·A, S), or be a matrix for each "
        f"action; got shape {moves.shape}{_transposing_hint(moves, 'transitions')}"
    )


def given_rewards(payoffs: Matrix, count: int, width: int) -> Matrix:
    """(S,) by state, (S, A), or (S, A, S) or sparse (S·A, S) by transition."""
    if sparse.issparse(payoffs) and payoffs.shape == (count, width):
        return payoffs.toarray()
    if payoffs.shape in [(count,), (count, width), (count, width, count), (count * width, count)]:
        return payoffs
    hint = _transposing_hint(payoffs, "rewards")
    if payoffs.shape == (width, count):
        hint = "; pass rewards.T"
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


def _keys(matrices: Mapping[Any, Any]) -> list[Any]:
    return sorted(matrices) if matrices.keys() == set(range(len(matrices))) else list(matrices)


def _matrices(given: Any) -> list[Any] | None:
    """The (S, S) matrix of each action, if that is what was given."""
    if isinstance(given, Mapping):
        return list(given.values()) or None
    is_list = isinstance(given, list | tuple) or (
        isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    )
    if not is_list or len(given) == 0:
        return None
    shape: Sequence[int] = getattr(given[0], "shape", ())
    is_square = len(shape) == 2 and shape[0] == shape[1]
    return list(given) if is_square or any(map(sparse.issparse, given)) else None


def _require_clear_axes(array: Matrix, name: str) -> Matrix:
    is_cube = array.ndim == 3 and len(set(array.shape)) == 1
    if is_cube and not np.array_equal(array, array.transpose(1, 0, 2), equal_nan=True):
        raise InputError(
            f"there are as many actions as states, so the axes of {name} could be (S, A, S) or "
            f"(A, S, S). For (S, A, S), pass np.reshape({name}, (-1, {len(array)})); for "
            f"(A, S, S), pass a dict with each action's matrix, such as dict(enumerate({name}))"
        )
    return array


def _transposing_hint(array: Matrix, name: str) -> str:
    if array.ndim == 3 and array.shape[1] == array.shape[2]:
        return f"; for (A, S, S), pass np.transpose({name}, (1, 0, 2))"
    return ""
