"""A policy to teach, and the features through which a linear learner sees it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from teachopt.core.alignment import aligned, own_labels
from teachopt.core.arrays import mask_array, numeric_array, numeric_matrix, require_finite
from teachopt.core.errors import InputError
from teachopt.core.frozen import ReadOnlyArrays, read_only
from teachopt.core.labels import Label, checked_labels, counted_labels
from teachopt.core.matrices import Indices, Mask, Matrix, clear_sparse_rows, entries
from teachopt.lessons.feature_names import checked_names
from teachopt.lessons.mdp import Mdp


@dataclass(frozen=True, init=False, eq=False, repr=False)
class LinearInstance(ReadOnlyArrays):
    """A target policy for learners that pick the action with the largest w·φ(s, a).

    Parameters
    ----------
    features
        φ as an (S, A, d) array, or a SciPy sparse (S·A, d) matrix with row s·A + a.
    policy
        The target action of each state as (S,) indices, or an (S, A) mask of the best actions.
    available
        (S, A) mask of the actions that exist. The features of the others are ignored.
    states, actions
        Distinct labels, used in results. The default is 0, 1, 2…
    feature_names
        A distinct name for each of the d features, or None.
    equal_ties
        A demonstration also shows that its best actions score equally, and the learner must then
        tie the best actions in every state. That suits a learner who infers a reward.
    name
        Shown in results.
    mdp
        The decision process behind the policy, which `adapters.from_mdp` attaches.

    Examples
    --------
    >>> LinearInstance([[[1, 0], [0, 1]]], [0], actions=["left", "right"])
    LinearInstance(states=1, actions=2, features=2)
    """

    features: Matrix
    policy: NDArray[Any]
    available: Mask
    states: Sequence[Label]
    actions: Sequence[Label]
    feature_names: Sequence[Label] | None
    equal_ties: bool
    name: str
    _mdp: Mdp | Callable[[], Mdp] | None

    def __init__(
        self,
        features: ArrayLike | Matrix,
        policy: ArrayLike,
        *,
        available: ArrayLike | None = None,
        states: Iterable[object] | None = None,
        actions: Iterable[object] | None = None,
        feature_names: Iterable[object] | None = None,
        equal_ties: bool = False,
        name: str | None = None,
        mdp: Mdp | Callable[[], Mdp] | None = None,
    ) -> None:
        if not isinstance(equal_ties, bool | np.bool_):
            raise InputError(f"equal_ties must be true or false; got {equal_ties!r:.40}")
        features = numeric_matrix(features, "features")
        states = None if states is None else checked_labels(states, None, "states")
        actions = None if actions is None else checked_labels(actions, None, "actions")
        labelled = policy, available
        order = states or own_labels(labelled, 0), actions or own_labels(labelled, 1)
        policy = numeric_array(aligned(policy, "policy", *order), "policy")
        shape = _shape(features, policy)
        mask = checked_available(aligned(available, "available", *order), shape)
        # The dataclass is frozen, so its fields are set through the instance's dictionary.
        vars(self).update(
            states=counted_labels(states, shape[0], "states"),
            actions=counted_labels(actions, shape[1], "actions"),
            feature_names=checked_names(feature_names, features.shape[-1]),
            available=read_only(mask),
            equal_ties=bool(equal_ties),
            name="" if name is None else str(name),
            _mdp=mdp,
        )
        is_built = mdp is not None and not callable(mdp)
        fits = isinstance(mdp, Mdp) and mdp.rewards.shape == shape
        if is_built and not fits:
            raise InputError(
                f"mdp must be that of an instance with the same {shape} states and actions"
            )
        checked = self._checked_mask(policy) if policy.ndim == 2 else self._checked_indices(policy)
        vars(self).update(policy=read_only(checked), features=features)
        unavailable = np.flatnonzero(best_actions(self) & ~mask)
        if len(unavailable):
            raise InputError(f"the target is not available: {self._describe(unavailable[0])}")
        # Ragged action sets are often padded with NaN.
        if sparse.issparse(features):
            clear_sparse_rows(features, ~mask.ravel())
        elif not mask.all():
            features[~mask] = 0
        require_finite(feature_rows(self), "features", self._describe)
        read_only(entries(features))

    @cached_property
    def mdp(self) -> Mdp | None:
        """Built on first use, for the families that are large."""
        return self._mdp() if callable(self._mdp) else self._mdp

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return (
            f"LinearInstance({name}states={len(self.states)}, actions={len(self.actions)}, "
            f"features={self.features.shape[-1]})"
        )

    def _checked_mask(self, policy: NDArray[Any]) -> Mask:
        best = mask_array(policy, "a policy of shape (S, A)")
        has_best = best.any(axis=1)
        if not has_best.all():
            state = int(has_best.argmin())
            raise InputError(f"policy marks no best action in state {self.states[state]!r}")
        return best

    def _checked_indices(self, policy: NDArray[Any]) -> Indices:
        valid = (policy >= 0) & (policy < len(self.actions)) & (policy == np.floor(policy))
        if not valid.all():
            state = int(valid.argmin())
            raise InputError(
                f"policy gives action {policy[state]} in state {self.states[state]!r}; "
                f"expected an index from 0 to {len(self.actions) - 1}"
            )
        return policy.astype(np.intp)

    def _describe(self, row: int) -> str:
        state, action = divmod(int(row), len(self.actions))
        return f"action {self.actions[action]!r} in state {self.states[state]!r}"


def checked_available(available: ArrayLike | None, shape: tuple[int, int]) -> Mask:
    """A fresh (S, A) mask of the actions that exist: by default all."""
    if available is None:
        return np.ones(shape, bool)
    mask = mask_array(available, "available")
    if mask.shape != shape:
        raise InputError(f"available must have shape {shape}; got {mask.shape}")
    return mask


def rows_of_states(states: Indices, action_count: int) -> Indices:
    """The rows s·A + a that these states have in an (S·A, d) matrix."""
    return (states[:, None] * action_count + np.arange(action_count)).ravel()


def feature_rows(instance: LinearInstance) -> Matrix:
    """The features as an (S·A, d) matrix."""
    features = instance.features
    return features if sparse.issparse(features) else features.reshape(-1, features.shape[-1])


def best_actions(instance: LinearInstance) -> Mask:
    """The policy as an (S, A) mask."""
    policy = instance.policy
    return policy if policy.ndim == 2 else policy[:, None] == np.arange(len(instance.actions))


def shows_equal_ties(instance: LinearInstance) -> bool:
    """Whether `equal_ties` can make any difference."""
    return instance.equal_ties and best_actions(instance).sum() > len(instance.states)


def demonstrations(
    instance: LinearInstance, states: Iterable[int]
) -> tuple[tuple[Label, Label], ...]:
    """(state, action) labels. If the policy has ties, each action is a tuple of the best ones."""
    best = best_actions(instance)
    has_ties = best.sum() > len(best)
    pairs = []
    for state in states:
        actions = tuple(instance.actions[action] for action in np.flatnonzero(best[state]).tolist())
        pairs.append((instance.states[state], actions if has_ties else actions[0]))
    return tuple(pairs)


def sub_instance(instance: LinearInstance, states: Indices) -> LinearInstance:
    """Only these states, with their labels."""
    if sparse.issparse(instance.features):
        features = instance.features[rows_of_states(states, len(instance.actions))]
    else:
        features = instance.features[states]
    return LinearInstance(
        features,
        instance.policy[states],
        available=instance.available[states],
        states=[instance.states[state] for state in states.tolist()],
        actions=instance.actions,
        feature_names=instance.feature_names,
        equal_ties=instance.equal_ties,
        name=instance.name,
    )


def require_linear(instance: object, function: str) -> None:
    if not isinstance(instance, LinearInstance):
        raise InputError(
            f"{function} takes a LinearInstance, got {type(instance).__name__}; make one with "
            "teachopt.LinearInstance, teachopt.read or teachopt.families"
        )


def require_mdp(instance: LinearInstance, purpose: str) -> Mdp:
    if instance.mdp is None:
        raise InputError(f"{purpose} needs an instance with an MDP; see teachopt.adapters.from_mdp")
    return instance.mdp


def _shape(features: Matrix, policy: NDArray[Any]) -> tuple[int, int]:
    """(S, A), on which the two must agree."""
    if not sparse.issparse(features) and features.ndim != 3:
        raise InputError(
            f"features must have shape (states, actions, d); got shape {features.shape}"
        )
    if 0 in features.shape:
        raise InputError(
            f"features are empty (shape {features.shape}); "
            "give at least one state, action and feature"
        )
    if policy.ndim not in (1, 2) or policy.size == 0:
        raise InputError(f"policy must have shape (S,) or (S, A); got shape {policy.shape}")
    if sparse.issparse(features):
        if features.shape[0] % len(policy):
            raise InputError(
                f"sparse features need S·A rows; {features.shape[0]} is not a multiple of the "
                f"policy's {len(policy)} states"
            )
        shape = len(policy), features.shape[0] // len(policy)
    else:
        shape = features.shape[:2]
    if policy.shape not in (shape, shape[:1]):
        raise InputError(
            f"policy must have shape {shape[:1]} or {shape} to match the features; "
            f"got shape {policy.shape}"
        )
    return shape
