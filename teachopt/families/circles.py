"""Instances whose differences lie on a circle, so that every direction is an extreme ray."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_DIFFERENCES, require_within
from teachopt.problems.linear_instance import LinearInstance

# With more elements, neighboring rays are closer to a line than float64 can tell.
_MOST_ELEMENTS = 1_000_000


def polygon_tower(n: int) -> LinearInstance:
    """States 2 … `n`, where the differences of state s are the corners of a regular s-gon.

    A smallest lesson shows the states that divide no other state.

    Examples
    --------
    >>> polygon_tower(6)
    LinearInstance('tower:6', states=5, actions=7, features=3)
    """
    n = whole_number(n, "the height of the tower", least=2)
    require_within((n - 1) * n, MAX_DIFFERENCES, f"difference vectors of tower:{n}")
    sides = np.arange(2, n + 1)[:, None]
    angles = 2 * np.pi * (np.arange(1, n + 1) % sides / sides)
    features = np.zeros((n - 1, n + 1, 3))
    features[:, :n, 0], features[:, :n, 1] = -sides * np.cos(angles), -sides * np.sin(angles)
    features[:, n, 2] = sides[:, 0]
    return LinearInstance(
        features,
        np.full(n - 1, n),
        states=range(2, n + 1),
        actions=range(1, n + 2),
        name=f"tower:{n}",
    )


def from_set_cover(
    subsets: Iterable[Iterable[Hashable]] | Mapping[Hashable, Iterable[Hashable]],
) -> LinearInstance:
    """The instance whose lessons are the covers of the union of `subsets`: a state for each.

    This is the reduction that makes optimal teaching NP-hard. A mapping's keys label the states.

    Examples
    --------
    >>> from_set_cover([{1, 2}, {2, 3}, {3}])
    LinearInstance('set cover', states=3, actions=3, features=3)
    """
    labels = list(subsets) if isinstance(subsets, Mapping) else None
    place: dict[Hashable, int] = {}
    try:
        members = [
            sorted({place.setdefault(element, len(place)) for element in subset})
            for subset in (subsets.values() if isinstance(subsets, Mapping) else subsets)
        ]
    except TypeError:
        raise InputError("subsets must be a list of sets, such as [{1, 2}, {2, 3}]") from None
    if not members:
        raise InputError("subsets is empty; give at least one")
    widest = max(map(len, members))
    require_within(len(place), _MOST_ELEMENTS, "elements to cover")
    require_within(len(members) * widest, MAX_DIFFERENCES, "difference vectors of the set cover")

    angles = 2 * np.pi * np.arange(1, len(place) + 1) / max(len(place), 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles), np.full(len(place), 10.0)])
    features = np.zeros((len(members), widest + 1, 3))
    available = np.ones(features.shape[:2], bool)
    for state, elements in enumerate(members):
        if elements:
            features[state, :widest] = -rays[elements + elements[-1:] * (widest - len(elements))]
        else:
            available[state, :widest] = False
    policy = np.full(len(members), widest)
    return LinearInstance(features, policy, available=available, states=labels, name="set cover")
