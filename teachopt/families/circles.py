"""Instances whose differences lie on a circle, so that every direction is an extreme ray."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_DIFFERENCES, require_within
from teachopt.lessons.linear_instance import LinearInstance

# With more elements, neighboring rays are closer to a line than float64 can tell.
_MOST_ELEMENTS = 1_000_000
# The third entry of each element's ray. Any positive height keeps the rays in one half-space.
_RAY_HEIGHT = 10.0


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
    # The last action is the target. The others go round the polygon, as often as they need.
    corners = np.arange(1, n + 1) % sides
    angles = 2 * np.pi * (corners / sides)
    features = np.zeros((n - 1, n + 1, 3))
    features[:, :n, 0] = -sides * np.cos(angles)
    features[:, :n, 1] = -sides * np.sin(angles)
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
    members, element_count = _numbered(
        subsets.values() if isinstance(subsets, Mapping) else subsets
    )
    if not members:
        raise InputError("subsets is empty; give at least one")
    widest = max(map(len, members))
    require_within(element_count, _MOST_ELEMENTS, "elements to cover")
    require_within(len(members) * widest, MAX_DIFFERENCES, "difference vectors of the set cover")

    angles = 2 * np.pi * np.arange(1, element_count + 1) / max(element_count, 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles), np.full(element_count, _RAY_HEIGHT)])
    # The last action is the target, at the origin, so the other actions' differences are the rays.
    features = np.zeros((len(members), widest + 1, 3))
    available = np.ones(features.shape[:2], bool)
    for state, elements in enumerate(members):
        if elements:
            padding = [elements[-1]] * (widest - len(elements))
            features[state, :widest] = -rays[elements + padding]
        else:
            available[state, :widest] = False
    policy = np.full(len(members), widest)
    return LinearInstance(features, policy, available=available, states=labels, name="set cover")


def _numbered(subsets: Iterable[Iterable[Hashable]]) -> tuple[list[list[int]], int]:
    """Each subset as sorted numbers, given in order of first sight; and how many there are."""
    number_of: dict[Hashable, int] = {}
    try:
        members = [
            sorted({number_of.setdefault(element, len(number_of)) for element in subset})
            for subset in subsets
        ]
    except TypeError:
        raise InputError("subsets must be a list of sets, such as [{1, 2}, {2, 3}]") from None
    return members, len(number_of)
